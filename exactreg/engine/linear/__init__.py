"""Linear programmes over the rationals, and the problems that are written as them."""
