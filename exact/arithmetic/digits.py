"""Numbers of any length as text. `str` and `int` refuse past 4,300 digits, a limit that is not ours to change."""

import decimal
from decimal import Decimal
from fractions import Fraction

_SHORT = 600  # digits; Python allows no limit below 640
WHOLE_DIGITS = 20  # no log of a Decimal has more digits before the point


def context(precision: int) -> decimal.Context:
    """A decimal context that takes nothing from the process's own."""
    return decimal.Context(precision, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, 1, 0, [], [])


def to_decimal(number: int) -> Decimal:
    """Exact. Splitting in halves avoids the quadratic time of `Decimal(number)`."""
    half = number.bit_length() // 2
    if half < 4096:
        return Decimal(number)
    exact, high = context(decimal.MAX_PREC), number >> half
    return exact.fma(to_decimal(high), exact.power(2, half), to_decimal(number - (high << half)))


def decimal_of(number: Fraction, rounded: decimal.Context) -> Decimal:
    """With so many more digits than the context's that it may be used as an exponent."""
    return context(rounded.prec + WHOLE_DIGITS).divide(to_decimal(number.numerator), to_decimal(number.denominator))


def integer_text(number: int) -> str:
    return str(number if number.bit_length() <= 3 * _SHORT else to_decimal(number))


def fraction_text(number: Fraction) -> str:
    numerator = integer_text(number.numerator)
    return numerator if number.denominator == 1 else f"{numerator}/{integer_text(number.denominator)}"


def parse_digits(digits: str) -> int:
    """The value of a string of decimal digits."""
    if len(digits) <= _SHORT:
        return int(digits)
    half = len(digits) // 2
    scale: int = 10**half
    return parse_digits(digits[:-half]) * scale + parse_digits(digits[-half:])
