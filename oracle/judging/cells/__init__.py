"""The cells of the Viterbi, forward and backward tables, as students fill them in."""
