"""dynamax's smoother takes a predicted probability of up to 1e-8 as 0, and its filter has a floor of 1e-15."""

import jax
import numpy as np
from dynamax.hidden_markov_model import hmm_filter, hmm_smoother

jax.config.update("jax_enable_x64", True)

smoothed = hmm_smoother(np.array([1e-8, 1 - 1e-8]), np.eye(2), np.array([[0.0, 0], [0, -20]]))
print("no state can change, so both steps have the same posteriors; hmm_smoother gives")
print(smoothed.smoothed_probs)
print("and its counts of moves, which should have those posteriors on the diagonal, are")
print(smoothed.trans_probs)

filtered = hmm_filter(np.array([1.0, 0]), np.eye(2), np.array([[-40.0, 0]]))
print(f"hmm_filter, where the only path has a log likelihood of -40: {filtered.marginal_loglik:.1f}")

filtered = hmm_filter(np.array([0.2, 0, 0.8]), np.eye(3), np.array([[-40.0, 0, -40]]))
print("hmm_filter, where the evidence leaves the start [0.2, 0, 0.8] as it is:", filtered.filtered_probs[0])
