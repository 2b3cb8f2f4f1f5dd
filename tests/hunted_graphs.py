"""Textbook solvers for the hunts of graph models. Each model lists its edges, and one recursion serves them all."""

import graphlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

MODELS = ["rnnt", "dtw", "segments", "pieces", "graph"]


class Edge(NamedTuple):
    source: object
    target: object
    log: float
    label: object  # None adds nothing to an answer
    cell: tuple = ()  # the name of a table, and the index in it
    reach: int = 1  # how long, or how far from the diagonal, it is


def log_softmax(logits):
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _rnnt(case):
    logs, (n_frames, width, _) = log_softmax(case.logits), case.logits.shape
    for t, u in np.ndindex(n_frames, width):
        here, is_last = "source" if t == u == 0 else (t, u), t == n_frames - 1
        if not is_last or u == width - 1:
            cell = t, u, case.blank
            yield Edge(here, "sink" if is_last else (t + 1, u), logs[cell], case.blank, ("logits", cell))
        if u < width - 1:
            cell = t, u, case.targets[u]
            reach = u + 1 if t == 0 else 1
            yield Edge(here, (t, u + 1), logs[cell], case.targets[u], ("logits", cell), reach)


def _dtw(case):
    for i, j in np.ndindex(case.costs.shape):
        before = [(i - down, j - across) for down, across in [(1, 1), (1, 0), (0, 1)] if i >= down and j >= across]
        for source in before or ["source"]:
            yield Edge(source, (i, j), -case.costs[i, j], (i, j), ("costs", (i, j)), abs(i - j))
    yield Edge((i, j), "sink", 0, None)


def _segments(case):
    n_steps, longest, n_states = case.log_segments.shape
    for first in range(n_steps):
        for state in range(n_states):
            begun = "begins", first, state
            if first == 0:
                yield Edge("source", begun, case.log_start[state], None, ("log_start", state))
            for old in range(n_states if first else 0):
                yield Edge((first, old), begun, case.log_transition[old, state], None, ("log_transition", (old, state)))
            for length in range(1, min(longest, n_steps - first) + 1):
                cell, segment = (first, length - 1, state), (first, first + length, state)
                yield Edge(begun, segment[1:], case.log_segments[cell], segment, ("log_segments", cell), length)
    for state in range(n_states):
        yield Edge((n_steps, state), "sink", case.log_end[state], None, ("log_end", state))


def _pieces(case):
    yield Edge("source", 0, 0, None)
    for first in range(len(case.text)):
        for number, (piece, score) in enumerate(case.log_scores.items()):
            if case.text.startswith(piece, first):
                yield Edge(first, first + len(piece), score, piece, ("log_scores", number), len(piece))
    yield Edge(len(case.text), "sink", 0, None)


def _graph(case):
    before = {}
    for source, target, _ in case.log_edges:
        before.setdefault(target, []).append(source)
    places = {node: place for place, node in enumerate(graphlib.TopologicalSorter(before).static_order())}
    yield Edge("source", case.source, 0, case.source)
    for number, (source, target, log) in sorted(enumerate(case.log_edges), key=lambda row: places[row[1][0]]):
        yield Edge(source, target, log, target, ("log_edges", number), abs(target - source))
    yield Edge(case.sink, "sink", 0, None)


def edges_of(case):
    """Each comes after all those that lead to it."""
    tables = {"logits": _rnnt, "costs": _dtw, "log_segments": _segments, "text": _pieces, "log_edges": _graph}
    return list(next(edges(case) for name, edges in tables.items() if getattr(case, name) is not None))


def best_path(case, change=list, slack=0):
    """`change` may spoil the edges, and a later way into a node must be better by more than `slack`."""
    best, last = {"source": 0}, {}
    for edge in change(edges_of(case)):
        if edge.source in best:
            score = best[edge.source] + edge.log
            if edge.target not in best or score > best[edge.target] + slack:
                best[edge.target], last[edge.target] = score, edge
    node, labels = "sink", []
    while node != "source":
        labels.append(last[node].label)
        node = last[node].source
    return [label for label in reversed(labels) if label is not None]


def _sums(moves, first):
    sums = {first: 0}
    for source, target, log in moves:
        if source in sums:
            sums[target] = np.logaddexp(sums[target], sums[source] + log) if target in sums else sums[source] + log
    return sums


def log_total(case, change=list):
    return _sums([edge[:3] for edge in change(edges_of(case))], "source")["sink"]


def gradients(case):
    """Of the scale times the log total."""
    edges = edges_of(case)
    before = _sums([edge[:3] for edge in edges], "source")
    after = _sums([(edge.target, edge.source, edge.log) for edge in reversed(edges)], "sink")
    names = {edge.cell[0] for edge in edges if edge.cell}
    found = {name: np.zeros(getattr(getattr(case, name), "shape", len(getattr(case, name)))) for name in names}
    for edge in edges:
        if edge.cell and edge.source in before and edge.target in after:
            name, cell = edge.cell
            found[name][cell] += np.exp(before[edge.source] + edge.log + after[edge.target] - before["sink"])
    if "logits" in found:
        found["logits"] -= np.exp(log_softmax(case.logits)) * found["logits"].sum(axis=-1, keepdims=True)
    return {name: table * case.scales * (-1 if name == "costs" else 1) for name, table in found.items()}


def rows_of(batch):
    """A case for each row of a batch of any model, without its padding."""
    name = next(name for name in ("logits", "log_segments", "log_likelihoods") if getattr(batch, name) is not None)
    for row, mask in enumerate(batch.mask):
        own = {name: getattr(batch, name)[row, mask], "scales": None if batch.scales is None else batch.scales[row]}
        if batch.target_lengths is not None:
            own["targets"] = batch.targets[row, : batch.target_lengths[row]]
            own[name] = own[name][:, : len(own["targets"]) + 1] if name == "logits" else own[name]
        yield replace(batch, **own)


def batched_gradients(batch, solve=gradients):
    found = {}
    for row, case in enumerate(rows_of(batch)):
        for name, table in solve(case).items():
            whole = found.setdefault(name, np.zeros(getattr(batch, name).shape))
            if whole.ndim > table.ndim:
                whole[row][batch.mask[row], : table.shape[1]] = table
            else:
                whole += table
    return found


def warping(case, pick=lambda *totals: totals.index(min(totals))):
    """Quicker than `best_path`. From the totals by the diagonal, from above and from the left, `pick` takes one."""
    n_rows, n_columns = case.costs.shape
    above, moves = [0] + [np.inf] * n_columns, []
    for costs in case.costs.tolist():
        row = [np.inf]
        for column, cost in enumerate(costs):
            totals = above[column], above[column + 1], row[column]
            moves.append(pick(*totals))
            row.append(cost + totals[moves[-1]])
        above = row
    path = [(n_rows - 1, n_columns - 1)]
    while min(path[-1]) >= 0 and path[-1] != (0, 0):
        i, j = path[-1]
        path.append([(i - 1, j - 1), (i - 1, j), (i, j - 1)][moves[i * n_columns + j]])
    return path[::-1]


def changing(change):
    return lambda case: best_path(case, lambda edges: [edge._replace(log=change(edge.log)) for edge in edges])


def floor(nats):
    return changing(lambda log: log if log == -np.inf else max(log, -nats))


def ceiling(nats):
    def decode(case):
        if case.logits is not None:
            return best_path(replace(case, logits=np.minimum(case.logits, nats)))
        return changing(lambda log: min(log, nats))(case)

    return decode


def finite_log_zero(nats):
    return changing(lambda log: -nats if log == -np.inf else log)


def with_slack(nats):
    return lambda case: best_path(case, slack=nats)


def reaching(most):
    """A band, or a limit on a segment, a piece, or the tokens in a frame."""
    return lambda case: best_path(case, lambda edges: [edge for edge in edges if edge.reach <= most])
