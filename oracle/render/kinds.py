"""All that a report words differently for a trellis and for a graph."""

from collections.abc import Callable
from typing import NamedTuple

from ..judging.path.loss import Loss
from ..judging.path.verdict import PathFinding
from ..model.checked import CheckedProblem
from .graph import comparison as graph
from .path import comparison as trellis
from .path.hints import hints


class PathWording(NamedTuple):
    zero_text: Callable[[PathFinding], str]  # why a path that the problem has is impossible
    comparison: Callable[[PathFinding, str], list[str]]  # beside a better path, which has this title
    hints: Callable[[PathFinding], list[str]]  # how it may have come about
    where_they_part: Callable[[CheckedProblem, Loss, int], str]  # a runner-up and the best, with labels from this base


_ON_A_TRELLIS = PathWording(trellis.zero_text, trellis.comparison, hints, trellis.where_they_part)
_OTHERS = {"graph": PathWording(graph.zero_text, graph.comparison, lambda finding: [], graph.where_they_part)}


def wording_for(problem: CheckedProblem) -> PathWording:
    return _OTHERS.get(problem.kind, _ON_A_TRELLIS)
