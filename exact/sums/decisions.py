"""Yes-or-no questions about sums. Each is put to floats, then to decimals, then to exact numbers, until one is sure.

The exact numbers may have too many terms. Then two values that agree to MOST_DIGITS places are taken to be equal.
"""

import functools
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..arithmetic.digits import context
from ..arithmetic.terms import Terms
from ..arithmetic.weight import Weight
from ..base.arrays import Flags, Ints, quiet_floats, row_max
from ..lattice.ties import TieRule
from .floats import TINY, UNIT, Enclosure
from .lattice_sums import LatticeSums
from .path_sums import PathSums
from .twins import twin_classes

MORE_DIGITS = 30
MOST_DIGITS = 300
_FEW_STEPS = 16  # each exact row costs products of two long integers, so for more rows decimals are tried first

_Found = TypeVar("_Found")


def _ladder(is_cheap: bool, to_digits: Callable[[int], _Found], exact: Callable[[], _Found | None]) -> Iterator[_Found]:
    """What comes after floats, each worked out only when it is asked for. `exact` gives None for too many terms."""
    if not is_cheap:
        yield to_digits(MORE_DIGITS)
    found = exact()
    yield to_digits(MOST_DIGITS) if found is None else found


def _sign(first: Any, second: Any) -> int:
    if first == second:
        return 0
    return -1 if first < second else 1


def compare_total(sums: LatticeSums, weight: Weight) -> int:
    """The sign of total - weight."""
    if sums.is_zero or not weight:
        return _sign(not sums.is_zero, bool(weight))

    def exact() -> int | None:
        total = sums.exact_total()
        return _sign(total, Terms.of(weight)) if total else None

    signs = _ladder(sums.integers_are_cheap, lambda digits: _compare_log(sums.log_to(digits), weight, digits), exact)
    return _compare_log(sums.rough_log, weight, MORE_DIGITS) or next(filter(None, signs), 0)


def _compare_log(log: Enclosure, weight: Weight, digits: int) -> int:
    """0 if the enclosure cannot tell."""
    scaled = weight.scaled_log(digits)
    if log.low * 10**digits > scaled + 1:
        return 1
    return -1 if log.high * 10**digits < scaled - 1 else 0


def too_far(
    claims: Sequence[Fraction],
    reach: Fraction,
    truths_to: Callable[[int | None], Sequence[Fraction] | None],
    is_cheap: bool,
) -> list[bool]:
    """Whether each claim is more than `reach` from its truth.

    `truths_to(digits)` gives those to within 10^-digits. `truths_to(None)` gives them exactly, or else None.
    """

    def found(digits: int | None) -> tuple[Sequence[Fraction], Fraction] | None:
        truths = truths_to(digits)
        return None if truths is None else (truths, Fraction(0) if digits is None else Fraction(1, 10**digits))

    for truths, doubt in filter(None, _ladder(is_cheap, found, lambda: found(None))):
        excesses = [abs(claim - truth) - reach for claim, truth in zip(claims, truths, strict=True)]
        if all(abs(excess) > doubt for excess in excesses):
            break
    return [excess > doubt for excess in excesses]


class _Row(NamedTuple):
    """Each of one step's probabilities lies between `low` / `whole` and `high` / `whole`: integers, or else Terms."""

    low: Sequence[Any]
    high: Sequence[Any]
    whole: Any


def _settle(sums: PathSums, smoothed: bool, steps: Sequence[int], is_settled: Callable[[int, _Row], bool]) -> list[int]:
    """Show ever closer rows to some questions, each about one of these steps. Returns the places of any left open."""
    places = list(range(len(steps)))

    def open_steps() -> Collection[int]:
        return {steps[place] for place in places}

    def to_digits(digits: int) -> dict[int, _Row]:
        rows, cutting = {}, context(2 * digits + 40)  # in full, e^-1000000000 would not fit in memory
        for step, row in sums.precise_marginals(smoothed, open_steps(), digits + 1).items():
            cut = [int(cutting.scaleb(value, digits + 1)) for value in row]
            rows[step] = _Row([max(value - 1, 0) for value in cut], [value + 2 for value in cut], 10 ** (digits + 1))
        return rows

    def exact() -> dict[int, _Row] | None:
        rows = sums.exact_marginals(smoothed, open_steps())
        if rows is None:
            return None
        return {step: _Row(row, row, functools.reduce(operator.add, row)) for step, row in rows.items()}

    ladder = _ladder(len(open_steps()) <= _FEW_STEPS and sums.integers_are_cheap, to_digits, exact)
    while places and (rows := next(ladder, None)):
        places = [place for place in places if not is_settled(place, rows[steps[place]])]
    return places


class Range(NamedTuple):
    """Where one probability is claimed to lie, ends included."""

    step: int
    column: int
    low: Fraction
    high: Fraction

    def is_above(self, part: Any, whole: Any) -> bool:
        return self.low > 0 and part * self.low.denominator < whole * self.low.numerator

    def is_below(self, part: Any, whole: Any) -> bool:
        return self.high < 0 or whole * self.high.numerator < part * self.high.denominator


def outside(sums: PathSums, smoothed: bool, ranges: Sequence[Range]) -> list[Range]:
    """Those of these claims that are false, in order. It is for claims that floats could not settle."""
    false = []

    def is_settled(place: int, row: _Row) -> bool:
        claim = ranges[place]
        low, high = row.low[claim.column], row.high[claim.column]
        if claim.is_above(high, row.whole) or claim.is_below(low, row.whole):
            false.append(claim)
            return True
        return not (claim.is_above(low, row.whole) or claim.is_below(high, row.whole))

    _settle(sums, smoothed, [claim.step for claim in ranges], is_settled)
    return sorted(false)


class Lead(NamedTuple):
    """The most that one posterior may be: `factor` times another, plus `margin`."""

    factor: Fraction
    margin: Fraction

    def is_exceeded(self, ahead: Any, behind: Any, whole: Any) -> bool:
        scale = self.factor.denominator * self.margin.denominator
        return bool(behind * int(self.factor * scale) + whole * int(self.margin * scale) < ahead * scale)


@quiet_floats
def excessive(sums: PathSums, steps: Ints, ahead: Ints, behind: Ints, lead: Lead) -> Ints:
    """Those of these steps at which the posterior of column `ahead` is past its lead over that of column `behind`."""
    rough = sums.rough_marginals(smoothed=True)
    assert rough is not None
    factor, margin = float(lead.factor), float(min(lead.margin, Fraction(2)))
    first, limit = rough.table[steps, ahead], factor * rough.table[steps, behind] + margin
    doubt = (rough.error + 8 * UNIT) * (first + limit) + (1 + factor) * TINY
    is_past = first - doubt > limit
    doubtful = np.flatnonzero(~is_past & (first + doubt > limit))

    def is_settled(place: int, row: _Row) -> bool:
        at = doubtful[place]
        is_past[at] = lead.is_exceeded(row.low[ahead[at]], row.high[behind[at]], row.whole)
        return bool(is_past[at]) or not lead.is_exceeded(row.high[ahead[at]], row.low[behind[at]], row.whole)

    _settle(sums, True, steps[doubtful].tolist(), is_settled)
    past: Ints = steps[is_past]
    return past


class Leaders(NamedTuple):
    """The columns that have the largest posterior at each step."""

    is_best: Flags  # steps × columns
    unproved: list[int]  # the steps whose tie is only agreement to MOST_DIGITS places

    @property
    def least(self) -> Ints:
        return np.array(self.is_best.argmax(axis=1), np.int32)

    @property
    def tied_steps(self) -> Ints:
        return np.flatnonzero(np.count_nonzero(self.is_best, axis=1) > 1)

    def path(self, rule: TieRule) -> Ints:
        greatest = self.is_best.shape[1] - 1 - self.is_best[:, ::-1].argmax(axis=1)
        takes_greatest = np.full(len(greatest), rule.greatest_later)
        takes_greatest[-1 if rule.from_end else 0] = rule.greatest_first
        return np.where(takes_greatest, greatest, self.least).astype(np.int32)

    def misses(self, path: Ints) -> Ints:
        """The steps at which a path is not in a leading column."""
        return np.flatnonzero(~self.is_best[np.arange(len(path)), path])


@quiet_floats
def leaders(sums: PathSums) -> Leaders | None:
    """None if no path is possible."""
    rough = sums.rough_marginals(smoothed=True)
    if rough is None:
        return None
    threshold = row_max(rough.table) * (1 - 2 * rough.error - 8 * UNIT) - 2 * TINY
    close = Leaders(rough.table >= threshold[:, None], [])
    contested = close.tied_steps
    if len(contested) and sums.groups is None:
        classes = twin_classes(sums.trellis)
        contested = np.flatnonzero((close.is_best & (classes != classes[close.least, None])).any(axis=1))

    def is_settled(place: int, row: _Row) -> bool:
        is_rival = close.is_best[contested[place]]
        rivals = np.flatnonzero(is_rival).tolist()
        reached = max(row.low[column] for column in rivals)
        is_rival[rivals] = [not row.high[column] < reached for column in rivals]
        return np.count_nonzero(is_rival) == 1 or row.low is row.high  # an exact row settles a tie too

    return close._replace(unproved=contested[_settle(sums, True, contested.tolist(), is_settled)].tolist())
