"""HMMs with everyday numbers. All arithmetic is on integers, so that a seed gives the same problem everywhere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...formats.decimal_model import DecimalModel, Row
from ..dice import Dice
from .family import Size


def random_model(dice: Dice, size: Size, digits: int | None = None) -> DecimalModel:
    if digits is None:
        digits = dice.pick([1, 2, 2, 3, 4])
    digits = size.digits(digits)
    start = dice.row(size.states, 10**digits)
    transition = tuple(dice.row(size.states, 10**digits) for _ in range(size.states))
    emission = tuple(dice.row(size.symbols, 10**digits) for _ in range(size.states))
    return DecimalModel(digits, start, transition, emission, dice.sequence(size.steps, size.symbols))


def zeros(dice: Dice, size: Size) -> DecimalModel:
    def half_or_more(length: int, most: int) -> list[int]:
        places = dice.shuffled(range(length))
        return places[: dice.between((length + 1) // 2, most)]

    return _walked(
        dice,
        size,
        successors=lambda _: half_or_more(size.states, size.states - 1),
        symbols=lambda: half_or_more(size.symbols, size.symbols),
    )


def left_to_right(dice: Dice, size: Size) -> DecimalModel:
    def stay_or_advance(state: int) -> list[int]:
        return list(range(state, min(state + 2, size.states)))

    return _walked(dice, size, stay_or_advance)


def unreachable(dice: Dice, size: Size) -> DecimalModel:
    """No start and no move leads to one of the states."""
    reachable = dice.shuffled(range(size.states))[1:]
    return _walked(dice, size, successors=lambda _: reachable)


def few_paths(dice: Dice, size: Size) -> DecimalModel:
    """State 0 has two moves, as has the start, and every other state has one."""

    def successors(state: int) -> list[int]:
        return dice.shuffled(range(size.states))[: 1 if state else 2]

    return _walked(dice, size, successors)


def dead_end(dice: Dice, size: Size) -> DecimalModel:
    """Few moves, and one symbol for each state. The observations are not from a walk, so most often none fits them."""

    def successors(_: int) -> list[int]:
        return dice.shuffled(range(size.states))[: dice.between(1, 2)]

    model = _walked(dice, size, successors, symbols=lambda: [dice.below(size.symbols)])
    step = dice.below(size.steps)
    return replace(model, observations=(*model.observations[:step], *dice.sequence(size.steps - step, size.symbols)))


def filled(length: int, total: int, least: int, rest: Sequence[int], given: Mapping[int, int] | None = None) -> Row:
    """A row with the least weight wherever none is given. The places in `rest` share what is left of the total."""
    row = [least] * length
    for place, weight in (given or {}).items():
        row[place] = weight
    share, remainder = divmod(total - sum(row), len(rest))
    for turn, place in enumerate(rest):
        row[place] += share + 1 if turn < remainder else share
    return tuple(row)


def widened(row: Row, factor: int) -> Row:
    return tuple(weight * factor for weight in row)


def _walked(
    dice: Dice, size: Size, successors: Callable[[int], list[int]], symbols: Callable[[], list[int]] | None = None
) -> DecimalModel:
    """Rows that are positive only in given places, with observations from a walk, so that a path is possible."""
    digits = size.digits(dice.pick([1, 2]))
    scale = 10**digits
    transition = tuple(dice.row_on(successors(state), size.states, scale) for state in range(size.states))
    emitted = symbols or (lambda: list(range(size.symbols)))
    emission = tuple(dice.row_on(emitted(), size.symbols, scale) for _ in range(size.states))
    start = dice.row_on(successors(0), size.states, scale)

    onward, observations = start, []
    for _ in range(size.steps):
        state = dice.pick(_positive_places(onward))
        observations.append(dice.pick(_positive_places(emission[state])))
        onward = transition[state]
    return DecimalModel(digits, start, transition, emission, tuple(observations))


def _positive_places(row: Row) -> list[int]:
    return [place for place, weight in enumerate(row) if weight]
