"""An array of exact weights, plain or in logs, that makes no Fraction until one is asked for."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..base.arrays import Array, Floats, quiet_floats
from .numerals import Numerals
from .weight import ZERO, Weight

Entry = Fraction | None  # None is -inf, in a log table

LOG_ERROR = 2.0**-49
"""Each of `Table.logs` is within LOG_ERROR × (|log| + 1) of the truth. That allows the C library 7 ulps."""

LARGEST_FLOAT = sys.float_info.max


@dataclass(frozen=True, eq=False)
class Table:
    """`keys` holds the entries themselves as float64, or else indices into `palette`. Equal keys, equal weights."""

    keys: Array
    is_log: bool
    palette: tuple[Entry, ...] | Numerals | None = None
    typed_as_fractions: bool = False  # so 1/4 is to be shown as that, and not as 0.25

    def entry(self, key: float) -> Entry:
        if self.palette is not None:
            return self.palette[int(key)]
        return None if key == -math.inf else Fraction(key)

    def weight(self, key: float) -> Weight:
        entry = self.entry(key)
        if entry is None:
            return ZERO
        return Weight(Fraction(1), entry) if self.is_log else Weight(entry)

    @quiet_floats
    def mapped(self, function: Callable[[float], object]) -> Array:
        """An object array of `function(key)`, called once for each distinct key."""
        distinct, kinds = np.unique(self.keys.ravel(), return_inverse=True)
        results = np.fromiter(map(function, distinct.tolist()), object, len(distinct))
        return results[kinds].reshape(self.keys.shape)

    def rearranged(self, keys: Array) -> Table:
        """A table of the same kind, for a slice or transpose of `self.keys`."""
        return Table(np.ascontiguousarray(keys), self.is_log, self.palette, self.typed_as_fractions)

    def with_zero(self) -> Table:
        """A flat table with one more entry at its end, of weight 0."""
        if self.palette is None:
            return Table(np.append(self.keys, -math.inf if self.is_log else 0.0), self.is_log)
        zero = None if self.is_log else Fraction(0)
        palette = self.palette.followed_by([zero]) if isinstance(self.palette, Numerals) else (*self.palette, zero)
        return Table(np.append(self.keys, len(self.palette)), self.is_log, palette, self.typed_as_fractions)

    @cached_property
    @quiet_floats
    def logs(self) -> Floats:
        """Natural logs as floats: -inf for zero and for nothing else, ±LARGEST_FLOAT for any log beyond that."""
        if self.palette is None:
            logs: Floats = self.keys if self.is_log else np.log(self.keys)
        elif isinstance(self.palette, Numerals):
            of_texts = self.palette.floats if self.is_log else self.palette.logs
            logs = np.append(of_texts, self._logs_of(self.palette.others))[self.keys]
        else:
            logs = self._logs_of(self.palette)[self.keys]
        return logs

    def _logs_of(self, entries: tuple[Entry, ...]) -> Floats:
        return np.array([nearest_float(entry) if self.is_log else _log(entry) for entry in entries], np.float64)


class ScaledLogs(dict[float, int]):
    """A table's logs × 10^digits by key, each within 1 of the truth, worked out when first asked for. Not for zeros."""

    def __init__(self, table: Table, digits: int) -> None:
        self.table, self.digits = table, digits

    def __missing__(self, key: float) -> int:
        self[key] = self.table.weight(key).scaled_log(self.digits)
        return self[key]

    def of(self, keys: Array) -> Array:
        return np.fromiter(map(self.__getitem__, keys.tolist()), object, len(keys))


def nearest_float(entry: Entry) -> float:
    if entry is None:
        return -math.inf
    try:
        return entry.numerator / entry.denominator
    except OverflowError:
        return LARGEST_FLOAT if entry > 0 else -LARGEST_FLOAT


def _log(ratio: Entry) -> float:
    """log(n) - log(d) would cancel, and log(n / d) would underflow, or lose a ratio next to 1."""
    if not ratio:
        return -math.inf
    numerator, denominator = ratio.as_integer_ratio()
    shift = numerator.bit_length() - denominator.bit_length()
    if abs(shift) < 2:
        return math.log1p((numerator - denominator) / denominator)
    if abs(shift) < 1000:
        return math.log(numerator / denominator)
    return math.log((numerator << max(-shift, 0)) / (denominator << max(shift, 0))) + shift * math.log(2)
