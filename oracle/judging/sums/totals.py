"""The verdict on a total, or on its log."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.sums.decisions import compare_total

from ...base.number_text import rounded_text
from ...formats.sums.answers import TotalAnswer
from ..finding import Finding, Verdict
from ..path.score import OVERFLOW
from .allowance import FAR_OFF, Allowance, Check, proves_little, stored_error, working_type
from .causes import total_causes
from .solving import SolvedSums


@dataclass(frozen=True, eq=False)
class TotalCheck(Check):
    answer: TotalAnswer
    is_log: bool  # whether the answer's value stands for the log of the total

    @property
    def allowance(self) -> Fraction:
        """In nats. If the answer passes, it may be only as much of an estimate as was needed to show that."""
        if not self.rounding:
            return Fraction(self.tolerance)
        return (self._accepting or self.rounding.widest).total

    @property
    def cut(self) -> Fraction:
        """What printing or storing may have changed the value by. A tolerance that is a number forgives neither."""
        if not self.rounding or not isinstance(self.answer.value, Fraction):
            return Fraction(0)
        return self.answer.cut + abs(self.answer.value) * stored_error(self.tolerance, self.answer.float_types)

    @cached_property
    def passes(self) -> bool:
        value, sums = self.answer.value, self.solved.all_paths
        if sums.is_zero:
            return value == (-math.inf if self.is_log else 0)
        if not isinstance(value, Fraction):
            return self.is_log and self._is_right_overflow()
        return self._accepting is not None if self.rounding else self._is_within(self.allowance)

    @cached_property
    def _accepting(self) -> Allowance | None:
        if not self.rounding or not self._is_within(self.rounding.worst_case.total):
            return None
        return self.rounding.accepting(lambda allowance: self._is_within(allowance.total))

    def _is_within(self, nats: Fraction) -> bool:
        value, sums = self.answer.value, self.solved.all_paths
        if not isinstance(value, Fraction):
            return False
        if self.is_log:
            reach = self.cut + nats
            low, high = Weight(Fraction(1), value - reach), Weight(Fraction(1), value + reach)
        elif value > self.cut:
            low, high = Weight(value - self.cut, -nats), Weight(value + self.cut, nats)
        else:
            return False
        return compare_total(sums, low) >= 0 and compare_total(sums, high) <= 0

    def is_within_times(self, times: int) -> bool:
        """Far errors need no estimate."""
        if not self.rounding or self.solved.all_paths.is_zero:
            return False
        return self._is_within(times * self.rounding.worst_case.total) and self._is_within(times * self.allowance)

    def is_surely_within(self, nats: Fraction) -> bool:
        """For an answer that passes."""
        value = self.answer.value
        in_nats = self.cut if self.is_log or not isinstance(value, Fraction) else self.cut / (value - self.cut)
        return self.allowance + in_nats <= nats

    def _is_right_overflow(self) -> bool:
        """A correct log overflows where its type cannot hold it."""
        if not self.rounding:
            return False
        log, largest = self.solved.all_paths.rough_log, OVERFLOW[self.rounding.float_type]
        if self.answer.value == math.inf:
            return log.low >= largest
        return self.answer.value == -math.inf and log.high <= -largest

    @cached_property
    def error(self) -> Fraction | None:
        """The answer's log less the true one, for display. None unless both are finite."""
        value = self.answer.value
        if self.solved.all_paths.is_zero or not isinstance(value, Fraction) or not (self.is_log or value > 0):
            return None
        log = value if self.is_log else Fraction(Weight(value).scaled_log(40), 10**40)
        true = self.solved.all_paths.fine_log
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
        return self.check.passing_type() if self.verdict == "wrong-value" else None

    @cached_property
    def causes(self) -> list[str]:
        if self.verdict != "wrong-value":
            return []
        check = self.check
        causes = total_causes(check.solved, check.answer, check.is_log, check.error)
        if self.has_few_digits:
            causes.insert(0, "few-digits")
        return [*causes, "rounding"] if self.passing_type else causes

    @cached_property
    def has_few_digits(self) -> bool:
        """Whether it fails only because it was printed too short to be taken for rounded."""
        answer = self.check.answer
        if self.verdict != "wrong-value" or not self.check.rounding or (answer.value == 0 and not self.check.is_log):
            return False
        return replace(self.check, answer=replace(answer, cut=answer.last_digit / 2)).passes

    @cached_property
    def warning(self) -> str | None:
        check, rounding = self.check, self.check.rounding
        if not (self.accepted and rounding and check.solved.possible):
            return None
        if check.is_surely_within(FAR_OFF):  # this spares working out the error
            return None
        error = abs(check.error or Fraction(0))
        if error <= FAR_OFF:
            return None
        if error > check.allowance:
            return (
                f"the answer has so few digits that it passes though it is {rounded_text(error)} nats off; "
                "print more digits, or return a wider float type"
            )
        return proves_little(rounding.float_type, f"explains a total that is {rounded_text(error)} nats off")


def judge_total(solved: SolvedSums, answer: TotalAnswer, is_log: bool) -> TotalFinding:
    precision = working_type(solved.problem.precision, answer.float_types)
    check = TotalCheck(solved, solved.problem.policy.tolerance, precision, answer, is_log or answer.is_power)
    verdict: Verdict = "malformed" if answer.value is None else "correct" if check.passes else "wrong-value"
    return TotalFinding(verdict=verdict, problem=solved.problem, check=check, asked_for_log=is_log)
