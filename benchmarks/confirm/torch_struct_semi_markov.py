"""In a batch, SemiMarkov drops the long segments that end after the shortest row does.

With one state and every score 0, the total is the number of ways to cut a row into segments.
"""

import torch
from torch_struct import SemiMarkovCRF

STEPS, LONGEST = 2, 2


def first_total(steps_of_rows: list[int]) -> float:
    potentials = torch.zeros(len(steps_of_rows), STEPS, LONGEST + 1, 1, 1)
    return SemiMarkovCRF(potentials, lengths=torch.tensor(steps_of_rows) + 1).partition[0].exp().item()


print("2 steps can be cut in 2 ways: 1 + 1, and 2")
print(f"alone: {first_total([2]):.0f}")
print(f"beside a row of 1 step: {first_total([2, 1]):.0f}")
