"""Which known faults could have given a wrong path through a graph. These are hints, never verdicts."""

from dataclasses import replace

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints, quiet_floats
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.spelling import SILENT

from ...formats.path.answer import PathAnswer
from ...model.views.graph import GraphProblem
from ..path.causes.diagnosis import slack_of
from ..path.verdict import PathFinding

_MOST_REPLAYED = 200_000  # edges


@quiet_floats
def graph_causes(finding: PathFinding) -> list[str]:
    solved, problem, answer, path = finding.solved, finding.problem, finding.answer, finding.path
    assert isinstance(problem, GraphProblem)
    if answer.states is None or not solved.possible:
        return []
    slack = slack_of(solved)

    def is_best(meant: PathAnswer) -> bool:
        path = None if meant.same_as(answer) else meant.path(problem)
        return path is not None and problem.lattice.logs[path].sum() >= problem.lattice.logs[solved.path].sum() - slack

    fits = {"reversed": is_best(replace(answer, states=answer.states[::-1]))}
    if not answer.named:
        fits["off-by-one"] = is_best(answer.counted_from(1 - answer.base))
    if path is not None and path not in solved.optima:
        fits["greedy"] = _is_greedy(problem, path)
        fits["longest-first"] = _takes_longest_matches(problem, path)
        fits["tie-takes-third"] = _takes_a_third(problem.lattice, path, slack)
    return [name for name, does_fit in fits.items() if does_fit]


def _is_greedy(problem: GraphProblem, path: Ints) -> bool:
    """Whether no label could have been reached more cheaply than the one that it takes, wherever it has a choice."""
    graph, codes = problem.lattice, problem.spelling.codes
    leads_on = graph.network.longest(graph.network.by_place(graph.logs)) > -np.inf

    def best_next(node: int, may_look_on: bool) -> float:
        logs = [-np.inf] if node != graph.sink else [0.0]
        for edge in graph.edges_from(node).tolist():
            target = int(graph.targets[edge])
            if leads_on[target]:  # an edge with no label is half of a move
                logs.append(
                    graph.logs[edge] + (best_next(target, False) if may_look_on and codes[edge] == SILENT else 0)
                )
        return float(max(logs))

    place = 0
    while place < len(path):
        move = path[place : place + (2 if codes[path[place]] == SILENT else 1)]
        if graph.logs[move].sum() < best_next(int(graph.sources[move[0]]), may_look_on=True):
            return False
        place += len(move)
    return True


def _takes_longest_matches(problem: GraphProblem, path: Ints) -> bool:
    """Whether each label begins with every other that could have stood in its place."""
    graph, spelling = problem.lattice, problem.spelling
    had_choice = False
    for edge in path[spelling.codes[path] != SILENT].tolist():
        taken = spelling.values[spelling.codes[edge]]
        for code in spelling.codes[graph.edges_from(int(graph.sources[edge]))].tolist():
            other = None if code == SILENT else spelling.values[code]
            if not (isinstance(taken, str) and isinstance(other, str) and taken.startswith(other)):
                return False
            had_choice = had_choice or other != taken
    return had_choice


def _takes_a_third(graph: Graph, path: Ints, slack: float) -> bool:
    """The fault `if a < b and a < c ... elif b < a and b < c ... else c`, in the backtrace or in the sweep too."""
    starts = np.append(0, np.bincount(graph.targets, minlength=graph.n_nodes).cumsum())
    if np.diff(starts).max() < 3:
        return False
    by_target, mirror = graph.targets.argsort(kind="stable"), graph.network.mirrored

    def ways_into(node: int) -> Ints:
        return by_target[starts[node] : starts[node + 1]]

    def could_trace(so_far: Floats) -> bool:
        fell_through = False
        for edge in path.tolist():
            edges = ways_into(int(graph.targets[edge]))
            sums = so_far[graph.sources[edges]] + graph.logs[edges]
            best = edges[sums >= sums.max() - slack]
            if edge not in best and len(best) < 2:
                return False
            fell_through = fell_through or edge not in best
        return fell_through

    if could_trace(mirror.longest(mirror.by_place(graph.logs))):
        return True
    if graph.n_edges > _MOST_REPLAYED:
        return False
    order = dict.fromkeys(mirror.sources.tolist())  # each node stands where its last edge in does, counted from the end
    ways_in = {node: ways_into(node).tolist() for node in reversed(order)}
    return any(_falling_through(graph, ways_in, last, slack) == path.tolist() for last in range(3))


def _falling_through(graph: Graph, ways_in: dict[int, list[int]], last: int, slack: float) -> list[int]:
    """The path of a sweep that takes each node's way number `last` whenever no way is strictly best."""
    sources, logs = graph.sources.tolist(), graph.logs.tolist()
    so_far, taken = {graph.source: 0.0}, {}
    for node, edges in ways_in.items():
        sums = [so_far.get(sources[edge], -np.inf) + logs[edge] for edge in edges]
        top = max(sums)
        if top > -np.inf:
            is_tied = len(edges) > 2 and sum(each >= top - slack for each in sums) > 1
            choice = last if is_tied else sums.index(top)
            so_far[node], taken[node] = sums[choice], edges[choice]
    path, node = [], graph.sink
    while node in taken:
        path.append(taken[node])
        node = sources[path[-1]]
    return path[::-1]
