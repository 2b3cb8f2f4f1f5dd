#!/usr/bin/env python3
"""Careful, and wrong: it works in logs and takes the first best move, but rounding splits true ties."""

import math
import sys

tokens = iter(sys.stdin.read().split())


def log_table(rows: int, columns: int) -> list[list[float]]:
    table = [[float(next(tokens)) for _ in range(columns)] for _ in range(rows)]
    return [[math.log(weight) if weight else -math.inf for weight in row] for row in table]


for _ in range(int(next(tokens))):
    n_steps, n_states, n_symbols = (int(next(tokens)) for _ in range(3))
    observations = [int(next(tokens)) for _ in range(n_steps)]
    transition, emission = log_table(n_states, n_states), log_table(n_states, n_symbols)
    best, choices = [0.0] * n_states, []
    for symbol in reversed(observations):
        onward = [emission[state][symbol] + best[state] for state in range(n_states)]
        scores = [[row[state] + onward[state] for state in range(n_states)] for row in transition]
        best = [max(row) for row in scores]
        choices.append([row.index(max(row)) for row in scores])
    path = [0]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    print(*path[1:])
