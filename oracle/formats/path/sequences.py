"""A state for each step, out of whatever container a Python function returned."""

from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.errors import InputError
from ...base.wording import described
from ...model.tables import plain_array


def sequence_of(value: Any) -> Ints | list[str]:
    """Its numbers, or its names."""
    items = _only_row(_as_sequence(value))
    if isinstance(items, list | tuple):
        if set(map(type, items)) <= {int} and max(map(abs, items), default=0) < 1 << 62:
            return np.array(items, np.int64)
        items = [item if isinstance(item, str) else plain_array(item) for item in items]
        items = [item.item() if isinstance(item, np.ndarray) and item.ndim == 0 else item for item in items]
    elif isinstance(items, np.ndarray):
        if items.ndim != 1:
            raise InputError(f"expected one state for each step, found an array of shape {items.shape}")
        if items.dtype.kind in "iu":
            return items.astype(np.int64)
        items = items.tolist()
    else:
        raise InputError(f"expected a list or array of states, found {described(value)}")
    if all(isinstance(item, str) for item in items):
        return list(items)
    for step, item in enumerate(items):
        if isinstance(item, bool) or not isinstance(item, int | float) or not abs(item) < 1 << 62 or item % 1:
            raise InputError(f"step {step} has {described(item)}, which is no state")
    return np.array(items, np.int64)


def _as_sequence(value: Any) -> Any:
    if value is None:
        return []
    return list(value) if hasattr(value, "__next__") else plain_array(value)


def _only_row(items: Any) -> Any:
    """The row of a 1 × T path, which a batch of one gives. Anything else is returned as it is."""
    if isinstance(items, np.ndarray) and items.ndim == 2 and len(items) == 1:
        return items[0]
    if isinstance(items, list | tuple) and len(items) == 1:
        row = plain_array(items[0])
        if isinstance(row, list | tuple) or (isinstance(row, np.ndarray) and row.ndim == 1):
            return row
    return items
