"""Sequences of different lengths that share a model, padded to one width."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...model.checked import CheckedProblem
from ..case import Case
from ..dice import Dice
from ..space import Space
from .instance import Complexity, Decodable, Pass, Single, without_spans

_ATTEMPTS = 5  # to find another sequence with a possible path
_LONGEST_OTHER = 50  # steps
_LURE = 9.0  # nats for one state at a padded step; e^-9 is a normal number even in float16


class Padding(NamedTuple):
    """A masked step, whose evidence would pull a decoder that read it towards one state."""

    lure: int  # that state, modulo their number


Slot = int | Padding  # an int is a step of the source


@dataclass(frozen=True, eq=False)
class Batch(Decodable):
    source: Single
    rows: tuple[tuple[Slot, ...], ...]

    @classmethod
    def around(cls, source: Single, space: Space, dice: Dice) -> "Batch":
        """The source's own sequence, and up to three others drawn from its steps."""
        n_steps = source.complexity.steps
        sequences = [list(range(n_steps))]
        n_others = dice.between(1, 3) if dice.below(8) else 0  # a lone row has traps of its own, such as squeeze()
        for _ in range(n_others):
            for _ in range(_ATTEMPTS):
                steps = dice.sequence(dice.between(1, min(n_steps + 2, _LONGEST_OTHER)), n_steps)
                if source.at_steps(steps).is_valid(space):
                    sequences.append(list(steps))
                    break
        width = max(map(len, sequences)) + dice.pick([0, 0, 1, 2])
        return cls(source, tuple(_padded(steps, width, space, dice) for steps in dice.shuffled(sequences)))

    @cached_property
    def sequences(self) -> list[Single]:
        return [self.source.at_steps(_steps_in(row)) for row in self.rows]

    @property
    def complexity(self) -> Complexity:
        return self.source.complexity._replace(problems=len(self.rows), steps=len(self.rows[0]))

    @property
    def key(self) -> Hashable:
        return self.source.key, self.rows

    def is_valid(self, space: Space) -> bool:
        return all(map(_steps_in, self.rows)) and all(sequence.is_valid(space) for sequence in self.sequences)

    def passes(self) -> list[Pass]:
        of_source = [partial(self._simpler_source, each) for each in self.source.passes_keeping_steps()]
        return [self._fewer_rows, self._narrower, *of_source]

    def _fewer_rows(self, space: Space) -> Iterator["Batch"]:
        for kept in without_spans(len(self.rows)):
            yield replace(self, rows=tuple(self.rows[number] for number in kept))

    def _narrower(self, space: Space) -> Iterator["Batch"]:
        for kept in without_spans(len(self.rows[0])):
            yield replace(self, rows=tuple(tuple(row[place] for place in kept) for row in self.rows))

    def _simpler_source(self, simplify: Pass, space: Space) -> Iterator["Batch"]:
        for simpler in simplify(space):
            yield replace(self, source=simpler)

    def as_case(self, space: Space) -> tuple[Case, list[CheckedProblem]]:
        cases, problems = [], []
        for sequence in self.sequences:
            case, (problem,) = sequence.as_case(space)
            cases.append(case)
            problems.append(problem)
        mask = np.array([[not isinstance(slot, Padding) for slot in row] for row in self.rows])
        lures = np.array([[slot.lure if isinstance(slot, Padding) else 0 for slot in row] for row in self.rows])

        def filled(name: str, padding: Any) -> Any:
            unmasked = np.concatenate([getattr(case, name) for case in cases])
            table = padding.astype(unmasked.dtype)
            table[mask] = unmasked
            return table

        shared = cases[0]
        n_states = shared.log_likelihoods.shape[1]
        lure_logs = np.where(np.arange(n_states) == lures[..., None] % n_states, -0.5, -_LURE)
        padded = {"log_likelihoods": filled("log_likelihoods", lure_logs)}
        if shared.likelihoods is not None:
            padded["likelihoods"] = filled("likelihoods", np.exp(lure_logs))
            padded["observations"] = filled("observations", lures % shared.emission.shape[1])
        return replace(shared, **padded, mask=mask, lengths=mask.sum(axis=1)), problems


def _steps_in(row: tuple[Slot, ...]) -> list[int]:
    return [slot for slot in row if not isinstance(slot, Padding)]


def _padded(steps: list[int], width: int, space: Space, dice: Dice) -> tuple[Slot, ...]:
    row: list[Slot] = list(steps)
    while len(row) < width:
        if space.batch == "right":
            place = len(row)
        elif space.batch == "left":
            place = 0
        else:
            place = dice.between(0, len(row))
        row.insert(place, Padding(dice.below(1000)))
    return tuple(row)
