"""Small hard graphs, and brute force over their paths. The brute force shares no code with the product."""

import functools
import itertools
import math
import random
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from problems import LOG_VALUES, PLAIN_VALUES
from reference import NOTHING, ORDERS, compare

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.graphs.graph import Graph

WHOLE_LOGS = [[0.0, -1.0, -2.0, -3.0], [0.0], [-0.5, -0.25, -1e30, -1.0], [2.0**52, 1.0, -(2.0**52), 0.5]]


class Drawn(NamedTuple):
    n_nodes: int
    edges: list  # (from, to, value, whether the value is a log)
    source: int
    sink: int


def hard_graph(seed, most_nodes=7, most_edges=14):
    """Its nodes and edges are in no order, and some lie on no path."""
    dice = random.Random(seed)
    n_nodes = dice.randint(2, most_nodes)
    names = dice.sample(range(n_nodes), n_nodes)
    values, log_chance = (dice.choice(PLAIN_VALUES), dice.choice(LOG_VALUES + WHOLE_LOGS)), dice.choice([0, 0.5, 1, 1])
    edges = []
    for _ in range(dice.randint(min(n_nodes, most_edges), most_edges)):
        first, is_log = dice.randrange(n_nodes - 1), dice.random() < log_chance
        last = min(first + dice.choice([1, 1, 1, 2, 3]), n_nodes - 1)
        edges.append((names[first], names[last], dice.choice(values[is_log]), is_log))
    inner = n_nodes > 4 and dice.random() < 0.2
    return Drawn(n_nodes, edges, names[inner], names[-1 - inner])


def table_of(values, is_log):
    if all(isinstance(value, float) for value in values):
        return Table(np.array(values, np.float64), is_log)
    palette = list(dict.fromkeys(values))
    entries = tuple(None if value == "-inf" else Fraction(value) for value in palette)
    return Table(np.array([palette.index(value) for value in values]), is_log, entries)


def built(drawn):
    sources, targets = (np.array([edge[end] for edge in drawn.edges], np.int32) for end in (0, 1))
    runs = itertools.groupby(drawn.edges, key=lambda edge: edge[3])
    tables = tuple(table_of([edge[2] for edge in run], is_log) for is_log, run in runs)
    return Graph(drawn.n_nodes, sources, targets, tables, drawn.source, drawn.sink)


def all_paths(drawn, node=None):
    node = drawn.source if node is None else node
    if node == drawn.sink:
        yield []
    for number, (first, last, _, _) in enumerate(drawn.edges):
        if first == node:
            yield from ([number, *rest] for rest in all_paths(drawn, last))


def weight(drawn, path):
    """(ratio, exponent)."""
    ratio, exponent = Fraction(1), Fraction(0)
    for _, _, value, is_log in (drawn.edges[number] for number in path):
        if is_log and value in ("-inf", -math.inf):
            return NOTHING
        ratio, exponent = (ratio, exponent + Fraction(value)) if is_log else (ratio * Fraction(value), exponent)
    return (ratio, exponent) if ratio else NOTHING


def ranked_paths(drawn, rule):
    """The possible paths as (weight, path): best first, and equal ones in the rule's order."""
    weighed = [(weight(drawn, path), path) for path in sorted(all_paths(drawn), key=ORDERS[rule])]
    best_first = functools.cmp_to_key(lambda one, other: compare(other[0], one[0]))
    return sorted((pair for pair in weighed if pair[0] != NOTHING), key=best_first)


def grid(logs):
    """Time warping, with the first cell left out: an edge has the log of the cell that it enters."""
    cells = np.arange(logs.size, dtype=np.int32).reshape(logs.shape)
    sources = np.concatenate([cells[:-1, :-1], cells[:-1], cells[:, :-1]], axis=None)
    targets = np.concatenate([cells[1:, 1:], cells[1:], cells[:, 1:]], axis=None)
    return Graph(logs.size, sources, targets, (Table(logs.ravel()[targets], is_log=True),), 0, logs.size - 1)
