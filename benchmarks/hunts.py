"""What a default hunt adds to the time of a plain, correct decoder of each model."""

import graphlib
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from measure import Row, ratio_row

from hmm_verify import oracle

Edge = tuple[Any, Any, float, Any]  # from, to, log weight, label


def _viterbi(start: np.ndarray, moves: np.ndarray, rows: np.ndarray, end: Any) -> list[int]:
    scores, pointers = start + rows[0], []
    for row in rows[1:]:
        candidates = scores[:, None] + moves
        pointers.append(candidates.argmax(axis=0))
        scores = candidates.max(axis=0) + row
    path = [(scores if end is None else scores + end).argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return path[::-1]


def _chain(case: oracle.Case) -> list[int]:
    return _viterbi(case.log_start, case.log_transition, case.log_likelihoods, case.log_end)


def _ctc(case: oracle.Case) -> np.ndarray:
    labels = np.full(2 * len(case.targets) + 1, case.blank)
    labels[1::2] = case.targets
    places = np.arange(len(labels))
    ahead = places - places[:, None]
    moves = np.where((ahead == 0) | (ahead == 1) | ((ahead == 2) & (labels != labels[:, None])), 0, -np.inf)
    start = np.where(places < 2, 0, -np.inf)
    return labels[_viterbi(start, moves, case.log_likelihoods[:, labels], start[::-1])]


def _best_labels(edges: Iterable[Edge], source: Any, sink: Any) -> list[Any]:
    """Each edge must come after those that lead to it."""
    best: dict[Any, tuple[float, Any, Any]] = {source: (0, None, None)}
    for old, new, log, label in edges:
        if old in best and (new not in best or best[old][0] + log > best[new][0]):
            best[new] = best[old][0] + log, old, label
    labels = []
    while sink != source:
        _, sink, label = best[sink]
        labels.append(label)
    return [label for label in reversed(labels) if label is not None]


def _rnnt(case: oracle.Case) -> list[int]:
    n_frames, width, _ = case.logits.shape
    logs = (case.logits - np.logaddexp.reduce(case.logits, axis=2, keepdims=True)).tolist()
    edges: list[Edge] = []
    for t, u in np.ndindex(n_frames, width):
        edges.append(((t, u), (t + 1, u), logs[t][u][case.blank], case.blank))
        edges += [((t, u), (t, u + 1), logs[t][u][token], token) for token in case.targets[u : u + 1]]
    return _best_labels(edges, (0, 0), (n_frames, width - 1))


def _dtw(case: oracle.Case) -> list[tuple[int, int]]:
    costs, cells = case.costs.tolist(), list(np.ndindex(case.costs.shape))
    edges = ((old, (i, j), -costs[i][j], (i, j)) for i, j in cells for old in [(i - 1, j - 1), (i - 1, j), (i, j - 1)])
    return _best_labels(edges, (-1, -1), cells[-1])


def _segments(case: oracle.Case) -> list[tuple[int, int, int]]:
    n_steps, _, n_states = case.log_segments.shape
    moves = case.log_transition.tolist()

    def edges() -> Iterator[Edge]:
        yield from (("source", (0, state, "begins"), log, None) for state, log in enumerate(case.log_start))
        for first, by_length in enumerate(case.log_segments.tolist()):
            for old, new in np.ndindex(n_states, n_states):
                yield (first, old), (first, new, "begins"), moves[old][new], None
            for stop, by_state in enumerate(by_length[: n_steps - first], first + 1):
                for state, log in enumerate(by_state):
                    yield (first, state, "begins"), (stop, state), log, (first, stop, state)
        yield from (((n_steps, state), "sink", log, None) for state, log in enumerate(case.log_end))

    return _best_labels(edges(), "source", "sink")


def _pieces(case: oracle.Case) -> list[str]:
    text, scores = case.text, case.log_scores.items()
    edges = [
        (at, at + len(each), log, each) for at in range(len(text)) for each, log in scores if text.startswith(each, at)
    ]
    return _best_labels(edges, 0, len(text))


def _graph(case: oracle.Case) -> list[int]:
    sorter = graphlib.TopologicalSorter[int]()
    for old, new, _ in case.log_edges:
        sorter.add(new, old)
    places = {node: place for place, node in enumerate(sorter.static_order())}
    edges = sorted(((old, new, log, new) for old, new, log in case.log_edges), key=lambda edge: places[edge[0]])
    return [case.source, *_best_labels(edges, case.source, case.sink)]


_DECODERS: dict[str, Callable[[oracle.Case], Any]] = {
    "hmm": _chain,
    "crf": _chain,
    "ctc": _ctc,
    "rnnt": _rnnt,
    "dtw": _dtw,
    "segments": _segments,
    "pieces": _pieces,
    "graph": _graph,
}


def _row(model: str) -> Row:
    """In CPU time, of one hunt."""
    inside = []

    def timed(case: oracle.Case) -> Any:
        began = time.process_time()
        path = _DECODERS[model](case)
        inside.append(time.process_time() - began)
        return path

    began = time.process_time()
    oracle.assert_decoder(timed, model=model)
    seconds = time.process_time() - began
    return ratio_row(f"a default hunt, {model}", seconds, 5 * sum(inside) + 3, "5 × the decoder's time + 3 s", 1)


def hunt() -> Iterator[Row]:
    yield from map(_row, _DECODERS)
