#!/usr/bin/env python3
"""Wrong: it takes the best next move, and never looks further."""

import sys

tokens = iter(sys.stdin.read().split())
for _ in range(int(next(tokens))):
    n_steps, n_states, n_symbols = (int(next(tokens)) for _ in range(3))
    observations = [int(next(tokens)) for _ in range(n_steps)]
    transition = [[float(next(tokens)) for _ in range(n_states)] for _ in range(n_states)]
    emission = [[float(next(tokens)) for _ in range(n_symbols)] for _ in range(n_states)]
    path = [0]
    for symbol in observations:
        scores = [move * row[symbol] for move, row in zip(transition[path[-1]], emission, strict=True)]
        path.append(scores.index(max(scores)))
    print(*path[1:])
