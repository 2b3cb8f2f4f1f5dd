"""A graph that is given as rows of [from, to, weight] or [from, to, weight, label]."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array, Ints, largest, smallest
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.spelling import SILENT

from ....base import limits
from ....base.cautions import caution
from ....base.errors import EntryError, Where
from ....base.numerals import JsonNumber, whole_number
from ....base.wording import counted, described, quoted, suggestion
from ...frames import axis_labels, is_frame
from ...keywords import EDGE_TABLES, GRAPH_KEYS
from ...spelling import CodedLabels, Label, Spelling, label_key
from ...tables import is_sparse, plain_array, shape_of
from ...views.graph import GraphProblem
from ..arcs import check_headings
from .assembly import cycle_in, cycle_text, graph_problem
from .weights import read_weights

_ROW = "[from, to, weight] or [from, to, weight, label]"
_LARGEST_SAFE_NUMBER = {"bfloat16": 2**8, "float16": 2**11, "float32": 2**24, "float64": 2**53}


class _Coded(NamedTuple):
    codes: Ints
    values: CodedLabels


def read_graph(keywords: Mapping[str, Any]) -> GraphProblem:
    given = [key for key, value in keywords.items() if value is not None]
    key = next(key for key in given if key in EDGE_TABLES)
    if other := next((other for other in given if other != key and other not in GRAPH_KEYS), None):
        raise EntryError((other,), f"a graph's only table is {key}, and it takes no {other}")
    float_types: set[str] = set()
    ends, weights, labels = _columns(key, keywords[key], float_types)
    count = len(weights)
    try:
        table = read_weights(key, weights, float_types)
    except EntryError as error:
        raise EntryError((key, error.where[1], 2) if error.where[1:] else (key,), error.reason) from None
    if table.keys.ndim != 1:
        raise EntryError((key, 0, 2), "expected one number, found a list")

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


def _columns(key: str, value: Any, float_types: set[str]) -> tuple[Any, Any, Any]:
    """The sources followed by the targets; the weights; and the labels, if any row has a place for one."""
    if is_frame(value):
        check_headings(key, (axis_labels(value)[1] or ())[:3])
    if is_sparse(value):
        raise EntryError((key,), f"expected rows of {_ROW}, found a sparse matrix")
    limits.EDGES.check(sum(shape_of(value)[:1]))
    labels: Any
    rows = plain_array(value, float_types)
    if isinstance(rows, np.ndarray) and rows.size:
        if rows.shape[1:] not in ((3,), (4,)):
            found = f"shape {' × '.join(map(str, rows.shape))}" if rows.ndim else "a single value"
            raise EntryError((key,), f"expected rows of {_ROW}, found {found}")
        ends, labels = np.concatenate([rows[:, 0], rows[:, 1]]), rows[:, 3:].ravel()
        for name in float_types & _LARGEST_SAFE_NUMBER.keys() if rows.dtype.kind == "f" else ():
            if np.fmax.reduce(np.abs(np.append(ends, labels))) >= _LARGEST_SAFE_NUMBER[name]:
                raise EntryError((key,), f"{name} rounds numbers from {_LARGEST_SAFE_NUMBER[name]:,} up; use lists")
        return ends, rows[:, 2], labels
    if not isinstance(rows, list | tuple | np.ndarray):
        raise EntryError((key,), f"expected rows of {_ROW}, found {described(value)}")
    if not (set(map(type, rows)) <= {list, tuple} and set(map(len, rows)) <= {3, 4}):
        rows = [_checked_row(plain_array(row, float_types), (key, number)) for number, row in enumerate(rows)]
    labels = [row[3] if len(row) == 4 else None for row in rows] if 4 in set(map(len, rows)) else []
    return [row[end] for end in (0, 1) for row in rows], [row[2] for row in rows], labels


def _checked_row(row: Any, where: Where) -> Any:
    if not isinstance(row, list | tuple | np.ndarray) or getattr(row, "ndim", 1) != 1:
        raise EntryError(where, f"expected {_ROW}, found {described(row)}")
    if len(row) not in (3, 4):
        raise EntryError(where, f"expected {_ROW}, found {counted(len(row), 'value')}")
    return row


def _coded(items: Any, noun: str, place: Callable[[int], Where]) -> _Coded:
    """Each item's code, and the distinct items. 1 and "1" are one."""
    if isinstance(items, np.ndarray) and items.size and _are_whole(items):
        if noun == "node" and smallest(items) >= 0 and largest(items) < len(items):  # they serve as their own codes
            return _Coded(items.astype(np.int32), CodedLabels.numbers(int(largest(items)) + 1))
        values, places = np.unique(items, return_inverse=True)
        return _Coded(places.astype(np.int32), CodedLabels.listed(list(map(int, values.tolist()))))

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
    return _Coded(np.array(codes, np.int32), CodedLabels.listed([label for _, label in by_key.values()]))


def _are_whole(array: Array) -> bool:
    return array.dtype.kind in "iu" or (array.dtype.kind == "f" and bool((array == np.floor(array)).all()))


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
