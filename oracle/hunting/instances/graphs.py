"""The models that are graphs. Each is some arrays with named axes, so that one shrinker serves them all."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np

from hmm_verify.exact.base.arrays import Array, Floats, Ints

from ...judging.algorithms.choice import algorithms_on
from ..case import Case
from ..models import MODELS
from ..space import Space
from .instance import Complexity, Pass, Single, Transcribed, without_spans
from .scores import rounder_tables, written_digits


class Arrays(Single):
    """It shrinks by dropping places along an axis, from every array that has that axis, and by rounding its floats."""

    axes: ClassVar[dict[str, tuple[str, ...]]]  # by field. One is "steps"; "states" is what a caller may fix
    is_connected: ClassVar[bool] = True  # whether finite scores are enough for some path to be possible

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in self.axes}

    @cached_property
    def sizes(self) -> dict[str, int]:
        shapes = [zip(self.axes[name], array.shape, strict=True) for name, array in self.arrays.items()]
        return {axis: size for shape in shapes for axis, size in shape}

    @property
    def scores(self) -> dict[str, Floats]:
        return {name: array for name, array in self.arrays.items() if array.dtype.kind == "f"}

    @cached_property
    def complexity(self) -> Complexity:
        others = [size for axis, size in self.sizes.items() if axis != "steps"]
        zeros = sum(int(np.isinf(table).sum()) for table in self.scores.values())
        detail = sum(others), zeros, written_digits(*self.scores.values())
        return Complexity(1, self.sizes["steps"], max(others, default=1), detail)

    @property
    def key(self) -> Hashable:
        return tuple((array.shape, array.tobytes()) for array in self.arrays.values())

    def is_valid(self, space: Space) -> bool:
        if self.is_connected and all(np.isfinite(table).all() for table in self.scores.values()):
            return True
        return algorithms_on(MODELS[space.model].build(self.as_case(space)).lattice).has_a_path()

    def keeping(self, axis: str, places: Sequence[int]) -> Self:
        arrays = dict(self.arrays)
        for name, own_axes in self.axes.items():
            for number, own in enumerate(own_axes):
                if own == axis:
                    arrays[name] = arrays[name].take(np.array(places, np.intp), number)
        return type(self)(**arrays)

    def at_steps(self, steps: Sequence[int]) -> Self:
        return self.keeping("steps", steps)

    def passes_keeping_steps(self) -> list[Pass]:
        return [*(partial(self._shorter, axis) for axis in self.sizes if axis != "steps"), self._rounder_scores]

    def _shorter(self, axis: str, space: Space) -> Iterator[Self]:
        if not (axis == "states" and space.states):
            for kept in without_spans(self.sizes[axis]):
                yield self.keeping(axis, kept)

    def _rounder_scores(self, space: Space) -> Iterator[Self]:
        for name, table in self.scores.items():
            for rounder in rounder_tables(table):
                yield type(self)(**{**self.arrays, name: rounder})


@dataclass(frozen=True, eq=False)
class Warping(Arrays):
    costs: Floats

    axes: ClassVar = {"costs": ("steps", "columns")}

    def as_case(self, space: Space) -> Case:
        return Case(costs=space.rounded(self.costs))


@dataclass(frozen=True, eq=False)
class Transducer(Arrays, Transcribed):
    before: Floats  # the logits while each token is due
    after: Floats  # and those once all are out
    targets: Ints
    blank: Ints  # with no axis

    axes: ClassVar = {
        "before": ("steps", "tokens", "states"),
        "after": ("steps", "states"),
        "targets": ("tokens",),
        "blank": (),
    }

    @classmethod
    def of(cls, logits: Floats, targets: Sequence[int], blank: int) -> "Transducer":
        return cls(logits[:, :-1], logits[:, -1], np.array(targets, np.int64), np.array(blank))

    def is_valid(self, space: Space) -> bool:
        has_softmax = all(np.isfinite(logits).any(axis=-1).all() for logits in (self.before, self.after))
        return has_softmax and super().is_valid(space)

    def keeping(self, axis: str, places: Sequence[int]) -> "Transducer":
        if axis != "states":
            return super().keeping(axis, places)
        labels = np.union1d(places, np.append(self.targets, self.blank))
        targets, blank = labels.searchsorted(self.targets), np.array(labels.searchsorted(self.blank))
        return replace(super().keeping(axis, labels.tolist()), targets=targets, blank=blank)

    @property
    def n_tokens(self) -> int:
        return len(self.targets)

    def at_tokens(self, tokens: Sequence[int]) -> "Transducer":
        return self.keeping("tokens", tokens)

    def as_case(self, space: Space) -> Case:
        logits = np.concatenate([self.before, self.after[:, None]], axis=1)
        return Case(logits=space.rounded(logits), targets=self.targets.copy(), blank=int(self.blank))


@dataclass(frozen=True, eq=False)
class Segmentation(Arrays):
    log_segments: Floats
    log_transition: Floats
    log_start: Floats
    log_end: Floats

    axes: ClassVar = {
        "log_segments": ("steps", "lengths", "states"),
        "log_transition": ("states", "states"),
        "log_start": ("states",),
        "log_end": ("states",),
    }

    def as_case(self, space: Space) -> Case:
        return Case(**{name: space.rounded(table) for name, table in self.arrays.items()})


@dataclass(frozen=True, eq=False)
class Tokenizing(Arrays):
    letters: Array
    pieces: Array
    log_scores: Floats

    axes: ClassVar = {"letters": ("steps",), "pieces": ("pieces",), "log_scores": ("pieces",)}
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

    ends: Ints  # each edge's two nodes
    logs: Floats
    places: Ints  # the decoder gets the edges in the order of these

    axes: ClassVar = {"ends": ("steps",), "logs": ("steps",), "places": ("steps",)}
    is_connected = False

    @classmethod
    def of(cls, logs: dict[tuple[int, int], float]) -> "Edges":
        ends = np.array(list(logs))
        return cls(ends, np.array(list(logs.values()), np.float64), ends @ (ends.max() + 1, 1))

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {"steps": len(self.logs)}

    def is_valid(self, space: Space) -> bool:
        is_simple = len(np.unique(self.ends, axis=0)) == len(self.ends) and self.ends[0, 0] != self.ends[-1, 1]
        return bool(is_simple) and super().is_valid(space)

    def as_case(self, space: Space) -> Case:
        """Its nodes are numbered from 0, with no gaps."""
        ends = np.unique(self.ends).searchsorted(self.ends).tolist()
        rows = [(*nodes, log) for nodes, log in zip(ends, space.rounded(self.logs), strict=True)]
        return Case(log_edges=[rows[number] for number in self.places.argsort()], source=ends[0][0], sink=ends[-1][1])
