"""The sums over a trellis's paths at every precision: its total, its posteriors and its expected counts."""

from __future__ import annotations

import decimal
import functools
import math
import operator
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..arithmetic.terms import NO_TERMS, Terms
from ..base.arrays import Array, Floats
from ..lattice import reference
from ..lattice.trellis import Trellis
from . import counting, floats, integers, masks, recurrences
from .decimals import Decimals
from .floats import Estimate
from .lattice_sums import FLOAT_DIGITS, MOST_REFERENCE_TERMS, Counted, LatticeSums
from .recurrences import Algorithm, Numbers

# These choose a method. They affect speed, and digits past those that are promised, but no verdict.
_CHEAP_BIT_PRODUCTS = 2 * 10**12
_CHEAP_BITS = 1 << 18
_BLURRED = 1e-7  # past this error, floats are tried again with a milder mask


class PathSums(LatticeSums):
    """A *marginal* is a state's probability at one step: its posterior γ if `smoothed`, and otherwise filtering.

    With `by_column`, the states that read one column of likelihoods have one marginal between them, as CTC's labels do.
    The counts are "start", "transition", "likelihood" and "end", as `counting.no_counts` lays them out. With `by_step`,
    those of the transitions are not added up, and so are the pair posteriors ξ. Otherwise `by_column` leaves them out.
    """

    def __init__(self, trellis: Trellis, by_column: bool = False, reference: bool = False, by_step: bool = False):
        self.trellis, self.columns_read = trellis.without_unread_columns(), trellis.columns_read
        self._likelihood_shape = trellis.likelihood.keys.shape
        n_products = trellis.n_steps * (trellis.arcs.count + 50)  # a step's overhead is worth about 50
        super().__init__(self.trellis.tables, trellis.n_steps, n_products, reference)
        self.groups = trellis.columns if by_column else None
        self.width = trellis.n_states if self.groups is None else trellis.n_columns
        self._moves_counted: counting.MovesCounted = "by step" if by_step else "none" if by_column else "as given"
        self._marginals: dict[bool, Estimate | None] = {}

    @cached_property
    def has_one_term(self) -> bool:
        return integers.apply_to(self.trellis)

    @cached_property
    def integers_are_cheap(self) -> bool:
        if not self.has_one_term:
            return False
        bits = integers.bits_for(self.trellis)
        return bits <= _CHEAP_BITS and bits * self._n_products <= _CHEAP_BIT_PRODUCTS

    def rough_marginals(self, smoothed: bool) -> Estimate | None:
        """The table with its error bound, as closely as it comes cheaply. None if no path is possible."""
        if smoothed not in self._marginals:
            self._marginals[smoothed] = self._first_marginals(smoothed)
        return self._marginals[smoothed]

    def marginals(self, smoothed: bool) -> Floats | None:
        """The table for display."""
        rough = self.rough_marginals(smoothed)
        if rough is None:
            return None
        wanted = 1e-11 if self.is_small else max(1e-6, 1e-11 * self.n_steps)
        if rough.error > wanted:
            rough = self._marginals[smoothed] = self._rounded_marginals(smoothed)
        return rough.table

    def precise_marginals(self, smoothed: bool, steps: Collection[int], digits: int) -> dict[int, list[Decimal]]:
        """These steps' rows, each entry within 10^-digits of the truth."""
        numbers = self._decimals(digits)
        with decimal.localcontext(numbers.context):
            rows = {}
            for step, masses in self._masses(self._columns(numbers, smoothed, steps), numbers.zero).items():
                whole = functools.reduce(operator.add, masses)
                rows[step] = [mass / whole for mass in masses]
        return rows

    def exact_marginals(self, smoothed: bool, steps: Collection[int]) -> dict[int, list[int] | list[Terms]] | None:
        """These steps' rows, each up to a factor. None if they have too many terms."""
        if self.has_one_term and not self.reference:
            return dict(self._masses(self._columns(integers.Integers(), smoothed, steps), 0))
        return dict(self._masses(self._textbook_columns(smoothed, steps), NO_TERMS)) if self._textbook else None

    def log_tables(self, steps: range) -> list[dict[int, list[Fraction | None]]]:
        """The logs of the forward and the backward table at these steps, for display. None stands for -inf."""
        if not (self.is_small or self.is_zero):
            n_steps = self.trellis.n_steps
            from_end = range(n_steps - steps.stop, n_steps - steps.start)
            mirrored = floats.backward_logs(self.trellis.mirrored(), from_end, entered=True)
            backward = floats.backward_logs(self.trellis, steps, entered=False)
            if mirrored and backward:
                return [{step: mirrored[n_steps - 1 - step] for step in steps}, backward]
        numbers = self._decimals(FLOAT_DIGITS)
        with decimal.localcontext(numbers.context):
            tables = self._columns(numbers, True, steps)
        return [{step: [numbers.log(number) for number in table[step]] for step in steps} for table in tables]

    @cached_property
    def _softened(self) -> masks.Softened | None:
        return masks.softened(self.trellis)

    @cached_property
    def _float_total(self) -> floats.FloatTotal:
        found = floats.total(self.trellis)
        if found.is_zero or (found.log and found.log.radius < _BLURRED) or not self._softened:
            return found
        log = floats.total(self._softened.trellis).log
        return found._replace(log=self._softened.restored(log)) if log else found

    def _float_counts(self) -> dict[str, Estimate]:
        found = counting.counts(self.trellis, self._moves_counted)
        if found["start"].error > _BLURRED and self._softened:
            found = counting.counts(self._softened.trellis, self._moves_counted)
        read = found["likelihood"]
        return {**found, "likelihood": read._replace(table=self._with_unread_columns(read.table, 0))}

    def _counts(self, numbers: Numbers) -> Counted:
        alpha, beta = self._columns(numbers, True, range(self.n_steps))
        parts, whole = recurrences.counts(self.trellis, numbers, alpha, beta, self._moves_counted)
        return {**parts, "likelihood": self._with_unread_columns(parts["likelihood"], numbers.zero)}, whole

    def _with_unread_columns(self, counts: Array, zero: object) -> Array:
        if counts.shape == self._likelihood_shape:
            return counts
        whole = np.full(self._likelihood_shape, zero, counts.dtype)
        whole[:, self.columns_read] = counts
        return whole

    @cached_property
    def _textbook(self) -> reference.Tables | None:
        return self._if_short(functools.partial(reference.forward_backward, self.trellis), self._n_products)

    @property
    def _textbook_total(self) -> Terms | None:
        return self._textbook.total if self._textbook else None

    def _textbook_columns(self, smoothed: bool, steps: Collection[int]) -> list[dict[int, Array]]:
        assert self._textbook is not None
        tables = [self._textbook.forward, self._textbook.backward] if smoothed else [self._textbook.forward]
        return [{step: np.array(table[step], object) for step in steps} for table in tables]

    def _decimals(self, digits: int) -> Decimals:
        return recurrences.decimals_for(self.trellis, digits, 5 * MOST_REFERENCE_TERMS if self.reference else 0)

    def _total(self, numbers: Numbers) -> Any:
        if self.reference and self._textbook:
            return _evaluated(self._textbook.total, numbers)
        return recurrences.total(self.trellis, numbers)

    def _first_marginals(self, smoothed: bool) -> Estimate | None:
        if (self.reference or not smoothed) and self.is_zero:  # filtering does not see the end weights
            return None
        if self.reference:
            return self._rounded_marginals(smoothed)
        found = floats.marginals(self.trellis, smoothed, self.groups, self.width)
        if found and found.error > _BLURRED and self._softened:
            found = floats.marginals(self._softened.trellis, smoothed, self.groups, self.width)
        return self._rounded_marginals(smoothed) if found and found.error == math.inf else found

    def _rounded_marginals(self, smoothed: bool) -> Estimate:
        steps = range(self.trellis.n_steps)
        rows = self.precise_marginals(smoothed, steps, FLOAT_DIGITS + 3)
        return Estimate(np.array([[float(value) for value in rows[step]] for step in steps]), 2 * floats.UNIT)

    def _columns(self, numbers: Numbers, smoothed: bool, steps: Collection[int]) -> list[dict[int, Array]]:
        """The forward table at these steps, and the backward one too if `smoothed`."""
        if self.reference and isinstance(numbers, Decimals):
            evaluate = np.frompyfunc(functools.partial(_evaluated, numbers=numbers), 1, 1)
            tables = self._textbook_columns(smoothed, steps)
            return [{step: evaluate(table[step]) for step in steps} for table in tables]
        algorithms: list[Algorithm] = ["forward", "backward"] if smoothed else ["forward"]
        return [recurrences.columns(self.trellis, algorithm, numbers, steps) for algorithm in algorithms]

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


def _evaluated(terms: Terms, numbers: Numbers) -> Any:
    return functools.reduce(operator.add, map(numbers.of, terms.weights()), numbers.zero)
