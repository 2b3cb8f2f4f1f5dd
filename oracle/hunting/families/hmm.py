"""The families of HMMs that `generate` writes. What each draws from given dice may never change."""

from functools import partial

from hmm_verify.exact.base import progress

from ...base import limits
from ...base.errors import InputError
from ...base.wording import counted
from ...formats.decimal_model import DecimalModel
from ...formats.rules import USUAL_LARGEST, Rules
from ..dice import Dice
from ..space import Space
from . import exercises, extremes, ordinary, products, ties
from .family import size_obstacle
from .hmm_family import HmmFamily

NEAR_PRODUCTS = "near-products"

FAMILIES = {
    "random": HmmFamily("ordinary tables of one to four digits", ordinary.random_model, least_states=1, turns=4),
    "ties": HmmFamily(
        "exact ties between equal factors, which floats cannot split", ties.level_ties, finish=ties.if_tied
    ),
    "split-ties": HmmFamily(
        "exact ties between different factors, which floats split",
        ties.split_ties,
        least_digits=2,
        finish=ties.if_tied,
        turns=3,
    ),
    "near-float32": HmmFamily(
        "paths that differ in the 10th digit", partial(ties.near_ties, digits=10), least_digits=10
    ),
    "near-float64": HmmFamily(
        "paths that differ in the 24th digit", partial(ties.near_ties, digits=24), least_digits=24
    ),
    "zeros": HmmFamily("impossible starts, moves and emissions", ordinary.zeros, has_zeros=True),
    "left-to-right": HmmFamily("each state can only stay or advance", ordinary.left_to_right, has_zeros=True),
    "forbidden": HmmFamily(
        "a forbidden move against over 710 nats of evidence",
        extremes.forbidden,
        least_steps=lambda rules: extremes.overwhelming_steps(rules) + 1,
        least_digits=3,
        has_zeros=True,
    ),
    "underflow": HmmFamily(
        "every path is below 1e-400",
        extremes.underflow,
        least_states=1,
        least_steps=extremes.overwhelming_steps,
        least_digits=3,
    ),
    "late-evidence": HmmFamily(
        "the last step overturns the leader", extremes.late_evidence, least_states=3, least_steps=lambda _: 2
    ),
    "one-step": HmmFamily("a single step", ordinary.random_model, least_states=1, steps=lambda _: 1),
    "one-state": HmmFamily("a single state", ordinary.random_model, least_states=1, states=lambda _: 1, turns=0),
    "unique": HmmFamily(
        "exactly one optimal path, for a contest with no checker",
        partial(ordinary.random_model, digits=4),
        least_states=1,
        finish=ties.without_ties,
        turns=0,
    ),
    "long": HmmFamily(
        "few states and many steps",
        ordinary.random_model,
        least_states=1,
        steps=lambda rules: rules.most_steps or 1000,
        large=True,
    ),
    "many-states": HmmFamily(
        "over 256 states",
        extremes.many_states,
        least_states=257,
        least_steps=lambda _: 2,
        states=lambda _: 257,
        large=True,
    ),
    "largest": HmmFamily(
        "the format's largest size (100 states and 1,000 steps where it states none)",
        partial(ordinary.random_model, digits=4),
        least_states=1,
        states=lambda rules: rules.most_states or USUAL_LARGEST,
        symbols=lambda rules: rules.most_symbols or USUAL_LARGEST,
        steps=lambda rules: rules.most_steps or 1000,
        large=True,
    ),
    "unreachable": HmmFamily("a state that no start or move leads to", ordinary.unreachable, has_zeros=True),
    "few-paths": HmmFamily("only a few possible paths", ordinary.few_paths, has_zeros=True),
    "crossed-ties": HmmFamily(
        "ties in which each rule picks another path",
        ties.level_ties,
        least_states=4,  # with three, some lengths have no such problem
        least_steps=lambda _: 3,
        has_rare_ties=True,
        finish=ties.if_rules_differ,
        turns=0,  # it is slow to draw, and any one of them tells the rules apart
    ),
    "many-symbols": HmmFamily(
        "over 256 symbols", extremes.many_symbols, least_digits=3, least_symbols=257, symbols=lambda _: 257, large=True
    ),
    NEAR_PRODUCTS: HmmFamily(
        "two paths whose long products come as close as the format's digits and length allow",
        products.near_products,
        spare_states=lambda rules: products.states_for(products.FEWEST_RATIOS, rules) - 2,
        least_steps=products.fewest_steps,
        least_symbols=2,
        states=lambda rules: products.states_for(products.MOST_RATIOS, rules),
        symbols=products.usual_symbols,
        steps=lambda _: 1000,
        finish=products.with_level_end,
    ),
    "no-path": HmmFamily("no possible path", ordinary.dead_end, has_zeros=True, has_no_path=True),
    "exercise": HmmFamily(
        "for solving by hand: tenths, no ties, and a best path that greedy decoding misses",
        exercises.in_tenths,
        most_states=5,
        least_steps=lambda _: 2,
        states=lambda _: 2,
        symbols=lambda rules: min(3, rules.most_symbols or 3),
        steps=lambda _: 4,
        finish=exercises.if_instructive,
        turns=0,
    ),
}


def generated(
    name: str, rules: Rules, seed: int, cases: int, states: int | None, steps: int | None
) -> list[DecimalModel]:
    family = FAMILIES[name]
    if reason := family.obstacle(rules, states, steps) or size_obstacle("case", cases, 1, rules.most_cases):
        raise InputError(reason)
    models = []
    for case in progress.tracked("generating", range(cases)):
        dice = Dice("generate", name, seed, case)
        usual_states, usual_steps = family.nearest_size(rules, dice.between(2, 5), dice.between(4, 12))
        n_states, n_steps = states or usual_states, steps or usual_steps
        limits.STATES.check(n_states)
        limits.CELLS.check(n_states * n_steps)
        model = family.model(dice, Space(rules), n_states, n_steps)
        if model is None:
            raise InputError(f"none was found with {counted(n_states, 'state')} and {counted(n_steps, 'step')}")
        models.append(model)
    return models
