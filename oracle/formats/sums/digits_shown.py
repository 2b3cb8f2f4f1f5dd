"""How much rounding to the digits that were printed can have changed a number.

Many programs drop trailing zeros, so 0.5 may stand for 0.500000. A number that shows very little is taken that way.
"""

import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array, Flags, Floats, Ints

FEWEST_SHOWN = 2  # decimal places, or for a plain total significant digits
USUAL_DIGITS = 6  # of %g, and of C++'s streams
MATLAB_DIGITS = 5  # and Octave's
NUMPY_PLACES = 8
_MOST_PLACES = 300  # so that the last of them is a float

_DECIMAL = re.compile(r"[+\-−]?([0-9]*)(?:[.,]([0-9]*))?(e[+-]?[0-9]+)?(%?)")


class Digits(NamedTuple):
    """What each of many numbers shows. The counts are 0 for one that was not rounded to decimals, as 1/3 was not."""

    is_decimal: Flags
    is_fixed: Flags  # written without an exponent
    looks_whole: Flags  # but for its exponent. Python prints an exact 1 as 1.0, and Java prints 1e-5 as 1.0E-5
    places: Ints  # the last digit is worth 10^-places
    significant: Ints
    rounded_to: Ints  # its places, less any that may be padding


def digits_of(numbers: Array) -> Digits:
    """Of text that is known to be numbers. It is searched all at once, as one array of bytes."""
    words = numbers.ravel().tolist()
    text = "\n".join(words).encode().lower() + b"\n"
    if text.translate(None, b"0123456789+-.e\nnaif") or text.count(b"\n") > len(words):
        text = "\n".join(map(_as_decimal, words)).encode() + b"\n"
    codes = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))

    def find(character: str, default: Ints) -> Ints:
        found, positions = np.flatnonzero(codes == ord(character)), default.copy()
        positions[ends.searchsorted(found)] = found
        return positions

    is_decimal = find("n", ends) == ends  # as nan and inf are not
    stops = find("e", ends)  # of the digits before any exponent
    points = find(".", stops)
    has_exponent = stops < ends
    power = np.zeros_like(ends)
    power[has_exponent] = _integers(codes, stops[has_exponent] + 1, ends[has_exponent])
    decimals = np.maximum(stops - points - 1, 0)
    zeros = np.minimum(decimals, stops - 1 - _past(b"0", codes, stops - 1, step=-1))
    first = _past(b"+-0.", codes, np.r_[0, ends[:-1] + 1], step=1)
    significant = (stops - first - ((first < points) & (points < stops))) * is_decimal
    # 0e9 is just 0, and must not stand for anything below a billion.
    places = decimals - np.where(significant, power, np.minimum(power, 0))
    # NumPy prints a table that was rounded to 4 places as 9.999e-01 1.000e-04.
    rounded_to = np.where(has_exponent, np.minimum(places, np.maximum(places - zeros, significant)), places)
    looks_whole = (decimals == zeros) & (decimals < 2)
    shown: list[Array] = [is_decimal, ~has_exponent, looks_whole, places, significant, rounded_to]
    return Digits(*(each.reshape(numbers.shape) for each in shown))


def _integers(codes: Array, starts: Ints, ends: Ints) -> Ints:
    sizes = np.zeros_like(starts)
    positions = _past(b"+-0", codes, starts.copy(), step=1)
    while (has_more := positions < ends).any():
        sizes = np.where(has_more, 10 * sizes + codes[positions] - ord("0"), sizes)
        positions += has_more
    return np.where(codes[starts] == ord("-"), -sizes, sizes)


def _past(characters: bytes, codes: Array, positions: Ints, step: int) -> Ints:
    """Moves each position on until it is at none of these characters."""
    is_skipped = np.isin(np.arange(256), list(characters))
    moving = np.arange(len(positions))
    while len(moving := moving[is_skipped[codes[positions[moving]]]]):
        positions[moving] += step
    return positions


def _as_decimal(word: str) -> str:
    """46% as 0.46, and nan for what is no decimal."""
    match = _DECIMAL.fullmatch(word.strip().lower())
    if not match:
        return "nan"
    whole, decimals, exponent, percent = match.groups("")
    return f"{whole[:-2]}.{whole[-2:]:0>2}{decimals}{exponent}" if percent else f"{whole}.{decimals}{exponent}"


def cut_from_total(word: str, is_log: bool) -> tuple[Fraction, Fraction]:
    """And what its last digit is worth."""
    shown = digits_of(np.array([word], object))
    looks_whole, places, significant = bool(shown.looks_whole[0]), int(shown.places[0]), int(shown.significant[0])
    if not shown.is_decimal[0]:
        return Fraction(0), Fraction(0)
    if is_log:
        is_as_matlab_shows = significant >= MATLAB_DIGITS and not looks_whole
        shows_little = places < FEWEST_SHOWN and not is_as_matlab_shows
    else:
        shows_little = significant < FEWEST_SHOWN or looks_whole
    dropped_zeros = max(0, USUAL_DIGITS - significant) if shows_little else 0
    return Fraction(10) ** -(places + dropped_zeros) / 2, Fraction(10) ** -places


def cut_from_table(words: Array, by_column: bool) -> Floats:
    """A table is printed to so many places or to so many significant digits, and its longest numbers show how many.

    R and pandas choose that for each column.
    """
    shown = digits_of(words)
    last_place = _last_place(shown, axis=None)
    if by_column:  # a column may show fewer digits than the table, or only a 0.0 that the others explain
        last_place = np.minimum(last_place, _last_place(shown, axis=0))
    cut: Floats = (10.0 ** -np.arange(_MOST_PLACES + 1) / 2)[last_place] * shown.is_decimal
    # Or else a row of 0.00 would pass for 300 states that are equally likely.
    cut[np.all(shown.is_decimal & (shown.significant == 0), axis=1)] = 0
    return cut


def _last_place(shown: Digits, axis: int | None) -> Ints:
    """That to which each cell is taken to be rounded. The longest numbers are sought along `axis`, or else in all."""
    _, is_fixed, looks_whole, places, significant, rounded_to = shown
    # 1e-30 does not show that the 0.5 beside it was rounded.
    shows_little = ~np.any((places >= FEWEST_SHOWN) & ~looks_whole, axis)
    most_significant = np.where(shows_little, USUAL_DIGITS, significant.max(axis))
    most_places = np.maximum(rounded_to.max(axis), np.where(shows_little, USUAL_DIGITS, 0))
    # NumPy, printing row by row, and pandas' JSON give more places to a number with an exponent than to the others.
    most_fixed_places = (rounded_to * is_fixed).max(axis, initial=NUMPY_PLACES)
    most_places = np.where(is_fixed, np.minimum(most_places, most_fixed_places), most_places)
    by_significance = np.where(significant > 0, places + most_significant - significant, _MOST_PLACES)
    last_place: Ints = np.clip(np.minimum(most_places, by_significance), FEWEST_SHOWN, _MOST_PLACES)
    return last_place
