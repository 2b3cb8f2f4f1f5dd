"""A problem in floats, laid out for the kernels. A cost is a negated log weight, so the best path costs least."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, ranges, smallest
from ..lattice.arcs import Arcs
from ..lattice.trellis import Trellis

SHRINK = 1 - 2.0**-47
"""A bounding sweep multiplies each sum by this, so that it is a lower bound in spite of rounding."""

CAP = 1e280
"""A bounding sweep lowers larger finite costs to this, so that no sum overflows into "impossible"."""

FLOOR_EVERY = 8
"""A bounding sweep takes a floor off at every so many steps, which is often enough to keep its sums small."""

# These three choose a layout. They affect speed, and never a result.
FEWEST_STATES_TO_LIST = 12
MOST_LISTED_SHARE = 1 / 6
MASK = 500.0  # a move that costs this much more than the cheapest is probably a stand-in for "impossible"

_NO_INDICES = np.zeros(0, np.int64)
_NO_COSTS = np.zeros(0)


class MoveCosts(NamedTuple):
    """The costs of the transitions, as a matrix, as arcs, or as both. An array that is not in use is empty.

    Both are there when most of a matrix is masked by a large cost. The arcs then list the other moves.
    """

    least: float  # no move costs less
    into: Floats = _NO_COSTS  # (1 or T-1) × K × K, as [target][source]
    arc_starts: Ints = _NO_INDICES  # K+1 offsets into the next two, by source
    arc_targets: Ints = _NO_INDICES
    arc_costs: Floats = _NO_COSTS
    least_masked: float = math.inf  # no move that the arcs leave out costs less
    band_offsets: Ints = _NO_INDICES  # the arcs again, if they lie on few diagonals: each one's target - source
    band_costs: Floats = _NO_COSTS  # diagonals × K, by source

    @classmethod
    def of(cls, arcs: Arcs, costs: Floats) -> MoveCosts:
        """`costs` is laid out like a trellis's transition table."""
        least, n_states = smallest(costs, if_empty=math.inf), arcs.n_states
        if not arcs.is_complete:
            return cls(least)._with_arcs(arcs, costs.ravel()[: arcs.count])
        matrices = costs.reshape(-1, n_states, n_states)
        if len(matrices) == 1 and n_states >= FEWEST_STATES_TO_LIST:
            flat = matrices.ravel()
            unmasked = flat < least + MASK
            if np.count_nonzero(unmasked) < MOST_LISTED_SHARE * len(flat):
                least_masked = float(np.where(unmasked, math.inf, flat).min())
                into = _NO_COSTS if least_masked == math.inf else np.ascontiguousarray(matrices.swapaxes(1, 2))
                codes = np.flatnonzero(unmasked).astype(np.int64, copy=False)
                return cls(least, into, least_masked=least_masked)._with_arcs(Arcs(n_states, codes), flat[codes])
        return cls(least, np.ascontiguousarray(matrices.swapaxes(1, 2)))

    def _with_arcs(self, arcs: Arcs, costs: Floats) -> MoveCosts:
        listed = self._replace(arc_starts=arcs.starts, arc_targets=arcs.targets, arc_costs=costs)
        shifted = arcs.targets - arcs.sources + arcs.n_states  # each arc's diagonal, counted so that none is negative
        in_use = np.bincount(shifted) > 0
        offsets = np.flatnonzero(in_use).astype(np.int64, copy=False) - arcs.n_states
        if len(offsets) * arcs.n_states > 3 * arcs.count:
            return listed
        band_costs = np.full((len(offsets), arcs.n_states), math.inf)
        band_costs[(in_use.cumsum() - 1)[shifted], arcs.sources] = costs
        return listed._replace(band_offsets=offsets, band_costs=band_costs)

    @property
    def most_in_a_layer(self) -> int:
        return self.into[0].size if len(self.into) else len(self.arc_costs)

    def matrix(self, layer: int) -> Floats:
        """An inner layer's part of `into`."""
        matrix: Floats = self.into[layer - 1 if len(self.into) > 1 else 0]
        return matrix

    def exits(self, layer: int, source: int) -> tuple[Ints, Floats]:
        """The targets, ascending, and the costs of the moves from one state in an inner layer."""
        if len(self.into):
            costs = self.matrix(layer)[:, source]
            return np.arange(len(costs)), costs
        own = slice(self.arc_starts[source], self.arc_starts[source + 1])
        return self.arc_targets[own], self.arc_costs[own]

    def arcs_from(self, sources: Ints) -> tuple[Ints, Ints]:
        """How many arcs leave each of these states, and the numbers of all those arcs, in order."""
        firsts = self.arc_starts[sources]
        counts = self.arc_starts[sources + 1] - firsts
        return counts, ranges(firsts, counts)


class Costs(NamedTuple):
    start: Floats  # K
    moves: MoveCosts
    end: Floats  # K
    logs: Floats  # rows × C log likelihoods; kernels make costs of them as they go, which saves a copy
    rows: Ints  # the row of `logs` for each step, or empty if step t reads row t
    columns: Ints  # the column of `logs` for each state, or empty if state i reads column i

    @classmethod
    def of(cls, trellis: Trellis, start: Floats, transition: Floats, end: Floats, logs: Floats) -> Costs:
        """The arrays are laid out like the trellis's own tables."""
        moves = MoveCosts.of(trellis.arcs, transition)
        return cls(
            start, moves, end, np.ascontiguousarray(logs), _indices(trellis.observations), _indices(trellis.columns)
        )

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def n_steps(self) -> int:
        return len(self.rows) or len(self.logs)

    def logs_of_steps(self, first: int, stop: int) -> Floats:
        """The row of `logs` for each of these steps."""
        return self.logs[self.rows[first:stop]] if len(self.rows) else self.logs[first:stop]

    def by_state(self, by_column: Floats) -> Floats:
        return by_column[..., self.columns] if len(self.columns) else by_column


def _indices(indices: Ints | None) -> Ints:
    return _NO_INDICES if indices is None else np.ascontiguousarray(indices, np.int64)


def below_best(logs: Floats) -> Floats:
    """Costs of at least 0: how far each log is below the largest in its row, capped."""
    costs: Floats = np.minimum(np.maximum.reduce(logs, axis=-1, keepdims=True) - logs, CAP)
    costs[logs == -np.inf] = np.inf
    return costs


class AllowanceTerms(NamedTuple):
    """What the `detours` loop allows each move. docs/rounding.md explains the quantities, and rounding.py sets them."""

    unit: float  # u, the unit roundoff of the decoder's type
    for_sums: float  # c × u
    for_terms: float  # 2u
    doubt: float  # the share of each deficit that is taken off to cover the loop's own rounding; added, if negative

    def of_sums(self, sizes: Floats, gained: float, n_steps: int) -> Floats:
        growth = min(2.0, 1 + 5 * n_steps * self.unit)
        return self.for_sums * (growth * (sizes + gained) + 1)

    def of_terms(self, costs: Floats) -> Floats:
        allowed: Floats = self.for_terms * (np.abs(costs) + 1)
        return allowed


class Detours(NamedTuple):
    """The inputs and outputs of the `detours` loop."""

    sizes: Costs  # with every negative start, transition and end cost raised to 0
    rivals: Costs  # with each of those costs raised by the allowance for a term
    allowance: AllowanceTerms
    path: Ints  # T, as int32
    own_moves: Floats  # T+1: the path's start, transition and end costs
    peaks: Floats  # T+1: the largest of those logs in each layer, or 0 if that is more
    carried: Floats  # 2 × K: each state's size and deficit at the step last done
    margins: Floats  # T+1, filled in: by how much the path beats the best detour that leaves it in each layer
    allowed: Floats  # T+1, filled in: what the path's own move is allowed in each layer
