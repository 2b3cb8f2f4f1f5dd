"""Fractions as text: for display, marked with ≈ where the exact text is too long; and for files, always exact."""

from fractions import Fraction
from typing import Any

from hmm_verify.exact.arithmetic.digits import context, fraction_text, integer_text, to_decimal
from hmm_verify.exact.arithmetic.table import Entry, Table, nearest_float

from . import limits

SHORT_BITS = 40


def rounded_text(number: Fraction, digits: int = 4, up: bool = False) -> str:
    """To a few significant digits."""
    rounding = context(digits)
    if up:
        rounding.rounding = "ROUND_CEILING"
    value = rounding.normalize(rounding.divide(to_decimal(number.numerator), to_decimal(number.denominator)))
    return f"{value:f}" if -5 < value.adjusted() < max(digits, 7) else f"{value:e}".replace("e+", "e")


def decimal_text(number: Fraction) -> str:
    """As a decimal if one is exact and short; a float as Python prints it; else a short fraction, or rounded."""
    exact = context(32)
    value = exact.normalize(exact.divide(to_decimal(number.numerator), to_decimal(number.denominator)))
    n_digits = len(value.as_tuple().digits)
    if n_digits > 17 and abs(number) < 2**1023 and Fraction(float(number)) == number:
        return repr(float(number))
    if Fraction(value) == number:
        return rounded_text(number, n_digits)
    return str(number) if fraction_bits(number) <= SHORT_BITS else "≈" + rounded_text(number, 8)


def fraction_bits(number: Fraction) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def as_float(number: Fraction) -> float:
    """The nearest float; infinite if none holds the number."""
    try:
        return float(number)
    except OverflowError:
        return nearest_float(number) * 2


def entry_text(entry: Entry) -> str:
    """A short decimal where one is exact, a hex float for other floats, and otherwise a fraction."""
    if entry is None:
        return "-inf"
    for places in range(25):
        if 10**places % entry.denominator == 0 and abs(entry) < 10**25:
            whole, part = divmod(abs(entry.numerator) * 10**places // entry.denominator, 10**places)
            sign = "-" if entry < 0 else ""
            return f"{sign}{whole}.{part:0{places}}" if places else f"{sign}{whole}"
    if abs(entry) < 2**1023 and Fraction(float(entry)) == entry:
        return float(entry).hex()
    for term in entry.as_integer_ratio():
        limits.DIGITS.check(len(integer_text(abs(term))))
    return fraction_text(entry)


def table_texts(table: Table) -> Any:
    """Nested lists, with the exact text of each entry."""

    def text(key: Any) -> str:
        if table.palette is None and key % 2**-20 > 0:  # such a float has no short decimal
            return str(key.hex())
        return entry_text(table.entry(key))

    return table.mapped(text).tolist()
