"""A graph as the keywords that build it again."""

from typing import Any

from hmm_verify.exact.graphs.spelling import SILENT

from ..model.building.graphs.weights import scaled
from ..model.checked import CheckedProblem
from ..model.views.graph import GraphProblem
from .members import table_texts


def edges_and_ends(problem: CheckedProblem) -> dict[str, Any]:
    """A builder's nodes are written as numbers."""
    assert isinstance(problem, GraphProblem)
    graph, spelling = problem.lattice, problem.spelling
    names = range(graph.n_nodes) if problem.origins else list(problem.node_names)
    key = "cost_edges" if problem.in_costs else "log_edges" if graph.tables[0].is_log else "edges"
    weights = [text for table in graph.tables for text in table_texts(scaled(table, -1 if problem.in_costs else 1))]
    if problem.in_costs:
        weights = ["inf" if text == "-inf" else text for text in weights]
    edges = zip(graph.sources.tolist(), graph.targets.tolist(), weights, strict=True)
    rows: list[list[Any]] = [[names[source], names[target], weight] for source, target, weight in edges]
    if spelling.first is None:
        for row, code in zip(rows, spelling.codes.tolist(), strict=True):
            row.append(None if code == SILENT else spelling.values[code])
    return {key: rows, "source": names[graph.source], "sink": names[graph.sink]}
