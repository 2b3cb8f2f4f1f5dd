"""HMMs of few digits in which two paths nearly tie, because two long products are nearly equal.

Two *contenders* each stay in their state. A symbol that one emits with weight a, and the other with weight b, moves
the lead by log(a/b) each time that it is seen. So we need whole numbers n, as few in all as there are steps, for which
Σ n × log(a/b) is nearly 0. Where an n is negative, the contenders swap that symbol's weights.

With few symbols there are few such ratios, and more states make up for that. Each contender then goes round a cycle of
states, in step with the other, and each *phase* of the cycle has ratios of its own.

All arithmetic is on integers and decimals, so that a seed gives the same problem everywhere.
"""

import decimal
import itertools
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from ...formats.decimal_model import DecimalModel, Matrix, Row
from ...formats.rules import Rules
from ...judging.ranking.margin import margin_of
from ..dice import Dice
from .family import Size, first_free_state
from .ordinary import filled
from .ties import solved_exactly

FEWEST_RATIOS, MOST_RATIOS = 2, 8
_OTHER_SYMBOLS = 2  # one that both contenders emit alike, to fill the steps left over; and one for the rest of a row
_FEWEST_TURNS = 3  # round a cycle
_MOST_DIGITS = 9
_LOG_DIGITS = 70
_BASES = 2, 3, 5, 7


class _NearTie(NamedTuple):
    gap: int  # |Σ n × log(a/b)|; logs are in units of 10^-70 nats
    pairs: list[tuple[int, int]]  # each (a, b)
    logs: list[int]
    counts: Row  # each n


@dataclass(frozen=True)
class _Cycle:
    """The ratios are dealt out to the phases in turn."""

    size: Size
    n_phases: int  # that have ratios

    @property
    def length(self) -> int:
        return _cycle_length(self.n_phases, self.size.rules)

    def visits(self, phase: int) -> int:
        return len(range(phase, self.size.steps, self.length))

    def has_room(self, counts: Sequence[int]) -> bool:
        phases = range(self.n_phases)
        return all(sum(map(abs, counts[phase :: self.n_phases])) <= self.visits(phase) for phase in phases)

    def can_be_filled(self, counts: Sequence[int]) -> bool:
        """Of two symbols, the second undoes the first. So the steps left over must come in pairs."""
        return self.size.symbols > 2 or all((self.visits(phase) - n) % 2 == 0 for phase, n in enumerate(counts))

    def basis(self, n_ratios: int) -> list[Row]:
        """Of a lattice that has all the counts that can be filled."""
        stride = 1 if self.size.symbols > 2 else 2
        basis = [tuple(stride * (other == ratio) for other in range(n_ratios)) for ratio in range(n_ratios)]
        odd = tuple(self.visits(phase) % 2 for phase in range(self.n_phases))
        if stride == 2 and 1 in odd:
            basis[odd.index(1)] = odd
        return basis


def _cycle_length(n_phases: int, rules: Rules) -> int:
    """If paths may start anywhere, one more phase emits only the last symbol, and so ends those out of step."""
    return n_phases + (n_phases > 1 and rules.start == "uniform")


def usual_symbols(rules: Rules) -> int:
    return min(MOST_RATIOS + _OTHER_SYMBOLS, rules.most_symbols or MOST_RATIOS + _OTHER_SYMBOLS)


def states_for(n_ratios: int, rules: Rules) -> int:
    if rules.square_emission:
        return n_ratios + _OTHER_SYMBOLS
    n_phases = math.ceil(n_ratios / _ratios_in_a_phase(usual_symbols(rules)))
    return 2 * _cycle_length(n_phases, rules) + first_free_state(rules)


def fewest_steps(rules: Rules) -> int:
    return max(4, _FEWEST_TURNS * (states_for(FEWEST_RATIOS, rules) // 2))


def _ratios_in_a_phase(n_symbols: int) -> int:
    return max(1, n_symbols - _OTHER_SYMBOLS)


def near_products(dice: Dice, size: Size) -> DecimalModel:
    """The last states are the contenders', two for each phase."""
    digits = size.digits(_MOST_DIGITS)
    scale = 10**digits
    in_a_phase = _ratios_in_a_phase(size.symbols)
    longest = min((size.states - first_free_state(size.rules)) // 2, size.steps // _FEWEST_TURNS)
    n_phases = 1 if size.rules.positive else max(1, longest - (size.rules.start == "uniform"))
    n_ratios = min(n_phases * in_a_phase, MOST_RATIOS)
    tries = (MOST_RATIOS // n_ratios) ** 2  # few ratios leave less to choose from, and are quick to search
    draws = [_weight_pairs(dice, n_ratios, scale, size.symbols) for _ in range(tries)]

    def cycle_for(pairs: list[tuple[int, int]]) -> _Cycle:
        return _Cycle(size, math.ceil(len(pairs) / in_a_phase))

    tie = min(_closest(pairs, cycle_for(pairs)) for pairs in draws)
    if dice.below(2):  # so that either contender may win
        tie = tie._replace(counts=tuple(-count for count in tie.counts))
    cycle = cycle_for(tie.pairs)
    return DecimalModel(digits, *_tables(tie, cycle, scale), _observations(dice, tie, cycle))


def _tables(tie: _NearTie, cycle: _Cycle, scale: int) -> tuple[Row, Matrix, Matrix]:
    """With one phase no weight is 0, but leaving a contender costs more than any lead. Zeros keep a cycle in step."""
    size = cycle.size
    least = 1 if cycle.length == 1 else 0
    n_others, spare = size.states - 2 * cycle.length, size.symbols - 1
    half = (scale - least * n_others) // 2
    fork = filled(size.states, scale, least, [0], {n_others: half, n_others + 1: half})
    following = [n_others + (place + 2) % (2 * cycle.length) for place in range(2 * cycle.length)]
    transition = [fork] * n_others + [filled(size.states, scale, least, [state]) for state in following]

    facing = [pair if count > 0 else pair[::-1] for pair, count in zip(tie.pairs, tie.counts, strict=True)]
    emission = [filled(size.symbols, scale, least, [spare])] * size.states
    for phase in range(cycle.n_phases):
        for contender, weights in enumerate(zip(*facing[phase :: cycle.n_phases], strict=True)):
            emission[n_others + 2 * phase + contender] = filled(
                size.symbols, scale, 1, [spare], dict(enumerate(weights))
            )
    return fork, tuple(transition), tuple(emission)


def _observations(dice: Dice, tie: _NearTie, cycle: _Cycle) -> Row:
    size = cycle.size
    moves = [log if count > 0 else -log for log, count in zip(tie.logs, tie.counts, strict=True)]
    observations = [size.symbols - 1] * size.steps
    for phase in range(cycle.n_phases):
        own = slice(phase, None, cycle.n_phases)
        filling = itertools.cycle([0, 1] if size.symbols == 2 else [len(moves[own])])
        symbols = itertools.chain(_neck_and_neck(dice, tie.counts[own], moves[own]), filling)
        observations[phase :: cycle.length] = itertools.islice(symbols, cycle.visits(phase))
    return tuple(observations)


def with_level_end(dice: Dice, model: DecimalModel) -> DecimalModel:
    """End weights that differ would settle the contest."""
    return replace(model, end=(max(model.end),) * model.n_states) if model.end else model


def gap_of(model: DecimalModel) -> Fraction:
    """The nats by which the best path is ahead of the runner-up, as the exact solver finds it."""
    margin = margin_of(solved_exactly(model))
    assert margin and margin.nats
    return margin.nats


def with_other_winner(model: DecimalModel) -> DecimalModel:
    """The contenders swap what they emit. The other states all emit alike, so they may swap too."""
    rows, first = list(model.emission), model.n_states % 2
    rows[first::2], rows[first + 1 :: 2] = rows[first + 1 :: 2], rows[first::2]
    return replace(model, emission=tuple(rows))


def _weight_pairs(dice: Dice, most: int, scale: int, n_symbols: int) -> list[tuple[int, int]]:
    """Pairs (a, b) with b < a. The a are distinct primes, so nothing ties."""
    if n_symbols == 2:  # one contender's row is the other's backwards
        nearest = itertools.islice(filter(_is_prime, range(scale // 2 + 1, scale)), MOST_RATIOS + 2)
        return [(prime, scale - prime) for prime in dice.shuffled(list(nearest))[:most]]
    room = scale - n_symbols  # for the larger weights, on top of a 1 for each symbol
    primes: list[int] = []
    for number in itertools.count(max(2, dice.between(room // (4 * most), room // (2 * most)))):
        if len(primes) == most or sum(primes) + number - len(primes) - 1 > room:
            break
        if _is_prime(number):
            primes.append(number)
    return [(prime, prime - dice.between(1, min(1 + prime // 5, 9))) for prime in primes]


def _is_prime(number: int) -> bool:
    """Miller and Rabin's test. With these bases it is certain from 2 to 3 × 10^9, which is past any weight."""
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    odd = (number - 1) >> twos
    return number in _BASES or all(
        pow(base, odd, number) == 1 or any(pow(base, odd << shift, number) == number - 1 for shift in range(twos))
        for base in _BASES
    )


def _log(weight: int) -> int:
    context = decimal.Context(prec=_LOG_DIGITS + 5, rounding=decimal.ROUND_HALF_EVEN, Emin=-999, Emax=999, traps=[])
    return int(context.scaleb(context.ln(weight), _LOG_DIGITS))


def _closest(pairs: list[tuple[int, int]], cycle: _Cycle) -> _NearTie:
    """By lattice reduction. A vector is the counts and then their lead, which weighs more in its length each round."""
    logs = [_log(high) - _log(low) for high, low in pairs]
    basis = [[*counts, sum(map(operator.mul, counts, logs))] for counts in cycle.basis(len(pairs))]

    def fits(vector: list[int]) -> bool:
        return cycle.has_room(vector[:-1]) and cycle.can_be_filled(vector[:-1])

    closest = min(filter(fits, basis), key=lambda vector: vector[-1])
    unit, zero = max(logs), [0] * len(closest)
    while any(cycle.has_room(vector[:-1]) for vector in basis) and len(basis) > 1 and unit:
        _reduce(basis, unit)
        for (one, other), times in itertools.product(itertools.combinations([*basis, zero], 2), (-1, 1)):
            if abs(one[-1] - times * other[-1]) < abs(closest[-1]) and fits(vector := _less(one, times, other)):
                closest = vector
        unit //= 4
    return _NearTie(abs(closest[-1]), pairs, logs, tuple(closest[:-1]))


def _reduce(basis: list[list[int]], unit: int) -> None:
    """Shorten the vectors by multiples of each other, while any can be. A lead of `unit` weighs as a count of 1."""
    square, parts = unit * unit, [(vector[:-1], vector[-1]) for vector in basis]
    dots = [[sum(map(operator.mul, one, other)) * square + a * b for other, b in parts] for one, a in parts]
    is_reduced = False
    while not is_reduced:
        is_reduced = True
        for other, overlaps in enumerate(dots):
            half = overlaps[other] // 2
            for one, overlap in enumerate(overlaps):
                if abs(overlap) > half and one != other:
                    times = (overlap + half) // overlaps[other]
                    basis[one] = _less(basis[one], times, basis[other])
                    own = dots[one] = _less(dots[one], times, overlaps)
                    own[one] -= times * own[other]
                    for place, dot in enumerate(own):
                        dots[place][one] = dot
                    is_reduced = False


def _less(one: list[int], times: int, other: list[int]) -> list[int]:
    return [first - times * other[place] for place, first in enumerate(one)]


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
