"""A trellis put to the textbook recursion: it lists its edges, and reads the values back as states.

The nodes are (step, state), from the source (-1, 0) to the sink (T, 0). A move from state i to state j is edge number
i × K + j of its layer, so to compare two paths' edges is to compare their states.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from .. import textbook
from ..arithmetic.terms import NO_TERMS, Terms
from ..arithmetic.weight import ONE, ZERO, Weight
from ..base.arrays import Ints, quiet_floats
from ..base.progress import tracked
from ..textbook import Edge, Semiring, Value, Way
from .optima import AllPaths, Optima
from .path_set import PathSet
from .ties import TieRule
from .trellis import Trellis


class Tables(NamedTuple):
    total: Terms
    forward: list[list[Terms]]  # [t][i]: all the ways from the start into state i at step t, with its likelihood
    backward: list[list[Terms]]  # [t][i]: all the ways on from there to the end


def edges_of(trellis: Trellis, layer: int) -> list[Edge]:
    """The moves into one step. Each weight includes the likelihood of the state that the move enters."""
    likelihoods = [ONE]
    if layer < trellis.n_steps:
        keys = trellis.likelihood_keys(layer, np.arange(trellis.n_states))
        likelihoods = [trellis.likelihood.weight(key) for key in keys.tolist()]
    sources, targets = trellis.listed_moves(layer)
    table, keys = trellis.move_keys(layer, sources, targets)
    return [
        Edge(i * trellis.n_states + j, (layer - 1, i), (layer, j), table.weight(key) * likelihoods[j])
        for i, j, key in zip(sources.tolist(), targets.tolist(), keys.tolist(), strict=True)
    ]


def _columns(trellis: Trellis, semiring: Semiring[Value], turned: bool = False) -> Iterator[dict[int, Value]]:
    """Each step's values by state, from step T-1 down to the source; if `turned`, from step 0 up to the sink.

    It takes one layer at a time, so that a long problem's numbers need not all be held at once.
    """
    layers = range(trellis.n_steps + 1)
    known: dict[Hashable, Value] = {(-1 if turned else trellis.n_steps, 0): semiring.one}
    for layer in tracked("multiplying fractions", layers if turned else layers[::-1]):
        edges, step = edges_of(trellis, layer), layer if turned else layer - 1
        values = textbook.onward(textbook.turned(edges) if turned else edges, known, semiring)
        known = {node: value for node, value in values.items() if node not in known}
        yield {state: known[step, state] for state in range(trellis.n_states) if (step, state) in known}


@quiet_floats
def solve(trellis: Trellis) -> tuple[Weight, Optima | AllPaths]:
    """The best weight, and the paths that have it."""
    optimal_moves = []
    for column in _columns(trellis, textbook.BEST):
        if not column:
            return ZERO, AllPaths(trellis.n_states, trellis.n_steps)
        optimal_moves.append(np.sort([number for best in column.values() for number in best.first_edges]))
    return column[0].weight, Optima(PathSet.of_moves(trellis.n_states, reversed(optimal_moves)))


def forward_backward(trellis: Trellis, most_terms: int) -> Tables:
    def table(turned: bool) -> list[list[Terms]]:
        columns = _columns(trellis, textbook.total(most_terms), turned)
        return [[column.get(state, NO_TERMS) for state in range(trellis.n_states)] for column in columns]

    *forward, at_sink = table(turned=True)
    *backward, _ = table(turned=False)
    return Tables(at_sink[0], forward, backward[::-1])


def best_paths(trellis: Trellis, count: int, rule: TieRule) -> list[Ints]:
    """The first `count` possible paths, or all if there are fewer: best first, and equal ones in the rule's order."""
    return _ranked(trellis, rule, keep=lambda ways: ways[:count])


def runner_up(trellis: Trellis, rule: TieRule) -> Ints | None:
    """The first possible path, in the same order, that is strictly worse than the best. None if there is none."""
    paths = _ranked(trellis, rule, textbook.best_and_runner_up)
    return paths[1] if len(paths) == 2 else None


def _ranked(trellis: Trellis, rule: TieRule, keep: Callable[[list[Way]], list[Way]]) -> list[Ints]:
    if rule.from_end:
        return [path[::-1] for path in _ranked(trellis.mirrored(), rule._replace(from_end=False), keep)]

    def preference(edge: Edge) -> int:
        greatest = rule.greatest_first if edge.source == (-1, 0) else rule.greatest_later
        return edge.number if greatest else -edge.number

    for column in _columns(trellis, textbook.ranking(keep, preference)):
        if not column:
            return []
    return [np.array([edge.number % trellis.n_states for edge in way.edges()][:-1], np.int32) for way in column[0]]
