"""The float filter, extended to a margin: it discards moves that are proved to lie on no path near the best.

The proof is in docs/ranking.md. Its terms are those of best/bound.py.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..best import bound
from ..best.bound import KEEP_ALL, Bounds
from ..kernels import kernel
from ..kernels.numpy_margins import excess_after
from ..lattice.path_set import PathSet


class Near(NamedTuple):
    path_set: PathSet
    least_dropped: float  # no possible path that is left out has less excess; infinity if there is none


def excess_limit(bounds: Bounds, loss: Fraction | float) -> float:
    """The most excess of a path that is within `loss` nats of the best. The loss needs 15 right digits."""
    if loss >= KEEP_ALL:
        return KEEP_ALL
    return min(bounds.slack + float(loss) * (1 + 2.0**-40), KEEP_ALL)


def within(bounds: Bounds, limit: float) -> Near:
    """The moves of every path whose excess is no more than `limit`."""
    costs, first_sums = bounds.sweep.costs, bounds.sweep.first_sums
    excess = excess_after(0.0, first_sums, first_sums.min())
    is_dropped = excess > limit
    dropped = [float(excess.min(where=is_dropped, initial=np.inf))]
    excess[is_dropped] = np.inf

    def keep(table: Floats, first: int, stop: int, codes: Ints, marks: Ints) -> tuple[int, int]:
        layer, n_marks, least = kernel.loops.walk_within(costs, table, first, stop, limit, excess, codes, marks)
        dropped.append(least)
        return layer, n_marks

    path_set = bound.path_set_of(bounds, 0, keep, live_states=lambda: np.flatnonzero(excess < np.inf))
    return Near(path_set, min(dropped))


def guess_loss(bounds: Bounds, rank: int) -> float:
    """About how far the path of this rank is behind the best, or infinity if there are fewer. Nothing rests on it."""
    costs, first_sums = bounds.sweep.costs, bounds.sweep.first_sums
    cheapest = first_sums.argsort(kind="stable")[:rank]
    count = int(np.count_nonzero(first_sums[cheapest] < np.inf))
    states, excess = np.zeros(rank, np.int32), np.zeros(rank)
    states[:count] = cheapest[:count]
    excess[:count] = first_sums[cheapest[:count]] - first_sums.min()
    for first, stop, table in bounds.sweep.blocks("looking for the next best", 1):
        count = kernel.loops.beam(costs, table, first, stop, states, excess, count)
    return float(excess.max()) if count == rank else np.inf
