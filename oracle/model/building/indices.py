"""States, symbols or labels that are referred to by number or by name, as in observations, arcs and targets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints, largest, smallest

from ...base.cautions import caution
from ...base.errors import EntryError, Where
from ...base.numerals import JsonNumber, whole_number
from ...base.wording import described
from ..tables import plain_array
from .names import Names, is_number


@dataclass(frozen=True)
class Axis:
    """What the items refer to."""

    names: Names
    size: int
    meaning: str  # for errors, such as "the columns of emission"
    noun: str = ""  # if one is not called what its name is
    base: int = 0  # the number of the first

    @property
    def kind(self) -> str:
        return self.noun or self.names.kind


def read_indices(key: str, value: Any, axis: Axis, place: Callable[[int], Where] | None = None) -> Ints:
    """Indices from 0, from indices, names, a row or column of either, or one string of one-letter names.

    `place` says where the item with a given number is, if that is not simply key[number].
    """
    names, place = axis.names, place or (lambda number: (key, number))
    value = plain_array(value)
    if isinstance(value, str) and not isinstance(value, JsonNumber):
        if not names.names or any(len(name) > 1 for name in names.names):
            reason = f"one string of {key} needs `{names.kind}s` with one-letter names; else use a list"
            raise EntryError((key,), reason)
        value = [letter for letter in value if letter in names.indices or not letter.isspace()]
    if isinstance(value, np.ndarray):
        value = value[:, 0] if value.shape[1:] == (1,) else value
        value = value[0] if value.ndim == 2 and len(value) == 1 else value  # MATLAB's row vector
        could_be_names = names.numeric or (not names.declared and names.has_numerals)
        if value.ndim == 1 and are_whole(value) and not could_be_names:
            return _in_range(value.astype(np.int64) - axis.base if axis.base else value, axis, place)
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise EntryError((key,), f"expected a list, found {described(value)}")
    items = texts = value if isinstance(value, list) else list(value)
    if not set(map(type, items)) <= {str, JsonNumber}:
        items = [item[0] if isinstance(item, list | tuple) and len(item) == 1 else item for item in value]
        if not set(map(type, items)) <= {int, str, JsonNumber}:
            items = [_scalar(item, axis.kind, place(number)) for number, item in enumerate(items)]
        texts = [item if isinstance(item, str) else described(item) for item in items]
    distinct = dict.fromkeys(texts)
    as_names = {text: names.indices.get(text) for text in distinct}
    numbers = {text: whole_number(text) for text in distinct}
    as_indices = {text: None if number is None else number - axis.base for text, number in numbers.items()}
    reading = as_names if _are_names(key, items, axis, as_names, as_indices) else as_indices
    for text, index in reading.items():
        if index is None:
            item = items[texts.index(text)]
            could_name = not names.names and not is_number(item) and key != "columns"
            hint = f"; names need `{names.kind}s`" if could_name else ""
            reason = f"expected an index from {axis.base}, found {described(item)}{hint}"
            raise EntryError(place(texts.index(text)), names.unknown(text) if reading is as_names else reason)
    return _in_range(np.fromiter(map(reading.__getitem__, texts), np.int64, len(texts)), axis, place)


def are_whole(array: Any) -> bool:
    if array.dtype.kind == "f":
        return bool(((array == np.floor(array)) & (np.abs(array) < 2**53)).all())
    return array.dtype.kind in "iu"


def _are_names(
    key: str, items: list[Any], axis: Axis, as_names: dict[str, int | None], as_indices: dict[str, int | None]
) -> bool:
    """Strings are names and numbers are indices, unless the names themselves are numbers."""
    names = axis.names
    if not names.names:
        return False
    if not all(map(is_number, items)) or names.numeric:
        return True
    if names.declared:
        return False
    # The names came from JSON keys or labels, which are strings even when numbers were meant.
    could_be_indices = all(index is not None and 0 <= index < axis.size for index in as_indices.values())
    if stranger := next((text for text, index in as_names.items() if index is None), None):
        readings_differ = any(index not in (None, as_indices[text]) for text, index in as_names.items())
        names_only_count = names.names == tuple(map(str, range(1, axis.size + 1)))
        if could_be_indices and readings_differ and not names_only_count:
            caution(
                f"{key}: {stranger} is no {names.kind}'s name, so all these numbers are read as indices from "
                f"{axis.base}, though some are names too. List `{names.kind}s` to settle this"
            )
        return False
    if as_names != as_indices and could_be_indices:
        listing = f"list `{names.kind}s`: as numbers if these are names, as strings if they are indices"
        reason = f"these numbers could be {names.kind}s' names or indices; quote them if names, or {listing}"
        raise EntryError((key,), reason)
    return True


def _in_range(indices: Ints, axis: Axis, place: Callable[[int], Where]) -> Ints:
    if len(indices) and not 0 <= smallest(indices) <= largest(indices) < axis.size:
        number = int(np.argmax((indices < 0) | (indices >= axis.size)))
        expected = f"a {axis.kind} from {axis.base} to {axis.size - 1 + axis.base}, {axis.meaning}"
        reason = f"expected {expected}, found {int(indices[number]) + axis.base}"
        if axis.kind == "symbol" and not axis.base and indices.min() > 0 and indices.max() == axis.size:
            reason += "; if they count from 1, set `base` to 1"
        raise EntryError(place(number), reason)
    return np.array(indices, np.int64)


def _scalar(item: Any, kind: str, where: Where) -> int | float | str:
    array = None if isinstance(item, str) else plain_array(item)
    item = array.item() if isinstance(array, np.ndarray) and array.size == 1 else item
    if isinstance(item, bool) or not isinstance(item, int | float | str):
        raise EntryError(where, f"expected one {kind}, found {described(item)}")
    if isinstance(item, float) and item.is_integer() and abs(item) < 2**53:
        return int(item)
    return item
