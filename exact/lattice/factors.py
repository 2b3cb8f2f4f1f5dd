"""A product of table entries, kept as counts. It is multiplied out only on demand, after equal factors cancel."""

from __future__ import annotations

import math
import numbers
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ..arithmetic.digits import context, to_decimal
from ..arithmetic.numerals import Numerals
from ..arithmetic.table import Table
from ..arithmetic.weight import ZERO, Weight
from ..base.arrays import Array, Floats, Ints, quiet_floats
from .trellis import Moves, Trellis


class Powers(NamedTuple):
    """Entries of one table, each with the power it is raised to."""

    table: Table
    indices: Ints
    powers: Ints

    @quiet_floats
    def merged(self) -> tuple[Array, Ints]:
        """Distinct keys and their total powers, without those that cancel."""
        keys, kinds = np.unique(self.table.keys.take(self.indices), return_inverse=True)
        powers = np.bincount(kinds, self.powers, len(keys)).astype(np.int64)
        return keys[powers != 0], powers[powers != 0]

    def entries(self) -> Iterator[tuple[Fraction, int]]:
        keys, powers = self.merged()
        return zip(cast("Iterator[Fraction]", map(self.table.entry, keys.tolist())), powers.tolist(), strict=True)


@dataclass(frozen=True, eq=False)
class Factors:
    """Apart from `is_zero` and `weight`, everything here is for products that are not zero."""

    parts: tuple[Powers, ...]

    @classmethod
    def of(cls, trellis: Trellis, moves: Moves) -> Factors:
        parts = []
        for table, indices, _ in trellis.cells(moves):
            if len(indices) > table.keys.size:
                counts = np.bincount(indices)
                used = np.flatnonzero(counts)
                parts.append(Powers(table, used, counts[used]))
            else:
                parts.append(Powers(table, indices, np.broadcast_to(np.int64(1), len(indices))))
        return cls(tuple(parts))

    def __truediv__(self, other: Factors) -> Factors:
        """Both sides must come from one trellis."""
        return Factors(
            tuple(
                Powers(above.table, np.append(above.indices, below.indices), np.append(above.powers, -below.powers))
                for above, below in zip(self.parts, other.parts, strict=True)
            )
        )

    @cached_property
    def _logs(self) -> list[Floats]:
        return [part.table.logs.take(part.indices) for part in self.parts]

    @cached_property
    def is_zero(self) -> bool:
        return any(logs.min(initial=0) == -np.inf for logs in self._logs)

    @cached_property
    def exponent(self) -> Fraction:
        """The exact sum of what comes from log tables."""
        total = Fraction(0)
        for part, logs in zip(self.parts, self._logs, strict=True):
            if part.table.is_log and part.table.palette is None:
                total += exact_sum(logs, part.powers)
            elif part.table.is_log and isinstance(part.table.palette, Numerals):
                total += part.table.palette.total(*part.merged())
            elif part.table.is_log:
                total += sum(entry * power for entry, power in part.entries())
        return total

    @cached_property
    def bases(self) -> dict[int, int]:
        """What comes from plain tables, as {integer: power}. Only the bases 2 and 5 are divisible by 2 or 5."""
        powers: Counter[int] = Counter()
        for part in self.parts:
            if part.table.is_log:
                continue
            for entry, power in part.entries():
                for base, signed in (entry.numerator, power), (entry.denominator, -power):
                    twos = (base & -base).bit_length() - 1  # base & -base is its lowest set bit
                    rest, fives = _remove(base >> twos, 5)
                    powers[2] += twos * signed
                    powers[5] += fives * signed
                    powers[rest] += signed
        return {base: power for base, power in powers.items() if power and base != 1}

    @cached_property
    def weight(self) -> Weight:
        if self.is_zero:
            return ZERO
        above = {base: power for base, power in self.bases.items() if power > 0}
        below = {base: -power for base, power in self.bases.items() if power < 0}
        # A million-digit gcd takes seconds. Denominators are mostly 2s and 5s, which are known to share nothing.
        tens_above = 2 ** above.pop(2, 0) * 5 ** above.pop(5, 0)
        tens_below = 2 ** below.pop(2, 0) * 5 ** below.pop(5, 0)
        rest = Fraction(product(map(pow, above, above.values())), product(map(pow, below, below.values())))
        lowest = _LowestTerms(rest.numerator * tens_above, rest.denominator * tens_below)
        return Weight(Fraction(cast("Fraction", lowest)), self.exponent)

    @cached_property
    @quiet_floats
    def log(self) -> Fraction:
        """The natural log, to about 12 digits. For display: no decision rests on it."""
        quick = _safe_sum(logs * part.powers for part, logs in zip(self.parts, self._logs, strict=True))
        return self.precise_log if quick is None else quick

    @cached_property
    def rough_ratio_log(self) -> float:
        """The log of what comes from plain tables, to within a few roundings of each of its terms."""
        pairs = zip(self.parts, self._logs, strict=True)
        return sum(float((logs * part.powers).sum()) for part, logs in pairs if not part.table.is_log)

    @cached_property
    def precise_log(self) -> Fraction:
        """The natural log, to at least 15 digits and 40 decimal places."""
        rounded, ratio = context(70), Decimal(1)
        for base, power in self.bases.items():
            ratio = rounded.multiply(ratio, rounded.power(rounded.plus(to_decimal(base)), power))
        log = Fraction(rounded.ln(ratio)) + self.exponent
        return log if abs(log) * 10**25 > 1 else self.weight.log()


@quiet_floats
def path_log(trellis: Trellis, path: Ints) -> Fraction:
    """The same as `Factors.log` for a whole path, but usually without counting its factors."""
    quick = _safe_sum(trellis.logs_along(path))
    return Factors.of(trellis, Moves.along(path)).precise_log if quick is None else quick


def _safe_sum(blocks: Iterable[Floats]) -> Fraction | None:
    """The float sum, unless cancellation, overflow or underflow could have cost it its digits."""
    totals, size = [], 0.0
    for terms in filter(len, blocks):
        totals.append(float(terms.sum()))
        size += -totals[-1] if terms.max() <= 0 else float(np.abs(terms).sum())
    if not 1e-250 < size < 1e250:
        return None
    total = math.fsum(totals)
    return Fraction(total) if size < 256 * abs(total) else None


def product(factors: Iterable[int]) -> int:
    """Multiplies in a balanced tree, which is far faster than left to right once the result is long."""
    level = list(factors)
    while len(level) > 2:
        level = [math.prod(level[first : first + 2]) for first in range(0, len(level), 2)]
    return math.prod(level)


@quiet_floats
def exact_sum(values: Floats, multiples: Ints) -> Fraction:
    """Σ value × multiple for finite floats, by adding the mantissas that share a binary exponent as integers."""
    lowest = -1073  # of np.frexp's exponents
    high, low = np.zeros((2, 1025 - lowest), np.int64)
    for first in range(0, len(values), 1 << 14):
        block = slice(first, first + (1 << 14))
        fractions, exponents = np.frexp(values[block])
        mantissas, slots = (fractions * 2.0**53).astype(np.int64), (exponents - lowest).astype(np.intp)
        # In halves of 27 bits, 2^35 terms fit in an int64.
        np.add.at(high, slots, (mantissas >> 27) * multiples[block])
        np.add.at(low, slots, (mantissas & (2**27 - 1)) * multiples[block])
    total = 0
    for slot in np.flatnonzero(high | low).tolist():
        total += (int(high[slot]) * 2**27 + int(low[slot])) << slot
    return Fraction(total, 2 ** (53 - lowest))


def _remove(number: int, factor: int) -> tuple[int, int]:
    """(rest, power) with number = rest × factor^power, in few divisions even for 5^20000."""
    if number % factor:
        return number, 0
    rest, pairs = _remove(number // factor, factor * factor)
    return (rest, 2 * pairs + 1) if rest % factor else (rest // factor, 2 * pairs + 2)


@numbers.Rational.register
@dataclass(frozen=True)
class _LowestTerms:
    """Fraction copies a Rational's terms as they are, with no gcd."""

    numerator: int
    denominator: int
