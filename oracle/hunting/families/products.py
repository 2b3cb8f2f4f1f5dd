"""HMMs of few digits in which two paths nearly tie, because two long products are nearly equal.

Two *contenders* each stay in their state. A symbol that one emits with weight a, and the other with weight b, moves
the lead by log(a/b) each time that it is seen. So we need whole numbers n, as few in all as there are steps, for which
Σ n × log(a/b) is nearly 0. Where an n is negative, the contenders swap that symbol's weights.

All arithmetic is on integers and decimals, so that a seed gives the same problem everywhere.
"""

import decimal
import itertools
import math
import operator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from ...formats.decimal_model import DecimalModel, Row
from ...judging.path.solving import solve_path
from ...judging.ranking.margin import margin_of
from ..dice import Dice
from ..space import exact_problem
from .family import Size

_MOST_RATIOS = 8
OTHER_SYMBOLS = 2  # one that both contenders emit alike, to fill the steps left over; and one for the rest of a row
USUAL_SYMBOLS = _MOST_RATIOS + OTHER_SYMBOLS
_MOST_DIGITS = 9
_LOG_DIGITS = 70


class _NearTie(NamedTuple):
    gap: int  # |Σ n × log(a/b)|; logs are in units of 10^-70 nats
    pairs: list[tuple[int, int]]  # each (a, b)
    logs: list[int]
    counts: Row  # each n


def near_products(dice: Dice, size: Size) -> DecimalModel:
    """The last two states are the contenders. No weight is 0, but leaving a contender costs more than any lead."""
    digits = min(size.most_digits, _MOST_DIGITS)
    scale = 10**digits
    n_ratios = min(size.symbols - OTHER_SYMBOLS, _MOST_RATIOS)
    tries = (_MOST_RATIOS // n_ratios) ** 2  # few ratios leave less to choose from, and are quick to search
    draws = [_weight_pairs(dice, n_ratios, scale - size.symbols) for _ in range(tries)]
    _, pairs, logs, counts = min(_closest(pairs, size.steps) for pairs in draws)
    if dice.below(2):  # so that either contender may win
        counts = tuple(-count for count in counts)

    def filled(length: int, given: dict[int, int], rest: int) -> Row:
        """With 1 where nothing is given, and what is left over at `rest`."""
        row = [given.get(place, 1) for place in range(length)]
        row[rest] += scale - sum(row)
        return tuple(row)

    others = range(size.states - 2)
    first, second = size.states - 2, size.states - 1
    even, spare = len(pairs), size.symbols - 1
    facing = [pair if count > 0 else pair[::-1] for pair, count in zip(pairs, counts, strict=True)]
    emitted: list[dict[int, int]] = [{} for _ in others]
    emitted += [dict(enumerate(weights)) for weights in zip(*facing, strict=True)]
    emission = tuple(filled(size.symbols, weights, spare) for weights in emitted)

    half = (scale - len(others)) // 2
    fork = filled(size.states, {first: half, second: half}, 0)
    transition = (*(fork for _ in others), filled(size.states, {}, first), filled(size.states, {}, second))

    moves = [log if count > 0 else -log for log, count in zip(logs, counts, strict=True)]
    observations = _neck_and_neck(dice, counts, moves)
    observations += [even] * (size.steps - len(observations))
    return DecimalModel(digits, fork, transition, emission, tuple(observations))


def with_level_end(dice: Dice, model: DecimalModel) -> DecimalModel:
    """End weights that differ would settle the contest."""
    return replace(model, end=(max(model.end),) * model.n_states) if model.end else model


def gap_of(model: DecimalModel) -> Fraction:
    """The nats by which the best path is ahead of the runner-up, as the exact solver finds it."""
    margin = margin_of(solve_path(exact_problem(model)))
    assert margin and margin.nats
    return margin.nats


def with_other_winner(model: DecimalModel) -> DecimalModel:
    *others, first, second = model.emission
    return replace(model, emission=(*others, second, first))


def _weight_pairs(dice: Dice, most: int, room: int) -> list[tuple[int, int]]:
    """Pairs (a, b) with b < a, whose larger weights fit in a row. The a are distinct primes, so nothing ties."""
    primes: list[int] = []
    for number in itertools.count(max(2, dice.between(room // (4 * most), room // (2 * most)))):
        if len(primes) == most or sum(primes) + number - len(primes) - 1 > room:  # `room` is on top of a 1 for each
            break
        if all(number % divisor for divisor in range(2, math.isqrt(number) + 1)):
            primes.append(number)
    return [(prime, prime - dice.between(1, min(1 + prime // 5, 9))) for prime in primes]


def _log(weight: int) -> int:
    context = decimal.Context(prec=_LOG_DIGITS + 5, rounding=decimal.ROUND_HALF_EVEN, Emin=-999, Emax=999, traps=[])
    return int(context.scaleb(context.ln(weight), _LOG_DIGITS))


def _closest(pairs: list[tuple[int, int]], steps: int) -> _NearTie:
    """By lattice reduction. A vector is the counts and then their lead, which weighs more in its length each round."""
    logs = [_log(high) - _log(low) for high, low in pairs]
    basis = [(*(int(other == log) for other in logs), log) for log in logs]

    def fits(vector: Row) -> bool:
        return sum(map(abs, vector[:-1])) <= steps

    closest = min(basis, key=lambda vector: vector[-1])
    unit = max(logs)
    while any(map(fits, basis)) and len(basis) > 1 and unit:
        _reduce(basis, unit)
        for (one, other), times in itertools.product(itertools.permutations(basis, 2), (-1, 0, 1)):
            if abs(one[-1] - times * other[-1]) < abs(closest[-1]) and fits(vector := _less(one, times, other)):
                closest = vector
        unit //= 4
    return _NearTie(abs(closest[-1]), pairs, logs, closest[:-1])


def _reduce(basis: list[Row], unit: int) -> None:
    """Shorten the vectors by multiples of each other, while any can be. A lead of `unit` weighs as a count of 1."""

    def dot(one: Row, other: Row) -> int:
        product: int = sum(map(operator.mul, one[:-1], other[:-1])) * unit * unit + one[-1] * other[-1]
        return product

    is_reduced = False
    while not is_reduced:
        is_reduced = True
        for place, other in enumerate(basis):
            square = dot(other, other)
            for index, one in enumerate(basis):
                if index != place and 2 * abs(overlap := dot(one, other)) > square:
                    basis[index] = _less(one, (2 * overlap + square) // (2 * square), other)
                    is_reduced = False


def _less(one: Row, times: int, other: Row) -> Row:
    return tuple(first - times * second for first, second in zip(one, other, strict=True))


def _neck_and_neck(dice: Dice, counts: Row, moves: list[int]) -> list[int]:
    """Each symbol as often as its count says, in an order that keeps the lead within one move of 0."""
    symbols = dice.shuffled([symbol for symbol, count in enumerate(counts) for _ in range(abs(count))])
    raising = [symbol for symbol in symbols if moves[symbol] > 0]
    lowering = [symbol for symbol in symbols if moves[symbol] < 0]
    lead = 0
    ordered = []
    while raising or lowering:
        ordered.append((lowering if lowering and (lead > 0 or not raising) else raising).pop())
        lead += moves[ordered[-1]]
    return ordered
