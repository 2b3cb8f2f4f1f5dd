"""Observations, with the keywords that say how to read them: `base` and `missing`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.cautions import caution
from ...base.errors import EntryError, Where
from ...base.numerals import JsonNumber, whole_number
from ...base.wording import described, quoted
from ..frames import with_nulls_as_none
from ..tables import plain_array
from ..unobserved import UNOBSERVED
from .indices import Axis, read_indices
from .names import is_number


def read_base(value: Any) -> int | None:
    if value is None:
        return None
    base = whole_number(_text(value))
    if base not in (0, 1):
        raise EntryError(("base",), f"expected 0 or 1, found {described(value)}")
    return base


def read_missing(value: Any) -> tuple[str, ...]:
    """The symbols that mean "not observed", as text."""
    if value is None:
        return ()
    value = _as_list(value)
    items = value if isinstance(value, list | tuple) else [value]
    for number, item in enumerate(items):
        if item is not None and (isinstance(item, bool) or not isinstance(item, str | int | float | np.integer)):
            raise EntryError(("missing", number), f"expected a symbol, found {described(item)}")
    return tuple(dict.fromkeys(_text(item) for item in items if item is not None))


def read_observations(value: Any, symbols: Axis, missing: tuple[str, ...]) -> Ints:
    """Indices from 0, or UNOBSERVED for None and for the symbols in `missing`."""
    value = plain_array(value if isinstance(value, np.ndarray | list) else with_nulls_as_none(value))
    if not missing and isinstance(value, np.ndarray) and value.dtype.kind != "O":
        _require_an_order(value.tolist() if symbols.names.is_union else [], symbols)
        return _indices(value, symbols)
    items = _items(value, symbols, missing)
    if not isinstance(items, list):
        return _indices(items, symbols)
    if not missing and not symbols.names.is_union and not any(item is None for item in items):
        return _indices(items, symbols)
    # A marker that is also a symbol is found below, whether it was given by name or by number.
    markers = {marker for marker in missing if marker not in symbols.names.indices}
    steps = [step for step, item in enumerate(items) if item is not None and not (markers and _text(item) in markers)]
    observed = [items[step] for step in steps]
    _require_an_order(observed, symbols)
    indices = np.full(len(items), UNOBSERVED, np.int64)
    indices[steps] = _indices(observed, symbols, lambda number: ("observations", steps[number]))
    for marker in set(missing) - markers:
        indices[indices == symbols.names.indices[marker]] = UNOBSERVED
    return indices


def _indices(items: Any, symbols: Axis, place: Callable[[int], Where] | None = None) -> Ints:
    """Numbers are positions among symbols that were listed as strings, even if the strings spell those numbers."""
    indices, names = read_indices("observations", items, symbols, place), symbols.names
    if names.declared and names.has_numerals and not names.numeric and len(names.indices) == symbols.size:
        listed = list(names.indices)
        meant = {str(index + symbols.base): listed[index] for index in np.unique(indices).tolist()}
        number = next((number for number, name in meant.items() if number != name), None)
        if number and meant.keys() <= names.indices.keys() and all(map(is_number, np.array(items, object).ravel())):
            caution(
                f"observations that are numbers are positions among the symbols, so {number} means "
                f"{quoted(meant[number])} and not {quoted(number)}; if they are names, write them as strings"
            )
    return indices


def _items(value: Any, symbols: Axis, missing: tuple[str, ...]) -> Any:
    """A flat list, if the value is one, a row or column, or a string of letters. Otherwise the value."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and len(value) == 1:
        value = value[0]
    value = _as_list(value)
    names = symbols.names
    has_letters = bool(names.names) and all(len(name) == 1 for name in names.indices)
    if has_letters and isinstance(value, list) and len(value) == 1 and type(value[0]) is str:
        value = value if value[0] in missing else value[0]  # R's jsonlite puts a single string in a list
    if has_letters and isinstance(value, str) and not isinstance(value, JsonNumber):
        return [letter for letter in value if letter in names.indices or not letter.isspace()]
    if not isinstance(value, list | tuple):
        return value
    return [item[0] if isinstance(item, list | tuple) and len(item) == 1 else item for item in value]


def _require_an_order(items: list[Any], symbols: Axis) -> None:
    names = symbols.names
    if names.is_union and items and all(map(is_number, items)) and not names.indices.keys() >= set(map(_text, items)):
        reason = "the rows of emission list different symbols, so these have no numbers; use names, or list `symbols`"
        raise EntryError(("observations",), reason)


def _as_list(value: Any) -> Any:
    value = plain_array(value)
    return value.tolist() if isinstance(value, np.ndarray) else value


def _text(item: Any) -> str:
    """The same for 1, 1.0 and "1"."""
    if isinstance(item, JsonNumber):
        number = whole_number(item)
        return str(item if number is None else number)
    if isinstance(item, str):
        return str(item)
    item = _as_list(item)
    return described(int(item) if isinstance(item, float) and item.is_integer() else item)
