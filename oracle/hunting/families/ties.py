"""HMMs whose best paths tie, nearly tie, or surely do not."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.ties import TIE_RULES

from ...formats.decimal_model import DecimalModel, Matrix, Row
from ...judging.path.solving import SolvedPath, solve_path
from ...model.building.problem import build_problem
from ..dice import Dice
from .family import Size
from .ordinary import random_model, widened

_REDRAWS = 30


def level_ties(dice: Dice, size: Size, pattern: Row | None = None, digits: int = 2) -> DecimalModel:
    """Every row is a shuffle of one pattern, and every state emits alike.

    So all optimal paths multiply the same factors in the same order, and no float solver can tell them apart.
    """
    digits = size.digits(digits)
    scale = 10**digits
    if pattern is None:
        pattern = _two_equal_leaders(dice, size.states, scale)
    start = tuple(dice.shuffled(pattern))
    transition = tuple(tuple(dice.shuffled(pattern)) for _ in range(size.states))
    emission = (dice.row(size.symbols, scale),) * size.states
    return DecimalModel(digits, start, transition, emission, dice.sequence(size.steps, size.symbols))


def _two_equal_leaders(dice: Dice, length: int, total: int) -> Row:
    others = length - 2
    if others:
        high = min(total * 2 // 5, (total - others) // 2)
    else:
        high = total // 2
    return high, high, *dice.row(others, total - 2 * high)


def split_ties(dice: Dice, size: Size) -> DecimalModel:
    """Two states have the same moves onward. One is x:y as easy to enter, and y:x as likely to emit symbol 0."""
    model = random_model(dice, size, digits=2)
    scale, percent = model.scale, model.scale // 100
    first, second, *others = dice.shuffled(range(size.states))
    x = dice.pick([1, 2, 3, 4, 6, 7, 8, 9])
    y = 10 - x

    def entering() -> Row:
        if others:
            most = min(9, (scale - len(others)) // (10 * percent))
            share = percent * dice.between(5, most)
        else:
            share = percent * 10
        weights = dict(zip(others, dice.row(len(others), scale - 10 * share), strict=True))
        weights[first] = x * share
        weights[second] = y * share
        return tuple(weights[state] for state in range(size.states))

    def emitting(weight: int) -> Row:
        return weight, *dice.row(size.symbols - 1, scale - weight)

    transition = [entering() for _ in range(size.states)]
    transition[second] = transition[first]

    share = percent * dice.between(3, min(10, (scale - size.symbols) // (9 * percent)))
    emission = list(model.emission)
    emission[first] = emitting(y * share)
    emission[second] = emitting(x * share)

    # Half of the observations become symbol 0.
    observations = tuple(symbol if dice.below(2) else 0 for symbol in model.observations)
    return DecimalModel(model.digits, entering(), tuple(transition), tuple(emission), observations)


def near_ties(dice: Dice, size: Size, digits: int) -> DecimalModel:
    """Split ties, with each state's chance of symbol 0 moved by a few units in a far decimal place."""
    model = split_ties(dice, size)
    factor = 10 ** (digits - model.digits)
    model = replace(model.with_rows(widened(row, factor) for row in model.rows), digits=digits)
    nudges = dice.shuffled(range(-(size.states // 2), (size.states + 1) // 2))
    emission = []
    for (first, second, *others), nudge in zip(model.emission, nudges, strict=True):
        emission.append((first + nudge, second - nudge, *others))
    return replace(model, emission=tuple(emission))


def if_tied(dice: Dice, model: DecimalModel) -> DecimalModel | None:
    return model if solved_exactly(model).count > 1 else None


def if_rules_differ(dice: Dice, model: DecimalModel) -> DecimalModel | None:
    optima = solved_exactly(model).optima
    paths = {optima.path(rule).tobytes() for rule in TIE_RULES.values()}
    return model if len(paths) == len(TIE_RULES) else None


def without_ties(dice: Dice, model: DecimalModel) -> DecimalModel | None:
    """Draw the observations at contested steps again, until there are none."""
    for _ in range(_REDRAWS):
        optima = solved_exactly(model).optima
        assert isinstance(optima, Optima)
        contested = sorted(set(optima.path_set.contested.tolist()))
        if not contested:
            return model
        observations = list(model.observations)
        for step in contested:
            if step < model.n_steps:
                observations[step] = dice.below(model.n_symbols)
        model = replace(model, observations=tuple(observations))
    return None


def solved_exactly(model: DecimalModel) -> SolvedPath:
    def table(weights: Row | Matrix) -> Table:
        array = np.array(weights, object)
        numbers = {weight: number for number, weight in enumerate(dict.fromkeys(array.flat))}
        keys = np.array([numbers[weight] for weight in array.flat]).reshape(array.shape)
        return Table(keys, False, tuple(Fraction(weight, model.scale) for weight in numbers))

    tables = {name: table(weights) for name, weights in model.tables.items()}
    return solve_path(build_problem(**tables, observations=np.array(model.observations)))
