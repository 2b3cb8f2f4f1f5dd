"""The mathematics: weights, solvers, ties and certificates. Internal; the public API is `hmm_verify.oracle`."""
