VARIANTS = {"interpret/program": ("interpreted", "interpreted")}

SMALL = {"interpreted_rounds": 5}
