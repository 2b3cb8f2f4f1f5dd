"""An RNN transducer. At node (t, u), u tokens are out in frame t. Only a blank moves on to the next frame."""

from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Floats, quiet_floats
from hmm_verify.exact.graphs.graph import Graph

from ....base import limits
from ....base.errors import EntryError
from ....base.wording import counted
from ...placement import Reads
from ...policy import read_precision
from ...spelling import CodedLabels, Spelling
from ...tables import plain_array, read_table, shape_of
from ...views.graph import GraphProblem, Origin
from ..alignment import read_targets
from ..given import check_shape
from ..indices import Axis
from ..names import Names
from .assembly import graph_problem

_ENTRIES_AT_ONCE = 1 << 16


def rnnt_problem(logits: Any, targets: Any, blank: int, fused_log_softmax: bool) -> GraphProblem:
    """For one utterance with no padding. `blank` counts from 0."""
    n_frames, width, n_labels = shape = shape_of(logits)
    limits.check_graph(n_frames * width + 1, 2 * n_frames * width)
    tokens = read_targets(targets, Axis(Names("label", None), n_labels, "the last axis of logits"), blank)
    if width != len(tokens) + 1:
        raise EntryError(
            ("logits",), f"expected a second axis of {len(tokens) + 1} for {counted(len(tokens), 'target')}"
        )

    nodes, sink = np.arange(n_frames * width, dtype=np.int32).reshape(n_frames, width), n_frames * width
    exists = np.ones((n_frames, width, 2), np.bool_)  # each node's blank, and then its token
    exists[-1, :-1, 0] = exists[:, -1, 1] = False
    sources = np.stack([nodes, nodes], axis=-1)[exists]
    entered = np.stack([np.minimum(nodes + width, sink), nodes + 1], axis=-1)[exists]
    codes = np.broadcast_to(np.stack([np.full(width, blank), np.append(tokens, 0)], axis=-1), exists.shape)[exists]
    cells = sources.astype(np.intp) * n_labels + codes

    float_types: set[str] = set()
    if fused_log_softmax:
        scores, normalisers = _scores(logits, shape, float_types)
        peaks, rests = normalisers[:, sources]
        table = Table((scores.take(cells) - peaks) - rests, is_log=True)
    else:
        scores, table = None, _read(logits, shape, float_types)
        table = table.rearranged(table.keys.take(cells))
    return graph_problem(
        Graph(sink + 1, sources, entered, (table,), 0, sink),
        Spelling("label", codes, CodedLabels.numbers(n_labels)),
        CodedLabels(
            sink + 1, lambda node: "the end" if node == sink else "frame {}, token {}".format(*divmod(node, width))
        ),
        float_types,
        origins=(Origin("logits", Reads(shape, 0, cells), scores),),
    )


def _read(logits: Any, shape: tuple[int, ...], float_types: set[str]) -> Table:
    try:
        table = read_table("log_scores", logits, float_types)
    except EntryError as error:
        raise EntryError(("logits", *error.where[1:]), error.reason) from None
    check_shape("logits", table, shape)
    return table


@quiet_floats
def _scores(logits: Any, shape: tuple[int, ...], float_types: set[str]) -> tuple[Array, Floats]:
    """A copy of the logits, and for each node what the log-softmax takes off: the largest, and then the rest.

    They are read a few frames at a time, as a float64 copy of them all could be gigabytes.
    """
    length = max(1, _ENTRIES_AT_ONCE // (shape[1] * shape[2]))
    plain_array(logits[:1], float_types)
    scores = np.empty(shape, read_precision(None, float_types))
    normalisers = np.empty((2, *shape[:2]))
    for first in range(0, shape[0], length):
        frames = slice(first, min(first + length, shape[0]))
        try:
            scores[frames] = logs = _read(logits[frames], (frames.stop - first, *shape[1:]), float_types).logs
        except EntryError as error:
            where = ("logits", first + int(error.where[1]), *error.where[2:]) if error.where[1:] else error.where
            raise EntryError(where, error.reason) from None
        peaks = logs.max(axis=-1, keepdims=True)
        peaks[peaks == -np.inf] = 0  # every edge of such a node has weight 0
        logs -= peaks  # in our own copy
        rests = np.log(np.maximum(np.exp(logs, out=logs).sum(axis=-1), 1))
        normalisers[:, frames] = peaks[..., 0], rests
    return scores, normalisers.reshape(2, -1)
