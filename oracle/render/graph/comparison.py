"""Two paths through a graph, side by side."""

import itertools
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.graphs.spelling import SILENT

from ...judging.path.loss import Loss
from ...judging.path.verdict import PathFinding
from ...model.checked import CheckedProblem
from ...model.views.graph import GraphProblem
from ..layout import columns
from ..numbers import ratio_text
from .words import GraphWords

_MOST_ROWS = 12


class Branch(NamedTuple):
    title: str
    path: Ints
    places: Ints  # where along it it is apart from the other path


def zero_text(finding: PathFinding) -> str:
    """Why a path that the graph has is impossible."""
    assert finding.path is not None and finding.first_zero
    words, path, place = _words(finding), finding.path, finding.first_zero.layer
    step = words.problem.n_labels_on(path[:place])
    edge = words.edge(int(path[place]))
    return f"no edge allows step {step}: {edge} has {words.weight_noun} {words.weight(path[place : place + 1])}"


def comparison(finding: PathFinding, title: str) -> list[str]:
    words, path, best = _words(finding), finding.path, finding.reference
    assert path is not None and best is not None
    ours, theirs = finding.solved.algorithms.stretches(best, path)
    stretch = finding.worst_stretch
    parting, meeting = words.ends(path[theirs.moves_in(stretch)])
    which = f" (stretch {stretch + 1:,} of {len(ours.starts):,})" if len(ours.starts) > 1 else ""
    lines = [f"the paths part at {parting} and meet again at {meeting}{which}; steps count from 0"]

    branches = Branch(title, best, ours.moves_in(stretch)), Branch("answer", path, theirs.moves_in(stretch))
    lines += side_by_side(words, *branches)
    if finding.loss and not words.are_added:
        lines.append(f"{title} / answer {ratio_text(finding.loss.stretch_ratio(stretch))}")
    return lines


def where_they_part(problem: CheckedProblem, loss: Loss, base: int) -> str:
    """For a runner-up, which has one stretch."""
    assert isinstance(problem, GraphProblem)
    words = GraphWords(problem, base)
    ours, theirs = (path[own.moves] for path, own in zip((loss.best, loss.answer), loss.stretches, strict=True))
    parting, meeting = words.ends(ours)
    taken, left = (words.labels(problem.spelling.codes[edges], most=6) for edges in (theirs, ours))
    return f"at {parting} ([{taken}] for [{left}]) and rejoins it at {meeting}"


def side_by_side(words: GraphWords, one: Branch, other: Branch) -> list[str]:
    """With their last rows level."""
    sides = _rows(words, one, other.path), _rows(words, other, one.path)
    height = max(map(len, sides))
    left, right = ([*rows[:-1], *[["", "", ""]] * (height - len(rows)), rows[-1]] for rows in sides)
    return columns([[*ours, "|", *theirs] for ours, theirs in zip(left, right, strict=True)])


def _rows(words: GraphWords, branch: Branch, other: Ints) -> list[list[str]]:
    """A heading, a row for each move, and their weight together.

    A builder's edge with no label is shown with the label that it leads to, as a transition is with its emission.
    """
    title, path, places = branch
    problem, codes, is_shared = words.problem, words.problem.spelling.codes[path], np.isin(path, other)
    first, stop = int(places[0]), int(places[-1]) + 1
    bounds = list(range(first, stop + 1))
    if problem.origins:
        while first and codes[first - 1] == SILENT and is_shared[first - 1]:
            first -= 1
        while stop < len(path) and codes[stop - 1] == SILENT and is_shared[stop]:
            stop += 1
        bounds = sorted({first, stop, *(first + 1 + np.flatnonzero(codes[first:stop] != SILENT)).tolist()})
    moves = list(itertools.pairwise(bounds))

    def row(move: tuple[int, int]) -> list[str]:
        edges = path[move[0] : move[1]]
        label = words.label(edges[-1])
        step = str(problem.n_labels_on(path[: move[0]])) if label else ""
        text = label or ("(end)" if move[1] == len(path) else "(move)")
        if not problem.origins:
            text = f"{label} (edge {edges[0]})".lstrip()
        return [step, text, words.weight(edges)]

    if len(moves) > _MOST_ROWS:
        rows = [*map(row, moves[:5]), ["...", "", ""], *map(row, moves[-3:])]
    else:
        rows = list(map(row, moves))
    return [["step", title, words.weight_noun], *rows, ["", "in all", words.weight(path[first:stop])]]


def _words(finding: PathFinding) -> GraphWords:
    assert isinstance(finding.problem, GraphProblem)
    return GraphWords(finding.problem, finding.answer.base)
