"""Traps for an HMM decoder, each at any level of difficulty. They find faults that only show past some threshold."""

import itertools
import math

from ...base.wording import counted
from ...model.policy import UNIT_ROUNDOFF
from ..dice import Dice
from ..space import Space
from .family import GradedFamily, Rung, first_free_state
from .sketch import Sketch, digits_for, lowered, most_digits

# Each is a little past the round figure that a solver might use as its own limit.
_MOST_BEHIND = 16_000  # nats
_MOST_EVIDENCE = 32_000  # nats
_MOST_STATES = 260
_MOST_DELAY = 4200  # steps

_MARGIN = 0.25  # nats by which a small weight wins or loses


def nats_text(nats: float) -> str:
    rounded = float(f"{nats:.3g}")
    return f"{rounded:,.0f} nats" if rounded >= 100 else f"{rounded:g} nats"


def _nats_in_a_step(space: Space) -> float:
    """The most evidence that one observation can give: a weight of 1/2 against the least there is."""
    return math.log(10 ** most_digits(space) // 2)


def _steps_for(nats: float, space: Space) -> int:
    return max(2, math.ceil(nats / _nats_in_a_step(space)))


def _most_nats(wanted: float, space: Space, stretches: int = 1) -> float:
    """A little less than there is room for, where a trap has one step and this many stretches of evidence."""
    if space.is_half:
        wanted = 500  # with more, its rounding explains any answer
    steps = ((space.rules.most_steps or _MOST_DELAY) - 1) // stretches
    return min(wanted, steps * _nats_in_a_step(space)) * 0.999


def _far_behind(dice: Dice, space: Space, variant: None, nats: float) -> Rung:
    """Symbol 0 puts the leader ahead. Then symbol 1 does the same for the winner, for longer."""
    steps = _steps_for(nats, space)
    # With no zeros, changing state must cost more than the lead is worth.
    sketch = Sketch(dice, space, 2, digits_for(nats if space.rules.positive else nats / steps))
    leader, winner = dice.shuffled(sketch.free_states)[:2]
    high = sketch.scale // 2
    low = min(lowered(high, nats / steps), high * 4 // 5)
    sketch.starts_in = [leader, winner]
    sketch.emits = {leader: {0: high, 1: low}, winner: {0: low, 1: high}}
    extra = steps if space.is_half else 1  # the win must be more than rounding can explain
    return Rung(sketch.model([0] * steps + [1] * (steps + extra)), steps * math.log(high / low))


def _behind_span(space: Space) -> tuple[float, float]:
    if space.rules.positive:
        return 0.5, max(1, _nats_in_a_step(space) - 1)
    return 0.5, _most_nats(_MOST_BEHIND, space, stretches=2)


def _low_rank(dice: Dice, space: Space, variant: None, rank: int) -> Rung:
    """The winner is a little behind each of its rivals until the last step."""
    sketch = Sketch(dice, space, rank, 2)
    winner, *rivals = dice.shuffled(sketch.free_states)[:rank]
    tenth = sketch.scale // 10
    sketch.starts_in = [*rivals, winner]
    sketch.emits = {rival: {0: 5 * tenth, 1: tenth} for rival in rivals}
    sketch.emits[winner] = {0: 4 * tenth, 1: 5 * tenth}
    return Rung(sketch.model([0, 0, 1]), rank)


def _free_states(space: Space) -> int:
    """The most that a trap can use. Each must be able to have a share of the start."""
    most = space.states or min(space.rules.most_states or _MOST_STATES, _MOST_STATES)
    if space.rules.square_emission:
        most = min(most, space.rules.most_symbols or most)
    shares: int = 10 ** most_digits(space) // 2
    return min(most, shares) - first_free_state(space.rules)


def _tables(space: Space) -> list[str]:
    tables = ["transition", "emission"]
    if space.rules.start != "uniform":
        tables.append("start")
    if space.has_end:
        tables.append("end")
    return tables


def _gate(dice: Dice, sketch: Sketch, table: str, weight: int, nats: float) -> Rung:
    """Two states. This much evidence is for the one that can be had only through `weight`, in this table."""
    free, gated = dice.shuffled(sketch.free_states)[:2]
    steps = _steps_for(nats, sketch.space)
    high, quarter = sketch.scale // 2, sketch.scale // 4
    low = min(lowered(high, nats / steps), high)
    sketch.emits = {free: {0: low, 1: quarter}, gated: {0: high, 1: quarter}}
    sketch.starts_in = [free, gated]
    evidence = steps * math.log(high / low)
    if table == "start":
        sketch.starts_in = [free]
        sketch.start[gated] = weight
    elif table == "transition":
        sketch.starts_in = [free]
        sketch.emits[gated][1] = sketch.never  # for formats with no start
        sketch.moves[free] = {gated: weight}
    elif table == "emission":
        sketch.emits[gated][1] = weight
        evidence += math.log(4)  # the free state's own weight there is 1/4
    else:
        sketch.end[gated] = weight
    return Rung(sketch.model([1] + [0] * steps), evidence)


def _strong_evidence(dice: Dice, space: Space, table: str, nats: float) -> Rung:
    sketch = Sketch(dice, space, 2, digits_for(nats / _steps_for(nats, space)))
    return _gate(dice, sketch, table, 0, nats)


def _small_weight(dice: Dice, space: Space, variant: tuple[str, bool], nats: float) -> Rung:
    """The evidence for taking a weight of e^-nats is just enough, or just too little."""
    table, wins = variant  # taking the weight as 0 shows where it wins, and raising it shows where it loses
    sketch = Sketch(dice, space, 2, digits_for(nats))
    weight = lowered(sketch.scale, nats)
    cost = math.log(sketch.scale) - math.log(weight)
    evidence = cost + _MARGIN if wins else cost - _MARGIN
    if table == "emission":  # the first step gives this much of it
        evidence -= math.log(4)
    return Rung(_gate(dice, sketch, table, weight, evidence).instance, cost)


def _weight_span(space: Space) -> tuple[float, float]:
    places = most_digits(space)
    if space.rules.positive:  # "never" must be smaller still
        places -= 1
    return 3, places * math.log(10)


def _close_call(dice: Dice, space: Space, last_symbol: int, nats: float) -> Rung:
    """Moves between two states are free, and each is a little better at one symbol."""
    sketch = Sketch(dice, space, 2, digits_for(-math.log(nats)) - 1)
    first, second = sorted(dice.shuffled(sketch.free_states)[:2])
    usual = sketch.scale * 2 // 5
    extra = max(1, round(usual * math.expm1(nats)))
    half = (sketch.scale - sketch.never * (sketch.n_states - 2)) // 2
    sketch.starts_in = [first, second]
    sketch.moves = {first: {second: half}, second: {first: half}}
    sketch.emits = {first: {0: usual + extra, 1: usual}, second: {0: usual, 1: usual + extra}}
    return Rung(sketch.model([1 - last_symbol, last_symbol]), math.log1p(extra / usual))


def _call_span(space: Space) -> tuple[float, float]:
    """Down to a gap that is still clear of what rounding may explain."""
    resolved = min(128 * float(UNIT_ROUNDOFF[space.float_type]), 0.1)  # bfloat16 resolves no close call at all
    return 0.2, max(resolved, 2.5 / 10 ** most_digits(space))


def _long_delay(dice: Dice, space: Space, variant: None, delay: int) -> Rung:
    """The first step gives a lead of 3:1, and the last overturns it by 7:1. Those between say nothing."""
    sketch = Sketch(dice, space, 2, 4)
    leader, winner = dice.shuffled(sketch.free_states)[:2]
    unit = max(1, sketch.scale // 1000)
    silent = sketch.scale - 10 * unit - sketch.never * (sketch.n_symbols - 3)
    sketch.starts_in = [leader, winner]
    sketch.emits = {leader: {0: silent, 1: 9 * unit}, winner: {0: silent, 1: 3 * unit}}
    return Rung(sketch.model([1] + [0] * (delay - 1) + [2]), delay)


def _delay_span(space: Space) -> tuple[float, float]:
    return 1, min(_MOST_DELAY, (space.rules.most_steps or math.inf) - 1)


def _long_jump(dice: Dice, space: Space, upwards: bool, distance: int) -> Rung:
    """The best path makes one move, between states whose numbers are this far apart."""
    sketch = Sketch(dice, space, distance + 1, 2)
    lower, upper = sketch.free_states[0], sketch.free_states[distance]
    source, target = (lower, upper) if upwards else (upper, lower)
    tenth = sketch.scale // 10
    sketch.starts_in = [source]
    sketch.moves[source] = {target: 4 * tenth}
    sketch.emits = {source: {0: 6 * tenth, 1: tenth}, target: {0: tenth, 1: 6 * tenth}}
    return Rung(sketch.model([0, 0, 1, 1]), distance)


SWEEPS = {
    "far-behind": GradedFamily(
        "the best path falls far behind before it wins",
        lambda nats: f"the winner {nats_text(nats)} behind",
        _far_behind,
        _behind_span,
    ),
    "low-rank": GradedFamily(
        "the best path ranks low before it wins",
        lambda rank: f"the winner at rank {rank:,.0f}",
        _low_rank,
        lambda space: (2, _free_states(space)),
        whole=True,
    ),
    "strong-evidence": GradedFamily(
        "strong evidence for a path of probability 0",
        lambda nats: f"{nats_text(nats)} of evidence for an impossible path",
        _strong_evidence,
        lambda space: (0.5, _most_nats(_MOST_EVIDENCE, space)),
        variants=_tables,
        has_zeros=True,
    ),
    "small-weight": GradedFamily(
        "a tiny weight decides",
        lambda nats: f"a weight of {math.exp(-nats):.2g}",
        _small_weight,
        _weight_span,
        variants=lambda space: list(itertools.product(_tables(space), [False, True])),
        least_digits=3,
    ),
    "close-call": GradedFamily(
        "the runner-up is barely worse",
        lambda nats: f"the runner-up {nats_text(nats)} behind",
        _close_call,
        _call_span,
        variants=lambda _: [0, 1],
    ),
    "long-delay": GradedFamily(
        "the evidence that decides the first step comes much later",
        lambda steps: f"the deciding evidence {counted(steps, 'step')} later",
        _long_delay,
        _delay_span,
        whole=True,
    ),
    "long-jump": GradedFamily(
        "the best path moves to a distant state",
        lambda distance: f"a move across {counted(distance, 'state')}",
        _long_jump,
        lambda space: (1, _free_states(space) - 1),
        variants=lambda _: [True, False],
        whole=True,
    ),
}
