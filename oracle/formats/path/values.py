"""Paths as Python functions return them."""

import math
from typing import Any

import numpy as np

from ...base.errors import InputError, located
from ...base.wording import described
from ...model.checked import CheckedProblem
from ...model.tables import exact_number, plain_array
from .answer import NO_PATH_ANSWER, Claim, PathAnswer
from .answers import read_paths
from .forms import PathReader


def answer_from_value(value: Any, problem: CheckedProblem) -> PathAnswer:
    """From a Python caller: numbers are states from 0, and strings are names."""
    if isinstance(value, int) and str(value) == problem.policy.no_path:
        return NO_PATH_ANSWER
    if isinstance(value, str):
        return read_paths(value, [PathReader(problem)], [True])[0]
    try:
        return _from_sequence(value, problem)
    except InputError as error:
        return PathAnswer(unreadable=str(error))


def _from_sequence(value: Any, problem: CheckedProblem) -> PathAnswer:
    items = _only_row(_as_sequence(value))
    if isinstance(items, list | tuple):
        if set(map(type, items)) <= {int} and max(map(abs, items), default=0) < 1 << 62:
            return PathAnswer(np.array(items, np.int64))
        items = [item if isinstance(item, str) else plain_array(item) for item in items]
        items = [item.item() if isinstance(item, np.ndarray) and item.ndim == 0 else item for item in items]
    elif isinstance(items, np.ndarray):
        if items.ndim != 1:
            raise InputError(f"expected one state for each step, found an array of shape {items.shape}")
        if items.dtype.kind in "iu":
            return PathAnswer(items.astype(np.int64))
        items = items.tolist()
    else:
        raise InputError(f"expected a list or array of states, found {described(value)}")
    if all(isinstance(item, str) for item in items):
        return PathReader(problem).from_words(items)
    for step, item in enumerate(items):
        if isinstance(item, bool) or not isinstance(item, int | float) or not abs(item) < 1 << 62 or item % 1:
            raise InputError(f"step {step} has {described(item)}, which is no state")
    return PathAnswer(np.array(items, np.int64))


def read_claim(value: Any) -> Claim:
    with located("log_probability"):
        number = plain_array(value)
        if isinstance(number, np.ndarray):
            if number.size != 1:
                raise InputError(f"expected one number, found an array of shape {number.shape}")
            number = number.item()
        if isinstance(number, float) and not math.isfinite(number):
            return number
        exact = exact_number(number)
        return -math.inf if exact is None else exact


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
