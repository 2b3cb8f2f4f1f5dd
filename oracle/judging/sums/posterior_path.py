"""The verdict on a posterior path: the most probable state at each step, taken one step at a time."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints, quiet_floats
from hmm_verify.exact.lattice.ties import TIE_NAMES, TIE_RULES, TieName
from hmm_verify.exact.sums.decisions import Lead, excessive

from ...base.number_text import rounded_text
from ...formats.path.answer import PathAnswer
from ..finding import NEAR, Finding
from .allowance import Allowance, Rounding, proves_little
from .causes import path_causes
from .solving import SolvedSums
from .tables import VISIBLE_ERROR

FAR_LESS = 2
"""A pass gets a warning if one of its states is this many times less probable than the best."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PosteriorPathFinding(Finding):
    solved: SolvedSums
    answer: PathAnswer
    path: Ints | None  # the answer, if it has a label for each step
    steps: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # where it is wrong, or else not best
    allowance: Allowance | None = None  # if the tolerance is a type, and some state is not best

    @property
    def posteriors(self) -> Floats:
        return self.solved.table(smoothed=True)

    @cached_property
    def losses(self) -> Floats:
        """By how much the answer's state is less probable than the best, at each of `steps`."""
        assert self.path is not None and self.solved.posterior_path is not None
        best, own = self.solved.posterior_path[self.steps], self.path[self.steps]
        return np.maximum(self.posteriors[self.steps, best] - self.posteriors[self.steps, own], 0)

    @property
    def gap(self) -> Fraction | None:
        if self.verdict in ("optimal", "wrong-tie"):
            return Fraction(0)
        return Fraction(float(self.losses.max())) if len(self.steps) else None

    @property
    def first_difference(self) -> int | None:
        return int(self.steps[0]) if len(self.steps) else None

    @cached_property
    @quiet_floats
    def largest_ratio(self) -> float:
        """Of the best state's posterior to the answer's, over `steps`."""
        assert self.path is not None
        return float(1 + (self.losses / self.posteriors[self.steps, self.path[self.steps]]).max())

    @property
    def is_close(self) -> bool:
        """Whether rounding explains the loss, or nearly."""
        return self.allowance is not None and self.largest_ratio - 1 <= NEAR * self.allowance.cell

    @property
    def passing_rules(self) -> list[TieName]:
        leaders = self.solved.leaders
        if self.verdict != "wrong-tie" or not leaders or self.path is None:
            return []
        return [name for name in TIE_NAMES if np.array_equal(leaders.path(TIE_RULES[name]), self.path)]

    @cached_property
    def causes(self) -> list[str]:
        if self.accepted or self.answer.states is None or not self.solved.possible or self.verdict == "wrong-tie":
            return []
        causes = path_causes(self.solved, self.answer)
        in_float32 = Rounding(self.solved.sums, "float32", is_auto=True)
        if self.path is not None and _accepting(self.solved, self.path, self.steps, in_float32):
            causes.append("rounding")
        return causes

    @property
    def warning(self) -> str | None:
        if self.verdict != "near" or not self.allowance or not self.gap:
            return self.solved.tie_warning
        if self.gap > VISIBLE_ERROR:
            state = f"whose posterior is {rounded_text(self.gap, 2)} below the best"
        elif self.largest_ratio > FAR_LESS:
            state = f"that is {self.largest_ratio:.3g} times less probable than the best"
        else:
            return self.solved.tie_warning
        return proves_little(self.problem.score_type, f"explains a state {state}")

    def forgiving_split_ties(self) -> "PosteriorPathFinding":
        """Floats can split any tie between sums."""
        problem = self.problem.held_to(replace(self.problem.policy, tie="any"))
        return judge_posterior_path(replace(self.solved, problem=problem), self.answer)


def judge_posterior_path(solved: SolvedSums, answer: PathAnswer) -> PosteriorPathFinding:
    problem = solved.problem
    path = None if answer.flaw(problem) else answer.states  # an alignment's labels need not spell its transcript
    found = partial(PosteriorPathFinding, problem=problem, solved=solved, answer=answer, path=path)
    if solved.leaders is None:
        return found(verdict="no-path" if path is not None or answer.is_empty else "malformed")
    if path is None:
        return found(verdict="malformed")
    misses = solved.leaders.misses(path)
    if not len(misses):
        differences = np.flatnonzero(path != solved.posterior_path)
        if problem.policy.tie != "any" and len(differences):
            return found(verdict="wrong-tie", steps=differences)
        return found(verdict="optimal")
    rounding = Rounding.under(problem.policy.allowed, solved.sums, problem.precision)
    if rounding and (allowance := _accepting(solved, path, misses, rounding)):
        return found(verdict="near", steps=misses, allowance=allowance)
    allowance = rounding.widest if rounding else None
    wrong = _too_far_behind(solved, path, misses, allowance or Fraction(problem.policy.allowed))
    if len(wrong):
        return found(verdict="suboptimal", steps=wrong, allowance=allowance)
    return found(verdict="near", steps=misses)


def _accepting(solved: SolvedSums, path: Ints, misses: Ints, rounding: Rounding) -> Allowance | None:
    def passes(allowance: Allowance) -> bool:
        return not len(_too_far_behind(solved, path, misses, allowance))

    return rounding.accepting(passes) if passes(rounding.worst_case) else None


def _too_far_behind(solved: SolvedSums, path: Ints, misses: Ints, allowed: Allowance | Fraction) -> Ints:
    """Those of the steps where the path is not best at which it loses more than is allowed."""
    assert solved.leaders is not None
    if allowed == 0:
        return misses
    if isinstance(allowed, Allowance):
        lead = Lead(factor=1 + Fraction(allowed.cell), margin=Fraction(0))
    else:
        lead = Lead(factor=Fraction(1), margin=allowed)
    return excessive(solved.sums, misses, solved.leaders.least[misses], path[misses], lead)
