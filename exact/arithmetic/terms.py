"""A sum of weights r × e^q, kept term by term. It is the exact form of a sum over paths, whatever the tables."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from fractions import Fraction

from .digits import context, decimal_of
from .weight import Weight


class TooManyTerms(ArithmeticError):
    """An exact sum has grown past what was allowed."""


@functools.total_ordering
@dataclass(frozen=True, slots=True)
class Terms:
    """Σ ratio × e^exponent, as {exponent: ratio}, with every ratio above 0.

    By the Lindemann–Weierstrass theorem, powers of e with distinct rational exponents are linearly independent over the
    rationals. So two sums are equal exactly when their terms are.
    """

    ratios: dict[Fraction, Fraction]

    @classmethod
    def of(cls, weight: Weight) -> Terms:
        return cls({weight.exponent: weight.ratio} if weight else {})

    def __bool__(self) -> bool:
        return bool(self.ratios)

    def __add__(self, other: Terms) -> Terms:
        ratios = dict(self.ratios)
        for exponent, ratio in other.ratios.items():
            ratios[exponent] = ratios.get(exponent, 0) + ratio
        return Terms(ratios)

    def __mul__(self, other: Terms | int) -> Terms:
        if isinstance(other, int):
            other = Terms.of(Weight(Fraction(other)))
        ratios: dict[Fraction, Fraction] = {}
        for exponent, ratio in self.ratios.items():
            for other_exponent, other_ratio in other.ratios.items():
                power = exponent + other_exponent
                ratios[power] = ratios.get(power, 0) + ratio * other_ratio
        return Terms(ratios)

    def __lt__(self, other: Terms) -> bool:
        difference = dict(self.ratios)
        for exponent, ratio in other.ratios.items():
            difference[exponent] = difference.get(exponent, 0) - ratio
        return _is_negative({exponent: ratio for exponent, ratio in difference.items() if ratio})

    def limited_to(self, most_terms: int) -> Terms:
        if len(self.ratios) > most_terms:
            raise TooManyTerms(f"an exact sum has more than {most_terms:,} terms")
        return self

    def weights(self) -> list[Weight]:
        return [Weight(ratio, exponent) for exponent, ratio in self.ratios.items()]


NO_TERMS = Terms({})


def _is_negative(ratios: dict[Fraction, Fraction]) -> bool:
    """For terms of either sign. If there are any, their sum is not 0, so enough digits always reach its sign."""
    signs = {ratio < 0 for ratio in ratios.values()}
    if len(signs) < 2:
        return signs == {True}
    top, digits = max(ratios), 30
    while True:
        value = size = Fraction(0)
        for exponent, ratio in ratios.items():
            value += ratio * _small_power(exponent - top, digits)
            size += abs(ratio)
        if abs(value) * 10**digits > size:
            return value < 0
        digits *= 2


def _small_power(exponent: Fraction, digits: int) -> Fraction:
    """e^exponent to within 10^-digits, for an exponent of at most 0."""
    if exponent < -3 * digits:
        return Fraction(0)
    rounded = context(digits + 2)
    return Fraction(rounded.exp(decimal_of(exponent, rounded)))
