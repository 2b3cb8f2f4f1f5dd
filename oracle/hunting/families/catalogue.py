"""The families that each kind of model has, and choosing among them."""

from collections.abc import Sequence
from typing import Any

from ...base.errors import InputError
from ...base.wording import counted
from ...model.policy import read_choice
from .. import generator
from ..dice import Dice
from ..instances.batch import Batch
from ..instances.crf import Crf
from ..instances.hmm import Hmm
from ..instances.instance import Single
from ..space import Space
from . import graph_sweeps, graphs
from .crf import CRF_FAMILIES, CRF_SWEEPS
from .ctc import CTC_FAMILIES, CTC_SWEEPS
from .family import Family, GradedFamily, Rung, Size
from .hmm import FAMILIES
from .ordinary import random_model
from .sweeps import SWEEPS

Families = dict[str, Family[Any] | GradedFamily]

SEVERAL_CASES = "several-cases"
_SEVERAL = Family("a file of 2 to 20 cases, of different sizes", random_model, least_states=1)

# Taking logs rounds away what the first five are made for, a CRF has no symbols, and only a layout has `no-path=`.
_ONLY_AS_DECIMALS = "split-ties", "near-float64", "near-products", "unique", "exercise", "many-symbols", "no-path"
_AS_LOGS = {name: family for name, family in FAMILIES.items() if name not in _ONLY_AS_DECIMALS}


def draw_single(name: str, space: Space, dice: Dice, states: int, steps: int) -> Single | None:
    """A problem from this family of the space's model, as near to this size as it can be, or None if it yields none."""
    family = CATALOGUE[space.model][name]
    assert isinstance(family, Family)
    states, steps = family.nearest_size(space.rules, states, steps)
    states = space.states or states
    if family is FAMILIES.get(name):
        model = generator.draw(name, space, dice, states, steps)
        if model is None:
            return None
        return Crf.of(model) if space.model == "crf" else Hmm(model)
    for _ in range(generator.ATTEMPTS):
        single: Single = family.draw(dice, Size(states, states, steps, most_digits=0))
        if single.is_valid(space):
            return single
    return None


def _many_rows(dice: Dice, space: Space, variant: None, n_rows: float) -> Rung:
    source = draw_single("random", space, dice, states=3, steps=4)
    assert source is not None
    return Rung(Batch.of_sweep(source, space, dice, round(n_rows)), n_rows)


MANY_ROWS = "many-rows"
_OF_BATCHES = {
    MANY_ROWS: GradedFamily(
        "a batch of many rows",
        lambda n_rows: f"a batch of {counted(round(n_rows), 'row')}",
        _many_rows,
        lambda _: (2, 130),
        whole=True,
    )
}

CATALOGUE: dict[str, Families] = {
    "hmm": {**FAMILIES, **SWEEPS, **_OF_BATCHES, SEVERAL_CASES: _SEVERAL},
    "crf": {**_AS_LOGS, **CRF_FAMILIES, **CRF_SWEEPS, **_OF_BATCHES},
    "ctc": {**CTC_FAMILIES, **CTC_SWEEPS, **_OF_BATCHES},
    "rnnt": {**graphs.RNNT_FAMILIES, **graph_sweeps.RNNT_SWEEPS, **_OF_BATCHES},
    "dtw": {**graphs.DTW_FAMILIES, **graph_sweeps.DTW_SWEEPS},
    "segments": {**graphs.SEGMENTS_FAMILIES, **graph_sweeps.SEGMENTS_SWEEPS, **_OF_BATCHES},
    "pieces": {**graphs.PIECES_FAMILIES, **graph_sweeps.PIECES_SWEEPS},
    "graph": {**graphs.GRAPH_FAMILIES, **graph_sweeps.GRAPH_SWEEPS},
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
    if name == MANY_ROWS and not space.batch:
        return "the solver is given no batches"
    if isinstance(family, GradedFamily):
        return family.obstacle(space)
    return family.obstacle(space.rules, space.states)
