"""A CTC forced alignment."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats

from ...model.building.problem import build_problem
from ...model.checked import CheckedProblem
from ..case import Case
from ..space import Space
from .instance import Complexity, Pass, Single, without_spans
from .scores import rounder_tables, written_digits


def fewest_frames(targets: Sequence[int]) -> int:
    """One for each token, and a blank between equal neighbours."""
    return len(targets) + sum(token == following for token, following in pairwise(targets))


@dataclass(frozen=True, eq=False)
class Alignment(Single):
    scores: Floats  # frames × labels; a normalised space puts them through a log softmax
    targets: tuple[int, ...]
    blank: int

    @cached_property
    def complexity(self) -> Complexity:
        frames, labels = self.scores.shape
        zeros = int(np.isinf(self.scores).sum())
        return Complexity(1, frames, labels, (len(self.targets), zeros, written_digits(self.scores)))

    @property
    def key(self) -> Hashable:
        return self.scores.shape, self.scores.tobytes(), self.targets, self.blank

    def is_valid(self, space: Space) -> bool:
        if len(self.scores) < fewest_frames(self.targets):
            return False
        allowed = np.isfinite(self.scores)
        if allowed.all():
            return True
        labels = np.full(2 * len(self.targets) + 1, self.blank)
        labels[1::2] = self.targets
        may_skip = labels[2:] != labels[:-2]
        reached = allowed[0, labels] & (np.arange(len(labels)) < 2)
        for frame in allowed[1:]:
            entered = reached.copy()
            entered[1:] |= reached[:-1]
            entered[2:] |= reached[:-2] & may_skip
            reached = entered & frame[labels]
        return bool(reached[-2:].any())

    def at_steps(self, steps: Sequence[int]) -> "Alignment":
        return replace(self, scores=self.scores[list(steps)])

    def passes_keeping_steps(self) -> list[Pass]:
        return [self._fewer_tokens, self._fewer_labels, self._rounder_scores]

    def _fewer_tokens(self, space: Space) -> Iterator["Alignment"]:
        for kept in without_spans(len(self.targets)):
            yield replace(self, targets=tuple(self.targets[place] for place in kept))

    def _fewer_labels(self, space: Space) -> Iterator["Alignment"]:
        if space.states:
            return
        for some in without_spans(self.scores.shape[1]):
            kept = sorted({*some, *self.targets, self.blank})
            targets = tuple(kept.index(token) for token in self.targets)
            yield Alignment(self.scores[:, kept], targets, kept.index(self.blank))

    def _rounder_scores(self, space: Space) -> Iterator["Alignment"]:
        for rounder in rounder_tables(self.scores):
            yield replace(self, scores=rounder)

    @quiet_floats
    def as_case(self, space: Space) -> tuple[Case, list[CheckedProblem]]:
        scores = self.scores
        if space.normalized:
            scores = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        logs = scores.astype(space.float_type, order="C")
        targets = np.array(self.targets, np.int64)
        problem = build_problem(log_likelihoods=logs, targets=targets, blank=self.blank, precision=space.float_type)
        return Case(log_likelihoods=logs, targets=targets, blank=self.blank), [problem]
