"""Weights as decimals of any precision and any size. "More digits" in docs/sums-proof.md bounds their error."""

from __future__ import annotations

import decimal
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from ..arithmetic.digits import WHOLE_DIGITS, context, decimal_of
from ..arithmetic.table import Table
from ..arithmetic.weight import Weight
from ..base.arrays import Array

_REACH = decimal.MAX_EMAX // 100
"""In nats. Every Decimal here lies between e^-_REACH and e^_REACH, far from where it would overflow or underflow."""

_WEIGHTS_REMEMBERED = 1 << 16


@dataclass(frozen=True, slots=True)
class Far:
    """value × e^shift, for a number such as e^-3.14e100, which is beyond even a Decimal."""

    value: Decimal
    shift: int

    def __bool__(self) -> bool:
        return bool(self.value)

    def __mul__(self, other: Far) -> Far:
        return Far(self.value * other.value, self.shift + other.shift)

    def __add__(self, other: Far) -> Far:
        if not (self and other):
            return self or other
        high, low = (self, other) if self.shift >= other.shift else (other, self)
        return Far(high.value + low._measured_from(high.shift), high.shift)

    def __ge__(self, other: Far) -> bool:
        if not (self and other):
            return not other
        shift = max(self.shift, other.shift)
        return self._measured_from(shift) >= other._measured_from(shift)

    def __truediv__(self, whole: Far) -> Decimal:
        """This number over a sum that it is part of."""
        return self._measured_from(whole.shift) / whole.value if self else Decimal(0)

    def _measured_from(self, shift: int) -> Decimal:
        if shift == self.shift:
            return self.value
        if shift - self.shift > 10 * _REACH:
            return Decimal(0)
        return self.value * _exp(self.shift - shift, decimal.getcontext().prec)


Number = Decimal | Far


@functools.lru_cache(maxsize=1024)
def _exp(power: int, precision: int) -> Decimal:
    return context(precision).exp(power)


class Decimals:
    """The numbers for a sweep whose every result is within a factor of 1 ± 10^-digits / 10 of the truth.

    Arithmetic on them must be done in `context`.
    """

    stage = "adding long decimals"

    def __init__(self, tables: Iterable[Table], n_factors: int, n_roundings: int, digits: int) -> None:
        """A path has at most `n_factors` entries of these tables, and its part of a result meets `n_roundings`."""
        self.context = context(digits + len(str(n_roundings)) + 3)
        self._shift_unit = _REACH // n_factors
        self._is_far = any(_largest_log(table) > self._shift_unit // 2 for table in tables if table.is_log)
        self.zero: Number = Far(Decimal(0), 0) if self._is_far else Decimal(0)
        self._of_key = functools.lru_cache(_WEIGHTS_REMEMBERED)(lambda table, key: self.of(table.weight(key)))

    def of(self, weight: Weight) -> Number:
        shift = round(weight.exponent / self._shift_unit) * self._shift_unit if self._is_far else 0
        value = self.context.plus(decimal_of(weight.ratio, self.context))
        if weight.exponent != shift:
            value = self.context.multiply(value, self.context.exp(decimal_of(weight.exponent - shift, self.context)))
        return Far(value, shift) if self._is_far else value

    def weights(self, table: Table, keys: Array, uses: int) -> Array:
        numbers = (self._of_key(table, key) for key in keys.tolist())
        return np.fromiter(numbers, object, len(keys))

    def tidied(self, column: Array) -> Array:
        return column

    def log(self, number: Number) -> Fraction | None:
        """None for 0."""
        if not number:
            return None
        value, shift = (number.value, number.shift) if isinstance(number, Far) else (number, 0)
        return Fraction(context(self.context.prec + WHOLE_DIGITS).ln(value)) + shift


def _largest_log(table: Table) -> float:
    return float(np.abs(table.logs).max(initial=0, where=table.logs > -np.inf))
