"""Counts the paths of a path set, from the sink backwards.

A column holds the number of ways on from each of a layer's states. Factors that a whole column shares are set aside, so
columns usually stay small, and a small column that meets a layer for the second time is not worked out again.
"""

import functools
import math
import operator
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from ..arithmetic.digits import context
from ..base.arrays import Array
from ..base.progress import advance, tracked
from ..base.scan import Numbered, scan
from .factors import product
from .path_set import Layer, PathSet

_SMALL = 1 << 64
_LOOK_EVERY = 64  # layers; a large column is slow to reduce, and is seldom small again
_FEW_MOVES = 32  # up to this many, Python adds them up sooner than NumPy
_QUICK_WORK = 1 << 32  # a small fraction of a second
_LOG_OF_SHORT = 100.0

SmallColumn = tuple[int, ...]
Column = SmallColumn | list[int] | Array  # of Python's integers


def count_paths(path_set: PathSet) -> int:
    return 1 if path_set.is_single else _multiplied(_factors(path_set, most_work=math.inf))


def rough_count(path_set: PathSet) -> int | Decimal:
    """The count if it is short, and otherwise its leading digits, in a time that does not grow with its length."""
    try:
        factors = _factors(path_set, _QUICK_WORK)
    except _TooSlow:
        return roughly(_log_count(path_set), lambda: count_paths(path_set))
    return roughly(math.fsum(times * math.log(factor) for factor, times in factors), lambda: _multiplied(factors))


def roughly(log: float, exact: Callable[[], int]) -> int | Decimal:
    """A count with this natural log. For display: no decision rests on a rough one."""
    return exact() if log < _LOG_OF_SHORT else context(15).exp(Decimal(log))


class _TooSlow(Exception):
    pass


def _multiplied(factors: list[tuple[int, int]]) -> int:
    return product(factor**times for factor, times in factors)


def _factors(path_set: PathSet, most_work: float) -> list[tuple[int, int]]:
    """The count, as factors and their powers. The work is the number of bits added in large columns."""
    shapes, work = path_set.shapes[::-1], 0
    columns: Numbered[SmallColumn] = Numbered()
    factors: Numbered[int] = Numbered()
    large: Column = []  # the column, when the state is -1

    def step_back(done: int, state: int) -> tuple[int, int]:
        nonlocal large, work
        advance("counting paths", done, len(shapes))
        layer = path_set.layers[shapes[done]]
        column: Column = _sums(layer, large if state < 0 else columns.by_number[state])
        factor = 1
        if state >= 0 or column[0] == column[-1] or done % _LOOK_EVERY == 0:
            column, factor = _reduced(list(column))
        if isinstance(column, tuple):
            return columns[column], factors[factor]
        large, work = column, work + len(layer.codes) * column[len(column) // 2].bit_length()
        if work > most_work:
            raise _TooSlow
        return -1, factors[factor]

    powers = np.bincount(scan(shapes, columns[(1,)], step_back)[0])
    return list(zip(factors.by_number, powers.tolist(), strict=True))


def _sums(layer: Layer, column: Column) -> list[int] | Array:
    """For each source, the sum over its targets."""
    if len(layer.codes) <= _FEW_MOVES:
        return [functools.reduce(operator.add, map(column.__getitem__, targets)) for targets in layer.options]
    counts: Array = np.add.reduceat(np.asarray(column, object)[layer.targets.positions], layer.starts)
    return counts


def _log_count(path_set: PathSet) -> float:
    logs, taken_off = np.zeros(1), 0.0
    for done in tracked("counting paths", range(len(path_set.shapes))):
        layer = path_set.layers[path_set.shapes[-1 - done]]
        logs = np.logaddexp.reduceat(logs[layer.targets.positions], layer.starts)
        if done % _LOOK_EVERY == 0:  # small logs keep more digits
            logs, taken_off = logs - logs[0], taken_off + logs[0]
    return float(logs[0] + taken_off)


def _reduced(counts: list[int]) -> tuple[SmallColumn | list[int], int]:
    """The column without its common factor, and that factor. Between long numbers, only equality is looked for."""
    least, most = min(counts), max(counts)
    if least == most:
        return (1,) * len(counts), least
    common = math.gcd(least, *counts) if least < _SMALL else 1
    if common > 1:
        counts = [count // common for count in counts]
    return (tuple(counts) if most // common < _SMALL else counts), common
