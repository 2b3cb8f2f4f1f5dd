"""The known faults of solvers, for every question. A fault that could have given an answer is one of its *causes*."""
