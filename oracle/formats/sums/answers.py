"""A total or a table that a solver gave. Each number keeps its exact value, and what printing may have cut from it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array, Floats

from ...base.errors import InputError, located
from ...base.number_text import as_float
from ...base.wording import counted, described, quoted
from ...model.frames import assumed_of_steps, axis_labels
from ...model.text_tables import nearest_floats
from ..readings import Answer, Reading, noted
from ..returned import items_of, only_item
from .labels import ROWS_ARE_STATES, are_state_names, column_order
from .numbers import Value, value_of


class Shape(NamedTuple):
    """Of the table that is expected."""

    n_steps: int
    labels: list[str]  # of its columns
    base: int = 0  # what they count from, if they are numbers
    either_way: bool = False  # it may also have a row for each state, if those are labelled
    observed: Sequence[str] = ()  # what may then head the column of each step
    row_names: Sequence[str] = ()  # if the rows are no steps


@dataclass(frozen=True, eq=False)
class TotalAnswer(Answer):
    value: Value | None = None
    is_power: bool = False  # it was written as e^value
    cut: Fraction = Fraction(0)  # the most that printing is taken to have changed `value` by
    last_digit: Fraction = Fraction(0)  # what the last digit shown is worth


@dataclass(frozen=True, eq=False)
class TableAnswer(Answer):
    values: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # to the nearest float, in rows
    items: Array | None = None  # the entries as they were given, if floats might not hold them
    cut: Floats | float = 0.0  # the most that printing is taken to have changed each by
    base: int = 0  # what a report counts its columns from

    def has(self, shape: Shape) -> bool:
        return self.values.shape == (shape.n_steps, len(shape.labels))

    def entry(self, step: int, column: int) -> Value:
        return value_of((self.values if self.items is None else self.items)[step, column])

    def exact(self, step: int, column: int) -> Fraction:
        """Of a finite entry."""
        value = self.entry(step, column)
        assert isinstance(value, Fraction)
        return value

    def rearranged(self, change: Callable[[Array], Array]) -> "TableAnswer":
        items = None if self.items is None else change(self.items)
        cut = change(self.cut) if isinstance(self.cut, np.ndarray) else self.cut
        return replace(self, values=change(self.values), items=items, cut=cut)

    def transposed(self) -> "TableAnswer":
        return self.rearranged(np.transpose)

    def reshaped(self, shape: tuple[int, ...]) -> "TableAnswer":
        return self.rearranged(lambda cells: cells.reshape(shape))


def total_from_value(value: Any) -> TotalAnswer:
    float_types: set[str] = set()
    try:
        item = only_item(value, float_types)
        return TotalAnswer(value_of(item), float_types=frozenset(float_types))
    except InputError as error:
        return TotalAnswer(unreadable=str(error))


def table_from_value(value: Any, shape: Shape) -> TableAnswer:
    float_types: set[str] = set()
    try:
        table = _table_of([] if value is None else value, float_types)
        labels = axis_labels(value)
        row_labels, column_labels = labels if len(labels) == 2 else (None, None)
        if row_labels and shape.either_way and are_state_names(list(row_labels), shape.labels):
            table, column_labels = table.transposed(), row_labels
        elif row_labels and table.has(shape) and are_state_names(list(row_labels), shape.labels):
            raise InputError(ROWS_ARE_STATES)
        table = noted(Reading(table, assumed=assumed_of_steps(value)))
        if column_labels:
            table = noted(in_order(table, list(column_labels), shape))
    except InputError as error:
        return TableAnswer(unreadable=str(error))
    return replace(table, float_types=frozenset(float_types))


def _table_of(value: Any, float_types: set[str]) -> TableAnswer:
    rows = items_of(value, 2, float_types)
    if rows is None:
        raise InputError(f"expected a row for each step, found {described(value)}")
    if isinstance(rows, np.ndarray) and rows.size:
        if rows.ndim != 2:
            raise InputError(f"expected a row for each step, found an array of shape {rows.shape}")
        if rows.dtype == np.float64:
            return TableAnswer(rows.copy())
    listed = []
    for step, row in enumerate(rows):
        if (items := items_of(row, None, float_types)) is None:
            raise InputError(f"expected a row for step {step}, found {described(row)}")
        listed.append(list(items))
    return table_of_items(listed, float_types)


def table_of_items(rows: list[list[Any]], float_types: set[str]) -> TableAnswer:
    if not any(rows):
        return TableAnswer()
    width = len(rows[0])
    for step, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"row {step} has {counted(len(row), 'number')}, and row 0 has {width:,}")
    items = list(itertools.chain(*rows))
    is_text = set(map(type, items)) == {str}
    values = nearest_floats(items) if is_text else np.array([item if type(item) is float else 0.0 for item in items])
    known: dict[str, float] = {}
    for place in np.flatnonzero((values == 0) | ~np.isfinite(values)).tolist():  # `float` is not trusted with these
        item = items[place]
        if is_text and item in known:
            values[place] = known[item]
            continue
        with located(f"row {place // width}"):
            value = value_of(item, float_types)
        values[place] = known[item if is_text else ""] = as_float(value) if isinstance(value, Fraction) else value
    return TableAnswer(values.reshape(-1, width), np.fromiter(items, object, len(items)).reshape(-1, width))


def in_order(table: TableAnswer, header: list[str], shape: Shape) -> Reading[TableAnswer]:
    """With its columns in the order of the states."""
    width, heading = table.values.shape[1], quoted(" ".join(header))
    if len(header) != width:
        raise InputError(f"its first line, {heading}, is neither a row nor a label for each column")
    order = column_order(header, shape.labels) if width == len(shape.labels) else None
    if order is None:
        return Reading(table, set_aside=(f"the header {heading}, and took the columns in their order",))
    if order == sorted(order):
        return Reading(table)
    return Reading(table.rearranged(lambda cells: cells[:, order]))
