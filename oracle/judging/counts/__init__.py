"""Expected counts, pair posteriors, one round of Baum-Welch, and gradients: what training computes."""
