"""Forced alignment, and the CTC and RNN-T losses. A loss is a log total, negated."""

import os
from functools import cache, partial
from typing import Any

import numpy as np

from hmm_verify.oracle import Case

from .target import for_each_task, target


def forced_align(case: Case) -> Any:
    import torch
    from torchaudio.functional import forced_align

    labels, _ = forced_align(
        torch.tensor(case.log_likelihoods)[None], torch.tensor(case.targets)[None], blank=case.blank
    )
    return labels[0]


def torch_ctc_loss(case: Case, task: str, through_softmax: bool = False) -> Any:
    import torch

    scores = torch.tensor(case.log_likelihoods, requires_grad=True)
    frames_first = (scores.log_softmax(dim=2) if through_softmax else scores).transpose(0, 1)
    transcripts = map(torch.tensor, (case.targets, case.lengths, case.target_lengths))
    losses = torch.nn.functional.ctc_loss(
        frames_first, *transcripts, blank=case.blank, reduction="none", zero_infinity=task == "gradients"
    )
    if task == "log-total":
        return -losses.detach()
    losses.backward(-torch.tensor(case.scales))
    return {"logits" if through_softmax else "log_likelihoods": scores.grad}


def rnnt_loss(case: Case, task: str) -> Any:
    import torch
    from torchaudio.functional import rnnt_loss

    logits = torch.tensor(case.logits, requires_grad=True)
    transcripts = (torch.tensor(each, dtype=torch.int32) for each in (case.targets, case.lengths, case.target_lengths))
    losses = rnnt_loss(logits, *transcripts, blank=case.blank, reduction="none")
    if task == "log-total":
        return -losses.detach()
    losses.backward(-torch.tensor(case.scales))
    return {"logits": logits.grad}


def _optax_losses(logits: Any, targets: Any, lengths: Any, target_lengths: Any, blank: int) -> Any:
    from optax import ctc_loss

    frame_padding = 1.0 * (np.arange(logits.shape[1]) >= lengths[:, None])
    token_padding = 1.0 * (np.arange(targets.shape[1]) >= target_lengths[:, None])
    return ctc_loss(logits, frame_padding, targets, token_padding, blank_id=blank)


def _keras_losses(logits: Any, targets: Any, lengths: Any, target_lengths: Any, blank: int) -> Any:
    os.environ["KERAS_BACKEND"] = "jax"
    from keras import ops

    return ops.ctc_loss(targets, logits, target_lengths, lengths, mask_index=blank)


def jax_ctc_loss(case: Case, task: str, losses_of: Any) -> Any:
    """These take logits. A frame's log-softmax lowers every path by the same amount, which is added back."""
    import jax

    n_rows, n_frames, _ = case.log_likelihoods.shape
    arrays = (
        _padded(case.log_likelihoods, 2),
        _padded(case.targets, 2),
        *map(_padded, (case.lengths, case.target_lengths)),
    )
    with jax.enable_x64(case.log_likelihoods.dtype == np.float64):
        if task == "gradients":
            gradient = _compiled(losses_of, case.blank, task)(*arrays, _padded(case.scales))
            return {"logits": np.asarray(gradient)[:n_rows, :n_frames]}
        losses = np.asarray(_compiled(losses_of, case.blank, task)(*arrays))[:n_rows]
    return np.logaddexp.reduce(case.log_likelihoods, axis=2).sum(axis=1, where=case.mask) - losses


def _padded(array: np.ndarray, n_axes: int = 1) -> np.ndarray:
    """JAX compiles anew for each shape, so the first axes grow to 8, 32, 128 and so on."""
    sizes = [next(8 * 4**power for power in range(9) if 8 * 4**power >= size) for size in array.shape[:n_axes]]
    padded = np.zeros((*sizes, *array.shape[n_axes:]), array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


@cache
def _compiled(losses_of: Any, blank: int, task: str) -> Any:
    import jax

    def scaled_sum(logits: Any, targets: Any, lengths: Any, target_lengths: Any, scales: Any) -> Any:
        return -scales @ losses_of(logits, targets, lengths, target_lengths, blank)

    return jax.jit(jax.grad(scaled_sum) if task == "gradients" else partial(losses_of, blank=blank))


optax = partial(jax_ctc_loss, losses_of=_optax_losses)
keras = partial(jax_ctc_loss, losses_of=_keras_losses)

LOSS_TASKS = ["log-total", "gradients"]
RAGGED = {"dtype": "float32", "batch": "right", "ragged": True}
CTC = {"model": "ctc", **RAGGED}
FEW_SHAPES = {"model": "ctc", "batch": "right", "ragged": True, "states": 4}

TARGETS = [
    target("torchaudio", "forced_align", forced_align, model="ctc", dtype="float32"),
    *for_each_task("torchaudio", "rnnt_loss", rnnt_loss, LOSS_TASKS, model="rnnt", **RAGGED),
    *for_each_task("torch", "ctc_loss", torch_ctc_loss, LOSS_TASKS, **CTC),
    *for_each_task(
        "torch", "log_softmax, ctc_loss", partial(torch_ctc_loss, through_softmax=True), ["gradients"], **CTC
    ),
    *for_each_task("optax", "ctc_loss", optax, ["log-total"], **FEW_SHAPES, cases=19),
    *for_each_task("optax", "ctc_loss", optax, LOSS_TASKS, **FEW_SHAPES, cases=100, zeros=False),
    *for_each_task("keras", "ops.ctc_loss", keras, ["log-total"], **FEW_SHAPES, dtype="float32", cases=19),
    *for_each_task(
        "keras", "ops.ctc_loss", keras, ["log-total"], **FEW_SHAPES, dtype="float32", cases=100, zeros=False
    ),
    *for_each_task("keras", "ops.ctc_loss", keras, ["gradients"], **FEW_SHAPES, dtype="float32", cases=19, zeros=False),
]
