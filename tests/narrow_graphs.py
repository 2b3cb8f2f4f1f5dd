"""Graphs of every kind, and correct ways of summing over them, and of listing their best paths, in a narrow type."""

import numpy as np
from narrow_sums import chained, in_a_tree, largest_first, log_softmax, shifted
from rounded_decoders import rounder

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap

KINDS = ["dtw", "flat-dtw", "rnnt", "segments", "pieces"]
ADDS = {"logsumexp": shifted, "a chain, largest first": largest_first, "a chain": chained, "a tree": in_a_tree}


def built(kind, size, dice):
    if kind.endswith("dtw"):
        costs = dice.random((size, size // 8 + 2))
        return oracle.from_dtw(np.full_like(costs, 2.3) if kind == "flat-dtw" else 5 * costs)
    if kind == "rnnt":
        n_tokens = size // 10 + 1
        logs = log_softmax(dice.normal(size=(1, size, n_tokens + 1, 40)))
        return oracle.from_rnnt(logs, dice.integers(39, size=(1, n_tokens)), fused_log_softmax=False)[0]
    if kind == "segments":
        return oracle.from_segments(dice.normal(-3, 2, size=(size, 6, 3)), dice.normal(size=(3, 3)))
    pieces = [f"{number:b}"[1:] for number in range(2, 64)]
    text = "".join(map(str, dice.integers(2, size=4 * size)))
    return oracle.from_pieces(text, {piece: -2.0 * len(piece) - 3 * dice.random() for piece in pieces})


def example(kind, size, seed=0, precision="float32"):
    """A problem of plain edges, with those edges as (source, target, log), in an order to sweep them in."""
    graph = unwrap(built(kind, size, np.random.default_rng([seed, size]))).lattice
    order = graph.network.numbers
    logs = rounder(precision)(graph.logs[order])
    edges = list(zip(graph.sources[order].tolist(), graph.targets[order].tolist(), logs.tolist(), strict=True))
    return oracle.Problem(log_edges=edges, source=graph.source, sink=graph.sink, precision=precision), edges, graph


def swept(edges, start, join):
    """Each node's value, from the list of (value of the source, log) of the edges into it."""
    values, entering = {start: join(None)}, {}
    for source, target, log in edges:
        if source in entering:
            values[source] = join(entering.pop(source))
        if source in values:
            entering.setdefault(target, []).append((values[source], log))
    return values | {node: join(ways) for node, ways in entering.items()}


@np.errstate(all="ignore")
def answers(edges, graph, add, precision):
    """The log total, and the edges' counts as exp(α + weight + β - total)."""

    def fit(values):
        return np.float32(rounder(precision)(values))

    def join(ways):
        return np.float32(0) if ways is None else add(fit(np.float32(ways).sum(axis=1, keepdims=True)), fit)[0]

    before = swept(edges, graph.source, join)
    after = swept([(target, source, log) for source, target, log in reversed(edges)], graph.sink, join)
    parts = np.float32([(before.get(one, -np.inf), log, after.get(other, -np.inf)) for one, other, log in edges]).T
    counts = np.exp(fit(fit(fit(parts[0] + parts[1]) + parts[2]) - before[graph.sink]))
    return {"log-total": float(before[graph.sink]), "counts": {"edges": counts}}


def best_paths(edges, graph, k):
    """As nodes, by list Viterbi in float32."""

    def join(ways):
        if ways is None:
            return [(np.float32(0), ())]
        longer = [(score + np.float32(log), (path, source)) for own, (log, source) in ways for score, path in own]
        return sorted(longer, key=lambda way: -way[0])[:k]

    def nodes(path):
        found = [graph.sink]
        while path:
            path, node = path
            found.append(node)
        return found[::-1]

    ways = swept([(source, target, (log, source)) for source, target, log in edges], graph.source, join)[graph.sink]
    return [nodes(path) for _, path in ways]
