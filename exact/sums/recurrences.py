"""The Viterbi, forward and backward tables as textbooks fill them: each step's cells from those of the step before.

    forward[t][j]  = Σ_i forward[t-1][i] × move(i, j), times the likelihood of j at t.   Viterbi has max for Σ.
    backward[t][i] = Σ_j move(i, j) × the likelihood of j at t+1 × backward[t+1][j].

They begin from the start weights and from the end weights. The numbers are Python's own: decimals, which are as precise
as is asked, or integers or sums of terms, which are exact.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.terms import NO_TERMS, Terms
from ..arithmetic.weight import Weight
from ..base.arrays import Array
from ..base.progress import tracked
from ..lattice.trellis import Trellis
from .counting import MovesCounted, add_states, no_counts
from .decimals import Decimals

Algorithm = Literal["viterbi", "forward", "backward"]

_MOST_TERMS = 1000


class Numbers(Protocol):
    @property
    def stage(self) -> str: ...

    @property
    def zero(self) -> object: ...

    def of(self, weight: Weight) -> Any: ...

    def weights(self, table: Table, keys: Array, uses: int) -> Array:
        """An object array of these entries' weights. They will be a factor of every path at `uses` steps."""

    def tidied(self, column: Array) -> Array:
        """A column, perhaps with a common factor taken out."""


@dataclass(frozen=True, eq=False)
class Recurrence:
    trellis: Trellis
    algorithm: Algorithm
    numbers: Numbers
    n_filled: int | None = None  # how many steps it fills, if not all

    @property
    def steps(self) -> range:
        """In the order in which they are filled."""
        return range(self.trellis.n_steps)[:: -1 if self.algorithm == "backward" else 1][: self.n_filled]

    def filled(self) -> Iterator[tuple[int, Array]]:
        cells = None
        for step in tracked(f"{self.numbers.stage} into the {self.algorithm} table", self.steps):
            cells = self.cells(step, cells)
            yield step, cells

    def table(self) -> Array:
        """T × K."""
        return np.array([cells for _, cells in self.filled()])[:: self.steps.step]

    def cells(self, step: int, before: Array | None) -> Array:
        """One step's, from those of the step that is filled before it; None for the first."""
        trellis, numbers = self.trellis, self.numbers
        if self.algorithm == "backward":
            if before is None:
                return numbers.weights(trellis.tables[-1], trellis.tables[-1].keys, 1)
            entering = before * likelihoods_at(trellis, numbers, step + 1)
            return numbers.tidied(self._moves(step).joined(np.add, entering))
        if before is None:
            arriving = numbers.weights(trellis.start, trellis.start.keys, 1)
        else:
            plus = np.maximum if self.algorithm == "viterbi" else np.add
            arriving = self._moves(trellis.n_steps - 1 - step).joined(plus, before)
        return numbers.tidied(arriving * likelihoods_at(trellis, numbers, step))

    def _moves(self, step: int) -> "_MoveNumbers":
        return _MoveNumbers(self._swept, self.numbers, step, uses=1) if self.trellis.per_move else self._only_moves

    @cached_property
    def _only_moves(self) -> "_MoveNumbers":
        return _MoveNumbers(self._swept, self.numbers, 0, uses=len(self.steps) - 1)

    @cached_property
    def _swept(self) -> Trellis:
        """The moves into a step are the moves out of it in the mirror image."""
        return self.trellis if self.algorithm == "backward" else self.trellis.mirrored()


def columns(trellis: Trellis, algorithm: Algorithm, numbers: Numbers, steps: Collection[int]) -> dict[int, Array]:
    """The cells of just these steps. The table is filled no further than they need."""
    wanted, n_filled = set(steps), trellis.n_steps - min(steps) if algorithm == "backward" else max(steps) + 1
    return {step: cells for step, cells in Recurrence(trellis, algorithm, numbers, n_filled).filled() if step in wanted}


def total(trellis: Trellis, numbers: Numbers) -> Any:
    """The two tables meet in the middle, where exact numbers are half as long as at the ends."""
    middle = trellis.n_steps // 2
    alpha, beta = columns(trellis, "forward", numbers, [middle]), columns(trellis, "backward", numbers, [middle])
    return np.add.reduce(alpha[middle] * beta[middle])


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
                moves = _MoveNumbers(trellis, numbers, step - 1, uses=0)
            entering = likelihoods_at(trellis, numbers, step) * beta[step]
            by_arc[min(step, len(by_arc)) - 1, moves.arcs] += moves.products(alpha[step - 1], entering)
    return found, np.add.reduce(found["start"])


def likelihoods_at(trellis: Trellis, numbers: Numbers, step: int) -> Array:
    by_column = numbers.weights(trellis.likelihood, trellis.likelihood.keys[trellis.row(step)], 1)
    return by_column if trellis.columns is None else by_column[trellis.columns]


class _MoveNumbers:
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

    def joined(self, plus: np.ufunc, entering: Array) -> Array:
        """For each source, the sum or the maximum over its moves of the weight times the target's entry."""
        if self._is_matrix and plus is np.add:
            sums: Array = self._weights.reshape(len(entering), -1).dot(entering)
            return sums
        joined = np.full(len(entering), self._zero, object)
        joined[self._sources[self._starts]] = plus.reduceat(self._weights * entering[self._targets], self._starts)
        return joined


def decimals_for(trellis: Trellis, digits: int, more_roundings: int = 0) -> Decimals:
    """A maximum is no further off in proportion than the worst of its terms, so the bound for sums holds for it too."""
    n_roundings = (trellis.n_steps + 2) * (5 * trellis.n_states + 20) + more_roundings
    return Decimals(trellis.tables, 2 * trellis.n_steps + 1, n_roundings, digits)


class ExactNumbers:
    """Sums of log tables have a term for each path, so a sweep in these may raise TooManyTerms."""

    stage = "adding fractions"
    zero = NO_TERMS

    def of(self, weight: Weight) -> Terms:
        return Terms.of(weight)

    def weights(self, table: Table, keys: Array, uses: int) -> Array:
        return np.fromiter((self.of(table.weight(key)) for key in keys.tolist()), object, len(keys))

    def tidied(self, column: Array) -> Array:
        for terms in column:
            terms.limited_to(_MOST_TERMS)
        return column
