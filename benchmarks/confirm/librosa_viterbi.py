"""librosa adds the smallest normal float to every weight, so enough evidence buys a move of probability 0."""

import numpy as np
from librosa.sequence import viterbi

likelihoods = np.array([[1, 1e-200, 1e-200], [0, 1, 1]])  # states × steps
path = viterbi(likelihoods, np.eye(2), p_init=np.array([1.0, 0]))
print("the only possible path is [0, 0, 0]; viterbi gives", path.tolist())

_, log_probability = viterbi(np.array([[1e-307]]), np.eye(1), p_init=np.ones(1), return_logp=True)
print(f"the log of 1e-307 is {np.log(1e-307):.2f}; viterbi gives {log_probability.item():.2f}")
