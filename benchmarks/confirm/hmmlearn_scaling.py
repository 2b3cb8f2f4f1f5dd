"""With implementation="scaling", hmmlearn loses a state that falls too far behind for a float to hold."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM

for implementation in "log", "scaling":
    model = CategoricalHMM(2, implementation=implementation)
    model.startprob_, model.transmat_ = np.array([0.5, 0.5]), np.eye(2)
    model.emissionprob_ = np.array([[1, 1e-200], [1e-200, 1]])
    print(f"{implementation}: {model.score(np.array([[0], [0], [1], [1], [1]])):.1f}")
