"""The most that rounding can do to a sum over paths. "The worst case", in docs/sums-rounding.md, has the proof."""

import math
import sys
from fractions import Fraction

import numpy as np

from hmm_verify.exact.base.arrays import quiet_floats, row_max
from hmm_verify.exact.lattice.trellis import Trellis

_LARGEST = sys.float_info.max


class WorstCase:
    def __init__(self, trellis: Trellis, log_total: Fraction) -> None:
        growth, self._n_added = growth_of(trellis)
        self._n_steps, self._n_states = trellis.n_steps, trellis.n_states
        self._size = growth - min(log_total, Fraction(0)) + Fraction(math.log(self._n_states) + 1)

    def nats(self, unit: Fraction, extra_size: float = 0) -> Fraction:
        """u × ((T + 1) × (D + 3) + K) × (M + 3), with `extra_size` added to M."""
        roundings = (self._n_steps + 1) * (self._n_added + 3) + self._n_states
        return unit * roundings * (self._size + Fraction(extra_size) + 3)


@quiet_floats
def growth_of(trellis: Trellis) -> tuple[Fraction, int]:
    """G, the most that the log of a sum can rise over the whole problem; and D, the most terms in one of its sums."""
    start, transition, likelihood, end = (table.logs for table in trellis.tables)
    arcs, n_states = trellis.arcs, trellis.n_states
    moves = transition.reshape(-1, arcs.count) if arcs.is_complete else transition[None, :-1]
    growth = max(np.logaddexp.reduce(start), 0) + max(end.max(), 0)
    growth += trellis.by_step(np.maximum(row_max(likelihood), 0)).sum()
    n_added = 2
    if moves.size and trellis.n_steps > 1:
        starts = arcs.starts[:-1][np.diff(arcs.starts) > 0]
        peaks = np.maximum(moves.max(axis=1), 0)
        largest_sums = np.add.reduceat(np.exp(moves - peaks[:, None]), starts, axis=1).max(axis=1)
        rises = np.maximum(peaks + np.log(largest_sums), 0).sum()
        growth += rises if trellis.per_move else rises * (trellis.n_steps - 1)
    if arcs.is_complete:
        n_added = max(n_added, n_states)
    elif arcs.count:
        n_added = max(n_added, int(np.diff(arcs.starts).max()), int(np.bincount(arcs.targets).max()))
    return Fraction(min(float(growth), _LARGEST)), n_added
