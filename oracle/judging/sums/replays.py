"""What known faults of the forward algorithm compute. The results are hints, so plain floats will do."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats
from hmm_verify.exact.lattice.trellis import Trellis

from ...model.checked import CheckedProblem
from ..faults.catalogue import misread

MOST_PRODUCTS = 10**9
"""Faults are replayed only on problems with at most this many steps × moves."""

MOST_LOOPED_STEPS = 20_000  # for the replays that loop in Python
MOST_LOOPED_PRODUCTS = 10**8


def misread_sums(problem: CheckedProblem) -> Iterator[tuple[str, Trellis]]:
    """For each fault that amounts to summing over another problem, its name and that problem."""
    if problem.trellis.n_steps * problem.trellis.arcs.count <= MOST_PRODUCTS:
        yield from misread(problem, np.logaddexp)


def normalised(masses: Floats) -> Floats:
    rows: Floats = masses / masses.sum(axis=1, keepdims=True)
    return rows


def softmax(logs: Floats) -> Floats:
    return normalised(np.exp(logs - logs.max(axis=1, keepdims=True)))


class Rescaled(NamedTuple):
    log_total: float
    filtering: Floats
    posteriors: Floats


class Looped:
    """A problem in plain floats, for faults that need a loop of their own."""

    def __init__(self, trellis: Trellis) -> None:
        dense = trellis.written_out()
        self.trellis = trellis
        self.start, moves, likelihoods, self.end = (table.logs for table in dense.tables)
        self.likelihoods = dense.by_step(likelihoods)
        self.moves = moves if dense.per_move else moves[None]

    @classmethod
    def of(cls, trellis: Trellis) -> "Looped | None":
        n_products = trellis.n_steps * trellis.n_states**2
        is_small = trellis.n_steps <= MOST_LOOPED_STEPS and n_products <= MOST_LOOPED_PRODUCTS
        return cls(trellis) if is_small and trellis.n_states <= 2000 else None

    @quiet_floats
    def rescaled(self, smallest: float = 0, clip: float = 0, backward: "Looped | None" = None) -> Rescaled:
        """The usual algorithm, which divides each column by its sum.

        Entries below `smallest` are lost, and those below `clip` are raised to it. The backward pass takes its
        matrices from `backward`, if that is given.
        """
        peaks = self.likelihoods.max(axis=1, keepdims=True)
        likelihoods, moves, last = np.exp(self.likelihoods - peaks), np.exp(self.moves), len(self.moves) - 1
        filtering, column, log_total = np.empty(likelihoods.shape), np.exp(self.start), float(peaks.sum())
        for step, row in enumerate(likelihoods):
            column = (column @ moves[min(step - 1, last)] if step else column) * row
            column = np.where(column > smallest, np.maximum(column, clip), 0)
            log_total += np.log(column.sum())
            column = filtering[step] = column / column.sum()
        posteriors, onward = filtering.copy(), np.exp(self.end)
        backward_moves = np.exp(backward.moves) if backward else moves
        for step in reversed(range(len(likelihoods))):
            posteriors[step] *= onward
            if step:
                onward = backward_moves[min(step - 1, last)] @ (onward * likelihoods[step])
                onward /= onward.sum()
        log_total += np.log(column @ np.exp(self.end))
        return Rescaled(float(log_total), filtering, normalised(posteriors))

    @quiet_floats
    def viterbi_columns(self) -> Floats:
        """The best score of reaching each state, normalised at each step."""
        scores, last = self.likelihoods.copy(), len(self.moves) - 1
        scores[0] += self.start
        for step in range(1, len(scores)):
            scores[step] += (scores[step - 1][:, None] + self.moves[min(step - 1, last)]).max(axis=0)
        return softmax(scores)
