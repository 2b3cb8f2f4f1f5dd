"""The two kinds of family: one is drawn at a size, and the other, a sweep, at a level of difficulty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from ...base.wording import counted
from ...formats.rules import Rules
from ..dice import Dice
from ..instances.instance import Decodable
from ..space import Space

Model = TypeVar("Model")

NEEDS_ZEROS = "it needs zeros, and every probability must be positive"


class Size(NamedTuple):
    states: int
    symbols: int
    steps: int
    most_digits: int
    rules: Rules = Rules()  # for what else the format demands

    def digits(self, wanted: int) -> int:
        """At least enough for positive rows with some variety, if the format has them."""
        longest_row = max(self.states, self.symbols)
        enough = len(str(2 * longest_row))
        return min(max(wanted, enough), self.most_digits)


@dataclass(frozen=True)
class Family(Generic[Model]):
    aim: str
    draw: Callable[[Dice, Size], Model]
    least_states: int = 2
    spare_states: Callable[[Rules], int] = lambda _: 0  # needed as well, under some rules
    most_states: int | None = None
    least_steps: Callable[[Rules], int] = lambda _: 1
    least_symbols: int = 1
    least_digits: int = 1
    has_zeros: bool = False
    has_no_path: bool = False
    has_rare_ties: bool = False  # so a hunt gives it equal end weights, and multiplies all its weights alike
    states: Callable[[Rules], int] | None = None  # where the size is the point
    steps: Callable[[Rules], int] | None = None
    symbols: Callable[[Rules], int] | None = None
    finish: Callable[[Dice, Model], Model | None] | None = None  # None from it means draw again
    large: bool = False  # a hunt tries it once, at the end
    turns: int = 1  # in each round of a hunt; with 0 it is tried just once

    def obstacle(self, rules: Rules, states: int | None = None, steps: int | None = None) -> str | None:
        """Why it cannot be drawn under these rules, at this size if one is given."""
        if self.has_zeros and rules.positive:
            return NEEDS_ZEROS
        if self.has_no_path and (rules.possible or not rules.no_path):
            return "it needs a layout with `no-path=`, and without `possible`"
        if reason := digits_obstacle(self.least_digits, rules):
            return reason
        if self.states and self.states(rules) == 1 and states not in (None, 1):
            return "it has exactly one state"
        if self.steps and self.steps(rules) == 1 and steps not in (None, 1):
            return "it has exactly one step"
        for most in rules.most_states, rules.longest_row, self.most_states:
            if reason := size_obstacle("state", states, self._fewest_states(rules), most):
                return reason
        if reason := size_obstacle("symbol", None, self.least_symbols, rules.most_symbols):
            return reason
        return size_obstacle("step", steps, self.least_steps(rules), rules.most_steps)

    def nearest_size(self, rules: Rules, states: int, steps: int) -> tuple[int, int]:
        """The states and steps nearest to these that it can have."""
        states = max(self.states(rules) if self.states else states, self._fewest_states(rules))
        steps = self.steps(rules) if self.steps else max(steps, self.least_steps(rules))
        return min(states, rules.most_states or states), min(steps, rules.most_steps or steps)

    def _fewest_states(self, rules: Rules) -> int:
        return max(self.least_states + self.spare_states(rules), self.least_symbols if rules.square_emission else 1)


class Rung(NamedTuple):
    """A sweep's problem at one level."""

    instance: Decodable  # one sequence, unless the sweep is over batches
    level: float  # as built, which few decimal places can move from the level asked for


@dataclass(frozen=True)
class GradedFamily:
    """One trap at any level of difficulty. The same dice give the same layout at every level."""

    aim: str
    wording: Callable[[float], str]  # a level, as it follows "fails with"
    draw: Callable[[Dice, Space, Any, float], Rung]  # from a variant and a level
    span: Callable[[Space], tuple[float, float]]  # the easiest level and the hardest
    variants: Callable[[Space], Sequence[Any]] = lambda _: [None]
    least_states: Callable[[Space], int] = lambda _: 2
    least_digits: int = 2
    has_zeros: bool = False
    whole: bool = False  # its levels are counts

    def obstacle(self, space: Space) -> str | None:
        rules = space.rules
        if self.has_zeros and rules.positive:
            return NEEDS_ZEROS
        return (
            digits_obstacle(self.least_digits, rules)
            or size_obstacle("state", space.states, self.least_states(space), rules.most_states)
            or size_obstacle("state", space.states, 1, rules.longest_row)
            or size_obstacle("symbol", None, 3, rules.most_symbols)
            or size_obstacle("step", None, 5, rules.most_steps)
        )


def digits_obstacle(least: int, rules: Rules) -> str | None:
    if rules.most_digits is not None and least > rules.most_digits:
        return f"it needs {least} decimal places, and there are only {rules.most_digits}"
    return None


def size_obstacle(noun: str, asked: int | None, least: int, most: int | None) -> str | None:
    needed = max(least, asked or 0)
    if most is not None and needed > most:
        return f"{counted(needed, noun)} would be needed, and at most {most:,} are allowed"
    if asked is not None and asked < least:
        return f"it needs at least {counted(least, noun)}"
    return None
