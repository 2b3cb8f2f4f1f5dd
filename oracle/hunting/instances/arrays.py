"""A problem as some arrays with named axes, so that one shrinker serves every model but the HMM in decimals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Annotated, ClassVar, Self

import numpy as np

from hmm_verify.exact.base.arrays import Array, Floats, Ints

from ...judging.algorithms.choice import algorithms_on
from ..case import Case
from ..models import MODELS
from ..space import Space
from .instance import Complexity, Pass, Single, without_spans

_SMALL_TABLE = 40  # entries; a larger table is not simplified one entry at a time


@dataclass(frozen=True, eq=False)
class Arrays(Single):
    """It shrinks by dropping places along an axis, from every array that has that axis, and by rounding its floats.

    Each field is annotated with the names of its first axes. One is "steps"; "states" is what a caller may fix.
    """

    is_connected: ClassVar[bool] = True  # whether finite scores are enough for some path to be possible

    @cached_property
    def axes(self) -> dict[str, tuple[str, ...]]:
        return {field.name: getattr(field.type, "__metadata__", ()) for field in fields(self)}

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in self.axes}

    @cached_property
    def sizes(self) -> dict[str, int]:
        shapes = [zip(self.axes[name], array.shape, strict=False) for name, array in self.arrays.items()]
        return {axis: size for shape in shapes for axis, size in shape}

    @property
    def tables(self) -> dict[str, Floats]:
        """The arrays of scores."""
        return {name: array for name, array in self.arrays.items() if array.dtype.kind == "f"}

    @property
    def _content(self) -> tuple[object, ...]:
        return tuple((array.shape, array.tobytes()) for array in self.arrays.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arrays) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    @cached_property
    def complexity(self) -> Complexity:
        others = [size for axis, size in self.sizes.items() if axis != "steps"]
        zeros = sum(int(np.isinf(table).sum()) for table in self.tables.values())
        detail = sum(others), zeros, sum(map(_written_digits, self.tables.values()))
        return Complexity(1, self.sizes["steps"], self.sizes.get("states", max(others, default=1)), detail)

    def is_valid(self, space: Space) -> bool:
        if self.is_connected and all(np.isfinite(table).all() for table in self.tables.values()):
            return True
        return algorithms_on(MODELS[space.model].build(self.as_case(space)).lattice).has_a_path()

    def as_case(self, space: Space) -> Case:
        """Unless a subclass says otherwise, its fields are named as those of a case."""
        return Case(**{name: space.rounded(table) for name, table in self.arrays.items()})

    def keeping(self, axis: str, places: Sequence[int]) -> Self:
        """With only these places along an axis, in this order."""
        arrays = dict(self.arrays)
        for name, own_axes in self.axes.items():
            for number, own in enumerate(own_axes):
                if own == axis:
                    arrays[name] = arrays[name].take(np.array(places, np.intp), number)
        return replace(self, **arrays)

    def at_steps(self, steps: Sequence[int]) -> Self:
        return self.keeping("steps", steps)

    def passes_keeping_steps(self, space: Space) -> list[Pass]:
        fixed = ["steps", "states"] if space.states else ["steps"]
        free = {axis: range(size) for axis, size in self.sizes.items() if axis not in fixed}
        shorter = [map(partial(self.keeping, axis), without_spans(places)) for axis, places in free.items()]
        return [*shorter, self._rounder_scores()]

    def _rounder_scores(self) -> Iterator[Self]:
        for name, table in self.tables.items():
            for rounder in _rounder_tables(table):
                yield replace(self, **{name: rounder})


@dataclass(frozen=True, eq=False)
class Transcribed(Arrays):
    """One with a transcript. Its "states" are labels, and its scores may go through a softmax over them."""

    targets: Annotated[Ints, "tokens"]
    blank: Ints  # with no axis

    def is_valid(self, space: Space) -> bool:
        has_softmax = all(np.isfinite(table).any(axis=-1).all() for table in self.tables.values())
        return has_softmax and super().is_valid(space)

    def keeping(self, axis: str, places: Sequence[int]) -> Self:
        """The transcript's labels and the blank always stay."""
        if axis != "states":
            return super().keeping(axis, places)
        labels = np.union1d(places, np.append(self.targets, self.blank))
        targets, blank = labels.searchsorted(self.targets), np.array(labels.searchsorted(self.blank))
        return replace(super().keeping(axis, labels.tolist()), targets=targets, blank=blank)


def _written_digits(table: Floats) -> int:
    """The significant digits that it takes to write the finite scores."""
    total = 0
    scores, counts = np.unique(table[np.isfinite(table)], return_counts=True)
    for score, count in zip(scores.tolist(), counts.tolist(), strict=True):
        digits = repr(abs(score)).partition("e")[0].replace(".", "")
        total += count * len(digits.strip("0"))
    return total


def _rounder_tables(table: Floats) -> Iterator[Floats]:
    """All zeros, then with fewer significant digits, then with one entry at 0."""
    yield np.zeros_like(table)
    scores, places = np.unique(table, return_inverse=True)
    for digits in 1, 2, 3, 6:
        rounded = np.array([float(f"{score:.{digits}g}") for score in scores.tolist()])
        yield rounded[places].reshape(table.shape)
    if table.size <= _SMALL_TABLE:
        for place in np.flatnonzero(table):
            simpler = table.copy()
            simpler.flat[place] = 0
            yield simpler
