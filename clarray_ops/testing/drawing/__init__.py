"""What the strategies draw. Only this package imports Hypothesis.

Hypothesis takes the case with the fewest draws for the simplest. So no choice may save a draw over the
plainest one, even if that means drawing what is not used.
"""
