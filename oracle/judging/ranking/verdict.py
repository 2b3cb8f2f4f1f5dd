"""The verdict on a list of paths. `judge_list` decides it; the rest is evidence for the report."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.ties import TIE_NAMES, TieName

from ...formats.path.lists import ListAnswer
from ...model.policy import Policy
from ..finding import Finding, Verdict
from ..path.doubts import blur_warning
from ..path.loss import AUTO_CAP
from ..path.score import Score
from ..path.verdict import PathFinding, Remedies, judge_path
from .order import Order, Overtaking, key_of, places_of
from .solving import RankedPaths, rank_paths

Fault = Literal["unreadable", "entry", "repeat", "padding", "count", "order", "tie"]


@dataclass(frozen=True, eq=False, kw_only=True)
class ListFinding(Finding):
    solved: RankedPaths
    answer: ListAnswer
    fault: Fault | None = None
    place: int = 0  # of the path at fault, from 0
    entry: PathFinding | None = None  # the verdict on that path alone, where that says what is wrong
    repeated: int = 0  # the place of the path that it repeats
    order: Order | None = None  # if the paths are distinct, possible and as many as they should be
    overtaking: Overtaking | None = None
    scores: tuple[Score, ...] = ()  # those that are claimed, if they pass

    @cached_property
    def paths(self) -> list[Ints | None]:
        return [entry.path(self.problem) for entry in self.answer.entries]

    @property
    def gap(self) -> Fraction | None:
        if self.order is None or not self.solved.paths:
            return None
        return self.order.largest_error.ratio.log if self.order.largest_error else Fraction(0)

    @property
    def error(self) -> Fraction | None:
        return self.entry.error if self.entry else self.gap

    @property
    def first_difference(self) -> int | None:
        """Between the path at fault and the one that should stand there."""
        comparison = self.comparison
        return None if comparison is None else comparison.first_difference

    @cached_property
    def comparison(self) -> PathFinding | None:
        """The path at fault beside a better one, or beside the one that the tie rule puts in its place."""
        if self.overtaking:
            loss = self.overtaking.loss
            return replace(self.alone("suboptimal"), reference=loss.best, loss=loss)
        if self.fault == "tie":
            return replace(self.alone("wrong-tie"), reference=self.solved.paths[self.place])
        return None

    @cached_property
    def left_out(self) -> Ints | None:
        """The best path that should be listed and is not."""
        return next((path for path in self.solved.paths if self.place_in_answer(path) is None), None)

    def place_in_answer(self, path: Ints) -> int | None:
        return self._listed_places.get(key_of(path))

    def true_place(self, path: Ints) -> int | None:
        return places_of(self.solved.paths).get(key_of(path))

    @cached_property
    def warning(self) -> str | None:
        if not self.accepted or self.order is None:
            return None
        float_type = self.problem.score_type
        vaguest = max(self.scores, key=lambda score: score.allowance(float_type), default=None)
        loss, tolerance = self.order.largest_error, self.problem.policy.allowed
        if blurred := blur_warning(loss, vaguest, tolerance, float_type, resolved=AUTO_CAP):
            return blurred
        # In float64 such paths are all but tied, and the order of ties is no fault.
        if loss and isinstance(tolerance, str) and float_type != "float64" and self.order.could_be_reversed(tolerance):
            return (
                f"{float_type} cannot resolve this list: its rounding could put the paths in any order, so this pass "
                "proves little; run the solver in float64, or test on shorter sequences"
            )
        return None

    @cached_property
    def remedies(self) -> Remedies:
        from_python = any(entry.from_python for entry in self.answer.entries)
        return Remedies(self._passing_type(), self._passing_rules(), self._passing_base(), from_python)

    def forgiving_split_ties(self) -> "ListFinding":
        """Floats may split any tie in a list, since equal paths meet in different orders."""
        best = self.solved.best.held_to(replace(self.problem.policy, tie="any"))
        return judge_list(replace(self.solved, best=best), self.answer)

    @cached_property
    def _listed_places(self) -> dict[bytes, int]:
        return {key_of(path): place for place, path in enumerate(self.paths) if path is not None}

    def alone(self, verdict: Verdict) -> PathFinding:
        """The path at fault as a finding of its own."""
        policy = self.problem.policy
        if verdict == "suboptimal":  # a list has allowances of its own, so those of a single path must not be shown
            policy = Policy("any", Fraction(0))
        best, entry = self.solved.best.held_to(policy), self.answer.entries[self.place]
        return PathFinding(
            verdict=verdict, problem=best.problem, solved=best, answer=entry, path=self.paths[self.place]
        )

    def _passing_type(self) -> str | None:
        if self.order is None or self.overtaking is None:
            return None
        order = self.order
        return next((name for name in self.problem.likely_types if order.fault(name) is None), None)

    def _passing_rules(self) -> list[TieName]:
        if self.fault != "tie":
            return []
        lists = {name: rank_paths(replace(self.solved.best, tie=name), self.solved.top).paths for name in TIE_NAMES}
        return [name for name, paths in lists.items() if places_of(paths) == self._listed_places]

    def _passing_base(self) -> int | None:
        entries = self.answer.entries
        if not entries or any(entry.states is None or entry.named for entry in entries):
            return None
        other = 1 - self.answer.base
        recounted = ListAnswer([entry.counted_from(other) for entry in entries])
        return other if judge_list(self.solved, recounted).accepted else None


def judge_list(solved: RankedPaths, answer: ListAnswer) -> ListFinding:
    """The answer is held to the problem's policy. If that has a tie rule, `solved` must follow it."""
    finding = ListFinding(verdict="malformed", problem=solved.problem, solved=solved, answer=answer)
    if answer.unreadable:
        return replace(finding, fault="unreadable")
    if flawed := _flawed_list(finding):
        return flawed
    if not solved.paths:
        return replace(finding, verdict="no-path")
    finding = _judge_order(finding, [path for path in finding.paths if path is not None])
    return _judge_claims(finding) if finding.accepted else finding


def _flawed_list(finding: ListFinding) -> ListFinding | None:
    """Unless the answer is distinct possible paths, as many as there should be."""
    solved, entries = finding.solved, finding.answer.entries
    first_places: dict[bytes, int] = {}
    impossible = None
    for place, path in enumerate(finding.paths):
        if path is not None and first_places.setdefault(key_of(path), place) < place:
            return replace(finding, fault="repeat", place=place, repeated=first_places[key_of(path)])
        if path is None or (impossible is None and solved.best.algorithms.factors(path).is_zero):
            entry = judge_path(solved.best, replace(entries[place], claim=None))
            if entry.verdict == "malformed":
                return replace(finding, fault="entry", place=place, entry=entry)
            impossible = impossible or replace(finding, verdict="impossible", fault="entry", place=place, entry=entry)
    if len(entries) == len(solved.paths):
        return impossible
    if impossible and len(solved.paths) < len(entries) <= solved.top:
        return replace(impossible, verdict="malformed", fault="padding")
    return replace(finding, fault="count")


def _judge_order(finding: ListFinding, paths: list[Ints]) -> ListFinding:
    policy, order = finding.problem.policy, Order(finding.solved, paths)
    finding = replace(finding, order=order)
    if overtaking := order.fault(policy.allowed):
        return replace(finding, verdict="suboptimal", fault="order", place=overtaking.place, overtaking=overtaking)
    if policy.tie != "any":
        for place, (path, true) in enumerate(zip(paths, finding.solved.paths, strict=True)):
            if not np.array_equal(path, true):
                return replace(finding, verdict="wrong-tie", fault="tie", place=place)
    return replace(finding, verdict="near" if order.errors else "optimal")


def _judge_claims(finding: ListFinding) -> ListFinding:
    scores = []
    for place, (entry, path) in enumerate(zip(finding.answer.entries, finding.paths, strict=True)):
        if entry.claim is None:
            continue
        scores.append(Score(entry.claim, finding.problem.lattice, path))
        if not scores[-1].passes(finding.problem.score_type):
            wrong = replace(finding, verdict="wrong-score", fault="entry", place=place)
            return replace(wrong, entry=replace(wrong.alone("wrong-score"), score=scores[-1]))
    return replace(finding, scores=tuple(scores))
