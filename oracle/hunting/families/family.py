"""The two kinds of family: one is drawn at a size, and the other, a sweep, at a level of difficulty."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

from ...base.wording import counted
from ...formats.rules import Rules
from ..dice import Dice
from ..instances.instance import Instance
from ..space import Space

ATTEMPTS = 200  # to draw a problem that will do


class Size(NamedTuple):
    states: int
    symbols: int
    steps: int
    space: Space = Space(Rules())  # for what else is demanded

    @property
    def rules(self) -> Rules:
        return self.space.rules

    def digits(self, wanted: int) -> int:
        """At least enough for positive rows with some variety, if the format has them."""
        longest_row = max(self.states, self.symbols)
        digits = max(wanted, len(str(2 * longest_row)))
        return min(digits, self.rules.most_digits or digits)


@dataclass(frozen=True)
class Needs:
    """What a family of either kind is for, and the room that it needs."""

    aim: str
    _: KW_ONLY
    least_states: int = 2
    spare_states: Callable[[Rules], int] = lambda _: 0  # needed as well, under some rules
    most_states: int | None = None
    least_steps: Callable[[Rules], int] = lambda _: 1
    least_symbols: int = 1
    least_digits: int = 1
    has_zeros: bool = False
    has_no_path: bool = False

    def obstacle(self, rules: Rules, states: int | None = None, steps: int | None = None) -> str | None:
        """Why it cannot be drawn under these rules, at this size if one is given."""
        if self.has_zeros and rules.positive:
            return "it needs zeros, and every probability must be positive"
        if self.has_no_path and (rules.possible or not rules.no_path):
            return "it needs a layout with `no-path=`, and without `possible`"
        if rules.most_digits is not None and self.least_digits > rules.most_digits:
            return f"it needs {self.least_digits} decimal places, and there are only {rules.most_digits}"
        for most in rules.most_states, rules.longest_row, self.most_states:
            if reason := size_obstacle("state", states, self.fewest_states(rules), most):
                return reason
        if reason := size_obstacle("symbol", None, self.least_symbols, rules.most_symbols):
            return reason
        return size_obstacle("step", steps, self.least_steps(rules), rules.most_steps)

    def fewest_states(self, rules: Rules) -> int:
        return max(self.least_states + self.spare_states(rules), self.least_symbols if rules.square_emission else 1)


@dataclass(frozen=True)
class Family(Needs):
    draw: Callable[[Dice, Size], Any]
    states: Callable[[Rules], int] | None = None  # where the size is the point
    steps: Callable[[Rules], int] | None = None
    large: bool = False  # a hunt tries it once, at the end
    turns: int = 1  # in each round of a hunt; with 0 it is tried just once

    def obstacle(self, rules: Rules, states: int | None = None, steps: int | None = None) -> str | None:
        if self.states and self.states(rules) == 1 and states not in (None, 1):
            return "it has exactly one state"
        if self.steps and self.steps(rules) == 1 and steps not in (None, 1):
            return "it has exactly one step"
        return super().obstacle(rules, states, steps)

    def nearest_size(self, rules: Rules, states: int, steps: int) -> tuple[int, int]:
        """The states and steps nearest to these that it can have."""
        states = max(self.states(rules) if self.states else states, self.fewest_states(rules))
        steps = self.steps(rules) if self.steps else max(steps, self.least_steps(rules))
        return min(states, rules.most_states or states), min(steps, rules.most_steps or steps)

    def instance_near(self, dice: Dice, space: Space, states: int, steps: int) -> Instance | None:
        """As near to this size as it can be, or None if it yields none."""
        states, steps = self.nearest_size(space.rules, states, steps)
        return self.instance(dice, space, space.states or states, steps)

    def instance(self, dice: Dice, space: Space, states: int, steps: int) -> Instance | None:
        drawn = (self.draw(dice, Size(states, states, steps, space)) for _ in range(ATTEMPTS))
        return next((instance for instance in drawn if instance.is_valid(space)), None)


class Rung(NamedTuple):
    """A sweep's problem at one level."""

    instance: Instance  # one sequence, unless the sweep is over batches
    level: float  # as built, which few decimal places can move from the level asked for


def first_free_state(rules: Rules) -> int:
    """State 0 can have no part in a trap where its row is also the start."""
    return 1 if rules.start == "first row" else 0


@dataclass(frozen=True)
class GradedFamily(Needs):
    """One trap at any level of difficulty. The same dice give the same layout at every level."""

    wording: Callable[[Any], str]  # a level, as it follows "fails with"
    draw: Callable[[Dice, Space, Any, Any], Rung]  # from a variant and a level
    span: Callable[[Space], tuple[float, float]]  # the easiest level and the hardest
    variants: Callable[[Space], Sequence[Any]] = lambda _: [None]
    whole: bool = False  # its levels are counts, and so are ints
    _: KW_ONLY
    spare_states: Callable[[Rules], int] = first_free_state
    least_steps: Callable[[Rules], int] = lambda _: 5
    least_symbols: int = 3
    least_digits: int = 2


def size_obstacle(noun: str, asked: int | None, least: int, most: int | None) -> str | None:
    needed = max(least, asked or 0)
    if most is not None and needed > most:
        return f"{counted(needed, noun)} would be needed, and at most {most:,} are allowed"
    if asked is not None and asked < least:
        return f"it needs at least {counted(least, noun)}"
    return None
