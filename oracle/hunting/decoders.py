"""Hunting a decoder that is a Python function."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..base.wording import counted, described, printable, shortened
from ..formats.decimal_model import DecimalModel
from ..formats.rules import Rules
from ..judging.finding import FailedRun, Finding, Verdict
from ..judging.returns import batch_rows
from ..model.checked import CheckedProblem
from ..model.policy import Policy, read_choice, type_name
from .case import Case
from .instances.hmm import Hmm
from .instances.instance import Decodable, Instance
from .space import Space
from .target import Demand, Target

MOST_DIGITS = {"float64": 300, "float32": 30, "float16": 4}  # weights stay normal numbers of the type

Decoder = Callable[[Case], Any]


def read_dtype(dtype: Any) -> str:
    return read_choice("dtype", type_name(dtype), [*MOST_DIGITS])


def as_case(model: DecimalModel, dtype: str) -> tuple[Case, CheckedProblem]:
    """An HMM rounded to floats, for the decoder and for us."""
    case, (problem,) = Hmm(model).as_case(Space(Rules(), float_type=dtype))
    return case, problem


def decoder_demand(tie: str | None, tolerance: Any, float_type: str) -> Demand:
    """Hunts make sums so large that a narrow type may rightly lose more than the cap of `auto`, so that is lifted."""
    demand = Demand.of(Policy(), tie, tolerance)
    if demand.policy.tolerance == "auto" and float_type != "float64":
        return replace(demand, policy=replace(demand.policy, tolerance=float_type))
    return demand


@dataclass(frozen=True)
class DecoderTarget(Target):
    decode: Decoder
    demand: Demand

    def problems(self, instance: Instance) -> list[CheckedProblem]:
        assert isinstance(instance, Decodable)
        return instance.as_case(self.space)[1]

    def attempt(self, instance: Instance) -> list[Finding]:
        assert isinstance(instance, Decodable)
        case, problems = instance.as_case(self.space)
        problems = [problem.held_to(self.demand.policy) for problem in problems]
        solved = [self.question.solve(problem) for problem in problems]
        try:
            returned = self.decode(case)
            values = batch_rows(returned) if self.space.batch else [returned]
            if values is None or len(values) != len(problems):
                return _failed(problems, "malformed", _miscount(returned, values, len(problems)))
            # Reading is inside the `try`, as a generator runs the decoder's own code.
            answers = [self._read(value, each) for value, each in zip(values, solved, strict=True)]
        except (Exception, SystemExit) as error:
            reason = f"the decoder raised {type(error).__name__}: {shortened(str(error), 300)}"
            return _failed(problems, "crashed", reason, _last_frames(error))
        findings = [self.question.judge(each, answer) for each, answer in zip(solved, answers, strict=True)]
        return [self.demand.review(finding) for finding in findings]

    def _read(self, value: Any, solved: Any) -> Any:
        value, score = self.question.split_returned(value)
        return self.question.read_value(value, solved, score)


def _miscount(returned: Any, values: list[Any] | None, n_rows: int) -> str:
    found = described(returned) if values is None else counted(len(values), "answer")
    return f"expected an answer for each row of a batch of {n_rows}, found {found}"


def _failed(problems: list[CheckedProblem], verdict: Verdict, reason: str, error_tail: str = "") -> list[Finding]:
    return [FailedRun(verdict=verdict, problem=each, reason=reason, error_tail=error_tail) for each in problems]


def _last_frames(error: BaseException) -> str:
    decoders_frames = traceback.format_tb(error.__traceback__)[1:]
    lines = "".join(decoders_frames[-3:]).splitlines()
    return "\n".join(map(printable, lines))
