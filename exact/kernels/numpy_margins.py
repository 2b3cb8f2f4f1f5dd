"""The float loops that look past the best path, on NumPy. margins.h has the same two. See docs/ranking.md.

A move's *shortfall* is how much more it costs to go on by it than by the cheapest move from its source. A path's
*excess* is the sum of its shortfalls so far. The loops take `table`, `first` and `stop` as those of numpy_kernel.py do.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, Floats, Ints, ranges
from .costs import SHRINK, Costs, MoveCosts


class Exits(NamedTuple):
    """The moves from some states, in order. Their costs may be floats or wide integers."""

    owners: Ints  # for each move, the place of its source among those states
    targets: Ints
    sums: Array  # the cost of going on by each move
    least: Array  # the least of those from the move's source

    @classmethod
    def of(cls, counts: Ints, targets: Ints, sums: Array) -> "Exits":
        """Each state has `counts` moves, and at least one."""
        owners = np.repeat(np.arange(len(counts)), counts)
        return cls(owners, targets, sums, np.minimum.reduceat(sums, counts.cumsum() - counts)[owners])


def exits_of(moves: MoveCosts, layer: int, sources: Ints, onward: Floats) -> Exits:
    if len(moves.into):
        sums = moves.matrix(layer).T[sources] + onward
        owners, targets = np.divmod(np.arange(sums.size), len(onward))
        return Exits(owners, targets, sums.ravel(), sums.min(axis=1)[owners])
    counts, arcs = moves.arcs_from(sources)
    return Exits.of(counts, moves.arc_targets[arcs], moves.arc_costs[arcs] + onward[moves.arc_targets[arcs]])


def beam(costs: Costs, table: Floats, first: int, stop: int, states: Ints, excess: Floats, count: int) -> int:
    """Extend some beginnings of paths over these steps, keeping as many as fit of those with the least excess.

    The first `count` of `states` and `excess` describe them, in any order, and are updated. Returns the new count.
    """
    for layer in range(first, stop):
        sources, places = np.unique(states[:count], return_inverse=True)
        exits = exits_of(costs.moves, layer, sources, table[layer - first])
        entered, totals = extend_beam(exits, places, excess[:count], len(states))
        count = len(entered)
        states[:count], excess[:count] = entered, totals
    return count


def extend_beam(exits: Exits, places: Ints, excess: Array, width: int) -> tuple[Ints, Array]:
    """One layer of `beam`, for entries at these places among the states of `exits`. Gives new states and `excess`."""
    shortfalls = exits.sums - exits.least
    # Each entry takes the first of its cheapest moves, which costs nothing.
    free = np.flatnonzero(shortfalls == 0)
    cheapest = free[exits.owners[free].searchsorted(np.arange(exits.owners[-1] + 1))]
    limit = excess.max() if len(excess) == width else np.inf
    is_useful = shortfalls < limit
    is_useful[cheapest] = False
    others = np.flatnonzero(is_useful)
    if not len(others):
        return exits.targets[cheapest[places]], excess
    counts = np.bincount(exits.owners[others], minlength=len(cheapest))
    branches = others[ranges((counts.cumsum() - counts)[places], counts[places])]
    branch_totals = np.repeat(excess, counts[places]) + shortfalls[branches]
    is_affordable = branch_totals < limit
    totals = np.concatenate([excess, branch_totals[is_affordable]])
    kept = totals.argsort(kind="stable")[:width]
    return exits.targets[np.concatenate([cheapest[places], branches[is_affordable]])[kept]], totals[kept]


def walk_within(
    costs: Costs, table: Floats, first: int, stop: int, limit: float, excess: Floats, codes: Ints, marks: Ints
) -> tuple[int, int, float]:
    """Keep, in these layers, each move after which some path's excess is no more than `limit`.

    `excess` holds the least for each state, or infinity if no kept move enters it, and is updated. `codes` and `marks`
    are as for `walk`. Returns the next layer to do, the number of marks, and the least excess after a dropped move.
    """
    layer, used, n_marks, last, least_dropped = first, 0, 0, codes[:0], np.inf
    while layer < stop and used + costs.moves.most_in_a_layer <= len(codes):
        sources = np.flatnonzero(excess < np.inf).astype(np.int64, copy=False)
        exits = exits_of(costs.moves, layer, sources, table[layer - first])
        totals = excess_after(excess[sources][exits.owners], exits.sums, exits.least)
        is_kept = totals <= limit
        least_dropped = totals.min(where=~is_kept, initial=least_dropped)
        targets = exits.targets[is_kept]
        excess[:] = np.inf
        np.minimum.at(excess, targets, totals[is_kept])
        if len(targets) > 1:
            kept = sources[exits.owners[is_kept]] * costs.n_states + targets
            if not np.array_equal(kept, last):
                codes[used : used + len(kept)] = last = kept
                used += len(kept)
            marks[n_marks] = layer, used
            n_marks += 1
        layer += 1
    return layer, n_marks, float(least_dropped)


def excess_after(excess: Floats | float, sums: Floats, least: Floats | float) -> Floats:
    """Never more than `excess` and the moves' true shortfalls together, in spite of rounding."""
    totals: Floats = (excess + np.maximum(sums * SHRINK - least, 0)) * SHRINK
    return totals
