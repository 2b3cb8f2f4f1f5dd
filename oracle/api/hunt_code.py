"""Python code that repeats a hunt's failure."""

import math
from collections.abc import Mapping
from dataclasses import fields
from fractions import Fraction
from typing import Any

import numpy as np

from ..base.number_text import entry_text
from ..hunting.case import Case
from ..model.policy import type_name

LONGEST_CODE = 3000  # characters
_JUDGING = "model", "task", "top", "dtype", "tie", "tolerance"  # all that matters once there is a case


def repeating_code(case: Case, keywords: Mapping[str, Any]) -> str:
    """`keywords` are those of the hunt. A case that is too long to show is found again by the same hunt."""
    given = {field.name: value for field in fields(case) if (value := getattr(case, field.name)) is not None}
    if sum(value.size for value in given.values() if isinstance(value, np.ndarray)) < LONGEST_CODE:
        judging = [f"{key}={_code(keywords[key])}" for key in _JUDGING if key in keywords]
        first = f"oracle.assert_decoder({', '.join(['decode', *judging])}, case=oracle.Case("
        code = "\n".join([first, *(f"    {name}={_code(value)}," for name, value in given.items()), "))"])
        if len(code) <= LONGEST_CODE:
            return code
    arguments = [f"{key}={_code(value)}" for key, value in keywords.items()]
    return f"oracle.assert_decoder({', '.join(['decode', *arguments])})"


def _code(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"np.array({_items(value)}, np.{'bool_' if value.dtype == bool else value.dtype})"
    if isinstance(value, np.float32 | np.float16):
        return f"np.{value.dtype}({_items(value)})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_code(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_code, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, Fraction):
        return repr(entry_text(value))
    return _items(value) if isinstance(value, int | float | np.number) else repr(type_name(value))


def _items(value: Any) -> str:
    """Each number has the fewest digits that give it back in its own type."""
    if isinstance(value, np.ndarray):
        return f"[{', '.join(map(_items, value))}]"
    if math.isinf(value):
        return "np.inf" if value > 0 else "-np.inf"
    return repr(float(np.format_float_scientific(value))) if isinstance(value, np.floating) else str(value)
