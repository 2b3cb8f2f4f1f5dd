"""A CTC forced alignment: a table of frames × labels, the transcript's tokens, and the blank."""

from functools import partial
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.ctc import ctc_trellis

from ...base import limits
from ...base.errors import EntryError, InputError
from ..tables import plain_array
from ..views.alignment import Alignment
from .given import Given
from .indices import Axis, read_indices
from .observations import read_base


def read_alignment(given: Given) -> partial[Alignment]:
    """Here `states` names the labels, since those are what an answer is made of."""
    _refuse_other_keywords(given)
    targets = plain_array(given.keywords["targets"])
    _check_size(given.values["likelihoods"], targets)
    likelihood = given.table("likelihoods", [None, given.states], "frames", "labels")
    n_labels = likelihood.keys.shape[1]
    given.states.check_count(n_labels)
    labels = Axis(given.states, n_labels, f"the columns of {given.keys['likelihoods']}", noun="label")

    blank = given.keywords.get("blank")
    blank = 0 if blank is None else int(read_indices("blank", [blank], labels, lambda _: ("blank",))[0])
    targets = read_targets(targets, labels, blank)
    _check_size(likelihood.keys, targets)
    return partial(Alignment, ctc_trellis(likelihood, targets, blank), targets=targets, blank=blank)


def read_targets(value: Any, labels: Axis, blank: int) -> Ints:
    targets = read_indices("targets", value, labels)
    if blank in targets:
        advice = "leave out blanks and padding, or say in `blank` which label the blank is"
        raise EntryError(("targets", int(np.argmax(targets == blank))), f"this is the blank, label {blank}; {advice}")
    return targets


def _refuse_other_keywords(given: Given) -> None:
    if read_base(given.keywords.get("base")):
        raise EntryError(("base",), "the labels of an alignment always count from 0")
    if "silent" in given.keywords:
        raise EntryError(("silent",), "an alignment has no silent states")
    others = [key for name, key in given.keys.items() if name != "likelihoods"]
    others += [key for key in ("observations", "columns") if key in given.keywords]
    if others:
        raise EntryError((others[0],), "with targets, the only table is likelihoods or log_likelihoods")
    if "likelihoods" not in given.keys:
        raise InputError("likelihoods (or log_likelihoods) is missing: targets need a table of frames × labels")
    if "symbols" in given.keywords:
        raise EntryError(("symbols",), "the labels of an alignment are named by `states`")


def _check_size(frames: Any, targets: Any) -> None:
    """From lengths alone, so that it can be done before anything is copied."""
    try:
        n_frames, n_states = len(frames), 2 * len(targets) + 1
    except TypeError:  # the reader of each will say what is wrong with it
        return
    limits.check_lattice(n_frames, n_states, n_moves=3 * n_states)
