"""What is found out about one answer, whatever the question was."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from ..formats.readings import NO_ANSWER, Answer
from ..model.checked import CheckedProblem

Verdict = Literal[
    "optimal",
    "near",
    "correct",
    "no-path",
    "wrong-tie",
    "suboptimal",
    "impossible",
    "wrong-score",
    "wrong-value",
    "malformed",
    "crashed",
    "timeout",
]
PASSING: tuple[Verdict, ...] = ("optimal", "near", "correct", "no-path")

NEAR = 10
"""A report speaks of rounding only if the error is within this many times the allowance."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    """A verdict. Each question has a subclass that adds its evidence.

    Whatever is costly is worked out when it is first read, so that a passing verdict stays cheap.
    """

    verdict: Verdict
    problem: CheckedProblem  # with the policy that the answer was held to
    answer: Answer = NO_ANSWER
    error_tail: str = ""  # the end of the solver's standard error, or of its traceback

    @property
    def accepted(self) -> bool:
        return self.verdict in PASSING

    @property
    def gap(self) -> Fraction | None:
        """How far the answer is from the right one, if that can be measured. For display only."""
        return None

    @property
    def error(self) -> Fraction | None:
        """The size of what is wrong: the gap, or for a wrong score how far off that is. Hunts grade failures by it."""
        return self.gap

    @property
    def first_difference(self) -> int | None:
        """The first step at which the answer is not the right one."""
        return None

    @property
    def causes(self) -> Sequence[str]:
        """The names of the known faults that could have given a failed answer."""
        return []

    def causes_among(self, names: Sequence[str]) -> list[str]:
        """Those of these that are causes. A hunt asks this of hundreds of findings, so a subclass may skip the rest."""
        return [name for name in names if name in self.causes]

    @property
    def warning(self) -> str | None:
        """Why a pass proves little. The user is told even if no report is shown."""
        return None

    @property
    def notice(self) -> str | None:
        """The warning, or else a lesser one that only a report shows."""
        return self.warning

    def forgiving_split_ties(self) -> "Finding":
        """What a failure becomes if the tie rule is demanded only on ties that floats cannot split."""
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class FailedRun(Finding):
    """The solver gave no answer at all: it crashed, hung, or would not stop printing."""

    reason: str
