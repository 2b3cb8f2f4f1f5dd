"""What each `model` of a hunt means. A case is judged as the problems that are built here from its own arrays."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..model.building.graphs.dtw import dtw_problem
from ..model.building.graphs.pieces import pieces_problem
from ..model.building.graphs.rnnt import rnnt_problem
from ..model.building.graphs.segments import segments_problem
from ..model.building.problem import build_problem
from ..model.checked import CheckedProblem
from ..model.placement import Slot
from .case import Case

PADDINGS = "right", "left", "holes"
BY_STEP = "log_likelihoods", "likelihoods", "observations", "logits", "log_segments"
"""The arrays of a case that have an entry for each step. The rows of a batch share all others, apart from targets."""


class HuntedModel(NamedTuple):
    build: Callable[[Case], CheckedProblem]  # from a case that is no batch
    scores: str  # its main table, which a batch pads
    paddings: tuple[str, ...] = ()  # where its batches may be padded
    has_states: bool = True  # or labels, whose number a caller may fix
    has_ends: bool = False
    has_targets: bool = False
    has_free_scores: bool = False  # it always has end weights, and is never normalised
    is_tight: bool = False  # some row of a batch must have no padding, as torchaudio's rnnt_loss demands


def _built_from(case: Case, *keys: str) -> CheckedProblem:
    return build_problem(**{key: getattr(case, key) for key in keys})


def _hmm(case: Case) -> CheckedProblem:
    evidence = ["likelihoods"] if case.emission is None else ["emission", "observations"]
    return _built_from(case, "start", "transition", "end", *evidence)


MODELS = {
    "hmm": HuntedModel(_hmm, "log_likelihoods", PADDINGS, has_ends=True),
    "crf": HuntedModel(
        lambda case: _built_from(case, "log_start", "log_transition", "log_likelihoods", "log_end"),
        "log_likelihoods",
        PADDINGS,
        has_ends=True,
        has_free_scores=True,
    ),
    "ctc": HuntedModel(
        lambda case: _built_from(case, "log_likelihoods", "targets", "blank"),
        "log_likelihoods",
        PADDINGS,
        has_targets=True,
    ),
    "rnnt": HuntedModel(
        lambda case: rnnt_problem(case.logits, case.targets, case.blank, fused_log_softmax=True),
        "logits",
        ("right",),
        has_targets=True,
        is_tight=True,
    ),
    "dtw": HuntedModel(lambda case: dtw_problem(case.costs, ((1, 1), (1, 0), (0, 1)), None), "costs", has_states=False),
    "segments": HuntedModel(
        lambda case: segments_problem(case.log_segments, case.log_transition, case.log_start, case.log_end),
        "log_segments",
        ("right",),
        has_ends=True,
    ),
    "pieces": HuntedModel(lambda case: pieces_problem(case.text, case.log_scores), "log_scores", has_states=False),
    "graph": HuntedModel(lambda case: _built_from(case, "log_edges", "source", "sink"), "log_edges", has_states=False),
}


def problems_of(case: Case, model: str, float_type: str) -> list[CheckedProblem]:
    """One for each row."""
    hunted = MODELS[model]
    if getattr(case, hunted.scores) is None:
        raise InputError(f"this case has no {hunted.scores}, so it is not of the model {model}")
    problems = [hunted.build(case)] if case.mask is None else [_row(case, hunted, row) for row in range(len(case.mask))]
    return [replace(problem, precision=float_type, float_types=frozenset([float_type])) for problem in problems]


def _row(batch: Case, model: HuntedModel, row: int) -> CheckedProblem:
    steps = np.flatnonzero(batch.mask[row])
    own = {name: getattr(batch, name)[row, steps] for name in BY_STEP if getattr(batch, name) is not None}
    if batch.target_lengths is not None:
        own["targets"] = batch.targets[row, : batch.target_lengths[row]]
        if batch.logits is not None:
            own["logits"] = own["logits"][:, : len(own["targets"]) + 1]
    within = steps, slice(own[model.scores].shape[1])
    slot = Slot(getattr(batch, model.scores).shape, 0, row, within)
    return replace(model.build(replace(batch, **own)), slots={model.scores: slot})
