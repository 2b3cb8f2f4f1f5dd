#!/usr/bin/env python3
"""Right, in fractions. Quick enough for small cases only."""

import sys
from fractions import Fraction

tokens = iter(sys.stdin.read().split())


def table(rows: int, columns: int) -> list[list[Fraction]]:
    return [[Fraction(next(tokens)) for _ in range(columns)] for _ in range(rows)]


for _ in range(int(next(tokens))):
    n_steps, n_states, n_symbols = (int(next(tokens)) for _ in range(3))
    observations = [int(next(tokens)) for _ in range(n_steps)]
    transition, emission = table(n_states, n_states), table(n_states, n_symbols)
    best, choices = [Fraction(1)] * n_states, []
    for symbol in reversed(observations):
        onward = [emission[state][symbol] * best[state] for state in range(n_states)]
        scores = [[row[state] * onward[state] for state in range(n_states)] for row in transition]
        best = [max(row) for row in scores]
        choices.append([row.index(max(row)) for row in scores])
    path = [0]
    for choice in reversed(choices):
        path.append(choice[path[-1]])
    print(*(path[1:] if best[0] else [0] * n_steps))  # with no possible path, all of them tie
