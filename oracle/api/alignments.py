"""Forced-alignment problems from the arguments of torchaudio's `forced_align` and torch's `ctc_loss`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.errors import InputError, located
from ..base.wording import counted, described
from ..model.batches import array_of, check_sequences, depth_of, lengths_of, unnested
from ..model.building.problem import build_problem
from ..model.frames import is_frame
from ..model.placement import Slot
from ..model.tables import plain_array, shape_of
from ..model.views.empty import EmptySequence
from .problem import Problem, wrap


def from_ctc(
    log_probs: Any, targets: Any, input_lengths: Any = None, target_lengths: Any = None, blank: Any = 0
) -> list[Problem]:
    """One CTC forced-alignment problem for each utterance. Padding is never read.

    A path of such a problem is a label, that is, a column of `log_probs`, for each frame.

    Args:
        log_probs: Natural logs, as frames × labels or batch × frames × labels. `ctc_loss` takes frames × batch ×
            labels, so transpose its input.
        targets: The transcript's labels, without blanks. For a batch: a row for each utterance, or all of them joined
            end to end, as `ctc_loss` allows.
        input_lengths: How many frames of each utterance are real. By default, all. It may be 0.
        target_lengths: How many targets of each utterance are real. By default, all.
        blank: The label that stands for no token.

    Returns:
        A list, also for a single utterance.

    Raises:
        InputError: If the shapes do not fit each other, or a blank is among the targets.

    >>> from hmm_verify import oracle
    >>> log_probs = [[-1, 0, -3], [0, -2, -2], [-2, -3, 0], [-1, -3, 0]]
    >>> (problem,) = oracle.from_ctc(log_probs, targets=[1, 2])
    >>> oracle.solve(problem).path
    [1, 0, 2, 2]
    """
    log_probs, targets = unnested(log_probs), unnested(targets)
    depth = depth_of(log_probs)
    if depth not in (2, 3):
        found = counted(depth, "dimension") if depth else described(log_probs)
        raise InputError(f"log_probs: expected frames × labels, or batch × frames × labels; found {found}")
    utterances = [log_probs] if depth == 2 else list(log_probs)
    check_sequences("log_probs", utterances)
    transcripts = transcripts_of(targets, target_lengths, len(utterances), "log_probs")
    longest = max(map(len, utterances))
    problems = []
    for number, frames in enumerate(cut_to_lengths("input_lengths", utterances, input_lengths, 0, "log_probs")):
        with located(f"utterance {number}"):
            table = frames if len(frames) else np.zeros((1, max(shape_of(each)[-1] for each in utterances)))
            problem = build_problem(log_likelihoods=table, targets=transcripts[number], blank=blank)
        slot = slot_of(number, len(utterances) if depth == 3 else None, (longest, problem.n_labels), len(frames))
        problem = problem if len(frames) else EmptySequence.like(problem)
        problems.append(wrap(replace(problem, slots={"log_likelihoods": slot})))
    return problems


def slot_of(number: int, n_utterances: int | None, padded: tuple[int, ...], *lengths: int) -> Slot:
    """Of an utterance that is cut to these lengths along its first axes. Without `n_utterances`, it came alone."""
    within = tuple(map(slice, lengths))
    return Slot(padded, within=within) if n_utterances is None else Slot((n_utterances, *padded), 0, number, within)


def transcripts_of(targets: Any, lengths: Any, n_utterances: int, batch: str) -> list[Any]:
    """`batch` names the argument that has the utterances."""
    depth = depth_of(targets)
    if depth == 2:
        if len(targets) != n_utterances:
            found = f"{counted(len(targets), 'row')}, but {batch} has {counted(n_utterances, 'utterance')}"
            raise InputError(f"targets has {found}; the batch must come first, then the frames")
        rows = list(plain_array(targets) if is_frame(targets) else targets)  # a frame would list its headings
        check_sequences("targets", rows)
        return cut_to_lengths("target_lengths", rows, lengths, 0, batch)
    if depth != 1:
        raise InputError(f"targets: expected a list of labels, or one for each utterance; found {described(targets)}")
    if n_utterances == 1:
        return cut_to_lengths("target_lengths", [targets], lengths, 0, batch)
    if lengths is None:
        raise InputError(f"targets is one list, so target_lengths must share it among the {n_utterances} utterances")
    sizes = _sizes("target_lengths", lengths, n_utterances, 0, batch)
    if sum(sizes) != len(targets):
        raise InputError(f"target_lengths add up to {sum(sizes)}, but targets has {counted(len(targets), 'label')}")
    return [targets[stop - size : stop] for size, stop in zip(sizes, np.cumsum(sizes).tolist(), strict=True)]


def cut_to_lengths(name: str, rows: list[Any], lengths: Any, least: int, batch: str) -> list[Any]:
    if lengths is None:
        return rows
    sizes = _sizes(name, lengths, len(rows), least, batch)
    for number, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        if size > len(row):
            raise InputError(f"{name}[{number}] is {size}, but that utterance has only {len(row)}")
    return [row[:size] for row, size in zip(rows, sizes, strict=True)]


def _sizes(name: str, lengths: Any, n_utterances: int, least: int, batch: str) -> list[int]:
    sizes = lengths_of(name, np.atleast_1d(array_of(name, lengths)), least)
    if len(sizes) != n_utterances:
        found = f"{counted(len(sizes), 'value')}, but {batch} has {counted(n_utterances, 'utterance')}"
        raise InputError(f"{name} has {found}; the batch must come first, then the frames")
    return sizes
