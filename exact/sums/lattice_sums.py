"""What every kind of problem gives: its total and its expected counts, in floats, in decimals and in exact numbers."""

import decimal
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.terms import Terms, TooManyTerms
from ..arithmetic.weight import ZERO, Weight
from ..base.arrays import Array, Floats, quiet_floats
from .decimals import Decimals
from .floats import LEAST_POSITIVE, UNIT, Enclosure, Estimate, FloatTotal
from .integers import Integers
from .recurrences import Numbers

MOST_REFERENCE_TERMS = 20_000
"""The reference gives up on a sum that has more terms."""

_TERM_BUDGET = 500_000
"""To settle a tie, the default engine tries the reference until it could need more products of terms than this."""

FLOAT_DIGITS = 17
NEGLIGIBLE_COUNT = 2.0**-900
"""A float count below this is known only to be that small, and to be 0 or not."""

# These choose a method. They affect speed, and digits past those that are promised, but no verdict.
_CHEAP_PRODUCTS = 100_000
_MOST_DIGITS_SHOWN = 340  # a smaller log is 0 as a float

_Found = TypeVar("_Found")

Counted = tuple[dict[str, Array], Any]
"""For each table, the weight of the paths that use each entry, once for each use; and the weight of all paths."""


class LatticeSums(ABC):
    """A subclass does the sweeps, and this chooses among them. With `reference`, none is in floats.

    An entry's *expected count* is how often a path uses it, averaged by the paths' weights. Counts come as an array for
    each table, by name, and exist only if some path is possible.
    """

    def __init__(self, tables: tuple[Table, ...], n_steps: int, n_products: int, reference: bool) -> None:
        """`n_steps` is about how long a path is, and `n_products` how many multiplications a sweep is worth."""
        self._tables, self.n_steps, self._n_products, self.reference = tables, n_steps, n_products, reference
        self._logs: dict[int, Enclosure] = {}

    @property
    @abstractmethod
    def has_one_term(self) -> bool:
        """Whether the tables alone show that the total is a single r × e^q."""

    @property
    @abstractmethod
    def integers_are_cheap(self) -> bool:
        """Whether it has one term, which takes at most about a minute."""

    @property
    @abstractmethod
    def _float_total(self) -> FloatTotal: ...

    @abstractmethod
    def _float_counts(self) -> dict[str, Estimate]: ...

    @abstractmethod
    def _decimals(self, digits: int) -> Decimals: ...

    @abstractmethod
    def _total(self, numbers: Numbers) -> Any: ...

    @abstractmethod
    def _counts(self, numbers: Numbers) -> Counted: ...

    @property
    @abstractmethod
    def _textbook_total(self) -> Terms | None:
        """By way of `_if_short`."""

    def _if_short(self, textbook: Callable[[int], _Found], n_products: int) -> _Found | None:
        """What the textbook finds, given a limit on its terms. Past that it is None, and with `reference` an error."""
        if self.reference:
            return textbook(MOST_REFERENCE_TERMS)
        try:
            return textbook(_TERM_BUDGET // n_products)
        except TooManyTerms:
            return None

    @cached_property
    def is_zero(self) -> bool:
        return not self._textbook_total if self.reference else self._float_total.is_zero

    @cached_property
    def is_rational(self) -> bool:
        """Whether every weight is."""
        return self.has_one_term and are_rational(self._tables)

    @property
    def is_small(self) -> bool:
        """Whether a sweep in decimals takes only a moment."""
        return self.reference or self._n_products <= _CHEAP_PRODUCTS

    @cached_property
    def weight(self) -> Weight:
        """The exact total, where `has_one_term`."""
        if self.is_zero:
            return ZERO
        if self.reference and (terms := self._textbook_total):
            (weight,) = terms.weights()
            return weight
        numbers = Integers()
        return numbers.scale(self._total(numbers))

    def exact_total(self) -> Terms | None:
        """None if it has too many terms."""
        return Terms.of(self.weight) if self.has_one_term else self._textbook_total

    @property
    def rough_log(self) -> Enclosure:
        """The log of a total that is not 0, as closely as it comes cheaply."""
        if not self.reference and self._float_total.log:
            return self._float_total.log
        return self.log_to(FLOAT_DIGITS)

    def log_within(self, digits: int) -> Enclosure:
        """An enclosure no wider than 10^-digits."""
        return self.rough_log if 2 * self.rough_log.radius * 10**digits <= 1 else self.log_to(digits)

    def log_to(self, digits: int) -> Enclosure:
        """The same, and never from floats."""
        if digits not in self._logs:
            numbers = self._decimals(digits)
            with decimal.localcontext(numbers.context):
                log = numbers.log(self._total(numbers))
            assert log is not None
            self._logs[digits] = Enclosure(round(log, digits + 1), Fraction(1, 2 * 10**digits))
        return self._logs[digits]

    @cached_property
    def fine_log(self) -> Enclosure:
        """For display: with more digits than a float has, if the problem is small."""
        if not self.is_small:
            # Floats measure from each step's best score, which blurs the log if no likely path comes near that score.
            is_blurred = self.rough_log.radius * 10**11 > abs(self.rough_log.middle) + self.n_steps
            return self.log_to(FLOAT_DIGITS) if is_blurred else self.rough_log
        digits = 2 * FLOAT_DIGITS
        while abs(self.log_to(digits).middle) * 10**digits < 10**FLOAT_DIGITS and digits < _MOST_DIGITS_SHOWN:
            digits *= 2
        return self.log_to(digits)

    @cached_property
    def log(self) -> Fraction:
        """For display. It has about 12 digits, unless the problem is large and the log is next to 0."""
        if self.rough_log.radius * 10**13 <= abs(self.rough_log.middle):
            return self.rough_log.middle
        return Fraction(0) if self.is_small and self.fine_log.low <= 0 <= self.fine_log.high else self.fine_log.middle

    @cached_property
    @quiet_floats
    def rough_counts(self) -> dict[str, Estimate]:
        """In floats, with their bounds. A state's counts are all 0 only if no possible path visits it."""
        found = None if self.reference else self._float_counts()
        wanted = 1e-8 if self.is_small else max(1e-5, 1e-10 * self.n_steps)
        if found and max(estimate.error for estimate in found.values()) <= wanted:
            return found
        return {name: _rounded(table) for name, table in self.precise_counts(FLOAT_DIGITS).items()}

    def precise_counts(self, digits: int) -> dict[str, Array]:
        """As Decimals, each within a factor of 1 ± 10^-digits of the truth."""
        numbers = self._decimals(digits)
        with decimal.localcontext(numbers.context):
            parts, whole = self._counts(numbers)
            return {name: part / whole for name, part in parts.items()}

    def exact_counts(self) -> dict[str, Array]:
        """As Fractions, where `has_one_term`."""
        parts, whole = self._counts(Integers(tidies=False))
        return {name: part / Fraction(whole) for name, part in parts.items()}


def are_rational(tables: tuple[Table, ...]) -> bool:
    """Whether every log in them is 0 or -inf. Floats usually refute that at once."""
    logs = [table for table in tables if table.is_log]
    if any(np.any((table.logs != 0) & (table.logs != -np.inf)) for table in logs):
        return False
    return not any(table.entry(key) for table in logs for key in np.unique(table.keys).tolist())


def _rounded(decimals: Array) -> Estimate:
    table: Floats = decimals.astype(np.float64)
    return Estimate(np.where(decimals != 0, np.maximum(table, LEAST_POSITIVE), 0), 2 * UNIT)
