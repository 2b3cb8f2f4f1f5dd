"""The Viterbi, forward and backward tables as textbooks fill them: each step's cells from those of the step before.

    forward[t][j]  = Σ_i forward[t-1][i] × move(i, j), times the likelihood of j at t.   Viterbi has max for Σ.
    backward[t][i] = Σ_j move(i, j) × the likelihood of j at t+1 × backward[t+1][j].

They begin from the start weights and from the end weights. The numbers may be decimals, or exact.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.terms import NO_TERMS, Terms
from ..arithmetic.weight import Weight
from ..base.arrays import Array
from ..base.progress import tracked
from ..lattice.trellis import Trellis
from .decimals import Decimals
from .objects import MoveNumbers, Numbers, likelihoods_at

Algorithm = Literal["viterbi", "forward", "backward"]

_MOST_TERMS = 1000


@dataclass(frozen=True, eq=False)
class Recurrence:
    trellis: Trellis
    algorithm: Algorithm
    numbers: Numbers

    @property
    def steps(self) -> range:
        """In the order in which they are filled."""
        steps = range(self.trellis.n_steps)
        return steps[::-1] if self.algorithm == "backward" else steps

    def table(self) -> Array:
        """T × K."""
        table = np.empty((self.trellis.n_steps, self.trellis.n_states), object)
        cells = None
        for step in tracked("filling the table", self.steps):
            cells = table[step] = self.cells(step, cells)
        return table

    def cells(self, step: int, before: Array | None) -> Array:
        """One step's, from those of the step that is filled before it; None for the first."""
        trellis, numbers = self.trellis, self.numbers
        if self.algorithm == "backward":
            if before is None:
                return numbers.weights(trellis.tables[-1], trellis.tables[-1].keys, 1)
            return numbers.tidied(self._moves(step).sums(before * likelihoods_at(trellis, numbers, step + 1)))
        if before is None:
            arriving = numbers.weights(trellis.start, trellis.start.keys, 1)
        else:
            moves = self._moves(trellis.n_steps - 1 - step)
            arriving = moves.maxima(before) if self.algorithm == "viterbi" else moves.sums(before)
        return numbers.tidied(arriving * likelihoods_at(trellis, numbers, step))

    def _moves(self, step: int) -> MoveNumbers:
        return MoveNumbers(self._swept, self.numbers, step, 1) if self.trellis.per_move else self._only_moves

    @cached_property
    def _only_moves(self) -> MoveNumbers:
        return MoveNumbers(self._swept, self.numbers, 0, 1)

    @cached_property
    def _swept(self) -> Trellis:
        """The moves into a step are the moves out of it in the mirror image."""
        return self.trellis if self.algorithm == "backward" else self.trellis.mirrored()


def decimals_for(trellis: Trellis, digits: int) -> Decimals:
    """A maximum is no further off in proportion than the worst of its terms, so the bound for sums holds for it too."""
    n_roundings = (trellis.n_steps + 2) * (5 * trellis.n_states + 20)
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
