"""A solver as a hunt sees it, and what it is held to."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..judging.finding import Finding
from ..judging.question import AnyQuestion
from ..model.checked import CheckedProblem
from ..model.policy import Policy
from .instances.instance import Instance
from .space import Space


@dataclass(frozen=True)
class Demand:
    policy: Policy
    lenient: bool  # the rule is demanded only on ties that floats cannot split

    @classmethod
    def of(cls, own: Policy, tie: str | None, tolerance: object) -> "Demand":
        policy = own.asked(tie, tolerance)
        return cls(policy, policy.tie not in ("any", own.tie) and tolerance is None)

    def review(self, finding: Finding) -> Finding:
        """Judge a finding again where the rule does not apply."""
        if finding.accepted or not self.lenient:
            return finding
        return replace(finding.forgiving_split_ties(), error_tail=finding.error_tail)


@dataclass(frozen=True)
class Target(ABC):
    question: AnyQuestion
    space: Space

    @abstractmethod
    def problems(self, instance: Instance) -> list[CheckedProblem]:
        """Exactly as the solver gets them."""

    @abstractmethod
    def attempt(self, instance: Instance) -> Sequence[Finding]:
        """Runs the solver once. There is a finding for each problem of the instance, or one for all."""

    def suits(self, instance: Instance) -> bool:
        return self.question.suits(lambda: self.problems(instance), self.space.array_type)
