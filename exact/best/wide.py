"""A second filter, in wide integers, for problems whose weights differ by less than floats can see."""

from collections.abc import Iterable

import numpy as np

from ..arithmetic.table import ScaledLogs, Table
from ..base.arrays import Array
from ..base.progress import tracked
from ..lattice.path_set import Layer, PathSet, Shapes
from ..lattice.trellis import Trellis

MOST_DIGITS = 300


def digits_for(tables: Iterable[Table]) -> int:
    """Enough decimal places to tell apart most products of these weights. This affects speed, never the answer."""
    bits = 0
    for table in tables:
        keys = np.unique(table.keys)
        sample = keys[:: len(keys) // 200 + 1]
        for entry in filter(None, map(table.entry, sample.tolist())):
            above, below = entry.numerator.bit_length(), entry.denominator.bit_length()
            bits = max(bits, below if table.is_log else min(above, below))
    # A digit is worth about 3 bits, and a product of two weights needs twice the digits of one.
    return min(14 + 2 * bits // 3, MOST_DIGITS)


def slack(n_layers: int) -> int:
    """How far an optimal path's move can fall short of the best, when each of its two logs is within 1 of the truth.

    A path's integer score is within 2n of its true one, so an optimal path is within 4n of the best integer score.
    That loss is the sum of its moves' shortfalls, none of them negative.
    """
    return 4 * n_layers


class Scores:
    """The integer logs of the weights in a path set's contested layers."""

    def __init__(self, trellis: Trellis, path_set: PathSet) -> None:
        self._trellis, self._path_set = trellis, path_set
        digits = digits_for(trellis.tables)
        self._scaled = {table: ScaledLogs(table, digits) for table in trellis.tables}
        self._table: Table | None = None  # these three are of the moves last asked for
        self._keys: Array = np.zeros(0)
        self._logs: Array = np.zeros(0)

    def of_targets(self, index: int) -> Array:
        """The likelihood of each of a layer's targets."""
        trellis, (layer, moves) = self._trellis, self._layer(index)
        if layer == trellis.n_steps:
            return np.zeros(1, object)
        return self._scaled[trellis.likelihood].of(trellis.likelihood_keys(layer, moves.targets.states))

    def of_moves(self, index: int) -> Array:
        """The start, transition or end weight of each of a layer's moves."""
        layer, moves = self._layer(index)
        table, keys = self._trellis.move_keys(layer, moves.sources.each, moves.targets.each)
        if table is not self._table or not np.array_equal(keys, self._keys):  # neighbours often have the same moves
            self._table, self._keys, self._logs = table, keys, self._scaled[table].of(keys)
        return self._logs

    def _layer(self, index: int) -> tuple[int, Layer]:
        return int(self._path_set.contested[index]), self._path_set.layers[self._path_set.shapes[index]]


def narrow(trellis: Trellis, path_set: PathSet) -> PathSet:
    """Discard more of a path set's moves, keeping every optimal path."""
    terms, known, shapes = Scores(trellis, path_set), Shapes(trellis.n_states), []
    onward = np.zeros(1, object)  # the best integer score from each of a layer's targets
    for index in tracked("narrowing in wide integers", range(len(path_set.shapes) - 1, -1, -1)):
        moves = path_set.layers[path_set.shapes[index]]
        scores = terms.of_moves(index) + (onward + terms.of_targets(index))[moves.targets.positions]
        onward = np.maximum.reduceat(scores, moves.starts)
        limits = onward - slack(len(path_set.shapes))
        shapes.append(known.number(moves.codes[scores >= limits[moves.sources.positions]]))
    return PathSet(path_set.base_path, path_set.contested, shapes[::-1], known.layers).trimmed()
