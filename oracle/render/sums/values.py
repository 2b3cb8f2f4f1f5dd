"""Totals and tables as text and as JSON. No digit is shown that is not known."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.digits import context, decimal_of
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Floats
from hmm_verify.exact.base.progress import tracked
from hmm_verify.exact.sums.floats import Enclosure
from hmm_verify.exact.sums.lattice_sums import LatticeSums

from ...base import limits
from ...base.number_text import as_float, rounded_text
from ...base.wording import printable, shortened
from ...formats.sums.numbers import Value, is_number
from ..json_output import finite
from ..path.machine import ratio_member

MOST_DIGITS = 17
_CELLS_AT_ONCE = 1 << 16
_MOST_SHOWN = 400  # characters


def log_text(log: Enclosure, most_digits: int = MOST_DIGITS) -> str:
    if log.low <= 0 <= log.high:
        return "0"
    digits = _digits_before_point(abs(log.middle) / log.radius)
    return rounded_text(log.middle, max(1, min(digits, most_digits)))


def total_text(log: Enclosure, most_digits: int = MOST_DIGITS) -> str:
    """As a decimal, or as a power of e where a decimal could not be read back."""
    if abs(log.middle) > 2 * limits.EXPONENT.most:
        return f"e^{log_text(log)}"
    return power_text(log.middle, max(1, min(_digits_before_point(1 / log.radius) - 1, most_digits)))


def true_total_text(sums: LatticeSums, as_log: bool) -> str:
    if sums.is_zero:
        return "-inf" if as_log else "0"
    return log_text(sums.fine_log) if as_log else total_text(sums.fine_log)


def _digits_before_point(number: Fraction) -> int:
    return len(str(math.floor(min(number, Fraction(10**40))))) - 1


def power_text(log: Fraction | None, digits: int) -> str:
    """e^log, even one such as 3.1e-1363 that no float holds. None stands for -inf."""
    if log is None:
        return "0"
    if abs(log) > 10**15:
        return f"e^{rounded_text(log, digits)}"
    rounded = context(digits)
    return cell_text(rounded.exp(decimal_of(log, rounded)), digits)


def cell_text(value: Decimal, digits: int) -> str:
    if not value.is_finite():
        return str(float(value))
    value = context(digits).normalize(value)
    return f"{value:f}" if -5 < value.adjusted() < digits else f"{value:e}".replace("e+", "e")


def value_text(value: Value) -> str:
    """What a solver gave."""
    return rounded_text(value, MOST_DIGITS) if isinstance(value, Fraction) else str(value)


def _cheap_weight(sums: LatticeSums) -> Weight | None:
    """The exact total, if it is one term and takes at most about a minute."""
    if sums.is_zero or sums.integers_are_cheap or (sums.reference and sums.has_one_term):
        return sums.weight
    return None


def total_members(sums: LatticeSums) -> dict[str, Any]:
    """The ratio is None if the total is irrational or too long."""
    weight = _cheap_weight(sums) if sums.is_zero or sums.is_rational else None
    log = None if sums.is_zero else finite(as_float(sums.log))
    return {"ratio": None if weight is None else ratio_member(weight.ratio), "log": log}


def total_line(sums: LatticeSums, exactly: bool) -> str:
    """With the exact value, through sympy, if that is asked for or comes at once."""
    from ..probability import weight_expression_text

    if sums.is_zero:
        return "total 0 (log -inf)"
    rounded = f"≈ {total_text(sums.fine_log, 6)} (log {log_text(sums.fine_log, 12)})"
    weight = _cheap_weight(sums) if exactly or sums.is_small else None
    text = "" if weight is None else weight_expression_text(weight)
    if text and len(text) <= _MOST_SHOWN:
        return f"total {text} {rounded}"
    if not (text and sums.is_rational):
        return f"total {rounded}"
    cut = "/".join(shortened(part) for part in text.split("/"))
    return f"total {cut} {rounded}; the fraction has {len(text):,} characters"


def header_of(names: Sequence[str] | None) -> list[str] | None:
    """Names that are all numbers would be taken for entries."""
    return list(map(printable, names)) if names and not all(map(is_number, names)) else None


def table_lines(table: Floats, header: list[str] | None, row_labels: list[str] | None = None) -> Iterator[str]:
    """Tab-separated, a few rows at a time. Columns of zeros, as most of an alignment's are, cost little."""
    if header:
        yield "\t".join(["", *header] if row_labels else header) + "\n"
    length = max(1, _CELLS_AT_ONCE // table.shape[1])
    for first in tracked("writing", range(0, len(table), length)):
        block = table[first : first + length]
        row = "\t".join(np.where(block.any(axis=0), "%.12g", "0").tolist()) + "\n"
        text = (row * len(block)) % tuple(block[:, block.any(axis=0)].ravel().tolist())
        labelled = zip(row_labels[first:], text.splitlines(keepends=True), strict=False) if row_labels else ()
        yield "".join(f"{label}\t{line}" for label, line in labelled) or text


def json_rows(table: Floats) -> Iterator[Any]:
    """For `json_pieces`, which then need not hold them all."""
    length = max(1, _CELLS_AT_ONCE // max(math.prod(table.shape[1:]), 1))
    for first in tracked("writing", range(0, len(table), length)):
        yield from table[first : first + length].tolist()
