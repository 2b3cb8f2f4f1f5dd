"""Exact sums in integers: the weights of one kind at one step are put on a common denominator."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.weight import Weight
from ..base.arrays import Array, quiet_floats, row_max
from ..best.bound import row_widths
from ..lattice.factors import product
from ..lattice.trellis import Trellis

_SHORT_BITS = 512  # past this, a gcd costs more than it is likely to save
_ROWS_REMEMBERED = 1024
_KEYS_SAMPLED = 64


@quiet_floats
def apply_to(trellis: Trellis) -> bool:
    """Whether every path has the same power of e, because each log table has one finite value for each step.

    That is so for plain tables, for logs that only allow and forbid, as CTC's moves do, and for uniform logs.
    """
    for table, width in zip(trellis.tables, row_widths(trellis), strict=True):
        if table.is_log:
            keys, possible = table.keys.reshape(-1, width), table.logs.reshape(-1, width) > -np.inf
            largest = row_max(np.where(possible, keys, -np.inf))
            if np.any(possible & (keys != largest[:, None])):
                return False
    return True


def bits_for(trellis: Trellis) -> int:
    """Roughly how long the integers grow. This chooses between methods, and never affects a result."""
    bits_per_step = 1
    for table in trellis.transition, trellis.likelihood:
        sample = table.keys.ravel()[:: table.keys.size // _KEYS_SAMPLED + 1]
        ratios = [table.weight(key).ratio for key in sample.tolist()]
        largest = max((ratio.numerator // ratio.denominator for ratio in ratios), default=0)
        bits_per_step += math.lcm(*(ratio.denominator for ratio in ratios)).bit_length() + largest.bit_length()
    return bits_per_step * trellis.n_steps


class Integers:
    """The numbers for an exact sweep, where `apply_to` holds. A column is right up to a factor, which `scale` gives."""

    stage = "adding integers"
    zero = 0

    def __init__(self, tidies: bool = True) -> None:
        """Unless it `tidies`, α × β has the same factor at every step."""
        self._tidies = tidies
        self._factors: Counter[Weight] = Counter()
        self._rows: dict[tuple[Table, bytes], tuple[Array, Weight]] = {}

    def of(self, weight: Weight) -> Fraction:
        """For a rational weight that has no step to share a denominator with, as in a graph."""
        return weight.ratio

    def weights(self, table: Table, keys: Array, uses: int) -> Array:
        name = table, keys.tobytes()
        if name not in self._rows:
            if len(self._rows) == _ROWS_REMEMBERED:
                self._rows.clear()
            self._rows[name] = _on_common_denominator(table, keys)
        integers, factor = self._rows[name]
        self._factors[factor] += uses
        return integers

    def tidied(self, column: Array) -> Array:
        """Uniform models would otherwise carry long numbers that are all the same."""
        integers = column.tolist()
        if not self._tidies or max(integers).bit_length() > _SHORT_BITS or (common := math.gcd(*integers)) <= 1:
            return column
        self._factors[Weight(Fraction(common))] += 1
        return column // common

    def scale(self, integer: int) -> Weight:
        """An integer times everything that has been taken out so far."""
        powers = self._factors.items()
        numerator = product(factor.ratio.numerator**uses for factor, uses in powers)
        denominator = product(factor.ratio.denominator**uses for factor, uses in powers)
        exponent = sum((factor.exponent * uses for factor, uses in powers), Fraction(0))
        return Weight(Fraction(integer * numerator, denominator), exponent if integer else Fraction(0))


def _on_common_denominator(table: Table, keys: Array) -> tuple[Array, Weight]:
    """Integers with no common divisor, and the factor that makes them these weights."""
    distinct, kinds = np.unique(keys, return_inverse=True)
    weights = [table.weight(key) for key in distinct.tolist()]
    denominator = math.lcm(*(weight.ratio.denominator for weight in weights))
    integers = [weight.ratio.numerator * (denominator // weight.ratio.denominator) for weight in weights]
    common = math.gcd(*integers) or 1
    exponent = next((weight.exponent for weight in weights if weight), Fraction(0))
    return np.array(integers, object)[kinds] // common, Weight(Fraction(common, denominator), exponent)
