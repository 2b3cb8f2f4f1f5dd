"""The tables as they were passed: which are there, what their states and symbols are called, and their shapes."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from hmm_verify.exact.arithmetic.table import Table

from ...base.cautions import caution
from ...base.errors import EntryError
from ...base.wording import shortened
from ..frames import Labels
from ..keywords import TABLES
from ..tables import read_table, shape_text
from .arranging import arrange, is_per_move, labels_along
from .names import Names, is_keyed

_Part = TypeVar("_Part")
_TABLE_OF_KEY = {key: name for name in TABLES for key in (name, f"log_{name}")}


class Given:
    """A table goes by its plain name here, such as start, even if it was passed as log_start."""

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        self.keywords = {key: value for key, value in keywords.items() if value is not None}
        self.keys: dict[str, str] = {}  # the keyword that each table was passed under
        self.values: dict[str, Any] = {}
        for key, name in _TABLE_OF_KEY.items():
            if key in self.keywords:
                if name in self.keys:
                    raise EntryError((key,), f"give {name} or {key}, not both")
                self.keys[name], self.values[name] = key, keywords[key]
        self.float_types: set[str] = set()  # of the tables read so far
        self._parts: dict[tuple[str, str], tuple[Any, set[str]]] = {}
        labelled = {name: self._state_labels(name) for name in self.values}
        in_order = [labels for found in labelled.values() for labels in found]
        self.states = Names.of("state", keywords.get("states"), self.values.get("start")).or_labels(in_order)
        emission = self.values.get("emission")
        self.symbols = Names.of_rows("symbol", keywords.get("symbols"), emission).or_labels(
            [*labels_along(1, emission)]
        )
        if in_order and not self.states.declared:
            self._warn_if_order_is_unclear(labelled)

    def changed(self, keywords: Mapping[str, Any]) -> "Given":
        """With new values for some of the keywords. Names, and what was made of the other tables, are shared."""
        other = copy.copy(self)
        other.keywords = {**self.keywords, **keywords}
        other.values = {name: other.keywords[key] for name, key in self.keys.items()}
        other.float_types = set()
        other._parts = {part: made for part, made in self._parts.items() if self.keys[part[0]] not in keywords}  # noqa: SLF001
        return other

    def once(self, name: str, purpose: str, make: Callable[[], _Part]) -> _Part:
        """Something that is made from one table alone, and so need not be made again for each sequence of a batch."""
        if (name, purpose) not in self._parts:
            others, self.float_types = self.float_types, set()
            self._parts[name, purpose] = make(), self.float_types
            self.float_types = others
        part: _Part = self._parts[name, purpose][0]
        self.float_types |= self._parts[name, purpose][1]
        return part

    def _state_axes(self, name: str) -> list[int]:
        """Which of a table's axes run over the states."""
        value = self.values[name]
        if name == "arcs" or (name in ("emission", "likelihoods") and "columns" in self.keywords):
            return []
        shape: tuple[int, ...] = getattr(value, "shape", ())
        if name == "transition":
            return [1, 2] if is_per_move(value) else [0, 1]
        is_one_row = name in ("start", "end") and len(shape) == 2 and shape[0] == 1 < shape[1]
        return [1] if name == "likelihoods" or is_one_row else [0]

    def _state_labels(self, name: str) -> list[Labels]:
        if isinstance(self.values[name], np.ndarray):
            return []
        return [labels for axis in self._state_axes(name) for labels in labels_along(axis, self.values[name])]

    def _warn_if_order_is_unclear(self, labelled: dict[str, list[Labels]]) -> None:
        """A table without labels is in the order of the states, but the other tables may suggest two orders."""
        names = self.states.names or ()
        unlabelled = [name for name, found in labelled.items() if not found and self._state_axes(name)]
        bare = [self.keys[name] for name in unlabelled if not is_keyed(self.values[name])]
        orders = [found[0] for found in labelled.values() if found]
        orders.append(tuple(map(str, range(len(names)))))  # labels such as 1, 0 suggest the order 0, 1 as well
        if bare and any(order != names and set(order) == set(names) for order in orders):
            caution(
                f"the labels suggest more than one order of the states, and {bare[0]} has no labels; "
                f"it is read in the order {shortened(', '.join(names), 60)}. List `states` to settle this"
            )

    def vector(self, name: str, length: int | str) -> Table:
        """One weight for each state. It may be an array of one row or column, as MATLAB has only matrices."""
        if is_keyed(self.values[name]) and not self.values[name] and self.states.declared:
            caution(f"{self.keys[name]} is an empty mapping, so it gives every state weight 0; None leaves a table out")
        shape = getattr(self.values[name], "shape", ())
        if len(shape) != 2 or 1 not in shape:
            return self.table(name, [self.states], length)
        if self._state_axes(name) == [1]:
            table = self.table(name, [None, self.states], 1, length)
        else:
            table = self.table(name, [self.states, None], length, 1)
        return table.rearranged(table.keys.ravel())

    def table(self, name: str, axes: list[Names | None], *shape: int | str) -> Table:
        """`axes` has the names that run along each axis, or None for an axis without any."""
        table = self.table_of_any_shape(name, axes)
        check_shape(self.keys[name], table, shape)
        return table

    def table_of_any_shape(self, name: str, axes: list[Names | None]) -> Table:
        key = self.keys[name]
        return read_table(key, arrange((key,), self.values[name], axes), self.float_types)


def check_shape(key: str, table: Table, expected: tuple[int | str, ...]) -> None:
    """A string in `expected` names a length that may be anything but 0."""
    shape = table.keys.shape
    if not _fits(shape, expected):
        hint = "; its transpose would fit" if _fits(shape[::-1], expected) else ""
        raise EntryError((key,), f"expected {shape_text(expected)}, found {shape_text(shape)}{hint}")


def _fits(shape: tuple[int, ...], expected: tuple[int | str, ...]) -> bool:
    for size, wanted in zip(shape, expected, strict=False):
        if size != wanted and not (size and isinstance(wanted, str)):
            return False
    return len(shape) == len(expected)
