"""Draws HMMs from the families, within a format's rules."""

from dataclasses import replace

from hmm_verify.exact.base import progress

from ..base import limits
from ..base.errors import InputError
from ..base.wording import counted
from ..formats.decimal_model import DecimalModel, Row
from ..formats.rules import Rules
from .dice import Dice
from .families.family import Size
from .families.hmm import FAMILIES
from .space import Space

ATTEMPTS = 200
_ANY_DIGITS = 10**6


def generate(
    name: str, rules: Rules, seed: int, cases: int, states: int | None, steps: int | None
) -> list[DecimalModel]:
    family = FAMILIES[name]
    if reason := family.obstacle(rules, states, steps):
        raise InputError(reason)
    if rules.most_cases is not None and cases > rules.most_cases:
        raise InputError(f"{counted(cases, 'case')} would be needed, and at most {rules.most_cases:,} are allowed")
    models = []
    for case in progress.tracked("generating", range(cases)):
        dice = Dice("generate", name, seed, case)
        usual_states, usual_steps = family.nearest_size(rules, dice.between(2, 5), dice.between(4, 12))
        n_states, n_steps = states or usual_states, steps or usual_steps
        limits.STATES.check(n_states)
        limits.CELLS.check(n_states * n_steps)
        model = draw(name, Space(rules), dice, n_states, n_steps)
        if model is None:
            raise InputError(f"none was found with {counted(n_states, 'state')} and {counted(n_steps, 'step')}")
        models.append(model)
    return models


def draw(name: str, space: Space, dice: Dice, states: int, steps: int) -> DecimalModel | None:
    """A problem of exactly this size, or None if the family yields none."""
    family, rules = FAMILIES[name], space.rules
    for _ in range(ATTEMPTS):
        symbols = _symbols(name, rules, dice, states)
        if symbols == 1 and name == "underflow":  # the only symbol has probability 1
            return None
        size = Size(states, symbols, steps, rules.most_digits or _ANY_DIGITS, rules)
        drawn = space.conformed(family.draw(dice, size))
        if rules.has_end:
            drawn = _with_end(drawn, dice, least_tenths=1)
        if space.end:
            least = 1 if rules.positive else 0
            drawn = _with_end(drawn, dice, least_tenths=10 if family.has_rare_ties else least)
        if not space.normalized:
            drawn = _unnormalised(drawn, dice, family.has_rare_ties)
        if space.admits(drawn) == family.has_no_path:
            continue
        if family.finish is None:
            return drawn
        model = family.finish(dice, drawn)  # last, as it may count the optimal paths
        if model and space.admits(model):
            return model
    return None


def _symbols(name: str, rules: Rules, dice: Dice, states: int) -> int:
    if rules.square_emission:
        return states
    usual = dice.between(2, min(4, rules.most_symbols or 4))
    fixed = FAMILIES[name].symbols
    return fixed(rules) if fixed else usual


def _with_end(model: DecimalModel, dice: Dice, least_tenths: int) -> DecimalModel:
    tenth = model.scale // 10
    return replace(model, end=tuple(tenth * dice.between(least_tenths, 10) for _ in model.start))


def _unnormalised(model: DecimalModel, dice: Dice, keeps_ties: bool) -> DecimalModel:
    """One factor for every weight keeps the ties. One for each weight is the harder test of anything else."""
    common_factor = dice.between(2, 9) if keeps_ties or dice.below(2) else None

    def scaled(row: Row) -> Row:
        return tuple(weight * (common_factor or dice.between(1, 9)) for weight in row)

    return model.with_rows(scaled(row) for row in model.rows)
