"""Three faults and one limit of pomegranate's HMMs."""

import math

import torch
from pomegranate.distributions import Categorical
from pomegranate.hmm import DenseHMM, SparseHMM


def sparse(start: list[float], edges: list[tuple[int, int, float]]) -> SparseHMM:
    states = [Categorical([[0.5, 0.5]]) for _ in start]
    return SparseHMM(states, edges=[[states[i], states[j], weight] for i, j, weight in edges], starts=start)


def dense(emission: list[list[float]]) -> DenseHMM:
    return DenseHMM([Categorical([row]) for row in emission], edges=torch.eye(2), starts=[0.5, 0.5])


def sequence(*symbols: int) -> torch.Tensor:
    return torch.tensor(symbols)[None, :, None]


path = sparse([0.1, 0.9], [(0, 0, 1.0), (1, 1, 1.0)]).viterbi(sequence(0))
print("SparseHMM.viterbi, with one step and start weights 0.1 and 0.9:", path.tolist())

try:
    print(sparse([0.5, 0.5], [(0, 1, 1.0), (1, 1, 1.0)]).viterbi(sequence(0, 0)))
except IndexError as error:
    print("SparseHMM.viterbi, with no edge into state 0:", repr(error))

for method in "predict", "predict_proba", "fit":
    try:
        print(getattr(dense([[0.5, 0.5]] * 2), method)(sequence(0)))
    except RuntimeError as error:
        print(f"DenseHMM.{method}, on one step:", repr(error))

model = dense([[1, 1e-30], [1e-30, 1]])
true = math.log(0.5 * 0.5 * (1e-60 + 1e-90))  # each end weight is 0.5
print(f"DenseHMM.log_probability: {model.log_probability(sequence(0, 0, 1, 1, 1)).item():.1f}, not {true:.1f}")
print("DenseHMM.predict_proba, at the first step:", model.predict_proba(sequence(0, 0, 1, 1, 1))[0, 0].tolist())
