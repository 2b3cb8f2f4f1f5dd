"""The entries of an answer, which unlike those of a problem may be infinite or NaN."""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.numerals import parse_number
from ...model.tables import exact_number, plain_array

Value = Fraction | float  # a float only if it is infinite or NaN

_NOT_A_NUMBER = re.compile(r"[+-]?(?:nan|na|null|none)", re.I)
_INFINITY = re.compile(r"\+?(?:inf|infinity|∞)", re.I)


def value_of(item: Any, float_types: set[str] | None = None, decimal_commas: bool = True) -> Value:
    """Of text, or of a Python value, whose float type is added to `float_types`."""
    if isinstance(item, str):
        if _NOT_A_NUMBER.fullmatch(item) or _INFINITY.fullmatch(item):
            return math.inf if _INFINITY.fullmatch(item) else math.nan
        exact = parse_number(item, decimal_commas)
    else:
        item = plain_array(item, float_types)
        if isinstance(item, np.ndarray) and item.ndim == 0:
            item = item[()]
        if isinstance(item, float | np.floating) and not np.isfinite(item):
            return float(item)
        exact = exact_number(item)
    return -math.inf if exact is None else exact


def is_number(word: str) -> bool:
    try:
        value_of(word)
    except InputError:
        return False
    return True
