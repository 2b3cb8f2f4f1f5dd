"""The Viterbi, forward and backward tables, and findings about them."""
