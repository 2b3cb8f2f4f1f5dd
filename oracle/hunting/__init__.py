"""Finding, and shrinking, an input that breaks a solver."""
