"""A CTC forced alignment."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Floats, quiet_floats
from hmm_verify.exact.best.bound import bounds_of
from hmm_verify.exact.lattice.ctc import ctc_trellis, fewest_frames

from ..case import Case
from ..space import Space
from .instance import Complexity, Pass, Transcribed, without_spans
from .scores import rounder_tables, written_digits


@dataclass(frozen=True, eq=False)
class Ctc(Transcribed):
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
        if np.isfinite(self.scores).all():
            return True
        trellis = ctc_trellis(Table(self.scores, is_log=True), np.array(self.targets, np.int64), self.blank)
        return bounds_of(trellis) is not None

    def at_steps(self, steps: Sequence[int]) -> "Ctc":
        return replace(self, scores=self.scores[list(steps)])

    @property
    def n_tokens(self) -> int:
        return len(self.targets)

    def at_tokens(self, tokens: Sequence[int]) -> "Ctc":
        return replace(self, targets=tuple(self.targets[place] for place in tokens))

    def passes_keeping_steps(self) -> list[Pass]:
        return [self._fewer_tokens, self._fewer_labels, self._rounder_scores]

    def _fewer_tokens(self, space: Space) -> Iterator["Ctc"]:
        for kept in without_spans(len(self.targets)):
            yield self.at_tokens(kept)

    def _fewer_labels(self, space: Space) -> Iterator["Ctc"]:
        if space.states:
            return
        for some in without_spans(self.scores.shape[1]):
            kept = sorted({*some, *self.targets, self.blank})
            targets = tuple(kept.index(token) for token in self.targets)
            yield Ctc(self.scores[:, kept], targets, kept.index(self.blank))

    def _rounder_scores(self, space: Space) -> Iterator["Ctc"]:
        for rounder in rounder_tables(self.scores):
            yield replace(self, scores=rounder)

    @quiet_floats
    def as_case(self, space: Space) -> Case:
        scores = self.scores
        if space.normalized:
            scores = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        return Case(log_likelihoods=space.rounded(scores), targets=np.array(self.targets, np.int64), blank=self.blank)
