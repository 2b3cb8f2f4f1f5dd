"""Sequences and numbers, out of whatever container a Python function returned them in."""

from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ..base.errors import InputError
from ..base.wording import described
from ..model.tables import plain_array

DEEPEST = 4  # a label has no more brackets than this


def items_of(value: Any, n_axes: int | None = None, float_types: set[str] | None = None) -> Array | list[Any] | None:
    """None if it is no sequence, array or iterator. An array with `n_axes` axes is taken out of a batch of one."""
    items = list(value) if hasattr(value, "__next__") else plain_array(value, float_types)
    if not isinstance(items, list | tuple) and not (isinstance(items, np.ndarray) and items.ndim):
        return None
    if n_axes is not None and len(items) == 1 and getattr(items[0], "ndim", None) == n_axes:
        return items_of(items[0], None, float_types)
    return items if isinstance(items, np.ndarray) else list(items)


def as_lists(value: Any, depth: int = 0) -> Any:
    """With lists in place of arrays, tuples and iterators, and Python's numbers in place of a library's."""
    if isinstance(value, str | int) or depth > DEEPEST:
        return value
    value = list(value) if hasattr(value, "__next__") else plain_array(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return [as_lists(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value


def whole_item(item: Any, step: int, noun: str, limit: int) -> int:
    if isinstance(item, bool) or not isinstance(item, int | float) or not abs(item) < limit or item % 1:
        raise InputError(f"step {step} has {described(item)}, which is no {noun}")
    return int(item)


def only_item(value: Any, float_types: set[str] | None = None) -> Any:
    """What should be one number, perhaps in a batch of one."""
    item = plain_array(value, float_types)
    if isinstance(item, list | tuple) and len(item) == 1:
        item = plain_array(item[0], float_types)
    if isinstance(item, np.ndarray) and item.size != 1:
        raise InputError(f"expected one number, found an array of shape {item.shape}")
    return item.ravel()[0] if isinstance(item, np.ndarray) else item
