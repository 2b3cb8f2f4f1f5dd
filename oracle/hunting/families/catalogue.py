"""The families that each kind of model has, and choosing among them."""

from collections.abc import Sequence
from typing import Any

from ...base.errors import InputError
from ...model.policy import read_choice
from ..space import Space
from .crf import CRF_FAMILIES, CRF_SWEEPS
from .ctc import CTC_FAMILIES, CTC_SWEEPS
from .family import Family, GradedFamily
from .hmm import FAMILIES
from .ordinary import random_model
from .sweeps import SWEEPS

Families = dict[str, Family[Any] | GradedFamily]

SEVERAL_CASES = "several-cases"
_SEVERAL = Family("a file of 2 to 20 cases, of different sizes", random_model, least_states=1)

# Taking logs rounds away what the first five are made for, a CRF has no symbols, and only a layout has `no-path=`.
_ONLY_AS_DECIMALS = "split-ties", "near-float64", "near-products", "unique", "exercise", "many-symbols", "no-path"
_AS_LOGS = {name: family for name, family in FAMILIES.items() if name not in _ONLY_AS_DECIMALS}

CATALOGUE: dict[str, Families] = {
    "hmm": {**FAMILIES, **SWEEPS, SEVERAL_CASES: _SEVERAL},
    "crf": {**_AS_LOGS, **CRF_FAMILIES, **CRF_SWEEPS},
    "ctc": {**CTC_FAMILIES, **CTC_SWEEPS},
}


def chosen_families(space: Space, only: Sequence[str] | None = None, exclude: Sequence[str] = ()) -> Families:
    """Those that the space allows. One that is asked for by name and cannot be drawn is an error."""
    known = CATALOGUE[space.model]
    for name in [*(only or []), *exclude]:
        read_choice("a family", name, list(known))
    chosen = {}
    for name, family in known.items():
        if name in exclude or (only is not None and name not in only):
            continue
        reason = _obstacle(name, family, space)
        if reason is None:
            chosen[name] = family
        elif only is not None:
            raise InputError(f"the family {name} cannot be used here: {reason}")
    if not chosen:
        raise InputError("no family is left to hunt with")
    return chosen


def _obstacle(name: str, family: Family[Any] | GradedFamily, space: Space) -> str | None:
    if name == SEVERAL_CASES and not space.several_cases:
        return "the solver is given only one case at a time"
    if isinstance(family, GradedFamily):
        return family.obstacle(space)
    return family.obstacle(space.rules, space.states)
