"""The verdict on a total, or on its log."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.sums.decisions import compare_total

from ...base.number_text import rounded_text
from ...formats.sums.answers import TotalAnswer
from ...model.policy import Tolerance
from ..finding import Finding
from ..path.doubts import RESOLVED
from ..path.score import OVERFLOW
from .allowance import Rounding, stored_error, working_type
from .causes import total_causes
from .solving import SolvedSums


@dataclass(frozen=True, eq=False)
class TotalCheck:
    """One answer, held to one tolerance."""

    solved: SolvedSums
    answer: TotalAnswer
    is_log: bool  # whether the answer's value stands for the log of the total
    tolerance: Tolerance

    @cached_property
    def rounding(self) -> Rounding | None:
        precision = working_type(self.solved.problem.precision, self.answer.float_types)
        return Rounding.under(self.tolerance, self.solved.sums, precision)

    @property
    def allowance(self) -> Fraction:
        """In nats."""
        return self.rounding.of_total if self.rounding else Fraction(self.tolerance)

    @property
    def cut(self) -> Fraction:
        """What printing or storing may have changed the value by. A tolerance that is a number forgives neither."""
        if not self.rounding or not isinstance(self.answer.value, Fraction):
            return Fraction(0)
        return self.answer.cut + abs(self.answer.value) * stored_error(self.tolerance, self.answer.float_types)

    @cached_property
    def passes(self) -> bool:
        value, sums = self.answer.value, self.solved.sums
        if sums.is_zero:
            return value == (-math.inf if self.is_log else 0)
        if not isinstance(value, Fraction):
            return self.is_log and self._is_right_overflow()
        if self.is_log:
            reach = self.cut + self.allowance
            low, high = Weight(Fraction(1), value - reach), Weight(Fraction(1), value + reach)
        elif value > self.cut:
            low, high = Weight(value - self.cut, -self.allowance), Weight(value + self.cut, self.allowance)
        else:
            return False
        return compare_total(sums, low) >= 0 and compare_total(sums, high) <= 0

    def _is_right_overflow(self) -> bool:
        """A correct log overflows where its type cannot hold it."""
        if not self.rounding:
            return False
        log, largest = self.solved.sums.rough_log, OVERFLOW[self.rounding.float_type]
        if self.answer.value == math.inf:
            return log.low >= largest
        return self.answer.value == -math.inf and log.high <= -largest

    @cached_property
    def error(self) -> Fraction | None:
        """The answer's log less the true one, for display. None unless both are finite."""
        value = self.answer.value
        if self.solved.sums.is_zero or not isinstance(value, Fraction) or not (self.is_log or value > 0):
            return None
        log = value if self.is_log else Fraction(Weight(value).scaled_log(40), 10**40)
        true = self.solved.sums.fine_log
        return Fraction(0) if true.low <= log <= true.high and true.radius < 1e-20 else log - true.middle


@dataclass(frozen=True, eq=False, kw_only=True)
class TotalFinding(Finding):
    check: TotalCheck
    asked_for_log: bool

    @property
    def gap(self) -> Fraction | None:
        if self.check.error is None:
            return Fraction(0) if self.accepted and not self.check.solved.possible else None
        return abs(self.check.error)

    @cached_property
    def passing_type(self) -> str | None:
        """A float type that, as the tolerance, would let a wrong value pass."""
        if self.verdict != "wrong-value":
            return None
        return next((name for name in ("float64", "float32") if replace(self.check, tolerance=name).passes), None)

    @cached_property
    def causes(self) -> list[str]:
        if self.verdict != "wrong-value":
            return []
        check = self.check
        causes = total_causes(check.solved, check.answer, check.is_log, check.error)
        if check.rounding and self._passes_as_printed():
            causes.insert(0, "few-digits")
        return [*causes, "rounding"] if self.passing_type else causes

    def _passes_as_printed(self) -> bool:
        answer = self.check.answer
        if answer.value == 0 and not self.check.is_log:
            return False
        return replace(self.check, answer=replace(answer, cut=answer.last_digit / 2)).passes

    @cached_property
    def warning(self) -> str | None:
        check, rounding = self.check, self.check.rounding
        if not (self.accepted and rounding and check.solved.possible):
            return None
        if rounding.of_total > RESOLVED:
            return (
                f"{rounding.float_type} cannot resolve this problem: its rounding could put the total "
                f"{rounded_text(rounding.of_total)} nats off, so this pass proves little; test on shorter sequences"
            )
        if check.is_log and check.cut + rounding.of_total > RESOLVED:
            return (
                f"the answer has so few digits that it could be {rounded_text(check.cut + rounding.of_total)} nats "
                "off, so this pass proves little; print more digits, or return a wider float type"
            )
        return None


def judge_total(solved: SolvedSums, answer: TotalAnswer, is_log: bool) -> TotalFinding:
    check = TotalCheck(solved, answer, is_log or answer.is_power, solved.problem.policy.tolerance)
    finding = TotalFinding(verdict="malformed", problem=solved.problem, check=check, asked_for_log=is_log)
    if answer.value is None:
        return finding
    return replace(finding, verdict="correct" if check.passes else "wrong-value")
