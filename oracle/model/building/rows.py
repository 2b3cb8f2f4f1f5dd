"""Moves that are listed as rows which begin [from, to, weight]: a sparse model's arcs, and a graph's edges."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table

from ...base.errors import EntryError, Where
from ...base.limits import Limit
from ...base.wording import counted, described, quoted
from ..frames import axis_labels, is_frame
from ..headings import direction
from ..tables import plain_array, shape_of, shape_text

LARGEST_WHOLE = {"bfloat16": 2**8, "float16": 2**11, "float32": 2**24, "float64": 2**53}  # with no gap below it


class Columns(NamedTuple):
    """Each is an array if the rows came as one, and else a list."""

    ends: Any  # the sources and then the targets. They are read as one list, so that they are all names or all indices
    weights: Any
    labels: Any  # empty unless some row has a fourth place


class RowForm(NamedTuple):
    text: str
    widths: tuple[int, ...]
    limit: Limit

    def columns(self, key: str, value: Any, float_types: set[str], advice: str = "") -> Columns:
        """`advice` is for a value that is no list of such rows at all."""
        if is_frame(value):
            _check_headings(key, axis_labels(value)[1] or ())
        self.limit.check(len(value) if isinstance(value, Sequence) else sum(shape_of(value)[:1]))  # before any copy
        rows = plain_array(value, float_types)
        is_array = isinstance(rows, np.ndarray)
        if is_array and rows.size and (rows.ndim != 2 or rows.shape[1] not in self.widths):
            raise EntryError((key,), f"expected rows of {self.text}, found {shape_text(rows.shape)}{advice}")
        if not (is_array or isinstance(rows, list | tuple)):
            raise EntryError((key,), f"expected rows of {self.text}, found {described(value)}{advice}")
        if is_array and rows.size:
            return Columns(np.concatenate([rows[:, 0], rows[:, 1]]), rows[:, 2], rows[:, 3:].ravel())
        if not (set(map(type, rows)) <= {list, tuple} and set(map(len, rows)) <= set(self.widths)):
            rows = [self._checked(plain_array(row, float_types), (key, number)) for number, row in enumerate(rows)]
        labels = [row[3] if len(row) == 4 else None for row in rows] if 4 in set(map(len, rows)) else []
        return Columns([row[end] for end in (0, 1) for row in rows], [row[2] for row in rows], labels)

    def _checked(self, row: Any, where: Where) -> Any:
        if not isinstance(row, list | tuple | np.ndarray) or getattr(row, "ndim", 1) != 1:
            raise EntryError(where, f"expected {self.text}, found {described(row)}")
        if len(row) not in self.widths:
            raise EntryError(where, f"expected {self.text}, found {counted(len(row), 'value')}")
        return row


def _check_headings(key: str, headings: tuple[str, ...]) -> None:
    """A frame's columns are read by position, so their headings must not say otherwise."""
    if len(headings) < 3:
        return
    first, second, third = headings[:3]
    ends_with_a_state = third.isalpha() and direction(third, "") != 0
    if direction(first, second) < 0 or ends_with_a_state or {first.lower(), second.lower()} & {"weight", "probability"}:
        found = ", ".join(map(quoted, headings[:3]))
        raise EntryError((key,), f"expected the columns in the order from, to, weight, but they are {found}")


def listed_weights(key: str, read: Callable[[], Table], place: Callable[[int], Where]) -> Table:
    """Weights that were gathered into one list for `read`. An error names the `place` that its weight came from."""
    try:
        table = read()
    except EntryError as error:
        raise EntryError(place(int(error.where[1])) if error.where[1:] else (key,), error.reason) from None
    if table.keys.ndim != 1:
        raise EntryError(place(0), "expected one number, found a list")
    return table
