"""An HMM with silent states. For each number of symbols emitted, a state has a node to enter by and one to leave by."""

from dataclasses import replace

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.lattice.trellis import Trellis

from ....base import limits
from ....base.cautions import caution
from ....base.errors import EntryError
from ....base.wording import quoted
from ...checked import CheckedProblem
from ...spelling import CodedLabels, Spelling
from ...views.chain import Chain
from ..given import Given
from ..indices import Axis, read_indices
from .assembly import EdgeGroup, cycle_in, cycle_text, graph_problem, of_groups

_ONE = Table(np.zeros(1), is_log=True)


def read_silent(given: Given, trellis: Trellis, has_unobserved: bool) -> tuple[int, ...]:
    """The states, ascending."""
    listed, names = given.keywords["silent"], given.states.names
    if isinstance(listed, int | np.integer | str):
        listed = [listed]
    states = read_indices("silent", listed, Axis(given.states, trellis.n_states, "a state"))
    silent = np.unique(states)
    if len(silent) < len(states):
        raise EntryError(
            ("silent",), "a state is repeated; list each silent state once, and not a flag for every state"
        )
    if len(silent) and trellis.per_move:
        raise EntryError(("silent",), "a path then has no fixed number of moves, so give one matrix of transitions")

    def shown(state: int) -> str:
        return quoted(names[state]) if names else str(state)

    sources, targets = (ends[_possible_moves(trellis)].astype(np.int32) for ends in _moves(trellis))
    inner = np.isin(sources, silent) & np.isin(targets, silent)
    if cycle := cycle_in(Graph(trellis.n_states, sources[inner], targets[inner], (), 0, 0)):
        found = cycle_text(sources[inner][cycle], shown)
        raise EntryError(("silent",), f"these states form a cycle, {found}, so a path could go round it for ever")
    unused = trellis.likelihood.keys[: -1 if has_unobserved else None, trellis.columns_of(silent)]
    if trellis.columns is None and (is_varied := (unused != unused[0]).any(axis=0)).any():
        key = given.keys.get("emission") or given.keys["likelihoods"]
        caution(f"state {shown(silent[is_varied.argmax()])} is silent, so its weights in {key} are not used")
    return tuple(silent.tolist())


def graph_of_paths(chain: CheckedProblem) -> CheckedProblem:
    assert isinstance(chain, Chain)
    trellis, n_states, n_steps = chain.trellis, chain.n_states, chain.n_steps
    moves = _possible_moves(trellis)
    limits.check_graph(2 * (n_steps + 1) * n_states + 2, (n_steps + 1) * (len(moves) + n_states) + 2 * n_states)
    states, silent = np.arange(n_states), np.array(chain.silent)
    emitting = np.delete(states, silent)
    before = np.arange(1, 2 * (n_steps + 1) * n_states, 2, dtype=np.int32).reshape(n_steps + 1, n_states)
    after, sink = before + 1, 2 * before.size + 1
    sources, targets = (ends[moves] for ends in _moves(trellis))

    tables = chain.given_tables()
    (start_key, start), (moves_key, transition), (evidence_key, evidence), *end = tables.items()
    rows, columns = trellis.rows_of(np.arange(n_steps))[:, None].astype(np.intp), trellis.columns_of(emitting)
    if trellis.observations is None:
        cells = rows * trellis.n_columns + columns
    else:  # an unobserved step reads one more column, after those that were given
        evidence = trellis.likelihood.rearranged(trellis.likelihood.keys.T)
        cells = columns * len(trellis.likelihood.keys) + rows
    groups = [
        EdgeGroup(start_key, start, states, 0, before[0]),
        EdgeGroup(moves_key, transition, moves, after[:, sources], before[:, targets]),
        EdgeGroup(evidence_key, evidence, cells, before[:-1, emitting], after[1:, emitting], emitting),
        EdgeGroup(None, _ONE, np.zeros(1, np.intp), before[:, silent], after[:, silent], silent),
        EdgeGroup(end[0][0] if end else None, trellis.tables[-1], states, after[-1], sink),
    ]
    graph, codes, origins = of_groups(groups, sink + 1)

    def node_name(node: int) -> str:
        if node in (0, sink):
            return "the end" if node else "the start"
        emitted, state = divmod((node - 1) // 2, n_states)
        name = chain.states[state] if chain.states else f"state {state + (chain.base or 0)}"
        return f"{'entering' if node % 2 else 'leaving'} {name}, with {emitted:,} emitted"

    spelling = Spelling("state", codes, CodedLabels.numbers(n_states))
    problem = graph_problem(
        graph, spelling, CodedLabels(sink + 1, node_name), chain.float_types, origins=origins, chain=chain
    )
    shared = ("states", "symbols", "policy", "precision", "base", "missing", "name")
    return replace(problem, **{field: getattr(chain, field) for field in shared})


def _moves(trellis: Trellis) -> tuple[Ints, Ints]:
    return trellis.arcs.sources, trellis.arcs.targets


def _possible_moves(trellis: Trellis) -> Ints:
    """Where they are among the arcs."""
    return np.flatnonzero(trellis.transition.logs.ravel()[: trellis.arcs.count] > -np.inf)
