"""What known faults of the forward and backward passes compute. The results are hints, so plain floats will do."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats
from hmm_verify.exact.lattice.trellis import Trellis
from hmm_verify.exact.sums import floats

from ...base.number_text import as_float
from ...model.checked import CheckedProblem
from ..faults.catalogue import CLIP, misread
from .solving import SolvedSums

SMALLEST = {"float64": 5e-324, "float32": 1.4e-45}

_MOST_PRODUCTS = 10**9  # steps × moves. Faults are replayed only on problems with at most this many
_MOST_LOOPED_STEPS = 20_000  # for the replays that loop in Python
_MOST_LOOPED_PRODUCTS = 10**8


class Replays:
    """A total may be asked of any problem. Without steps, there are no passes to replay."""

    def __init__(self, problem: CheckedProblem) -> None:
        self.problem = problem

    def log_totals(self, float_type: str) -> Iterator[tuple[str, float]]:
        return iter([])

    def loses_every_state(self, float_type: str) -> bool:
        """Whether a rescaled algorithm is seen to."""
        return False

    def reaches_every_state(self, solved: SolvedSums) -> bool:
        """Whether the forward pass is seen to, at every step."""
        return False


class StepReplays(Replays):
    def log_totals(self, float_type: str) -> Iterator[tuple[str, float]]:
        for name, changed in self.misread():
            if log := floats.total(changed).log:
                yield name, as_float(log.middle)
        if self.looped:
            lossy = self.looped.rescaled(smallest=SMALLEST[float_type]).log_total
            yield "underflow", lossy
            clipped = self.looped.rescaled(clip=CLIP).log_total
            if not math.isclose(clipped, lossy):
                yield "clipped", clipped

    def loses_every_state(self, float_type: str) -> bool:
        return self.looped is not None and not self.looped.rescaled(smallest=SMALLEST[float_type]).log_total > -math.inf

    def reaches_every_state(self, solved: SolvedSums) -> bool:
        return solved.possible and bool(solved.table(smoothed=False).all())

    def misread(self) -> Iterator[tuple[str, Trellis]]:
        """For each fault that amounts to summing over another problem, its name and that problem."""
        if self.problem.n_steps * self.problem.trellis.arcs.count <= _MOST_PRODUCTS:
            yield from misread(self.problem, np.logaddexp)

    def misread_backward(self) -> Iterator[tuple[str, "Rescaled"]]:
        """For each fault that only the backward pass has."""
        for name, changed in misread(self.problem, np.logaddexp, backward=True):
            if self.looped:
                yield name, self.looped.rescaled(backward=Looped(changed))

    @cached_property
    def looped(self) -> "Looped | None":
        n_steps, n_states = self.problem.n_steps, self.problem.n_states
        is_small = n_steps <= _MOST_LOOPED_STEPS and n_steps * n_states**2 <= _MOST_LOOPED_PRODUCTS
        return Looped(self.problem.trellis) if is_small and n_states <= 2000 else None


def replays_of(problem: CheckedProblem) -> Replays:
    return {"graph": Replays, "empty": Replays}.get(problem.kind, StepReplays)(problem)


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
        self.start, moves, likelihoods, self.end = (table.logs for table in dense.tables)
        self.likelihoods = dense.by_step(likelihoods)
        self.moves = moves if dense.per_move else moves[None]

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
