"""The filter in wide integers, extended to a margin. It is for weights that differ by less than floats can see.

A path's integer score is within 2n of its true one, over n layers. So the excess of a path that is truly no worse
than another is at most 4n more, which is `wide.slack`.
"""

import math

import numpy as np

from ..base.arrays import Ints, ranges
from ..base.progress import tracked
from ..best import wide
from ..kernels.numpy_margins import Exits, extend_beam
from ..lattice.path_set import PathSet, Shapes
from ..lattice.trellis import Trellis


class WideFilter:
    """Discards more of a path set's moves. States are named by their positions in its layers."""

    def __init__(self, trellis: Trellis, path_set: PathSet) -> None:
        self._trellis, self._path_set = trellis, path_set
        self._scores = wide.Scores(trellis, path_set)
        self._slack = wide.slack(len(path_set.shapes))
        self._entering = [by_target for _, by_target, _, _ in self._scores.sweep()][::-1]

    def best(self, count: int) -> PathSet:
        """Keeps every path that is as good as the one of this rank."""
        positions: Ints = np.zeros(1, np.intp)
        excess = np.zeros(1, object)
        for index in tracked(wide.STAGE, range(len(self._path_set.shapes))):
            sources, places = np.unique(positions, return_inverse=True)
            positions, excess = extend_beam(self._exits(index, sources)[1], places, excess, count)
        if len(excess) < count:
            return self._path_set
        return self._within(excess.max() + self._slack)[0]

    def two_best_levels(self) -> PathSet:
        """Keeps every optimal path, and every path that is as good as the best of the others."""
        _, least_dropped = self._within(self._slack)  # the excess of a path that is surely not optimal
        if least_dropped == math.inf:
            return self._path_set
        return self._within(int(least_dropped) + self._slack)[0]

    def _within(self, limit: int) -> tuple[PathSet, float]:
        """The moves of every path whose excess is no more than `limit`, and the least excess after any other move."""
        path_set, known = self._path_set, Shapes(self._trellis.n_states)
        shapes, least_dropped = [], math.inf
        sources: Ints = np.zeros(1, np.intp)
        excess = np.zeros(1, object)
        for index in tracked(wide.STAGE, range(len(path_set.shapes))):
            places, exits = self._exits(index, sources)
            totals = excess[exits.owners] + exits.sums - exits.least
            is_kept = totals <= limit
            least_dropped = totals[~is_kept].min(initial=least_dropped)
            shapes.append(known.number(path_set.layers[path_set.shapes[index]].codes[places[is_kept]]))
            by_target = np.flatnonzero(is_kept)[exits.targets[is_kept].argsort(kind="stable")]
            sources, firsts = np.unique(exits.targets[by_target], return_index=True)
            excess = np.minimum.reduceat(totals[by_target], firsts)
        return path_set.with_moves(shapes, known), least_dropped

    def _exits(self, index: int, sources: Ints) -> tuple[Ints, Exits]:
        """The moves from these sources, and their places in the layer."""
        moves = self._path_set.layers[self._path_set.shapes[index]]
        counts = np.diff(moves.starts, append=len(moves.codes))[sources]
        places = ranges(moves.starts[sources], counts)
        targets = moves.targets.positions[places]
        scores = self._scores.of_moves(index)[places] + self._entering[index][targets]
        return places, Exits.of(counts, targets, -scores)
