"""A problem with its Viterbi, forward or backward table, and the arithmetic that gives each cell."""

import decimal
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.digits import context, decimal_of
from hmm_verify.exact.arithmetic.terms import TooManyTerms
from hmm_verify.exact.arithmetic.weight import ONE, ZERO, Weight
from hmm_verify.exact.base.arrays import Array
from hmm_verify.exact.sums.decimals import Decimals, Far, Number
from hmm_verify.exact.sums.recurrences import Algorithm, ExactNumbers, Recurrence, decimals_for

from ...formats.sums.answers import Shape
from ...model.checked import CheckedProblem, label_texts
from ..window import observed_texts

DIGITS = 40
SMALL = 20_000  # steps × moves. Exact numbers, and replays of faults, take only a moment with so few
_FURTHEST = Fraction(10**6)  # nats; no number that an answer can write is near e^±this


class WayIn(NamedTuple):
    """One term of a cell's sum or maximum."""

    state: int  # at the step that is filled before
    value: Weight  # of that cell
    factors: tuple[Weight, ...]  # the move's weight; going backward, also the likelihood of the state that it enters

    @property
    def weight(self) -> Weight:
        return math.prod(self.factors, start=self.value)


class Working(NamedTuple):
    """A cell is the sum or the maximum of its ways, if it has any, times its factors."""

    ways: list[WayIn]
    factors: tuple[Weight, ...]
    value: Weight


@dataclass(frozen=True, eq=False)
class SolvedCells:
    """Whatever is costly is worked out when it is first read."""

    problem: CheckedProblem
    algorithm: Algorithm
    is_log: bool = False

    @property
    def is_small(self) -> bool:
        trellis = self.problem.trellis
        return trellis.n_steps * max(trellis.arcs.count, trellis.n_states, 20) <= SMALL

    def shape(self, base: int = 0) -> Shape:
        problem = self.problem
        labels = label_texts(problem, base) if problem.labels_are_states else list(map(str, range(problem.n_states)))
        return Shape(problem.n_steps, labels, base, either_way=True, observed=observed_texts(problem, base))

    @cached_property
    def numbers(self) -> Decimals:
        return decimals_for(self.problem.trellis, DIGITS)

    @cached_property
    def recurrence(self) -> Recurrence:
        return Recurrence(self.problem.trellis, self.algorithm, self.numbers)

    @cached_property
    def _weights(self) -> Array:
        with decimal.localcontext(self.numbers.context):
            return self.recurrence.table()

    @cached_property
    def values(self) -> Array:
        """T × K Decimals, as the task has them: weights right to DIGITS digits, or logs right to as many places."""
        return self.as_asked(self._weights)

    def as_asked(self, weights: Array) -> Array:
        return cell_by_cell(self._log if self.is_log else self._plain, weights)

    @cached_property
    def logs(self) -> Array:
        return self.values if self.is_log else cell_by_cell(self._log, self._weights)

    @cached_property
    def exact(self) -> Array | None:
        """T × K Terms. None if there are too many."""
        try:
            return Recurrence(self.problem.trellis, self.algorithm, ExactNumbers()).table()
        except TooManyTerms:
            return None

    def weight(self, step: int, state: int) -> Weight:
        """For display: exact if that is cheap and is one term."""
        if self.is_small and self.exact is not None and len(terms := self.exact[step, state].weights()) <= 1:
            return terms[0] if terms else ZERO
        log = self.numbers.log(self._weights[step, state])
        return ZERO if log is None else Weight(ONE.ratio, log)

    def working(self, step: int, state: int) -> Working:
        trellis, value = self.problem.trellis, self.weight(step, state)
        if self.algorithm == "backward":
            if step == trellis.n_steps - 1:
                return Working([], trellis.factors(step + 1, state, 0)[:1], value)
            targets = trellis.arcs.targets[trellis.arcs.sources == state].tolist()
            ways = [WayIn(to, self.weight(step + 1, to), trellis.factors(step + 1, state, to)) for to in targets]
            return Working(ways, (), value)
        if step == 0:
            return Working([], trellis.factors(0, 0, state), value)
        sources = trellis.arcs.sources[trellis.arcs.targets == state].tolist()
        ways = [WayIn(at, self.weight(step - 1, at), trellis.factors(step, at, state)[:1]) for at in sources]
        return Working(ways, trellis.factors(step, 0, state)[1:] if ways else (), value)

    def _log(self, number: Number) -> Decimal:
        log = self.numbers.log(number)
        if log is None:
            return Decimal("-Infinity")
        return decimal_of(log, context(DIGITS + len(str(int(log)))))

    def _plain(self, number: Number) -> Decimal:
        if not isinstance(number, Far):
            return number
        log = self.numbers.log(number)
        if log is None or not number.shift:
            return number.value
        rounded = self.numbers.context
        return rounded.exp(decimal_of(max(-_FURTHEST, min(log, _FURTHEST)), rounded))


def cell_by_cell(function: Callable[..., object], *tables: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(tables), 1)(*tables))


def best_ways(working: Working) -> list[int]:
    """The back-pointers of a Viterbi cell: the states that its maximum comes from. A cell of 0 has none."""
    best = max((way.weight for way in working.ways), default=ZERO)
    return [way.state for way in working.ways if way.weight == best] if working.value else []
