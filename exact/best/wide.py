"""A second filter, in wide integers, for problems whose weights differ by less than floats can see."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..arithmetic.table import ScaledLogs, Table
from ..base.arrays import Array
from ..base.progress import tracked
from ..lattice.path_set import Layer, PathSet, Shapes
from ..lattice.trellis import Trellis

MOST_DIGITS = 300
STAGE = "narrowing in wide integers"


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

    def sweep(self) -> Iterator[tuple[Layer, Array, Array, Array]]:
        """From the last layer back: its moves, and the best scores by target, move and source."""
        trellis, onward = self._trellis, np.zeros(1, object)
        for index in tracked(STAGE, range(len(self._path_set.shapes) - 1, -1, -1)):
            layer, moves = self._layer(index)
            if layer < trellis.n_steps:
                keys = trellis.likelihood_keys(layer, moves.targets.states)
                onward = onward + self._scaled[trellis.likelihood].of(keys)
            scores = self.of_moves(index) + onward[moves.targets.positions]
            entering, onward = onward, np.maximum.reduceat(scores, moves.starts)
            yield moves, entering, scores, onward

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
    known, shapes = Shapes(trellis.n_states), []
    for moves, _, scores, best in Scores(trellis, path_set).sweep():
        limits = best - slack(len(path_set.shapes))
        shapes.append(known.number(moves.codes[scores >= limits[moves.sources.positions]]))
    return path_set.with_moves(shapes[::-1], known)
