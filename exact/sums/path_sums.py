"""One problem's sums over paths, at every precision: floats with a bound, decimals of any length, and exact numbers."""

from __future__ import annotations

import decimal
import functools
import math
import operator
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..arithmetic.terms import Terms, TooManyTerms
from ..arithmetic.weight import ZERO, Weight
from ..base.arrays import Array, Floats
from ..lattice import reference
from ..lattice.trellis import Trellis
from . import floats, integers, objects
from .decimals import Decimals
from .floats import Enclosure, Estimate

MOST_REFERENCE_TERMS = 20_000
"""The reference gives up on a sum that has more terms."""

TERM_BUDGET = 500_000
"""To settle a tie, the default engine tries the reference until it could need more products of terms than this."""

# These choose a method. They affect speed, and digits past those that are promised, but no verdict.
_CHEAP_PRODUCTS = 100_000
_CHEAP_BIT_PRODUCTS = 2 * 10**12
_CHEAP_BITS = 1 << 18
_FLOAT_DIGITS = 17
_MOST_DIGITS_SHOWN = 340  # a smaller log is 0 as a float


class PathSums:
    """A *share* is a state's part of the sum over paths at one step: a posterior if `smoothed`, and else filtering.

    With `by_column`, the states that read one column of likelihoods have one share between them, as CTC's labels do.
    With `reference`, everything comes from the textbook algorithm. Estimate exist only if some path is possible.
    """

    def __init__(self, trellis: Trellis, by_column: bool = False, reference: bool = False) -> None:
        self.trellis, self.reference = _without_unread_columns(trellis), reference
        self.groups = trellis.columns if by_column else None
        self.width = trellis.n_states if self.groups is None else trellis.n_columns
        self._float_shares: dict[bool, Estimate | None] = {}
        self._logs: dict[int, Enclosure] = {}

    @cached_property
    def is_zero(self) -> bool:
        return not self._textbook.total if self.reference else self._float_total.is_zero

    @cached_property
    def has_one_term(self) -> bool:
        """Whether the tables alone show that the total is a single r × e^q."""
        return integers.apply_to(self.trellis)

    @cached_property
    def is_rational(self) -> bool:
        """Whether every weight is."""
        if not self.has_one_term:
            return False
        log_tables = (table for table in self.trellis.tables if table.is_log)
        return not any(table.entry(key) for table in log_tables for key in np.unique(table.keys).tolist())

    @cached_property
    def integers_are_cheap(self) -> bool:
        if not self.has_one_term:
            return False
        bits = integers.bits_for(self.trellis)
        return bits <= _CHEAP_BITS and bits * self._n_products <= _CHEAP_BIT_PRODUCTS

    @cached_property
    def weight(self) -> Weight:
        """The exact total, where `has_one_term`."""
        if self.is_zero:
            return ZERO
        if self.reference:
            (weight,) = self._textbook.total.weights()
            return weight
        numbers = integers.Integers()
        return numbers.scale(objects.total(self.trellis, numbers))

    def exact_total(self) -> Terms | None:
        """None if it has too many terms."""
        if self.has_one_term:
            return Terms.of(self.weight)
        return self._textbook_if_short.total if self._textbook_if_short else None

    @property
    def rough_log(self) -> Enclosure:
        """The log of a total that is not 0, as closely as it comes cheaply."""
        if not self.reference and self._float_total.log:
            return self._float_total.log
        return self.log_to(_FLOAT_DIGITS)

    def log_within(self, digits: int) -> Enclosure:
        """An enclosure no wider than 10^-digits."""
        return self.rough_log if 2 * self.rough_log.radius * 10**digits <= 1 else self.log_to(digits)

    def log_to(self, digits: int) -> Enclosure:
        """The same, and never from floats."""
        if digits not in self._logs:
            self._logs[digits] = Enclosure(self._precise_log(digits), Fraction(1, 2 * 10**digits))
        return self._logs[digits]

    @cached_property
    def fine_log(self) -> Enclosure:
        """For display: with more digits than a float has, if the problem is small."""
        if not self.is_small:
            return self.rough_log
        digits = 2 * _FLOAT_DIGITS
        while abs(self.log_to(digits).middle) * 10**digits < 10**_FLOAT_DIGITS and digits < _MOST_DIGITS_SHOWN:
            digits *= 2
        return self.log_to(digits)

    @cached_property
    def log(self) -> Fraction:
        """For display. It has about 12 digits, unless the problem is large and the log is next to 0."""
        if self.rough_log.radius * 10**13 <= abs(self.rough_log.middle):
            return self.rough_log.middle
        return Fraction(0) if self.is_small and self.fine_log.low <= 0 <= self.fine_log.high else self.fine_log.middle

    def rough_shares(self, smoothed: bool) -> Estimate | None:
        """The table with its error bound, as closely as it comes cheaply. None if no path is possible."""
        if smoothed not in self._float_shares:
            self._float_shares[smoothed] = self._first_shares(smoothed)
        return self._float_shares[smoothed]

    def shares(self, smoothed: bool) -> Floats | None:
        """The table for display."""
        rough = self.rough_shares(smoothed)
        if rough is None:
            return None
        wanted = 1e-11 if self.is_small else max(1e-6, 1e-11 * self.trellis.n_steps)
        if rough.error > wanted:
            rough = self._float_shares[smoothed] = self._rounded_shares(smoothed)
        return rough.table

    def precise_shares(self, smoothed: bool, steps: Collection[int], digits: int) -> dict[int, list[Decimal]]:
        """These steps' rows, each share within 10^-digits of the truth."""
        numbers = self._decimals(digits)
        with decimal.localcontext(numbers.context):
            rows = {}
            for step, masses in self._masses(self._columns(numbers, smoothed, steps), numbers.zero).items():
                whole = functools.reduce(operator.add, masses)
                rows[step] = [mass / whole for mass in masses]
        return rows

    def exact_masses(self, smoothed: bool, steps: Collection[int]) -> dict[int, list[int] | list[Terms]] | None:
        """These steps' rows, each up to a factor. None if they have too many terms."""
        if self.has_one_term and not self.reference:
            return dict(self._masses(self._columns(integers.Integers(), smoothed, steps), 0))
        if not self._textbook_if_short:
            return None
        tables = self._textbook_if_short
        wanted = [tables.forward, tables.backward] if smoothed else [tables.forward]
        columns = [{step: np.array(table[step], object) for step in steps} for table in wanted]
        return dict(self._masses(columns, Terms.of(ZERO)))

    def log_tables(self, steps: range) -> list[dict[int, list[Fraction | None]]]:
        """The logs of the forward and the backward table at these steps, for display. None stands for -inf."""
        if not (self.is_small or self.is_zero):
            n_steps = self.trellis.n_steps
            from_end = range(n_steps - steps.stop, n_steps - steps.start)
            mirrored = floats.backward_logs(self.trellis.mirrored(), from_end, entered=True)
            backward = floats.backward_logs(self.trellis, steps, entered=False)
            if mirrored and backward:
                return [{step: mirrored[n_steps - 1 - step] for step in steps}, backward]
        numbers = self._decimals(_FLOAT_DIGITS)
        with decimal.localcontext(numbers.context):
            tables = self._columns(numbers, True, steps)
        return [{step: [numbers.log(number) for number in table[step]] for step in steps} for table in tables]

    @property
    def _n_products(self) -> int:
        return self.trellis.n_steps * (self.trellis.arcs.count + 50)  # a step's overhead is worth about 50

    @property
    def is_small(self) -> bool:
        """Whether a sweep in decimals takes only a moment."""
        return self.reference or self._n_products <= _CHEAP_PRODUCTS

    @cached_property
    def _float_total(self) -> floats.FloatTotal:
        return floats.total(self.trellis)

    @cached_property
    def _textbook(self) -> reference.Tables:
        return reference.forward_backward(self.trellis, MOST_REFERENCE_TERMS)

    @cached_property
    def _textbook_if_short(self) -> reference.Tables | None:
        if self.reference:
            return self._textbook
        try:
            return reference.forward_backward(self.trellis, TERM_BUDGET // self._n_products)
        except TooManyTerms:
            return None

    def _decimals(self, digits: int) -> Decimals:
        return Decimals(self.trellis, digits, MOST_REFERENCE_TERMS if self.reference else 0)

    def _precise_log(self, digits: int) -> Fraction:
        """Within 10^-digits / 2."""
        numbers = self._decimals(digits)
        with decimal.localcontext(numbers.context):
            total = (
                _evaluated(self._textbook.total, numbers) if self.reference else objects.total(self.trellis, numbers)
            )
        log = numbers.log(total)
        assert log is not None
        scale: int = 10 ** (digits + 1)
        return Fraction(round(log * scale), scale)

    def _first_shares(self, smoothed: bool) -> Estimate | None:
        if (self.reference or not smoothed) and self.is_zero:  # filtering does not see the end weights
            return None
        if self.reference:
            return self._rounded_shares(smoothed)
        found = floats.shares(self.trellis, smoothed, self.groups, self.width)
        return self._rounded_shares(smoothed) if found and found.error == math.inf else found

    def _rounded_shares(self, smoothed: bool) -> Estimate:
        steps = range(self.trellis.n_steps)
        rows = self.precise_shares(smoothed, steps, _FLOAT_DIGITS + 3)
        return Estimate(np.array([[float(share) for share in rows[step]] for step in steps]), 2 * floats.UNIT)

    def _columns(self, numbers: objects.Numbers, smoothed: bool, steps: Collection[int]) -> list[dict[int, Array]]:
        """The forward table at these steps, and the backward one too if `smoothed`."""
        if self.reference:
            assert isinstance(numbers, Decimals)
            tables = [self._textbook.forward, self._textbook.backward] if smoothed else [self._textbook.forward]
            evaluate = np.frompyfunc(functools.partial(_evaluated, numbers=numbers), 1, 1)
            return [{step: evaluate(np.array(table[step], object)) for step in steps} for table in tables]
        sweeps = [objects.forward_columns, objects.backward_columns] if smoothed else [objects.forward_columns]
        return [sweep(self.trellis, numbers, steps) for sweep in sweeps]

    def _masses(self, tables: list[dict[int, Array]], zero: object) -> dict[int, list[Any]]:
        """The product of the tables, with the states of each group added up."""
        rows = {}
        for step in tables[0]:
            masses = functools.reduce(operator.mul, (table[step] for table in tables))
            if self.groups is not None:
                by_state, masses = masses, np.full(self.width, zero, object)
                np.add.at(masses, self.groups, by_state)
            rows[step] = masses.tolist()
        return rows


def _evaluated(terms: Terms, numbers: Decimals) -> Any:
    return functools.reduce(operator.add, map(numbers.of, terms.weights()), numbers.zero)


def _without_unread_columns(trellis: Trellis) -> Trellis:
    """A transcript reads few of a large vocabulary's columns, and the others would only cost time."""
    if trellis.columns is None:
        return trellis
    read, columns = np.unique(trellis.columns, return_inverse=True)
    if len(read) == trellis.n_columns:
        return trellis
    return replace(trellis, likelihood=trellis.likelihood.rearranged(trellis.likelihood.keys[:, read]), columns=columns)
