"""The families that each kind of model has, and choosing among them."""

from collections.abc import Mapping, Sequence

from ...base.errors import InputError
from ...base.wording import counted
from ...model.policy import read_choice
from ..dice import Dice
from ..instances.batch import Batch
from ..instances.hmm import CaseFile, Hmm
from ..instances.instance import Single
from ..space import Space
from . import graph_sweeps, graphs
from .crf import CRF_FAMILIES
from .ctc import CTC_FAMILIES
from .family import Family, GradedFamily, Needs, Rung, Size
from .hmm import FAMILIES
from .sweeps import SWEEPS

Families = Mapping[str, Needs]

SEVERAL_CASES, MANY_ROWS = "several-cases", "many-rows"


def _case_file(dice: Dice, size: Size) -> CaseFile:
    """Large cases come before small ones and after them, so that leftovers of either kind can show."""
    cases: list[Hmm] = []
    n_cases = min(dice.pick([2, 3, 5, 8, 20]), size.rules.most_cases or 20)
    while len(cases) < n_cases:
        family = FAMILIES[dice.pick(["random", "random", "zeros"])]
        if not family.obstacle(size.rules, size.space.states):
            case = family.instance_near(dice, size.space, dice.between(2, 5), dice.between(1, 10))
            if isinstance(case, Hmm):
                cases.append(case)
    return CaseFile(tuple(cases))


def _many_rows(dice: Dice, space: Space, variant: None, n_rows: int) -> Rung:
    family = CATALOGUE[space.model]["random"]
    assert isinstance(family, Family)
    source = family.instance_near(dice, space, states=3, steps=4)
    assert isinstance(source, Single)
    return Rung(Batch.of_sweep(source, space, dice, n_rows), n_rows)


_OF_FILES = {SEVERAL_CASES: Family("a file of 2 to 20 cases, of different sizes", _case_file, least_states=1)}
_OF_BATCHES = {
    MANY_ROWS: GradedFamily(
        "a batch of many rows",
        lambda n_rows: f"a batch of {counted(n_rows, 'row')}",
        _many_rows,
        lambda _: (2, 130),
        whole=True,
    )
}

CATALOGUE: dict[str, Families] = {
    "hmm": {**FAMILIES, **SWEEPS, **_OF_BATCHES, **_OF_FILES},
    "crf": {**CRF_FAMILIES, **_OF_BATCHES},
    "ctc": {**CTC_FAMILIES, **_OF_BATCHES},
    "rnnt": {**graphs.RNNT_FAMILIES, **graph_sweeps.RNNT_SWEEPS, **_OF_BATCHES},
    "dtw": {**graphs.DTW_FAMILIES, **graph_sweeps.DTW_SWEEPS},
    "segments": {**graphs.SEGMENTS_FAMILIES, **graph_sweeps.SEGMENTS_SWEEPS, **_OF_BATCHES},
    "pieces": {**graphs.PIECES_FAMILIES, **graph_sweeps.PIECES_SWEEPS},
    "graph": {**graphs.GRAPH_FAMILIES, **graph_sweeps.GRAPH_SWEEPS},
}


def chosen_families(space: Space, only: Sequence[str] | None = None, exclude: Sequence[str] = ()) -> dict[str, Needs]:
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


def _obstacle(name: str, family: Needs, space: Space) -> str | None:
    if name == SEVERAL_CASES and not space.several_cases:
        return "the solver is given only one case at a time"
    if name == MANY_ROWS and not space.batch:
        return "the solver is given no batches"
    return family.obstacle(space.rules, space.states)
