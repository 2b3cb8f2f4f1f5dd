"""Tables for edges: costs read as logs, and exact multiples and unions of tables."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.numerals import Numerals
from hmm_verify.exact.arithmetic.table import Entry, Table
from hmm_verify.exact.base.arrays import Floats, quiet_floats, smallest

from ....base.errors import EntryError, Where
from ...tables import plain_array, read_table

_INFINITIES = {"inf", "infinity", "∞"}
_NO_LEAST = "a cost cannot be -inf or NaN; inf is the cost of what is impossible"


def read_weights(key: str, value: Any, float_types: set[str]) -> Table:
    """As `read_table`, except that a table whose name starts with `cost` is negated, to give logs."""
    if not key.startswith("cost"):
        return read_table(key, value, float_types)
    value = plain_array(value, float_types)
    if isinstance(value, np.ndarray) and value.dtype == np.float64 and value.ndim:
        if not smallest(value) > -math.inf:
            raise EntryError((key, *np.argwhere(~(value > -math.inf))[0].tolist()), _NO_LEAST)
        return Table(np.negative(value, order="C"), is_log=True)
    try:
        return scaled(read_table("log_" + key, _infinities_negated(value, (key,), float_types), float_types), -1)
    except EntryError as error:
        raise EntryError((key, *error.where[1:]), error.reason) from None


def _infinities_negated(value: Any, where: Where, float_types: set[str]) -> Any:
    value = plain_array(value, float_types)
    if isinstance(value, np.ndarray) and value.dtype.kind not in "iu":
        value = value.tolist()
    if isinstance(value, list | tuple) and len(where) < 3:
        return [_infinities_negated(item, (*where, index), float_types) for index, item in enumerate(value)]
    text = "" if isinstance(value, int | Fraction | list | tuple) else str(value).strip().lower()
    if text.lstrip("+-\N{MINUS SIGN}") not in _INFINITIES:
        return value
    if text.lstrip("+") not in _INFINITIES:
        raise EntryError(where, _NO_LEAST)
    return "-inf" if isinstance(value, str) else -math.inf


@quiet_floats
def scaled(table: Table, factor: Fraction | int) -> Table:
    """Each finite log times a factor, exactly. They stay floats, or text, wherever that loses nothing."""
    if factor == 1:
        return table
    if table.palette is None and _multiplies_exactly(table.keys, Fraction(factor)):
        return Table(np.where(table.keys == -np.inf, -np.inf, table.keys * float(factor)), is_log=True)
    if factor == -1 and isinstance(table.palette, Numerals):
        texts = [text[1:] if text[0] == "-" else "-" + text.lstrip("+") for text in map(str.strip, table.palette.texts)]
        others = tuple(entry and -entry for entry in table.palette.others)
        return Table(table.keys, True, Numerals(np.array(texts, object), -table.palette.floats, others))
    keys, places = np.unique(table.keys, return_inverse=True)
    palette = tuple(entry and entry * factor for entry in map(table.entry, keys.tolist()))
    return Table(places.reshape(table.keys.shape), True, palette)


def _multiplies_exactly(values: Floats, factor: Fraction) -> bool:
    if abs(factor) in (0, 1):
        return True
    if not 2**-64 < abs(factor) < 2**64 or Fraction(float(factor)) != factor:
        return False
    odd_part = abs(factor.numerator) // (factor.numerator & -factor.numerator)
    fractions, exponents = np.frexp(values)
    shortened = np.ldexp(fractions, 53 - (odd_part - 1).bit_length())  # whole if it leaves room for the factor's bits
    return bool(((shortened == np.floor(shortened)) & (np.abs(exponents) < 900)).all())


def side_by_side(tables: Sequence[Table]) -> Table:
    """Log tables, joined along their last axis."""
    if len(tables) == 1:
        return tables[0]
    if all(table.palette is None for table in tables):
        return Table(np.concatenate([table.keys for table in tables], axis=-1), is_log=True)
    palette: dict[Entry, int] = {}

    def new_keys(table: Table) -> Any:
        return table.mapped(lambda key: palette.setdefault(table.entry(key), len(palette))).astype(np.intp)

    return Table(np.concatenate(list(map(new_keys, tables)), axis=-1), True, tuple(palette))
