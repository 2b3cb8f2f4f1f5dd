"""A short cut to the runner-up, for long problems whose scores are whole numbers or other multiples of one amount.

Every loss is a multiple of that common divisor, so a path that loses just so much is a runner-up. Such problems
tend to have thousands, and it is enough to find one near the start.
"""

from fractions import Fraction

import numpy as np

from ..best import flood
from ..lattice.path_set import PathSet
from ..lattice.trellis import Trellis

HEAD = 1000
"""How many contested layers to search. This affects speed, and which runner-up is found, but never the margin."""

_MOST_ENTRIES = 10_000


def common_divisor(trellis: Trellis) -> Fraction | None:
    """An amount of which every loss is a multiple, if one is easily found."""
    logs: list[Fraction] = []
    for table in trellis.tables:
        keys = np.unique(table.keys[table.logs > -np.inf])
        if len(keys) > (_MOST_ENTRIES if table.is_log else 1):  # a plain table that is uniform changes no loss
            return None
        if table.is_log:
            logs += filter(None, map(table.entry, keys.tolist()))
    return flood.gcd(logs) or None


def head_of(path_set: PathSet) -> PathSet | None:
    """The paths of a long set that follow its base path after the first few layers, from a state that all hold."""
    joins = np.flatnonzero(path_set.where(len(layer.targets.states) == 1 for layer in path_set.layers))
    joins = joins[(joins >= HEAD) & (joins < len(path_set.shapes) // 2)]
    if not len(joins):
        return None
    return path_set.part(slice(joins[0] + 1))
