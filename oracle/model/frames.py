"""The labels and nulls of pandas, polars, pyarrow and xarray values, read without importing those libraries.

Each test asks the type, since pandas and xarray make an attribute of every label.
"""

from typing import Any

import numpy as np

from ..base.cautions import caution

Labels = tuple[str, ...]


def is_frame(value: Any) -> bool:
    """Whether it is a table whose columns each have a name and a type."""
    return hasattr(type(value), "columns") and (hasattr(type(value), "dtypes") or _is_arrow(value))


def is_pandas(value: Any) -> bool:
    return hasattr(type(value), "iloc")


def _is_arrow(frame: Any) -> bool:
    return hasattr(type(frame), "column_names")


def _is_xarray(value: Any) -> bool:
    return hasattr(type(value), "get_axis_num")


def axis_labels(value: Any) -> list[Labels | None]:
    """The labels on each axis, or None for an axis that has none. The list is empty for a kind of value without any."""
    if is_pandas(value):
        return [_index_labels(index) for index in value.axes]
    if _is_xarray(value):
        return [_index_labels(value.indexes[name]) if name in value.indexes else None for name in value.dims]
    if not is_frame(value):
        return []
    columns, index = tuple(_column_names(value)), _stored_index(value)
    rows = tuple(map(_label_text, value[index[0]].to_pylist())) if index else None
    stem = "f" if _is_arrow(value) else "column_"  # of the names that the library makes up
    return [rows, None if columns == tuple(f"{stem}{number}" for number in range(len(columns))) else columns]


def axis_names(value: Any) -> list[str]:
    """What each axis is called, for a kind of value whose axes can have names."""
    if is_pandas(value):
        return [str(index.name or "") for index in value.axes]
    return list(map(str, value.dims)) if _is_xarray(value) else []


def assumed_of_steps(value: Any, rows: slice = slice(None)) -> tuple[str, ...]:
    """What is assumed of these rows, if their index runs backwards, restarts or, where it counts, has gaps."""
    index = None if isinstance(value, (list, np.ndarray)) else _first_index(value, rows)
    if index is None or index.dtype.kind not in "iufmM":
        return ()
    earlier, later = index[:-1], index[1:]
    follows = later > earlier
    if follows.any() and index.dtype.kind in "iuf" and (index == index.round()).all():
        strides = np.diff(index)
        follows &= strides == strides[follows].min()  # 0, 10, 20 has no gap
    if not len(jumps := np.flatnonzero(~follows)):
        return ()
    where = f"{_label_text(later[jumps[0]])} follows {_label_text(earlier[jumps[0]])}"
    return (f"its steps are in order and with none left out, though in its index {where}",)


def caution_about_steps(name: str, value: Any, rows: slice = slice(None)) -> None:
    for assumed in assumed_of_steps(value, rows):
        caution(f"{name}: assumed that {assumed}; sort or split it, or pass its values alone")


def reordered(value: Any, orders: list[list[int] | None]) -> Any:
    """A value of the same kind, with the positions listed for each axis. None leaves an axis as it is."""
    positions = tuple(order or slice(None) for order in orders)
    if is_pandas(value):
        return value.iloc[positions]
    if _is_xarray(value):
        return value[positions]
    rows, columns = orders
    names = _column_names(value)
    value = value.select([names[position] for position in columns]) if columns else value
    return value.take(rows) if rows else value


def has_own_types(frame: Any) -> bool:
    """Whether to take a frame column by column: NumPy would round them to one type, or forget that some are narrow."""
    if _is_arrow(frame):
        return True
    types = set(frame.dtypes)
    return len(types) > 1 or (is_pandas(frame) and not all(isinstance(each, np.dtype) for each in types))


def frame_columns(frame: Any) -> list[Any]:
    if is_pandas(frame):
        return [column for _, column in frame.items()]
    if _is_arrow(frame):
        index = _stored_index(frame)
        return [column for name, column in zip(frame.column_names, frame.columns, strict=True) if name not in index]
    return list(frame.get_columns())


def with_nulls_as_none(value: Any) -> Any:
    """A list, for one column that has nulls. NumPy would make NaN of them, which is neither a symbol nor None."""
    column = frame_columns(value)[0] if is_frame(value) and len(_column_names(value)) == 1 else value
    test = next((name for name in ("isna", "is_null") if hasattr(type(column), name)), None)
    if test is None or is_frame(column) or not (nulls := np.asarray(getattr(column, test)())).any():
        return value
    items = column.to_pylist() if hasattr(type(column), "to_pylist") else list(column)
    return [None if is_null else item for item, is_null in zip(items, nulls, strict=True)]


def are_positions(labels: Labels) -> bool:
    """Whether the labels are 0, 1, 2 and so on, in order."""
    return labels == tuple(map(str, range(len(labels))))


def _column_names(frame: Any) -> list[str]:
    index = _stored_index(frame)
    return [str(name) for name in (frame.column_names if _is_arrow(frame) else frame.columns) if name not in index]


def _stored_index(frame: Any) -> list[str]:
    """The column in which pyarrow keeps the row labels of a pandas frame, if there is just one."""
    stored = (frame.schema.pandas_metadata or {}).get("index_columns", []) if _is_arrow(frame) else []
    return list(stored) if len(stored) == 1 and stored[0] in frame.column_names else []


def _first_index(value: Any, rows: slice) -> Any:
    """The labels on the first axis as an array, or None. Of several levels, the last is the one that counts steps."""
    if is_pandas(value):
        index = value.index
    elif _is_xarray(value) and value.dims and value.dims[0] in value.indexes:
        index = value.indexes[value.dims[0]]
    else:
        stored = _stored_index(value)
        return value[stored[0]][rows].to_numpy() if stored else None
    steps = index[rows].get_level_values(-1)
    return np.asarray(steps.tz_convert(None) if getattr(steps, "tz", None) else steps)


def _index_labels(index: Any) -> Labels | None:
    if type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1):
        return None
    return tuple(map(_label_text, index))


def _label_text(label: Any) -> str:
    """1, 1.0 and "1" are one label: read_csv makes numbers of the row labels, and text of the column labels."""
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)
