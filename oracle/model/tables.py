"""Turns what people have (lists, Fractions, strings, NumPy, torch and JAX arrays) into checked tables of our own."""

import itertools
import math
import numbers
import sys
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.numerals import Numerals
from hmm_verify.exact.arithmetic.table import Entry, Table
from hmm_verify.exact.base.arrays import Array, largest, quiet_floats, smallest

from ..base.cautions import caution
from ..base.errors import EntryError, InputError, Where
from ..base.numerals import parse_number
from ..base.wording import counted, described, shortened
from .frames import frame_columns, has_own_types, is_frame
from .text_tables import deferred_numerals, index_among

_EXACT_INTEGERS = 2**53
_FLOAT64, _INT64 = np.dtype(np.float64), np.dtype(np.int64)
_MANY_TEXTS = 500  # fewer are read at once


def plain_array(value: Any, float_types: set[str] | None = None) -> Any:
    """A NumPy array for any library's array, without importing that library. Anything else is returned as it is.

    Floats narrower than float64 are widened, which is exact, and the name of their type goes into `float_types`.
    """
    if type(value) is np.ndarray and (value.dtype is _FLOAT64 or value.dtype is _INT64):  # the usual case, at once
        if float_types is not None and value.dtype is _FLOAT64:
            float_types.add("float64")
        return value
    if isinstance(value, list | tuple | str | int | Fraction | Decimal) or type(value) is float:
        return value
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    if is_frame(value) and has_own_types(value) and (columns := frame_columns(value)):
        arrays = [plain_array(column, float_types) for column in columns]
        is_mixed = len({array.dtype for array in arrays}) > 1
        return np.stack([array.astype(object) for array in arrays] if is_mixed else arrays, axis=1)
    if hasattr(type(value), "detach"):
        array, type_name = _from_torch(value)
    elif hasattr(value, "__array__") or hasattr(type(value), "toarray"):
        if "numpy.ma" in sys.modules and np.ma.is_masked(value):
            raise InputError("a masked array has entries with no value; fill them first")
        array = np.asarray(value.toarray() if hasattr(type(value), "toarray") else value)
        type_name = array.dtype.name
        if "float" in type_name and array.itemsize < 8:
            array = array.astype(np.float64)
        if array.dtype.byteorder in "<>":  # even the machine's own order, once spelled out, is refused by the kernel
            native = array.dtype.newbyteorder("=")
            array = array.astype(native).view(native)
    else:
        return value
    if float_types is not None and "float" in type_name:
        float_types.add(type_name)
    return array


def _from_torch(tensor: Any) -> tuple[Array, str]:
    """Its values, and the name of their type."""
    try:
        tensor = tensor.detach().cpu()
        tensor = tensor.dequantize() if tensor.is_quantized else tensor.to_dense()
        widened = tensor.double() if tensor.is_floating_point() else tensor
        return widened.resolve_conj().resolve_neg().numpy(), str(tensor.dtype).removeprefix("torch.")
    except (RuntimeError, TypeError) as error:
        raise InputError(f"cannot read this tensor's values: {shortened(str(error), 120)}") from None


def shape_of(value: Any) -> tuple[int, ...]:
    """Of an array, or of nested lists by their first items."""
    if isinstance(value, list | tuple):
        return (len(value), *shape_of(value[0])) if value else (0,)
    return tuple(getattr(value, "shape", ()))


def shape_text(shape: Sequence[int | str]) -> str:
    return f"shape {' × '.join(map(str, shape))}" if shape else "a single number"


def is_sparse(value: Any) -> bool:
    """Whether it is a SciPy or torch sparse matrix."""
    if hasattr(type(value), "detach"):
        return "sparse" in str(getattr(value, "layout", ""))
    return hasattr(type(value), "toarray")


@quiet_floats
def read_table(key: str, value: Any, float_types: set[str]) -> Table:
    """A private copy of a table of any shape. `key` is its name, such as start or log_start."""
    if isinstance(value, Table):
        return value
    is_log = key.startswith("log_")
    value = _plain(value, (key,), float_types)
    if key == "transition" and isinstance(value, np.ndarray) and value.dtype.kind == "b":
        value = value.astype(np.float64)
    if isinstance(value, np.ndarray) and _fits_floats(value):
        return _float_table(key, np.array(value, np.float64, order="C"), is_log)
    shape, items = _flatten(key, value, float_types)
    types = set(map(type, items))
    if types and types <= {bool, np.bool_} and key.endswith("transition"):
        if is_log:
            reason = "true and false are not logs; give a mask as `transition`, where true allows a move"
            raise EntryError((key,), reason)
        return Table(np.array(items, np.float64).reshape(shape), is_log)
    if types <= {float, int, np.float64} and all(abs(item) <= _EXACT_INTEGERS for item in items if type(item) is int):
        return _float_table(key, np.array(items, np.float64).reshape(shape), is_log)
    return _exact_table(key, shape, items, float_types, all(issubclass(kind, str) for kind in types))


def _exact_table(key: str, shape: tuple[int, ...], items: list[Any], float_types: set[str], texts_only: bool) -> Table:
    """Each distinct item that cannot stay text is read once, into a palette. Equal values get equal keys."""
    is_log = key.startswith("log_")
    numerals: Numerals | None = None
    if texts_only and len(items) >= _MANY_TEXTS:
        numerals, keys = deferred_numerals(items, is_log)
    else:
        keys = np.full(len(items), -1, np.intp)
    unread = np.flatnonzero(keys < 0)
    n_deferred = 0 if numerals is None else len(numerals)

    palette: dict[Entry, int] = {}
    known: dict[Any, int] = {}
    found = []
    for position in unread.tolist():
        item = items[position]
        label = item if texts_only else _identity(item)
        if label not in known:
            try:
                entry = checked_entry(exact_number(item, float_types), is_log)
            except InputError as error:
                raise EntryError((key, *map(int, np.unravel_index(position, shape or (1,)))), str(error)) from None
            index = index_among(numerals, entry) if numerals else None
            known[label] = palette.setdefault(entry, n_deferred + len(palette)) if index is None else index
        found.append(known[label])
    keys[unread] = found
    entries = numerals.followed_by(palette) if numerals else tuple(palette)
    has_fractions = any(isinstance(items[place], str) and "/" in items[place] for place in unread[:_MANY_TEXTS])
    return Table(keys.reshape(shape), is_log, entries, has_fractions)


def _identity(item: Any) -> tuple[type, Any]:
    """Equal only for items of the same value. Across types, == says too much: True == 1, and np.float32(0.1) == 0.1."""
    return type(item), item if isinstance(item, str | int | float) else id(item)


def exact_number(value: Any, float_types: set[str] | None = None) -> Entry:
    """The value that one number holds, or that its text says. None is -inf."""
    if isinstance(value, str | Decimal):
        return parse_number(str(value))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))  # int(), as NumPy's integers would overflow
    if type(value).__module__.startswith("sympy") and getattr(value, "is_Number", False):
        return exact_number(sys.modules["sympy"].Rational(value) if value.is_finite else float(value))
    value = plain_array(value, float_types)
    if isinstance(value, np.ndarray) and value.ndim == 0 and value.dtype.kind in "fiu":
        value = value[()]
        if isinstance(value, np.integer):
            return Fraction(int(value))
    if not isinstance(value, float | np.floating):
        raise InputError(f"expected a number, found {described(value)}")
    if value == -math.inf:
        return None
    if not np.isfinite(value):
        raise InputError("NaN is not a weight" if np.isnan(value) else "a weight cannot be infinite")
    return Fraction(*map(int, value.as_integer_ratio()))


def checked_entry(entry: Entry, is_log: bool) -> Entry:
    if not is_log and (entry is None or entry < 0):
        raise InputError("a weight cannot be negative (logs go in a table whose name starts with log_)")
    return entry


def _plain(value: Any, where: Where, float_types: set[str]) -> Any:
    if str(where[0]).startswith("log_") and is_sparse(value):
        caution(
            f"{where[0]} is a sparse matrix, so each absent entry is a log of 0, which is weight 1; "
            "if absent means impossible, give a dense table with -inf there"
        )
    try:
        return plain_array(value, float_types)
    except InputError as error:
        raise EntryError(where, str(error)) from None


def _fits_floats(array: Array) -> bool:
    if array.dtype.kind in "iu":
        return int(array.min(initial=0)) >= -_EXACT_INTEGERS and int(array.max(initial=0)) <= _EXACT_INTEGERS
    return bool(array.dtype.kind == "f" and array.itemsize == 8)


def _float_table(key: str, values: Array, is_log: bool) -> Table:
    if not largest(values) < math.inf or (not is_log and smallest(values) < 0):
        is_bad = np.isnan(values) | (values == math.inf)
        if not is_log:
            is_bad |= values < 0
        bad = np.argwhere(np.atleast_1d(is_bad))[0].tolist()
        try:
            checked_entry(exact_number(float(np.atleast_1d(values)[tuple(bad)])), is_log)
        except InputError as error:
            raise EntryError((key, *bad), str(error)) from None
    return Table(values, is_log)


def _flatten(key: str, value: Any, float_types: set[str]) -> tuple[tuple[int, ...], list[Any]]:
    """The shape of nested sequences, and their items in order."""
    shape: tuple[int, ...] = ()
    items = [value]
    while items and _row(items[0], (key,), float_types) is not None:
        if len(shape) == 3:
            raise EntryError((key,), "no table has more than 3 dimensions")
        if set(map(type, items)) == {list} and len(set(map(len, items))) == 1:  # as below, but quick for many rows
            shape += (len(items[0]),)
            items = list(itertools.chain.from_iterable(items))
            continue
        rows = [_row(item, (key,), float_types) for item in items]
        length, items = len(rows[0] or ()), []
        for number, row in enumerate(rows):
            if row is None or len(row) != length:
                found = "no list" if row is None else counted(len(row), "value")
                where: Where = (key, *map(int, np.unravel_index(number, shape)))
                raise EntryError(where, f"expected {counted(length, 'value')} like the first row, found {found}")
            items += row
        shape += (length,)
    return shape, items


def _row(value: Any, where: Where, float_types: set[str]) -> list[Any] | tuple[Any, ...] | None:
    value = _plain(value, where, float_types)
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value.tolist() if value.ndim == 1 and value.dtype.kind in "biuUO" else value)
    return value if isinstance(value, list | tuple) else None
