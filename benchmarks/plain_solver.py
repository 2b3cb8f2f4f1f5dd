"""A Weather solver in floats, as anyone would write it with NumPy. The yardstick for whole-process times."""

import sys

import numpy as np

numbers = np.array(sys.stdin.read().split(), dtype=float)
position = 1
for _ in range(int(numbers[0])):
    n_steps, n_states, n_symbols = numbers[position : position + 3].astype(int)
    sizes = np.cumsum([position + 3, n_steps, n_states * n_states, n_states * n_symbols])
    _, observations, transition, emission, _ = np.split(numbers, sizes)
    position = sizes[-1]
    with np.errstate(divide="ignore"):
        moves = np.log(transition).reshape(n_states, n_states)
        onward = np.log(emission).reshape(n_states, n_symbols).T[observations.astype(int)]
    for step in range(n_steps - 2, -1, -1):
        onward[step] += (moves + onward[step + 1]).max(axis=1)
    state, path = 0, []
    for column in onward:
        state = int((moves[state] + column).argmax())
        path.append(state)
    print(*path)
