"""The sweep on Python's own numbers: integers, which are exact, or decimals, which are as precise as is asked."""

from collections.abc import Collection, Iterator
from typing import Any, Protocol

import numpy as np

from ..arithmetic.table import Table
from ..base.arrays import Array
from ..base.progress import tracked
from ..lattice.trellis import Trellis
from .counting import MovesCounted, add_states, no_counts


class Numbers(Protocol):
    @property
    def stage(self) -> str: ...

    @property
    def zero(self) -> object: ...

    def weights(self, table: Table, keys: Array, uses: int) -> Array:
        """An object array of these entries' weights. They will be a factor of every path at `uses` steps."""

    def tidied(self, column: Array) -> Array:
        """A column, perhaps with a common factor taken out."""


def total(trellis: Trellis, numbers: Numbers) -> Any:
    """The two sweeps meet in the middle, where exact numbers are half as long as at the ends."""
    middle = trellis.n_steps // 2
    (forward,) = forward_columns(trellis, numbers, [middle]).values()
    (backward,) = backward_columns(trellis, numbers, [middle]).values()
    return np.add.reduce(forward * backward)


def forward_columns(trellis: Trellis, numbers: Numbers, steps: Collection[int]) -> dict[int, Array]:
    """For each of these steps and each state, all the ways there from the start, with the state's likelihood."""
    mirror, last = trellis.mirrored(), trellis.n_steps - 1
    wanted = {last - step for step in steps}
    columns = {}
    for step, leaving in _sweep(mirror, numbers, min(wanted), "forwards"):
        if step in wanted:
            columns[last - step] = leaving * likelihoods_at(mirror, numbers, step)
    return columns


def backward_columns(trellis: Trellis, numbers: Numbers, steps: Collection[int]) -> dict[int, Array]:
    """For each of these steps and each state, all the ways on from there to the end."""
    wanted = set(steps)
    return {step: leaving for step, leaving in _sweep(trellis, numbers, min(wanted), "backwards") if step in wanted}


def counts(
    trellis: Trellis, numbers: Numbers, alpha: dict[int, Array], beta: dict[int, Array], counted: MovesCounted
) -> tuple[dict[str, Array], Any]:
    """The expected counts times the total, and the total, from every step's forward and backward column."""
    found = no_counts(trellis, counted, numbers.zero)
    by_arc, moves = found["transition"], None
    for step in tracked(f"{numbers.stage} into counts", range(trellis.n_steps)):
        add_states(trellis, found, step, (alpha[step] * beta[step])[None])
        if step and len(by_arc):
            if moves is None or trellis.per_move:
                moves = MoveNumbers(trellis, numbers, step - 1, uses=0)
            entering = likelihoods_at(trellis, numbers, step) * beta[step]
            by_arc[min(step, len(by_arc)) - 1, moves.arcs] += moves.products(alpha[step - 1], entering)
    return found, np.add.reduce(found["start"])


def likelihoods_at(trellis: Trellis, numbers: Numbers, step: int) -> Array:
    by_column = numbers.weights(trellis.likelihood, trellis.likelihood.keys[trellis.row(step)], 1)
    return by_column if trellis.columns is None else by_column[trellis.columns]


def _sweep(trellis: Trellis, numbers: Numbers, first: int, direction: str) -> Iterator[tuple[int, Array]]:
    """From the last step back to `first`: for each state, all the ways on to the end, without its own likelihood."""
    end, last = trellis.tables[-1], trellis.n_steps - 1
    leaving = numbers.weights(end, end.keys, 1)
    yield last, leaving
    moves = None
    for step in tracked(f"{numbers.stage} {direction}", range(last - 1, first - 1, -1)):
        if trellis.per_move:
            moves = MoveNumbers(trellis, numbers, step, uses=1)
        elif moves is None:
            moves = MoveNumbers(trellis, numbers, 0, uses=last - first)
        leaving = numbers.tidied(moves.sums(leaving * likelihoods_at(trellis, numbers, step + 1)))
        yield step, leaving


class MoveNumbers:
    """The weights of the moves out of a step: as a matrix, or as arcs if many are impossible."""

    def __init__(self, trellis: Trellis, numbers: Numbers, step: int, uses: int) -> None:
        arcs, table = trellis.arcs, trellis.transition
        own = slice(step * arcs.count, (step + 1) * arcs.count)
        keys, possible = table.keys.ravel()[own], np.flatnonzero(table.logs.ravel()[own] > -np.inf)
        self._is_matrix = arcs.is_complete and 2 * len(possible) > arcs.count
        self.arcs = np.arange(arcs.count) if self._is_matrix else possible
        self._zero, self._weights = numbers.zero, numbers.weights(table, keys[self.arcs], uses)
        self._sources, self._targets = arcs.sources[self.arcs], arcs.targets[self.arcs]
        self._starts = np.flatnonzero(np.diff(self._sources, prepend=-1))

    def products(self, leaving: Array, entering: Array) -> Array:
        """For each of `arcs`, its weight times the entries of its source and its target."""
        products: Array = leaving[self._sources] * self._weights * entering[self._targets]
        return products

    def sums(self, entering: Array) -> Array:
        """For each source, the sum over its moves of the weight times the target's entry."""
        if self._is_matrix:
            sums: Array = self._weights.reshape(len(entering), -1).dot(entering)
            return sums
        return self._joined(np.add, entering)

    def maxima(self, entering: Array) -> Array:
        """The same with the largest in place of the sum."""
        return self._joined(np.maximum, entering)

    def _joined(self, plus: np.ufunc, entering: Array) -> Array:
        joined = np.full(len(entering), self._zero, object)
        joined[self._sources[self._starts]] = plus.reduceat(self._weights * entering[self._targets], self._starts)
        return joined
