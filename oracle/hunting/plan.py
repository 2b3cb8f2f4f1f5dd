"""Which problems a hunt tries, and in what order."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..base.errors import InputError
from .dice import Dice
from .families.catalogue import SEVERAL_CASES, Families
from .families.family import Family, GradedFamily
from .instances.batch import Batch
from .instances.instance import Instance, Single
from .instances.scaled import Scaled
from .space import Space


class Extent(NamedTuple):
    states: int
    steps: int


TINY = Extent(3, 4)
SMALL = Extent(5, 10)
MEDIUM = Extent(10, 40)

_FULL_HUNT = 20  # cases; a shorter hunt has no sweeps or large problems, unless it has nothing else
_MOST_RUNGS = 5  # levels of one ladder
_REDRAWS = 20


@dataclass(frozen=True)
class Ladder:
    """One variant of a sweep, with one layout."""

    family: str
    sweep: GradedFamily
    variant: Any
    seed: tuple[object, ...]
    easiest: float
    hardest: float

    def level(self, height: float) -> float:
        """Levels grow geometrically, from the easiest at height 0 to the hardest at height 1."""
        level: float = self.easiest * (self.hardest / self.easiest) ** height
        return round(level) if self.sweep.whole else level


class Trial(NamedTuple):
    family: str
    instance: Instance
    ladder: Ladder | None = None  # with the next two, for a sweep
    height: float = 0
    level: float = 0


@dataclass(frozen=True)
class Plan:
    space: Space
    families: Families
    seed: int
    suits: Callable[[Instance], bool]  # whether the solver can be asked about it at all

    @cached_property
    def sized(self) -> dict[str, Family]:
        """The families that are no sweeps."""
        return {name: family for name, family in self.families.items() if isinstance(family, Family)}

    def trials(self, cases: int) -> Iterator[Trial]:
        """Small problems, growing; then the sweeps, in up to a third of the cases; then each large family once."""
        small = [name for name, family in self.sized.items() if not family.large]
        large = [name for name, family in self.sized.items() if family.large]
        has_sweeps = len(self.sized) < len(self.families)
        if not small:
            last = large[:cases] if has_sweeps else list(itertools.islice(itertools.cycle(large), cases))
            n_swept = cases - len(last)
        elif cases < _FULL_HUNT:
            last, n_swept = [], 0
        else:
            last, n_swept = large, min(cases // 3, _MOST_RUNGS * len(self.ladders()))

        n_small = cases - n_swept - len(last)
        for number, name in zip(range(n_small), self._turns(small), strict=False):
            yield self._trial(name, _extent(number / n_small), small, number)
        yield from self._swept(n_swept)
        for number, name in enumerate(last):
            yield self._trial(name, TINY, small, n_small + number)

    def fresh(self, names: list[str], extent: Extent, cases: int) -> Iterator[Trial]:
        """More problems of just this size, from those of these families that can have it."""
        usable = []
        for name in names:
            family = self.sized.get(name)
            if family and family.turns and not family.large and name != SEVERAL_CASES:
                states, steps = family.nearest_size(self.space.rules, *extent)
                if states <= extent.states and steps <= extent.steps:
                    usable.append(name)
        for number, name in zip(range(cases), self._turns(usable), strict=False):
            if instance := self._drawn(name, Dice("fresh", self.seed, *extent, number), extent):
                yield Trial(name, instance)

    def rung(self, ladder: Ladder, height: float) -> Trial:
        dice = Dice(*ladder.seed)
        single, level = ladder.sweep.draw(dice, self.space, ladder.variant, ladder.level(height))
        return Trial(ladder.family, self._as_given(single, dice, Batch.of_sweep), ladder, height, level)

    def variations(self, swept: list[Trial], cases: int) -> Iterator[Trial]:
        """These trials of sweeps in turn: a little harder, with other layouts, and with steps added at both ends."""
        for number, trial in zip(range(cases), itertools.cycle(swept)):
            ladder, dice = trial.ladder, Dice("variation", self.seed, number)
            assert ladder is not None
            single, _ = ladder.sweep.draw(dice, self.space, ladder.variant, ladder.level(min(1, trial.height + 0.01)))
            if not isinstance(single, Single):
                continue
            n_steps = single.complexity.steps
            before, after = (dice.sequence(dice.below(7), n_steps) for _ in range(2))
            steps = [*before, *range(n_steps), *after]
            varied = single.at_steps(steps[: self.space.rules.most_steps])
            if varied.is_valid(self.space) and self.suits(instance := self._as_given(varied, dice, Batch.of_sweep)):
                yield Trial(trial.family, instance)

    def _turns(self, names: list[str]) -> Iterator[str]:
        """Each family once, and then round after round, in which some have several turns and some none."""
        yield from names
        most_turns = max((self.sized[name].turns for name in names), default=0)
        one_round = [name for turn in range(most_turns) for name in names if self.sized[name].turns > turn]
        yield from itertools.cycle(one_round or names)

    def _trial(self, name: str, most: Extent, stand_ins: list[str], number: int) -> Trial:
        """From this family, or else from the first of the others that yields one."""
        dice = Dice("hunt", self.seed, number)
        for candidate in [name, *stand_ins] * _REDRAWS:
            extent = Extent(dice.between(2, most.states), dice.between(2, most.steps))
            if instance := self._drawn(candidate, dice, extent):
                return Trial(candidate, instance)
        raise InputError(f"the family {name} has no problem that suits this hunt")

    def _drawn(self, name: str, dice: Dice, extent: Extent) -> Instance | None:
        drawn = self.sized[name].instance_near(dice, self.space, *extent)
        if drawn and self.suits(instance := self._as_given(drawn, dice, Batch.around)):
            return instance
        return None

    def _as_given(self, instance: Instance, dice: Dice, batched: Callable[[Single, Space, Dice], Batch]) -> Instance:
        if self.space.batch and isinstance(instance, Single):
            instance = batched(instance, self.space, dice)
        return Scaled.around(instance, self.space, dice) if self.space.scaled else instance

    def ladders(self, round_number: int = 0) -> list[Ladder]:
        """Each sweep's first variant comes before any second one, for hunts too short to climb them all."""
        by_sweep = []
        for name, sweep in self.families.items():
            if isinstance(sweep, GradedFamily):
                seed = "sweep", self.seed, round_number, name
                variants = enumerate(sweep.variants(self.space))
                span = sweep.span(self.space)
                by_sweep.append([Ladder(name, sweep, variant, (*seed, number), *span) for number, variant in variants])
        return [ladder for ladders in itertools.zip_longest(*by_sweep) for ladder in ladders if ladder]

    def _swept(self, cases: int) -> Iterator[Trial]:
        """Rounds of all the ladders. Each is tried at its top, and at a random height in each stretch below."""
        left = cases
        rounds = map(self.ladders, itertools.count())
        while left:
            ladders = next(rounds)
            n_trials = min(left, _MOST_RUNGS * len(ladders))
            left -= n_trials
            for place, ladder in enumerate(ladders[:n_trials]):
                n_rungs = len(range(place, n_trials, len(ladders)))
                dice = Dice("heights", *ladder.seed)
                heights = [(stretch + dice.fraction()) / (n_rungs - 1) for stretch in range(n_rungs - 1)]
                for height in [*heights, 1]:
                    if trial := self._suitable_rung(ladder, height):
                        yield trial

    def _suitable_rung(self, ladder: Ladder, height: float) -> Trial | None:
        """At this height, or as little below it as need be."""
        while height >= 0:
            trial = self.rung(ladder, height)
            if self.suits(trial.instance):
                return trial
            height -= 0.05
        return None


def _extent(progress: float) -> Extent:
    """Most problems are tiny, since a failure among those needs little shrinking."""
    if progress < 0.7:
        return TINY
    return SMALL if progress < 0.9 else MEDIUM
