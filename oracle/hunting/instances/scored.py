"""The models that are made of log scores or costs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hmm_verify.exact.base.arrays import Array, Floats, Ints, quiet_floats
from hmm_verify.exact.lattice.ctc import fewest_frames

from ..case import Case
from ..space import Space, has_path
from .arrays import Arrays, Transcribed
from .hmm import Hmm


@dataclass(frozen=True, eq=False)
class Crf(Arrays):
    log_start: Annotated[Floats, "states"]
    log_transition: Annotated[Floats, "states", "states"]
    log_likelihoods: Annotated[Floats, "steps", "states"]
    log_end: Annotated[Floats, "states"]

    @classmethod
    @quiet_floats
    def of(cls, hmm: Hmm, factor: float = 1) -> "Crf":
        """The logs of an HMM that has end weights, times a factor."""
        weights = hmm.as_floats()
        return cls(*(np.log(weights[name]) * factor for name in ("start", "transition", "likelihoods", "end")))

    def is_valid(self, space: Space) -> bool:
        """Without building the problem, which is slower."""
        return has_path(*map(np.isfinite, self.tables.values()))


@dataclass(frozen=True, eq=False)
class Ctc(Transcribed):
    scores: Annotated[Floats, "steps", "states"]  # a normalised space puts them through a log softmax

    @classmethod
    def of(cls, scores: Floats, targets: Sequence[int], blank: int = 0) -> "Ctc":
        return cls(np.array(targets, np.int64), np.array(blank), scores)

    def is_valid(self, space: Space) -> bool:
        return len(self.scores) >= fewest_frames(self.targets.tolist()) and super().is_valid(space)

    @quiet_floats
    def as_case(self, space: Space) -> Case:
        scores = self.scores
        if space.normalized:
            scores = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        return Case(log_likelihoods=space.rounded(scores), targets=self.targets.copy(), blank=int(self.blank))


@dataclass(frozen=True, eq=False)
class Transducer(Transcribed):
    before: Annotated[Floats, "steps", "tokens", "states"]  # the logits while each token is due
    after: Annotated[Floats, "steps", "states"]  # and those once all are out

    @classmethod
    def of(cls, logits: Floats, targets: Sequence[int], blank: int) -> "Transducer":
        return cls(np.array(targets, np.int64), np.array(blank), logits[:, :-1], logits[:, -1])

    def as_case(self, space: Space) -> Case:
        logits = np.concatenate([self.before, self.after[:, None]], axis=1)
        return Case(logits=space.rounded(logits), targets=self.targets.copy(), blank=int(self.blank))


@dataclass(frozen=True, eq=False)
class Warping(Arrays):
    costs: Annotated[Floats, "steps", "columns"]


@dataclass(frozen=True, eq=False)
class Segmentation(Arrays):
    log_segments: Annotated[Floats, "steps", "lengths", "states"]
    log_transition: Annotated[Floats, "states", "states"]
    log_start: Annotated[Floats, "states"]
    log_end: Annotated[Floats, "states"]


@dataclass(frozen=True, eq=False)
class Tokenizing(Arrays):
    letters: Annotated[Array, "steps"]
    pieces: Annotated[Array, "pieces"]
    log_scores: Annotated[Floats, "pieces"]

    is_connected = False

    @classmethod
    def of(cls, text: str, log_scores: dict[str, float]) -> "Tokenizing":
        return cls(np.array(list(text)), np.array(list(log_scores)), np.array(list(log_scores.values()), np.float64))

    def keeping(self, axis: str, places: Sequence[int]) -> "Tokenizing":
        """A letter of the text stays a piece. Tokenizers have ways of their own with one that is not."""
        if axis == "pieces":
            places = np.union1d(places, np.flatnonzero(np.isin(self.pieces, self.letters))).tolist()
        return super().keeping(axis, places)

    def as_case(self, space: Space) -> Case:
        log_scores = dict(zip(self.pieces.tolist(), space.rounded(self.log_scores), strict=True))
        return Case(text="".join(self.letters.tolist()), log_scores=log_scores)


@dataclass(frozen=True, eq=False)
class Edges(Arrays):
    """The first edge leaves the source, and the last enters the sink. So dropping those moves the ends inwards."""

    ends: Annotated[Ints, "steps"]  # each edge's two nodes
    logs: Annotated[Floats, "steps"]
    places: Annotated[Ints, "steps"]  # the decoder gets the edges in the order of these

    is_connected = False

    @classmethod
    def of(cls, logs: dict[tuple[int, int], float]) -> "Edges":
        ends = np.array(list(logs))
        return cls(ends, np.array(list(logs.values()), np.float64), ends @ (ends.max() + 1, 1))

    def is_valid(self, space: Space) -> bool:
        is_simple = len(np.unique(self.ends, axis=0)) == len(self.ends) and self.ends[0, 0] != self.ends[-1, 1]
        return bool(is_simple) and super().is_valid(space)

    def as_case(self, space: Space) -> Case:
        """Its nodes are numbered from 0, with no gaps."""
        ends = np.unique(self.ends).searchsorted(self.ends).tolist()
        rows = [(*nodes, log) for nodes, log in zip(ends, space.rounded(self.logs), strict=True)]
        return Case(log_edges=[rows[number] for number in self.places.argsort()], source=ends[0][0], sink=ends[-1][1])
