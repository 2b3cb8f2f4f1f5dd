"""Dynamic time warping. A node is a cell, and edges are numbered by the cell that they enter, and then by step."""

import itertools
from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.graphs.graph import Graph

from ....base import limits
from ....base.errors import EntryError
from ...batches import array_of
from ...placement import Reads
from ...spelling import CodedLabels, Spelling
from ...tables import read_table, shape_of
from ...views.graph import GraphProblem, Origin
from ..given import check_shape
from .assembly import graph_problem
from .weights import read_weights, scaled, side_by_side


def dtw_problem(costs: Any, steps: Any, weights: Any) -> GraphProblem:
    steps, float_types = _read_steps(steps), set[str]()
    factors = _read_factors(weights, len(steps))
    if len(shape := shape_of(costs)) == 2:
        limits.check_graph(shape[0] * shape[1] + 1, _count_edges(steps, *shape))
    logs = read_weights("costs", costs, float_types)
    check_shape("costs", logs, ("rows", "columns"))
    n_rows, n_columns = logs.keys.shape
    multiples = list(dict.fromkeys([Fraction(1), *factors]))
    paid = side_by_side([scaled(logs, multiple) for multiple in multiples])
    multiple_of_step = np.array([multiples.index(factor) for factor in factors])

    n_edges, start = _count_edges(steps, n_rows, n_columns), n_rows * n_columns
    sources, targets = np.empty((2, n_edges), np.int32)
    keys, slopes = np.empty(n_edges, paid.keys.dtype), np.empty(n_edges if len(multiples) > 1 else 1)
    sources[0], targets[0], keys[0], slopes[0], done = start, 0, paid.keys[0, 0], -1, 1
    # Between two of these rows, each row can be entered by the same steps.
    for first, stop in itertools.pairwise(sorted({0, n_rows, *np.minimum(steps[:, 0], n_rows).tolist()})):
        columns, taken = np.nonzero((np.arange(n_columns)[:, None] >= steps[:, 1]) & (first >= steps[:, 0]))
        block, shape = slice(done, done + (stop - first) * len(columns)), (stop - first, len(columns))
        row_starts = np.arange(first * n_columns, stop * n_columns, n_columns, dtype=np.int32)[:, None]
        left_from = columns - steps[taken] @ (n_columns, 1)
        np.add(row_starts, columns.astype(np.int32), out=targets[block].reshape(shape))
        np.add(row_starts, left_from.astype(np.int32), out=sources[block].reshape(shape))
        paid.keys[first:stop].take(columns + multiple_of_step[taken] * n_columns, 1, keys[block].reshape(shape), "clip")
        if len(multiples) > 1:
            slopes[block].reshape(shape)[:] = -np.array(factors, np.float64)[taken]
        done = block.stop

    cells = CodedLabels(start, lambda cell: divmod(cell, n_columns), lambda key: int(key[0]) * n_columns + int(key[1]))
    return graph_problem(
        Graph(start + 1, sources, targets, (paid.rearranged(keys),), start, start - 1, is_ordered=True),
        Spelling("cell", targets, cells),
        CodedLabels(start + 1, lambda node: "the start" if node == start else cells[node]),
        float_types,
        in_costs=True,
        grid=(n_rows, n_columns),
        origins=(Origin("costs", Reads((n_rows, n_columns), 0, targets, slopes if len(multiples) > 1 else -1.0)),),
    )


def _count_edges(steps: Any, n_rows: int, n_columns: int) -> int:
    return 1 + sum(max(n_rows - down, 0) * max(n_columns - across, 0) for down, across in steps.tolist())


def _read_steps(value: Any) -> Any:
    steps = array_of("steps", value)
    if steps.dtype.kind not in "iu" or steps.shape[1:] != (2,) or not len(steps):
        raise EntryError(("steps",), "expected pairs of whole numbers, as (rows down, columns across)")
    for number, step in enumerate(steps.tolist()):
        if min(step) < 0 or not 0 < max(step) <= limits.NODES.most:
            raise EntryError(("steps", number), f"a step must go down, across or both, and {tuple(step)} does not")
        if step in steps[:number].tolist():
            raise EntryError(("steps", number), f"the step {tuple(step)} is repeated")
    return steps.astype(np.int64)


def _read_factors(weights: Any, n_steps: int) -> list[Fraction]:
    table = read_table("weights", [1] * n_steps if weights is None else weights, set())
    check_shape("weights", table, (n_steps,))
    return [table.weight(key).ratio for key in table.keys.tolist()]
