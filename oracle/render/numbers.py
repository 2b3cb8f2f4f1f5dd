"""Weights for people: exact where that is short, and marked with ≈ where it is not. Nothing underflows."""

import math
from decimal import Decimal
from fractions import Fraction

from hmm_verify.exact.arithmetic.digits import context
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.lattice.factors import Factors

from ..base.number_text import SHORT_BITS, decimal_text, fraction_bits, rounded_text
from ..model.checked import CheckedProblem

_FEW_FACTORS = 200


def product_text(weight: Weight, ratio: str, exponent: str) -> str:
    """From the texts of its two parts. A part that is 1 is left out."""
    if not weight.exponent:
        return ratio
    power = f"e^({exponent})" if "/" in exponent else f"e^{exponent}"
    return power if weight.ratio == 1 else f"{ratio}·{power}"


def weight_text(weight: Weight) -> str:
    """One entry of a table, or any other short weight."""
    ratio = str(weight.ratio) if fraction_bits(weight.ratio) <= SHORT_BITS else decimal_text(weight.ratio)
    return product_text(weight, ratio, decimal_text(weight.exponent))


def short_weight(factors: Factors, most_bits: int = 160) -> Weight | None:
    """The product, if it is short enough to read."""
    if factors.is_zero:
        return factors.weight
    if count_plain(factors) > _FEW_FACTORS:
        return None
    if sum(base.bit_length() * abs(power) for base, power in factors.bases.items()) > 20 * most_bits:
        return None  # it would be slow to multiply out
    return factors.weight if fraction_bits(factors.weight.ratio) <= most_bits else None


def ratio_text(factors: Factors) -> str:
    """ "= 9/4" or "≈ 2.25", for a ratio of at least 1."""
    if weight := short_weight(factors):
        text = product_text(weight, str(weight.ratio), decimal_text(weight.exponent))
        return f"≈ {text.replace('≈', '')}" if "≈" in text else f"= {text}"
    return f"≈ 1 + {rounded_text(factors.log)}" if factors.log < 1e-5 else f"≈ {approximation(factors)}"


def approximation(factors: Factors, digits: int = 6) -> str:
    """A product as a decimal, even one such as 3.1e-1363 that no float holds."""
    if factors.is_zero:
        return "0"
    log = factors.log if abs(factors.log) < 1e7 else Fraction(factors.rough_ratio_log) + factors.exponent
    return approximation_from_log(log, digits)


def approximation_from_log(log: Fraction, digits: int = 6) -> str:
    if abs(log) > 10**18:
        return f"e^{rounded_text(log, digits)}"
    tens = log / Fraction(context(40).ln(10))
    power = math.floor(tens)
    mantissa = round(10 ** float(tens - power), digits - 1)
    if mantissa >= 10:
        mantissa, power = 1, power + 1
    return f"{mantissa * 10.0**power:.{digits}g}" if -5 < power < digits else f"{mantissa:.{digits}g}e{power}"


def worse_text(problem: CheckedProblem, nats: Fraction) -> str:
    """A loss, as it stands before "than"."""
    return f"{rounded_text(nats)} {'higher in cost' if problem.in_costs else 'nats worse'}"


def count_text(count: int | Decimal) -> str:
    if count < 10**24:
        return f"{count:,}"
    return f"about {context(4).normalize(Decimal(count)):e}".replace("e+", "e")


def count_plain(factors: Factors) -> int:
    """How many distinct entries of plain tables are in the product. This makes no Fractions."""
    return sum(len(part.merged()[0]) for part in factors.parts if not part.table.is_log)
