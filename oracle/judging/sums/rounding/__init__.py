"""What rounding does to a sum over paths, for each kind of lattice. `../allowance.py` makes an allowance of it."""
