"""Dynamic time warping. A path's log weight is its cost, negated."""

from typing import Any

import numpy as np

from hmm_verify.oracle import Case

from .target import for_each_task, target


def whisper(case: Case) -> Any:
    import torch
    from whisper.timing import dtw

    return dtw(torch.tensor(case.costs)).T


def transformers(case: Case) -> Any:
    from transformers.models.whisper.generation_whisper import _dynamic_time_warping

    return np.column_stack(_dynamic_time_warping(case.costs.astype(np.float64)))  # as its caller does


def librosa(case: Case) -> Any:
    from librosa.sequence import dtw

    totals, path = dtw(C=case.costs)
    return path[::-1], -totals[-1, -1]


def dtw_python(case: Case) -> Any:
    """Its default pattern, symmetric2, pays twice for a diagonal step."""
    from dtw import dtw

    alignment = dtw(case.costs, step_pattern="symmetric1")
    return np.column_stack([alignment.index1, alignment.index2]), -alignment.distance


def tslearn(case: Case) -> Any:
    from tslearn.metrics import dtw_path_from_metric

    path, cost = dtw_path_from_metric(case.costs, metric="precomputed")
    return path, -cost


def soft_dtw(case: Case, task: str) -> Any:
    """With gamma=1, soft-DTW is the log total, negated."""
    from tslearn.metrics import SoftDTW

    warping = SoftDTW(case.costs, gamma=1.0)
    cost = warping.compute()
    return -cost if task == "log-total" else {"costs": -case.scales * warping.grad()}


TARGETS = [
    target("openai-whisper", "timing.dtw", whisper, model="dtw", dtype="float32"),
    target("transformers", "_dynamic_time_warping", transformers, model="dtw", dtype="float32"),
    target("librosa", "sequence.dtw", librosa, model="dtw"),
    target("dtw-python", "dtw", dtw_python, model="dtw"),
    target("tslearn", "dtw_path_from_metric", tslearn, model="dtw"),
    *for_each_task("tslearn", "SoftDTW", soft_dtw, ["log-total", "gradients"], model="dtw"),
]
