"""A unigram tokenizer. A node is a position in the text, and edges are numbered by position, and then by length."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from hmm_verify.exact.graphs.graph import Graph

from ....base import limits
from ....base.errors import EntryError
from ....base.wording import described
from ...placement import Reads
from ...spelling import CodedLabels, Spelling
from ...tables import read_table
from ...views.graph import GraphProblem, Origin
from ..rows import listed_weights
from .assembly import graph_problem


def pieces_problem(text: Any, log_scores: Any) -> GraphProblem:
    if not isinstance(text, str):
        raise EntryError(("text",), f"expected a string, found {described(text)}")
    if not isinstance(log_scores, Mapping):
        raise EntryError(("log_scores",), f"expected a mapping of pieces to scores, found {described(log_scores)}")
    pieces, float_types = list(log_scores), set[str]()
    for piece in pieces:
        if not isinstance(piece, str) or not piece:
            raise EntryError(("log_scores",), f"expected each piece to be some text, found {described(piece)}")
    read_scores = partial(read_table, "log_scores", list(log_scores.values()), float_types)
    scores = listed_weights("log_scores", read_scores, lambda number: ("log_scores", pieces[number]))

    known, lengths = {piece: code for code, piece in enumerate(pieces)}, sorted(set(map(len, pieces)))
    limits.check_graph(len(text) + 1, len(text) * len(lengths))
    edges = (
        (first, first + length, known[piece])
        for first in range(len(text))
        for length in lengths
        if first + length <= len(text) and (piece := text[first : first + length]) in known
    )
    sources, targets, codes = np.fromiter(edges, (np.int32, 3)).T.copy()
    return graph_problem(
        Graph(len(text) + 1, sources, targets, (scores.rearranged(scores.keys[codes]),), 0, len(text)),
        Spelling("piece", codes, CodedLabels.listed(list(map(str, pieces)))),
        CodedLabels(len(text) + 1, lambda position: f"character {position}"),
        float_types,
        origins=(Origin("log_scores", Reads((len(pieces),), 0, codes)),),
    )
