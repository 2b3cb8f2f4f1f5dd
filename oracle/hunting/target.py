"""A solver as a hunt sees it, and what it is held to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

from ..judging.finding import Finding
from ..judging.question import AnyQuestion
from ..model.checked import CheckedProblem
from .instances.instance import Instance
from .space import Space


@dataclass(frozen=True)
class Target(ABC):
    question: AnyQuestion
    space: Space
    tie: str | None  # this and the tolerance are as the user asked
    tolerance: Any

    @abstractmethod
    def problems(self, instance: Instance) -> list[CheckedProblem]:
        """Exactly as the solver gets them."""

    @abstractmethod
    def attempt(self, instance: Instance) -> list[Finding]:
        """Runs the solver once. There is a finding for each problem of the instance, or one for all."""

    def suits(self, instance: Instance) -> bool:
        return self.question.suits(lambda: self.problems(instance), self.space.array_type)

    def reviewed(self, finding: Finding, own_tie: str = "any") -> Finding:
        """With no tolerance, a rule that is not the format's own is demanded only on ties that floats cannot split."""
        if finding.accepted or self.tolerance is not None or self.tie in (None, "any", own_tie):
            return finding
        return replace(finding.forgiving_split_ties(), error_tail=finding.error_tail)
