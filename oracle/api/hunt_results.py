"""What a hunt returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.wording import counted
from ..formats.members import python_text
from ..hunting import summary
from ..hunting.case import Case
from ..hunting.search import Catch, Outcome, worst_of
from ..hunting.space import Space
from ..judging.finding import Finding
from .hunt_code import LONGEST_CODE, repeating_code
from .problem import Problem, unwrap, wrap
from .report import Report


@dataclass(frozen=True)
class Failure:
    """A small problem that a decoder gets wrong. `str(failure)` has the report, and a call that repeats it.

    >>> from hmm_verify import oracle
    >>> failure = oracle.hunt(lambda case: [0] * len(case.observations), families=["random"], cases=5).failures[0]
    >>> failure.problem, failure.report, failure.family
    (<Problem: 2 states, 1 step>, <Report: suboptimal>, 'random')
    """

    problem: Problem
    """Its judging defaults reproduce the verdict. In a batch, it is the row that was answered worst."""
    report: Report
    """The verdict on the decoder's answer. Its text ends with the family, and any thresholds."""
    family: str = ""
    """The family that the problem came from before it was shrunk. `exclude` takes this name."""
    case: Case | None = field(default=None, repr=False, compare=False)
    """A fresh copy of what the decoder was given, so that `decode(failure.case)` repeats the failure."""
    _repeat: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        parts = [str(self.report)]
        # Alone, a row of a batch may well pass. And only a case with likelihoods has the arrays that Problem takes.
        is_plain = self.case is None or (self.case.mask is None and self.case.log_likelihoods is not None)
        if is_plain and len(code := python_text(unwrap(self.problem))) <= LONGEST_CODE:
            parts.insert(0, code)
        if self._repeat:
            parts += ["this fails again, with your function as decode:", self._repeat]
        return "\n".join(parts)


@dataclass(frozen=True)
class HuntResult:
    """What `hunt` found. It is true if it is `accepted`, and `str(result)` sums it up in a line.

    >>> from hmm_verify import oracle
    >>> result = oracle.hunt(lambda case: 1 / 0, cases=5)
    >>> result.accepted, result.complete, str(result)
    (False, True, '5 problems tried: crashed')
    """

    tried: int
    """How many problems the decoder was given, not counting those used to shrink and explain a failure."""
    failures: list[Failure]
    """A small failure of each verdict. The worst come first, and the smallest of those."""
    complete: bool = True
    """False if time ran out. A hunt that found nothing by then is still `accepted`, but proves less."""
    causes: list[str] = field(default_factory=list)
    """The known faults that fit every failure seen. Empty if none does, or if nothing failed."""
    families: list[str] = field(default_factory=list)
    """Every family in which a problem failed."""
    thresholds: dict[str, float] = field(default_factory=dict)
    """For each sweep that the decoder passes when it is easy and fails later, the level at which it begins to fail.

    That is a count or a number of nats, as docs/reference/hunting.md says. For "small-weight" it is minus the log of
    the weight.
    """

    @property
    def accepted(self) -> bool:
        """Whether no problem failed.

        >>> from hmm_verify import oracle
        >>> oracle.hunt(lambda case: [], cases=5).accepted
        False
        """
        return not self.failures

    def __bool__(self) -> bool:
        """So that `assert oracle.hunt(...)` cannot pass a broken decoder."""
        return self.accepted

    def __str__(self) -> str:
        found = ", ".join(failure.report.verdict for failure in self.failures) or "no failure"
        text = f"{counted(self.tried, 'problem')} tried: {found}"
        if self.causes:
            text = f"{summary.causes_text(self.causes)}; {text}"
        return text if self.complete else f"{text} (time ran out)"


class _HuntReport(Report):
    """A report that also says how the hunt came by it."""

    def __init__(self, finding: Finding, origin: list[str]) -> None:
        super().__init__(finding)
        self._origin = origin

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self._origin])


def result_of(outcome: Outcome, space: Space, keywords: Mapping[str, Any]) -> HuntResult:
    """`keywords` are those that the hunt was called with."""

    def failure(catch: Catch) -> Failure:
        report = _HuntReport(catch.finding, summary.origin_lines(catch, outcome))
        case = catch.trial.instance.as_case(space)
        return Failure(wrap(catch.finding.problem), report, catch.trial.family, case, repeating_code(case, keywords))

    failures = [failure(catch) for catch in outcome.catches]
    thresholds = outcome.failing_levels
    return HuntResult(outcome.tried, failures, outcome.complete, outcome.causes, outcome.failed_families, thresholds)


def result_of_case(case: Case, findings: list[Finding]) -> HuntResult:
    place = worst_of(findings)
    if place is None:
        return HuntResult(1, [])
    finding = findings[place]
    report = _HuntReport(finding, [summary.row_text(place, len(findings))] if len(findings) > 1 else [])
    return HuntResult(1, [Failure(wrap(finding.problem), report, case=case)], causes=list(finding.causes))
