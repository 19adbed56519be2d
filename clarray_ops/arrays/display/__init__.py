"""An array as a card in a notebook. It is imported when the first card is shown."""
