"""Hunting a decoder that is a Python function."""

import copy
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..base.wording import counted, described, printable, shortened
from ..formats.decimal_model import DecimalModel
from ..formats.rules import Rules
from ..judging.finding import FailedRun, Finding
from ..judging.returns import batch_rows
from ..model.checked import CheckedProblem
from ..model.policy import Policy, read_choice, type_name
from .case import Case
from .instances.hmm import Hmm
from .instances.instance import Instance
from .models import problems_of
from .space import Space
from .target import Target

MOST_DIGITS = {"float64": 300, "float32": 30, "float16": 4, "bfloat16": 30}  # weights stay normal numbers of the type

Decoder = Callable[[Case], Any]


def read_dtype(dtype: Any) -> str:
    return read_choice("dtype", type_name(dtype), [*MOST_DIGITS])


def as_case(model: DecimalModel, dtype: str) -> tuple[Case, CheckedProblem]:
    """An HMM rounded to floats, for the decoder and for us."""
    case = Hmm(model).as_case(Space(Rules(), float_type=dtype))
    return case, problems_of(case, "hmm", dtype)[0]


@dataclass(frozen=True)
class DecoderTarget(Target):
    decode: Decoder

    @cached_property
    def policy(self) -> Policy:
        """Hunts make sums so large that a narrow type may rightly lose more than the cap of `auto`, so it goes."""
        policy = Policy().asked(self.tie, self.tolerance)
        if policy.tolerance == "auto" and self.space.float_type != "float64":
            return replace(policy, tolerance=self.space.float_type)
        return policy

    def problems(self, instance: Instance) -> list[CheckedProblem]:
        return self._problems_of(instance.as_case(self.space))

    def attempt(self, instance: Instance) -> list[Finding]:
        return self.attempt_case(instance.as_case(self.space))

    def attempt_case(self, case: Case) -> list[Finding]:
        problems = self._problems_of(case)
        self.question.check(problems[0])
        try:
            returned = self.decode(copy.deepcopy(case))
            is_pooled = self.question.is_pooled(returned)
            values = [returned] if case.mask is None or is_pooled else batch_rows(returned)
        except (Exception, SystemExit) as error:
            return _crashed(problems, error)
        if values is None or (len(values) != len(problems) and not is_pooled):
            found = described(returned) if values is None else counted(len(values), "answer")
            reason = f"expected an answer for each row of a batch of {len(problems)}, found {found}"
            return [FailedRun(verdict="malformed", problem=each, reason=reason) for each in problems]
        if case.emission is not None and any(map(_has_table_by_step, values)):
            problems = self._problems_of(replace(case, emission=None))
        solved = self._solved(problems, case, is_pooled)
        try:  # a generator runs the decoder's own code as it is read
            answers = [self._read(value, each) for value, each in zip(values, solved, strict=True)]
        except (Exception, SystemExit) as error:
            return _crashed(problems, error)
        is_in_half_type = any(answer.float_types & {"float16", "bfloat16"} for answer in answers)
        if self.policy.tolerance == "auto" and is_in_half_type:  # `auto` would forgive that
            strict = replace(self.policy, tolerance=self.space.float_type)
            solved = self._solved([problem.held_to(strict) for problem in problems], case, is_pooled)
        return [self.reviewed(self.question.judge(each, answer)) for each, answer in zip(solved, answers, strict=True)]

    def _problems_of(self, case: Case) -> list[CheckedProblem]:
        problems = problems_of(case, self.space.model, self.space.float_type)
        return [problem.held_to(self.policy) for problem in problems]

    def _solved(self, problems: list[CheckedProblem], case: Case, is_pooled: bool) -> list[Any]:
        if is_pooled:
            return [self.question.solve_pooled(problems, case.scales)]
        return [self.question.solve(problem) for problem in problems]

    def _read(self, value: Any, solved: Any) -> Any:
        value, score = self.question.split_returned(value)
        return self.question.read_value(value, solved, score)


def _has_table_by_step(value: Any) -> bool:
    """An HMM's case has its evidence in two forms, and counts and gradients may be of either."""
    return isinstance(value, Mapping) and any(key in value for key in ("likelihoods", "log_likelihoods", "logits"))


def _crashed(problems: list[CheckedProblem], error: BaseException) -> list[Finding]:
    reason = f"the decoder raised {type(error).__name__}: {shortened(str(error), 300)}"
    decoders_frames = traceback.format_tb(error.__traceback__)[1:]
    tail = "\n".join(map(printable, "".join(decoders_frames[-3:]).splitlines()))
    return [FailedRun(verdict="crashed", problem=each, reason=reason, error_tail=tail) for each in problems]
