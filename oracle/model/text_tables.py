"""Sorts a long list of numbers written as text into those that can stay text, and those that must be read at once."""

import contextlib
import math
import re
import sys

import numpy as np

from hmm_verify.exact.arithmetic.numerals import Numerals
from hmm_verify.exact.arithmetic.table import Entry, nearest_float
from hmm_verify.exact.base.arrays import Array, Floats, Ints

_LONGEST = 100  # characters. With a normal float as its value, such a number is within every limit.
_BLOCK = 4096
_EXACT_HEX = re.compile(r"-?0x1\.[0-9a-f]{13}p[+-][0-9]{1,3}")  # as float.hex writes, and far from under- or overflow
_HEX_LINES = re.compile(rf"(?>(?:{_EXACT_HEX.pattern}|0|-inf)\n)*+")


def deferred_numerals(texts: list[str], is_log: bool) -> tuple[Numerals, Ints]:
    """Distinct numbers that are sure to be valid entries, in rising order; and each text's index among them, or -1.

    Each has a float of its own. Another text with the same float may or may not be the same number, and gets -1.
    """
    order, is_new, floats = _ranked(texts, is_log)
    written = np.fromiter(texts, object, len(texts))[order]
    numerals = Numerals(written[is_new], floats)
    ranks = is_new.cumsum() - 1
    repeats = np.flatnonzero(~is_new)
    ranks[repeats[written[repeats] != numerals.texts[ranks[repeats]]]] = -1
    del written  # this is where the memory of reading a large file peaks
    keys = np.full(len(texts), -1, np.intp)
    keys[order] = ranks
    return numerals, keys


def _ranked(texts: list[str], is_log: bool) -> tuple[Ints, Array, Floats]:
    """Where the texts that can stay are, by rising float; which of those begin a new float; and the distinct floats."""
    floats = nearest_floats(texts)
    is_valid = np.isfinite(floats) & ((np.abs(floats) if is_log else floats) > sys.float_info.min)
    floats[~is_valid] = math.inf  # so that they sort last
    order = floats.argsort()[: np.count_nonzero(is_valid)]
    floats = floats[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = floats[1:] != floats[:-1]
    return order, is_new, floats[is_new]


def index_among(numerals: Numerals, entry: Entry) -> int | None:
    """Where this very number is among those from `deferred_numerals`."""
    nearest = nearest_float(entry)
    index = int(numerals.floats.searchsorted(nearest))
    if index < len(numerals) and numerals.floats[index] == nearest and numerals[index] == entry:
        return index
    return None


def nearest_floats(texts: list[str]) -> Floats:
    """The nearest float of each, or NaN for a text that `float` cannot be trusted with."""
    return np.concatenate([_floats(texts[first : first + _BLOCK]) for first in range(0, len(texts), _BLOCK)])


def _floats(texts: list[str]) -> Floats:
    lines = "\n".join(texts) + "\n"
    with contextlib.suppress(ValueError):
        if _HEX_LINES.fullmatch(lines):
            return np.fromiter(map(float.fromhex, texts), np.float64, len(texts))
        if _reads_as_we_do(lines) and max(map(len, texts)) <= _LONGEST:
            return np.fromiter(map(float, texts), np.float64, len(texts))
    return np.fromiter(map(_float, texts), np.float64, len(texts))


def _float(text: str) -> float:
    if _EXACT_HEX.fullmatch(text):
        return float.fromhex(text)
    if _reads_as_we_do(text) and len(text) <= _LONGEST:
        with contextlib.suppress(ValueError):
            return float(text)
    return math.nan


def _reads_as_we_do(text: str) -> bool:
    """`float` also takes 1_0 and the digits of other scripts, which `parse_number` refuses."""
    return text.isascii() and "_" not in text
