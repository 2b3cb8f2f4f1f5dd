"""Families of log scores, of any sign and size. A CRF also meets the HMM families, as their logs."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..dice import Dice
from ..instances.hmm import Hmm
from ..instances.scored import Crf
from ..space import Space
from .family import Family, GradedFamily, Rung, Size
from .hmm import FAMILIES
from .sweeps import SWEEPS, nats_text

_DRAWN_AT = 8.0  # nats: a trap is drawn as an HMM at this level, and its logs are then multiplied


def largest_score(space: Space) -> float:
    """A few of them must add up without overflow."""
    return 4000 if space.float_type == "float16" else 1.1e7


def _drawn(dice: Dice, size: Size, most: int, unit: float) -> Crf:
    """Each score is a whole number of units, from -most to most."""

    def table(*shape: int) -> Any:
        return dice.array(shape, -most, most) * unit

    states = size.states
    return Crf(table(states), table(states, states), table(size.steps, states), table(states))


def _random(dice: Dice, size: Size) -> Crf:
    return _drawn(dice, size, 300, dice.pick([0.001, 0.01, 0.01, 0.1]))


def _whole_scores(dice: Dice, size: Size) -> Crf:
    return _drawn(dice, size, dice.between(1, 2), 1)


def _large_scores(dice: Dice, space: Space, placing: tuple[str, int], size: float) -> Rung:
    """One table is all about this size. It favours the winner by 2%, and another favours the rest by less."""
    table, sign = placing
    states = space.states or 2
    winner = dice.between(1, states - 1)
    tables = {
        "start": np.zeros(states),
        "transition": np.zeros((states, states)),
        "likelihoods": np.zeros((3, states)),
        "end": np.zeros(states),
    }
    tables[table] += sign * size
    tables[table][..., winner] += size / 50
    opposing = "start" if table == "likelihoods" else "likelihoods"
    tables[opposing][..., winner] -= size / 200
    return Rung(Crf(*tables.values()), size)


def _in_logs(sweep: GradedFamily) -> GradedFamily:
    def draw(dice: Dice, space: Space, variant: Any, level: float) -> Rung:
        hmm, level = sweep.draw(dice, space, variant, level)
        assert isinstance(hmm, Hmm)
        return Rung(Crf.of(hmm), level)

    return replace(sweep, draw=draw)


def _magnified(sweep: GradedFamily, most: Callable[[Space], float]) -> GradedFamily:
    """Multiplying every log keeps the order of the paths, and multiplies a level that is in nats."""

    def draw(dice: Dice, space: Space, variant: Any, level: float) -> Rung:
        roomy = replace(space, rules=replace(space.rules, most_digits=None))
        hmm, drawn_at = sweep.draw(dice, roomy, variant, _DRAWN_AT)
        assert isinstance(hmm, Hmm)
        return Rung(Crf.of(hmm, level / drawn_at), level)

    return replace(sweep, draw=draw, span=lambda space: (0.5, most(space)))


# Taking logs rounds away what the first five are made for, a CRF has no symbols, and only a layout has `no-path=`.
_ONLY_AS_DECIMALS = "split-ties", "near-float64", "near-products", "unique", "exercise", "many-symbols", "no-path"

CRF_FAMILIES = {
    **{name: replace(family, given_as=Crf.of) for name, family in FAMILIES.items() if name not in _ONLY_AS_DECIMALS},
    "random": Family("scores of either sign", _random, least_states=1, turns=4),
    "whole-scores": Family("small whole numbers, which tie often", _whole_scores, least_states=1, turns=3),
    **{name: _in_logs(sweep) for name, sweep in SWEEPS.items()},
    "far-behind": _magnified(SWEEPS["far-behind"], largest_score),
    "strong-evidence": _magnified(SWEEPS["strong-evidence"], lambda space: 1.5 * largest_score(space)),
    "small-weight": replace(
        _magnified(SWEEPS["small-weight"], largest_score), wording=lambda nats: f"a score of -{nats_text(nats)}"
    ),
    "large-scores": GradedFamily(
        "a whole table of huge scores, of either sign",
        lambda size: f"scores of ±{nats_text(size)}",
        _large_scores,
        lambda space: (1, largest_score(space)),
        variants=lambda _: list(itertools.product(["likelihoods", "transition", "start", "end"], [-1, 1])),
    ),
}
