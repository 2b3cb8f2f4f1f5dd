"""A graph that is given as rows of [from, to, weight] or [from, to, weight, label]."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints, largest, smallest
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.spelling import SILENT

from ....base import limits
from ....base.cautions import caution
from ....base.errors import EntryError, Where
from ....base.numerals import JsonNumber, whole_number
from ....base.wording import described, quoted, suggestion
from ...keywords import EDGE_TABLES, GRAPH_KEYS
from ...spelling import CodedLabels, Label, Spelling, label_key
from ...tables import is_sparse, plain_array
from ...views.graph import GraphProblem
from ..indices import are_whole
from ..rows import LARGEST_WHOLE, Columns, RowForm, listed_weights
from .assembly import cycle_in, cycle_text, graph_problem
from .weights import read_weights

_EDGE = RowForm("[from, to, weight] or [from, to, weight, label]", (3, 4), limits.EDGES)


def read_graph(keywords: Mapping[str, Any]) -> GraphProblem:
    given = [key for key, value in keywords.items() if value is not None]
    key = next(key for key in given if key in EDGE_TABLES)
    if other := next((other for other in given if other != key and other not in GRAPH_KEYS), None):
        raise EntryError((other,), f"a graph's only table is {key}, and it takes no {other}")
    float_types: set[str] = set()
    ends, weights, labels = _columns(key, keywords[key], float_types)
    count = len(weights)
    table = listed_weights(key, lambda: read_weights(key, weights, float_types), lambda number: (key, number, 2))

    nodes, names = _coded(ends, "node", lambda number: (key, number % count, number // count))
    sources, targets = nodes[:count], nodes[count:]
    source, names = _end("source", keywords.get("source"), names, sources, targets)
    sink, names = _end("sink", keywords.get("sink"), names, targets, sources)
    codes, values = _coded(labels, "label", lambda number: (key, number, 3))
    spelling = Spelling("label", codes, values) if len(values) else Spelling("node", targets, names, source)
    graph = Graph(len(names), sources, targets, (table,), source, sink)
    problem = graph_problem(graph, spelling, names, float_types, in_costs=key == "cost_edges")
    if cycle := cycle_in(problem.lattice):
        shown = cycle_text(sources[cycle], lambda node: _shown(names[node]))
        raise EntryError((key, max(cycle)), f"this edge closes a cycle, {shown}; a graph must have none")
    return problem


def _columns(key: str, value: Any, float_types: set[str]) -> Columns:
    if is_sparse(value):
        raise EntryError((key,), f"expected rows of {_EDGE.text}, found a sparse matrix")
    ends, _, labels = columns = _EDGE.columns(key, value, float_types)
    if isinstance(ends, np.ndarray) and ends.dtype.kind == "f":
        for name in float_types & LARGEST_WHOLE.keys():
            if np.fmax.reduce(np.abs(np.append(ends, labels))) >= LARGEST_WHOLE[name]:
                raise EntryError((key,), f"{name} rounds numbers from {LARGEST_WHOLE[name]:,} up; use lists")
    return columns


def _coded(items: Any, noun: str, place: Callable[[int], Where]) -> tuple[Ints, CodedLabels]:
    """Each item's code, and the distinct items. 1 and "1" are one."""
    if isinstance(items, np.ndarray) and items.size and are_whole(items):
        if noun == "node" and smallest(items) >= 0 and largest(items) < len(items):  # they serve as their own codes
            return items.astype(np.int32), CodedLabels.numbers(int(largest(items)) + 1)
        values, places = np.unique(items, return_inverse=True)
        return places.astype(np.int32), CodedLabels.listed(list(map(int, values.tolist())))

    by_key: dict[Any, tuple[int, Label]] = {}
    seen: dict[tuple[type, Any], int] = {}  # most items repeat
    codes = []
    for number, item in enumerate(items.tolist() if isinstance(items, np.ndarray) else items):
        identity = type(item), item if isinstance(item, str | int | None) else number
        if identity not in seen:
            if noun == "label" and _is_absent(item):
                seen[identity] = SILENT
            else:
                label = _read_label(item, noun, place(number))
                seen[identity] = by_key.setdefault(label_key(label), (len(by_key), label))[0]
        codes.append(seen[identity])
    return np.array(codes, np.int32), CodedLabels.listed([label for _, label in by_key.values()])


def _is_absent(label: Any) -> bool:
    """An array has no None, so there it is NaN or empty text."""
    return label is None or (isinstance(label, str) and not label) or (isinstance(label, float) and math.isnan(label))


def _read_label(item: Any, noun: str, where: Where) -> Label:
    value = plain_array(item)
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, JsonNumber | float):
        value = whole_number(str(value))
    if noun == "label" and isinstance(value, list | tuple) and len(where) < 6:
        return tuple(_read_label(part, noun, (*where, index)) for index, part in enumerate(value))
    if isinstance(value, str) and value:
        return str(value)
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 10**40:
        return value
    kinds = "a whole number, a string, or a list of those" if noun == "label" else "a whole number or a string"
    raise EntryError(where, f"expected a {noun}, which is {kinds}; found {described(item)}")


def _end(key: str, given: Any, names: CodedLabels, near: Ints, far: Ints) -> tuple[int, CodedLabels]:
    """The source or the sink, and the names, which may gain one. `near` has the edges' ends on its side."""
    if given is None:
        is_end = np.zeros(len(names), np.bool_)
        is_end[near] = True
        is_end[far] = False
        ends = np.flatnonzero(is_end)
        if len(near) and len(ends) < 2:  # with none there is a cycle, which is the better error
            return int(ends[0]) if len(ends) else 0, names
        way = "in" if key == "source" else "out"
        shown = ", ".join(_shown(names[node]) for node in ends[:3]) + (", …" if len(ends) > 3 else "")
        reason = f"{len(ends):,} nodes have no edge {way} ({shown})" if len(ends) else "there are no edges"
        raise EntryError((key,), f"this is missing, and {reason}; say where paths {'begin' if way == 'in' else 'end'}")
    name = _read_label(given, "node", (key,))
    node = names.code_of(name)
    if node is None or not (node in near or node in far):  # an array's numbers may leave gaps
        others = [str(other) for other in itertools.islice(names, 1000) if other != name]
        caution(f"no edge touches the {key}, {_shown(name)}{suggestion(str(name), others)}")
    return (len(names), CodedLabels.listed([*names, name])) if node is None else (node, names)


def _shown(name: Label) -> str:
    return quoted(name) if isinstance(name, str) else str(name)
