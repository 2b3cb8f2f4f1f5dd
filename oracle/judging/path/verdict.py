"""The verdict on one path. `judge_path` decides it; the rest is evidence for the report."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.ties import TIE_NAMES, TIE_RULES, TieName

from ...formats.path.answer import PathAnswer
from ...model.policy import Policy
from ..algorithms.interface import Diagnosis
from ..finding import Finding, Verdict
from .doubts import blur_warning, cap_warning
from .loss import Allowed, Loss
from .score import Score
from .solving import SolvedPath


class Remedies(NamedTuple):
    """What else would have let a failed answer pass."""

    float_type: str | None  # as the tolerance
    tie_rules: list[TieName]
    base: int | None  # for counting its states from
    from_python: bool = False  # where there is no option for the base


class Zero(NamedTuple):
    """The first weight of 0 on an impossible path."""

    layer: int  # the place of its move along the path
    table: str


@dataclass(frozen=True, eq=False, kw_only=True)
class PathFinding(Finding):
    solved: SolvedPath
    answer: PathAnswer
    path: Ints | None  # the answer, if it is a path of the problem
    reference: Ints | None = None  # the optimal path that it is compared with, if it differs
    loss: Loss | None = None
    score: Score | None = None  # if one is claimed, and the path itself passes

    @property
    def policy(self) -> Policy:
        return self.problem.policy

    @property
    def stray_labels(self) -> Ints | None:
        """The answer, if its labels are well formed but no path spells them."""
        return self.answer.states if self.path is None and not self.answer.flaw(self.problem) else None

    @property
    def gap(self) -> Fraction | None:
        if self.loss:
            return self.loss.ratio.log
        is_optimal = self.solved.possible and self.verdict in ("optimal", "wrong-tie", "wrong-score")
        return Fraction(0) if is_optimal else None

    @property
    def error(self) -> Fraction | None:
        if self.score is None or self.accepted:
            return self.gap
        claim, true = self.score.claim, self.score.true_value
        return abs(claim - true) if isinstance(claim, Fraction) and true is not None else None

    @property
    def first_difference(self) -> int | None:
        if self.reference is None or self.path is None:
            return None
        return self.problem.first_difference(self.path, self.reference)

    @cached_property
    def warning(self) -> str | None:
        tolerance, float_type = self.policy.allowed, self.problem.score_type
        return blur_warning(self.loss, self.score, tolerance, float_type) if self.accepted else None

    @property
    def notice(self) -> str | None:
        return self.warning or cap_warning(self.loss, self.policy.allowed)

    @property
    def causes(self) -> list[str]:
        return self.diagnosis.causes

    def causes_among(self, names: Sequence[str]) -> list[str]:
        return self._diagnosis_among(names).causes

    @cached_property
    def diagnosis(self) -> Diagnosis:
        from ..faults.catalogue import FAULTS  # `solve` has no need of it

        return self._diagnosis_among(FAULTS)

    def _diagnosis_among(self, names: Collection[str]) -> Diagnosis:
        if self.accepted or self.verdict == "wrong-score":
            return Diagnosis([], [])
        found, beams = self.solved.algorithms.diagnose(self, names)
        if "rounding" in names and self._passing_type:
            found.append("rounding")
        return Diagnosis([name for name in names if name in found], beams)

    @cached_property
    def remedies(self) -> Remedies:
        if self.verdict == "wrong-score":
            return Remedies(self._passing_type, [], None)
        return Remedies(self._passing_type, self._passing_rules(), self._passing_base(), self.answer.from_python)

    @cached_property
    def rounding_allowed(self) -> Allowed | None:
        """Under a named tolerance: the stretch that is worst off, and what it may lose."""
        tolerance = self.policy.allowed
        return self.loss.allowed(tolerance) if self.loss and isinstance(tolerance, str) else None

    @property
    def worst_stretch(self) -> int:
        """The one that a report shows."""
        if self.first_zero:
            assert self.path is not None and self.reference is not None
            return self.solved.algorithms.stretches(self.path, self.reference)[0].holding(self.first_zero.layer)
        return self.loss.worst_stretch(self.policy.allowed) if self.loss else 0

    @cached_property
    def first_zero(self) -> Zero | None:
        if self.verdict != "impossible" or self.path is None:
            return None
        zeros = [
            Zero((moves.start or 0) + int(logs.argmin()), table)
            for table, moves, logs in self.solved.algorithms.terms(self.path)
            if logs.min(initial=0) == -np.inf
        ]
        return min(zeros, key=lambda zero: zero.layer)

    def forgiving_split_ties(self) -> "PathFinding":
        if self._is_unsplittable_tie():
            return self
        return judge_path(self.solved.held_to(replace(self.policy, tie="any")), self.answer)

    def _is_unsplittable_tie(self) -> bool:
        """Whether the answer and the rule's path have equal factors, in the same order.

        A float solver then gets the same running sums for both, so one that follows the rule cannot prefer the answer.
        """
        if self.verdict != "wrong-tie":
            return False
        assert self.path is not None and self.reference is not None
        return self.solved.algorithms.have_equal_terms(self.reference, self.path)

    @cached_property
    def _passing_type(self) -> str | None:
        """A type that the solver may have computed in, and whose rounding explains what is wrong."""
        fault = self.score if self.verdict == "wrong-score" else self.loss
        if fault is None:
            return None
        return next(filter(fault.passes, self.problem.likely_types), None)

    def _passing_rules(self) -> list[TieName]:
        if self.verdict != "wrong-tie" or self.path is None:
            return []
        return [name for name in TIE_NAMES if np.array_equal(self.solved.optima.path(TIE_RULES[name]), self.path)]

    def _passing_base(self) -> int | None:
        answer = self.answer
        if answer.states is None or answer.named or not self.solved.possible:
            return None
        other = 1 - answer.base
        return other if judge_path(self.solved, answer.counted_from(other)).accepted else None


def judge_path(solved: SolvedPath, answer: PathAnswer) -> PathFinding:
    """The answer is held to the problem's policy. If that has a tie rule, `solved` must follow it."""
    finding = _judge_states(solved, answer)
    if answer.claim is None or not finding.accepted:
        return finding
    score = Score(answer.claim, solved.problem.lattice, finding.path if solved.possible else None)
    if score.passes(solved.problem.score_type):
        return replace(finding, score=score)
    return replace(finding, score=score, verdict="wrong-score")


def _judge_states(solved: SolvedPath, answer: PathAnswer) -> PathFinding:
    problem, optima, policy = solved.problem, solved.optima, solved.problem.policy
    if answer.says_no_path and solved.possible:
        answer = PathAnswer(unreadable=f"{policy.no_path} says that no path is possible, but one is")
    elif solved.needs_no_path_word and not answer.says_no_path:
        answer = PathAnswer(unreadable=f"no path is possible, so the answer must be {policy.no_path}")
    path = answer.path(problem)

    def found(verdict: Verdict, reference: Ints | None = None, loss: Loss | None = None) -> PathFinding:
        return PathFinding(
            verdict=verdict, problem=problem, solved=solved, answer=answer, path=path, reference=reference, loss=loss
        )

    right: Verdict = "optimal" if solved.possible else "no-path"
    if not problem.labels_are_states and not answer.flaw(problem):
        if not solved.possible:  # no string of labels is better than another, and none has a place in a rule's order
            return found("no-path")
        if path is None:
            return found("impossible")
    if path is None:
        if answer.says_no_path or (answer.is_empty and not solved.possible and policy.tie == "any"):
            return found("no-path")
        return found("malformed")
    if np.array_equal(path, solved.path):
        return found(right)
    if path in optima:
        return found(right) if policy.tie == "any" else found("wrong-tie", solved.path)
    loss = Loss(problem.lattice, solved.closest(path), path, problem.precision)
    if loss.ratio.is_zero:
        return found("impossible", loss.best)
    return found("near" if loss.passes(policy.allowed) else "suboptimal", loss.best, loss)
