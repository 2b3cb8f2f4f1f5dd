"""HMMs with overwhelming evidence, late evidence or very many states or symbols."""

import math
from dataclasses import replace

from ...formats.decimal_model import DecimalModel, Row
from ...formats.rules import Rules
from ..dice import Dice
from .family import Size
from .ordinary import filled, random_model, widened

_OVERWHELMING = 400  # decimal places: 921 nats, more than the 745 between 1 and the smallest float64


def overwhelming_steps(rules: Rules) -> int:
    """The fewest steps that can hold overwhelming evidence."""
    places_in_a_step = max(1, (rules.most_digits or _OVERWHELMING) - 1)
    return max(2, math.ceil(_OVERWHELMING / places_in_a_step))


def underflow(dice: Dice, size: Size) -> DecimalModel | None:
    """A lone symbol has probability 1."""
    return _with_rare_symbol(dice, size, size.steps) if size.symbols > 1 else None


def forbidden(dice: Dice, size: Size) -> DecimalModel:
    """All the evidence is for a state that cannot be entered. Symbol 1 comes first, for formats with no start."""
    model = _with_rare_symbol(dice, size, size.steps - 1)
    barred = dice.between(1, size.states - 1)
    open_states = [state for state in range(size.states) if state != barred]
    coarse_scale = 10 ** size.digits(1)

    def avoiding() -> Row:
        row = dice.row_on(open_states, size.states, coarse_scale)
        return widened(row, model.scale // coarse_scale)

    transition = [avoiding() for _ in range(size.states)]
    transition[barred] = dice.row_on([barred], size.states, model.scale)
    emission = list(model.emission)
    emission[barred] = dice.row_on([0], size.symbols, model.scale)
    observations = 1, *model.observations[1:]
    return DecimalModel(model.digits, avoiding(), tuple(transition), tuple(emission), observations)


def late_evidence(dice: Dice, size: Size) -> DecimalModel:
    """From state 0 the walk joins one of two sticky states. One leads all the way, and the last step overturns it."""
    digits = size.digits(len(str(size.steps)) + len(str(size.states)) + 1)
    leader, winner = dice.shuffled(range(1, size.states))[:2]
    fork = filled(size.states, 10**digits, 1, [leader, winner])
    sticky = [filled(size.states, 10**digits, 1, [state]) for state in range(1, size.states)]
    usual = filled(size.symbols, 10**digits, 1, [0])
    emission = [usual] * size.states
    emission[winner] = usual[0] - 1, 2, *usual[2:]
    observations = (0,) * (size.steps - 1) + (1,)
    return DecimalModel(digits, fork, (fork, *sticky), tuple(emission), observations)


def many_states(dice: Dice, size: Size) -> DecimalModel:
    """The best path stays in the last state, whose number does not fit in a byte."""
    digits = size.digits(4)
    scale = 10**digits
    rows = [(*dice.row(size.states - 1, scale // 2), scale // 2) for _ in range(4)]
    emission = [dice.row(size.symbols, scale) for _ in range(size.states - 1)]
    sure_of_symbol_0 = filled(size.symbols, scale, 1, [0])
    transition = tuple(dice.pick(rows) for _ in range(size.states))
    return DecimalModel(digits, rows[0], transition, (*emission, sure_of_symbol_0), (0,) * size.steps)


def many_symbols(dice: Dice, size: Size) -> DecimalModel:
    """Only the last symbol is seen, whose number does not fit in a byte. State 0 is sure of symbol 0, and so loses."""
    model = random_model(dice, size, digits=4)
    sure_of_symbol_0 = filled(size.symbols, model.scale, 1, [0])
    emission = (sure_of_symbol_0, *[sure_of_symbol_0[::-1]] * (size.states - 1))
    return replace(model, emission=emission, observations=(size.symbols - 1,) * size.steps)


def _with_rare_symbol(dice: Dice, size: Size, steps: int) -> DecimalModel:
    """Every state emits symbol 0 so rarely that this many steps of it are overwhelming."""
    model = random_model(dice, size, digits=2)
    digits = max(model.digits, math.ceil(_OVERWHELMING / steps)) + 1
    factor = 10 ** (digits - model.digits)
    transition = tuple(widened(row, factor) for row in model.transition)
    emission = []
    for _ in range(size.states):
        rare = dice.between(1, 9)
        second, *others = widened(dice.row(size.symbols - 1, model.scale), factor)
        emission.append((rare, second - rare, *others))
    return DecimalModel(digits, widened(model.start, factor), transition, tuple(emission), (0,) * size.steps)
