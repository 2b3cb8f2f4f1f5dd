"""Sequences of different lengths that share a model, padded to one width."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ..case import Case
from ..dice import Dice
from ..models import BY_STEP, MODELS
from ..space import Space
from .arrays import Transcribed
from .instance import Complexity, Instance, Pass, Single, without_spans

_ATTEMPTS = 5  # to find another sequence with a possible path
_LONGEST_OTHER = 50  # steps, or tokens
_LURE = 9.0  # nats for one state at a padded step; e^-9 is a normal number even in float16


class Padding(NamedTuple):
    """A masked step, whose evidence would pull a decoder that read it towards one state."""

    lure: int  # that state, modulo their number


class BatchRow(NamedTuple):
    steps: tuple[int | Padding, ...]  # an int is a step of the source
    tokens: tuple[int, ...] | None = None  # in a ragged batch, places in the source's transcript, modulo its length
    has_path: bool = True  # shrinking keeps this as it is

    def of(self, source: Single) -> Single:
        sequence = source.at_steps([step for step in self.steps if not isinstance(step, Padding)])
        if self.tokens is None:
            return sequence
        assert isinstance(sequence, Transcribed)
        return sequence.keeping("tokens", [token % len(sequence.targets) for token in self.tokens])

    @property
    def mask(self) -> list[bool]:
        return [not isinstance(step, Padding) for step in self.steps]


@dataclass(frozen=True)
class Batch(Instance):
    source: Single
    rows: tuple[BatchRow, ...]

    @classmethod
    def around(cls, source: Single, space: Space, dice: Dice) -> "Batch":
        """The source's own sequence, and others drawn from its steps. A lone row has traps too, such as squeeze()."""
        own, n_rows = _own_row(source, space), dice.pick([1, 2, 2, 3, 3, 4, 4, dice.between(5, 8)])
        rows = [own, *(_other_row(source, own, space, dice) for _ in range(n_rows - 1))]
        width = max(len(row.steps) for row in rows) + (0 if MODELS[space.model].is_tight else dice.pick([0, 0, 1, 2]))
        return cls(source, tuple(_padded(row, width, space, dice) for row in dice.shuffled(rows)))

    @classmethod
    def of_sweep(cls, source: Single, space: Space, dice: Dice, n_rows: int = 2) -> "Batch":
        """The source's own sequence, and others that are two steps and a token longer.

        It has the same traps at every level. One that came and went by chance would pass for a threshold.
        """
        own = _own_row(source, space)
        rows = [own]
        for _ in range(n_rows - 1):
            longer = BatchRow((*own.steps, *dice.sequence(2, len(own.steps))), own.tokens and (*own.tokens, 0))
            rows.append(longer if longer.of(source).is_valid(space) else own)
        width = max(len(row.steps) for row in rows)
        return cls(source, tuple(_padded(row, width, space, dice) for row in rows))

    @cached_property
    def sequences(self) -> list[Single]:
        return [row.of(self.source) for row in self.rows]

    @property
    def complexity(self) -> Complexity:
        source, n_tokens = self.source.complexity, sum(len(row.tokens or ()) for row in self.rows)
        return Complexity(len(self.rows), len(self.rows[0].steps), source.states, (n_tokens, *source.detail))

    def is_valid(self, space: Space) -> bool:
        masks = [row.mask for row in self.rows]
        if not all(map(any, masks)) or (MODELS[space.model].is_tight and not any(map(all, masks))):
            return False
        return all(each.is_valid(space) == row.has_path for each, row in zip(self.sequences, self.rows, strict=True))

    def passes(self, space: Space) -> list[Pass]:
        fewer_rows = (Batch(self.source, rows) for rows in without_spans(self.rows))
        of_source = [(Batch(source, self.rows) for source in each) for each in self.source.passes_keeping_steps(space)]
        return [fewer_rows, self._narrower(), self._fewer_tokens(), *of_source]

    def _narrower(self) -> Iterator["Batch"]:
        for kept in without_spans(range(len(self.rows[0].steps))):
            rows = [row._replace(steps=tuple(row.steps[place] for place in kept)) for row in self.rows]
            yield replace(self, rows=tuple(rows))

    def _fewer_tokens(self) -> Iterator["Batch"]:
        for number, row in enumerate(self.rows):
            for tokens in without_spans(row.tokens or ()):
                yield replace(self, rows=(*self.rows[:number], row._replace(tokens=tokens), *self.rows[number + 1 :]))

    def as_case(self, space: Space) -> Case:
        cases = [sequence.as_case(space) for sequence in self.sequences]
        shared, mask = cases[0], np.array([row.mask for row in self.rows])
        lures = np.array([[step.lure if isinstance(step, Padding) else 0 for step in row.steps] for row in self.rows])
        arrays = {"mask": mask, "lengths": mask.sum(axis=1)}
        for name in BY_STEP:
            if getattr(shared, name) is not None:
                tables = [getattr(case, name) for case in cases]
                step_shape = max(table.shape[1:] for table in tables)
                arrays[name] = padded = _misleading(name, lures, step_shape, shared, space)
                for row, table in enumerate(tables):
                    padded[(row, mask[row], *map(slice, table.shape[1:]))] = table
        if space.ragged:
            arrays["target_lengths"] = lengths = np.array([len(case.targets) for case in cases])
            unpadded = np.concatenate([case.targets for case in cases])
            arrays["targets"] = np.resize(unpadded, (len(cases), lengths.max()))  # so the padding is real tokens
            arrays["targets"][np.arange(lengths.max()) < lengths[:, None]] = unpadded
        return replace(shared, **arrays)


def _misleading(name: str, lures: Array, step_shape: tuple[int, ...], shared: Case, space: Space) -> Array:
    """This array of a batch, as if all of it were padding."""
    if name == "observations":
        return np.asarray(lures % shared.emission.shape[1])
    n_states = step_shape[-1]
    favoured = lures.reshape(*lures.shape, *(1 for _ in step_shape)) % n_states
    logs = np.broadcast_to(np.where(np.arange(n_states) == favoured, -0.5, -_LURE), (*lures.shape, *step_shape))
    return space.rounded(np.exp(logs) if name == "likelihoods" else logs)


def _own_row(source: Single, space: Space) -> BatchRow:
    steps = tuple(range(source.complexity.steps))
    if not space.ragged:
        return BatchRow(steps)
    assert isinstance(source, Transcribed)
    return BatchRow(steps, tuple(range(len(source.targets))))


def _other_row(source: Single, own: BatchRow, space: Space, dice: Dice) -> BatchRow:
    """In a ragged batch, one transcript in six is empty, and one in six about as long as the frames, or longer."""
    n_steps = len(own.steps)
    for _ in range(_ATTEMPTS):
        row = own._replace(steps=dice.sequence(dice.between(1, min(n_steps + 2, _LONGEST_OTHER)), n_steps))
        may_have_no_path = False
        if own.tokens:
            usual = dice.between(1, min(len(own.tokens) + 1, _LONGEST_OTHER))
            too_many = len(row.steps) + dice.below(3)
            n_tokens = dice.pick([0, too_many, usual, usual, usual, usual])
            row = row._replace(tokens=dice.sequence(n_tokens, len(own.tokens)))
            may_have_no_path = n_tokens == too_many and not space.rules.positive
        has_path = row.of(source).is_valid(space)
        if has_path or may_have_no_path:
            return row._replace(has_path=has_path)
    return own


def _padded(row: BatchRow, width: int, space: Space, dice: Dice) -> BatchRow:
    steps = list(row.steps)
    while len(steps) < width:
        if space.batch == "holes":
            place = dice.between(0, len(steps))
        else:
            place = 0 if space.batch == "left" else len(steps)
        steps.insert(place, Padding(dice.below(1000)))
    return row._replace(steps=tuple(steps))
