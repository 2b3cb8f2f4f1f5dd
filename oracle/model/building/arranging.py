"""Puts tables that are keyed or labelled by name in the order of the names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...base.cautions import caution
from ...base.errors import EntryError, Where
from ...base.wording import quoted, shortened
from ..frames import Labels, are_positions, axis_labels, axis_names, is_pandas, reordered
from ..headings import direction
from .names import Names, is_keyed, read_name


def labels_along(axis: int, table: Any) -> Iterator[Labels]:
    """The labels on one axis of a frame or series, or of the first one in a list or mapping of them."""
    if isinstance(table, np.ndarray):
        return
    labels = axis_labels(table)
    if axis < len(labels) and (found := labels[axis]):
        yield found
    elif axis > 0 and (row := first_row(table)) is not None:
        yield from labels_along(axis - 1, row)


def arrange(where: Where, value: Any, axes: Sequence[Names | None]) -> Any:
    """A table with each mapping, frame and series in it put in the order of the names on its axes."""
    if not axes or isinstance(value, np.ndarray):
        return value
    names, *inner = axes
    if isinstance(value, list | tuple) and inner:
        if len(inner) == 1 and set(map(type, value)) <= {list, tuple}:  # plain rows have nothing to arrange
            return value
        return [arrange((*where, index), item, inner) for index, item in enumerate(value)]
    if len(labels := axis_labels(value)) == len(axes):
        return _reordered(where, value, labels, axes)
    if not is_keyed(value):
        return value
    if names is None:
        raise EntryError(where, "expected a list with one item for each step")
    if names.names is None:
        raise EntryError(where, f"a table keyed by name needs the names in order: add `{names.kind}s`")
    given = {read_name(key, where): item for key, item in value.items()}
    if len(given) < len(value):
        raise EntryError(where, "a name is repeated")
    for name in given:
        if name not in names.indices:
            raise EntryError((*where, name), names.unknown(name))
    if not (names.declared or names.is_union) and len(given) < len(names.names):
        missing = next(name for name in names.names if name not in given)
        advice = f"list the names in `{names.kind}s` if an entry left out means probability 0"
        raise EntryError(where, f"no entry for the {names.kind} {quoted(missing)}; {advice}")
    absent: Any = -np.inf if str(where[0]).startswith("log_") else 0
    for axis in inner:
        length = len(axis.names) if axis and axis.names else max(map(_length, given.values()), default=0)
        absent = [absent] * length
    return [arrange((*where, name), given[name], inner) if name in given else absent for name in names.names]


def _reordered(where: Where, frame: Any, labels: list[Labels | None], axes: Sequence[Names | None]) -> Any:
    rows, columns = axes[0], axes[-1]
    rows_are_states = columns and not columns.has_numerals and labels[0] and set(labels[0]) == set(columns.indices)
    if rows is None and rows_are_states and not labels[-1]:
        raise EntryError(where, "its rows are labelled with the states, which belong on its columns; transpose it")
    headings = axis_names(frame)[-2:]
    if str(where[0]).endswith("transition") and len(axes) > 1 and headings and direction(*headings) < 0:
        caution(
            f"{where[0]} has its rows named {quoted(headings[0])} and its columns {quoted(headings[1])}, "
            "but a move is read from row to column; transpose it, or rename its axes"
        )
    if is_pandas(frame):
        labels = [found or _default_labels(where, names) for found, names in zip(labels, axes, strict=True)]
    orders = [_order(where, found, names) for found, names in zip(labels, axes, strict=True)]
    if not any(orders):
        return frame
    if len(axes) == 2 and rows is columns and None in labels:
        caution(
            f"{where[0]} has labels on one axis only, and not in the order of the states; "
            "its other axis is taken to be in the order of the states"
        )
    return reordered(frame, orders)


def _default_labels(where: Where, names: Names | None) -> Labels | None:
    """pandas 3 stores the labels 0, 1, 2 just as it does none. That matters where those are the names, out of order."""
    if names is None or not names.names or are_positions(names.names):
        return None
    positions = tuple(map(str, range(len(names.names))))
    if set(positions) != set(names.names):
        return None
    caution(
        f"{where[0]} has the index 0, 1, …, which is read as labels and put in the order of the {names.kind}s, "
        f"{shortened(', '.join(names.names), 60)}. Pass a dict to match by label, or an array to go by position"
    )
    return positions


def _order(where: Where, labels: Labels | None, names: Names | None) -> list[int] | None:
    """Where each name is among the labels. None if nothing has to move."""
    if labels is None or names is None or labels == names.names:
        return None
    if are_positions(labels) and set(labels) != set(names.indices):
        return None
    if names.names is None:
        raise EntryError(where, f"a table with labels needs the names in order: add `{names.kind}s`")
    positions: dict[str, int] = {}
    for position, label in enumerate(labels):
        if label not in names.indices:
            known = shortened(", ".join(names.names), 60)
            raise EntryError(where, f"the label {quoted(label)} is not among the {names.kind}s, which are {known}")
        if positions.setdefault(label, position) != position:
            raise EntryError(where, f"the label {quoted(label)} is repeated")
    for name in names.names:
        if name not in positions:
            raise EntryError(where, f"no label for the {names.kind} {quoted(name)}")
    return [positions[name] for name in names.names]


def is_per_move(value: Any) -> bool:
    """Whether transitions are a matrix for each move."""
    if not isinstance(value, list | tuple):
        return len(getattr(value, "shape", ())) == 3
    return any(map(_is_matrix, value[:1] if len(value) > 50 else value))


def _is_matrix(value: Any) -> bool:
    if not is_keyed(value) and not isinstance(value, list | tuple):
        return len(getattr(value, "shape", ())) == 2
    row = first_row(value)
    return isinstance(row, Mapping | list | tuple) or len(getattr(row, "shape", ())) == 1


def first_row(table: Any) -> Any:
    rows = list(table.values()) if is_keyed(table) else table
    return rows[0] if isinstance(rows, list | tuple) and rows else None


def _length(row: Any) -> int:
    return len(row) if isinstance(row, list | tuple) else 0
