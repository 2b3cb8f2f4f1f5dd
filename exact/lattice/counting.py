"""Counts the paths of a path set, from the sink backwards.

A column holds the number of ways on from each of a layer's states. Factors that a whole column shares are set aside, so
columns usually stay small, and a small column that meets a layer for the second time is not worked out again.
"""

import math
from collections import Counter

import numpy as np

from ..base.arrays import Array
from ..base.progress import advance
from .factors import product
from .path_set import Layer, PathSet

_SMALL = 1 << 64
_LOOK_EVERY = 64  # layers; a large column is slow to reduce, and is seldom small again

SmallColumn = tuple[int, ...]


def count_paths(path_set: PathSet) -> int:
    seen: dict[tuple[int, SmallColumn], tuple[SmallColumn | Array, int]] = {}
    column: SmallColumn | Array = (1,)  # a large one is an array of Python's integers
    factors = []
    for done, shape in enumerate(reversed(path_set.shapes)):
        result = seen.get((shape, column)) if isinstance(column, tuple) else None
        if result is None:
            advance("counting paths", done, len(path_set.shapes))
            counts = _step_back(path_set.layers[shape], np.asarray(column, object))
            if isinstance(column, tuple):
                result = seen[shape, column] = _reduced(counts)
            elif counts[0] == counts[-1] or done % _LOOK_EVERY == 0:
                result = _reduced(counts)
            else:
                result = counts, 1
        column, factor = result
        factors.append(factor)
    return product(factor**times for factor, times in Counter(factors).items())


def _step_back(layer: Layer, column: Array) -> Array:
    counts: Array = np.add.reduceat(column[layer.targets.positions], layer.starts)
    return counts


def _reduced(column: Array) -> tuple[SmallColumn | Array, int]:
    """The column without its common factor, and that factor. Between long numbers, only equality is looked for."""
    counts = column.tolist()
    least, most = min(counts), max(counts)
    if least == most:
        return (1,) * len(counts), least
    common = math.gcd(least, *counts) if least < _SMALL else 1
    if common > 1:
        column = column // common
    return (tuple(column.tolist()) if most // common < _SMALL else column), common
