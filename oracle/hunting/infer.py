"""Finds out which tie rule a decoder follows."""

from dataclasses import replace

import numpy as np

from hmm_verify.exact.lattice.ties import TIE_NAMES, TIE_RULES, TieName

from ..formats.path.answers import answer_from_value
from ..judging.path.solving import solve_path
from ..judging.returns import split_score
from .decoders import Decoder, as_case
from .dice import Dice
from .families.family import Size
from .families.ties import level_ties

_PROBES = 80
# In sixteenths, so that rows sum to exactly 1 and a decoder that renormalises them changes nothing.
_PATTERNS = (8, 8), (6, 6, 4), (7, 7, 2), (6, 6, 2, 2), (5, 5, 5, 1)


def rule_followed(decode: Decoder, seed: int, float_type: str) -> TieName | None:
    """In each probe the optimal paths have the same factors in the same order, so rounding cannot split the tie."""
    rules = list(TIE_NAMES)
    for probe in range(_PROBES):
        dice = Dice("infer", seed, probe)
        pattern = tuple(sixteenths * 625 for sixteenths in dice.pick(_PATTERNS))
        model = level_ties(dice, Size(len(pattern), 2, dice.between(2, 6)), pattern, digits=4)
        case, problem = as_case(replace(model, emission=((2500, 7500),) * len(pattern)), float_type)
        answer, _ = split_score(decode(case))
        path = answer_from_value(answer, problem).path(problem)
        if path is None:
            return None
        optima = solve_path(problem).optima
        rules = [name for name in rules if np.array_equal(path, optima.path(TIE_RULES[name]))]
        if not rules:
            break
    return rules[0] if len(rules) == 1 else None
