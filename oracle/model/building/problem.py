"""Builds a checked problem from keywords, part by part. Graphs and alignments are imported only if need be."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from hmm_verify.exact.base.arrays import quiet_floats
from hmm_verify.exact.lattice.trellis import Trellis

from ...base import limits
from ...base.errors import EntryError, InputError
from ..checked import CheckedProblem
from ..frames import caution_about_steps
from ..keywords import EDGE_TABLES
from ..policy import Policy, read_precision
from ..tables import shape_of
from ..views.chain import Chain
from .evidence import read_evidence, require_evidence
from .given import Given
from .moves import read_moves, require_moves
from .observations import read_base, read_missing

BY_STEP = ("likelihoods", "log_likelihoods", "observations")  # the keywords that have a row for each step


def build_problem(**keywords: Any) -> CheckedProblem:
    """The keywords are among KEYS, and None is the same as leaving one out."""
    for key in BY_STEP:
        if key in keywords:
            caution_about_steps(key, keywords[key])
    if all(keywords.get(key) is None for key in EDGE_TABLES):
        return unrolled(checked_problem(Given(keywords)))
    from .graphs.edges import read_graph

    problem = read_graph(keywords).asked(keywords.get("tie"), keywords.get("tolerance"))
    return replace(problem, precision=read_precision(keywords.get("precision"), problem.float_types))


def unrolled(problem: CheckedProblem) -> CheckedProblem:
    """The graph of its paths, if it has silent states."""
    if not problem.silent:
        return problem
    from .graphs.silent import graph_of_paths

    return graph_of_paths(problem)


class BatchBuilder:
    """Builds problems that differ only in their sequence. Tables that they share are read and stored once."""

    def __init__(self, **shared: Any) -> None:
        self._shared = shared
        self._last: Given | None = None

    def build(self, **own: Any) -> CheckedProblem:
        """Every call must give the same keywords."""
        self._last = Given({**self._shared, **own}) if self._last is None else self._last.changed(own)
        return unrolled(checked_problem(self._last))


@quiet_floats
def checked_problem(given: Given) -> CheckedProblem:
    """A chain or an alignment. A chain with silent states is yet to be `unrolled`."""
    keywords = given.keywords
    for key in (*EDGE_TABLES, "source", "sink"):
        if key in keywords:
            raise EntryError((key,), "this is for a graph, whose only table is edges, log_edges or cost_edges")
    base, missing = read_base(keywords.get("base")), read_missing(keywords.get("missing"))
    if missing and "emission" not in given.keys:
        raise EntryError(("missing",), "this lists symbols, and so needs emission")
    view: Callable[..., CheckedProblem]
    if "targets" in keywords:
        from .alignment import read_alignment

        view = read_alignment(given)
    else:
        view = _read_chain(given)
    return view(
        states=given.states.shown,
        symbols=given.symbols.shown,
        policy=Policy().asked(keywords.get("tie"), keywords.get("tolerance")),
        precision=read_precision(keywords.get("precision"), given.float_types),
        float_types=frozenset(given.float_types),
        base=base,
        # Labels that are numbers are not kept, and a marker among them would be taken for a position.
        missing=missing if given.symbols.shown == given.symbols.names else (),
    )


def _read_chain(given: Given) -> partial[Chain]:
    if "blank" in given.keywords:
        raise EntryError(("blank",), "only an alignment has a blank, and that needs targets")
    if "start" not in given.keys:
        raise InputError("start (or log_start) is missing")
    require_moves(given)
    require_evidence(given)

    start = given.once("start", "vector", lambda: given.vector("start", "K"))
    n_states = len(start.keys)
    limits.SPARSE_STATES.check(n_states)
    evidence = read_evidence(given, n_states)
    given.states.check_count(n_states)
    end = given.once("end", "vector", lambda: given.vector("end", n_states)) if "end" in given.keys else None
    listed, transition = read_moves(given, n_states, evidence.n_steps)
    trellis = Trellis(start, transition, evidence.likelihood, evidence.observations, end, listed, evidence.columns)
    silent: tuple[int, ...] = ()
    if "silent" in given.keywords:
        from .graphs.silent import read_silent

        silent = read_silent(given, trellis, evidence.has_unobserved)
    shape = _matrix_shape(given, trellis) if "transition" in given.keys else None
    return partial(Chain, trellis, has_unobserved=evidence.has_unobserved, silent=silent, matrix_shape=shape)


def _matrix_shape(given: Given, trellis: Trellis) -> tuple[int, ...] | None:
    """A sparse matrix is kept as arcs. The matrices for the moves of one step, which are none, are kept as one."""
    matrix = trellis.n_states, trellis.n_states
    if trellis.listed:
        return matrix if trellis.n_states <= limits.STATES.most else None
    return (0, *matrix) if trellis.n_steps == 1 and shape_of(given.values["transition"])[:1] == (0,) else None
