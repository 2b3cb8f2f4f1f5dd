"""A semi-Markov model. For each step and state, one node begins the segments from there, and another ends them."""

from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Table

from ....base import limits
from ....base.errors import EntryError
from ...spelling import CodedLabels, Spelling
from ...tables import plain_array, read_table, shape_of
from ...views.graph import GraphProblem
from ..given import check_shape
from .assembly import EdgeGroup, graph_problem, of_groups


def segments_problem(log_segments: Any, log_transition: Any, log_start: Any, log_end: Any) -> GraphProblem:
    shape, float_types = shape_of(log_segments), set[str]()
    if len(shape) != 3 or not all(shape):
        raise EntryError(("log_segments",), "expected T × D × K scores, as [first step][length - 1][state]")
    n_steps, n_lengths, n_states = shape
    limits.check_graph(2 * n_steps * n_states + 2, n_steps * n_states * (min(n_lengths, n_steps) + n_states + 1))
    fits = np.arange(n_steps)[:, None] + np.arange(n_lengths) < n_steps

    def group(key: str, value: Any, shape: tuple[int, ...], *edges: Any) -> EdgeGroup:
        table = Table(np.zeros(shape), is_log=True) if value is None else read_table(key, value, float_types)
        check_shape(key, table, shape)
        return EdgeGroup(None if value is None else key, table, *edges)

    states, sink = np.arange(n_states), 2 * n_steps * n_states + 1
    nodes = np.arange(1, sink, dtype=np.int32).reshape(n_steps, 2, n_states)
    begins, ends = nodes[:, 0], nodes[:, 1]  # at the first step of a segment, and at its last
    firsts, more = np.nonzero(fits)
    cells = (firsts * n_lengths + more)[:, None] * n_states + states
    moves = np.arange(n_states * n_states).reshape(n_states, n_states)
    used = _unused_as_zeros(log_segments, fits, n_states, float_types)
    groups = [
        group("log_start", log_start, (n_states,), states, 0, begins[0]),
        group("log_transition", log_transition, moves.shape, moves, ends[:-1, :, None], begins[1:, None, :]),
        group("log_segments", used, shape, cells, begins[firsts], ends[firsts + more], cells),
        group("log_end", log_end, (n_states,), states, ends[-1], sink),
    ]
    graph, codes, origins = of_groups(groups, sink + 1)

    def segment(cell: int) -> tuple[int, int, int]:
        first, extra, state = map(int, np.unravel_index(cell, shape))
        return first, first + extra + 1, state

    def cell_of(key: Any) -> int:
        first, stop, state = map(int, key)
        return (first * n_lengths + stop - first - 1) * n_states + state

    def node_name(node: int) -> str:
        if node in (0, sink):
            return "the end" if node else "the start"
        step, is_end, state = map(int, np.unravel_index(node - 1, nodes.shape))
        return f"state {state} {'stopping' if is_end else 'beginning'} at {step + is_end}"

    spelling = Spelling("segment", codes, CodedLabels(n_steps * n_lengths * n_states, segment, cell_of))
    return graph_problem(graph, spelling, CodedLabels(sink + 1, node_name), float_types, origins=origins)


def _unused_as_zeros(scores: Any, fits: Any, n_states: int, float_types: set[str]) -> Any:
    """The scores of segments that run past the end may be NaN, None or left out."""
    scores = plain_array(scores, float_types)
    if isinstance(scores, np.ndarray) and scores.dtype.kind in "fiu":
        return np.where(fits[:, :, None], scores, 0)
    filled = []
    for row, n_used in zip(scores, fits.sum(axis=1).tolist(), strict=True):
        is_whole = bool(shape_of(row)) and n_used <= len(row) <= fits.shape[1]  # if not, the table's reader says why
        filled.append([*row[:n_used], *[[0] * n_states] * (fits.shape[1] - n_used)] if is_whole else row)
    return filled
