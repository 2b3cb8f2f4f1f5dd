"""Sweeps for the models that are graphs.

Most are a *fork*: two routes from the source to the sink with given scores, where any other path is far worse. Each
model says how to lay out a fork, and so gets them all.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Floats

from ...base.wording import counted
from ..dice import Dice
from ..instances.arrays import Arrays
from ..instances.scored import Edges, Segmentation, Tokenizing, Transducer, Warping
from ..space import Space
from .crf import largest_score
from .family import GradedFamily, Rung
from .sweeps import SWEEPS, nats_text

Routes = tuple[list[float], list[float]]  # of equal length. The first wins
Fork = Callable[[Space, Floats, float], Arrays]  # from both routes' scores, and a score that keeps a path off the rest

_LONGEST = 260  # a little past what a byte holds
_MOST_DELAY = 1100
_BLANK, _TOKEN, _UNUSED = 0, 1, 2  # the labels of a transducer
_FIRST_LETTER = ord("α")


def _warping_fork(space: Space, routes: Floats, barred: float) -> Warping:
    """Along the top row or the bottom one, with a wall between."""
    costs = np.full((3, routes.shape[1] + 2), -barred)
    costs[[0, 2], 1:-1] = 0 - routes
    costs[:2, 0] = costs[1:, -1] = 0
    return Warping(costs)


def _transducer_fork(space: Space, routes: Floats, barred: float) -> Transducer:
    """The one token comes in the first frame or the last. An unused label takes what each softmax has left."""
    peak = max(routes.max(), 0)
    logs = np.full((routes.shape[1] + 1, 2, space.states or 3), barred - peak)
    logs[:-1, :, _BLANK] = routes.T - peak - 1
    logs[[0, -1], 0, _TOKEN] = logs[-1, 1, _BLANK] = -1
    logs[:, :, _UNUSED] = np.log1p(-np.exp(logs[:, :, :_UNUSED]).sum(axis=2))
    return Transducer.of(logs + peak, [_TOKEN], _BLANK)


def _segments_fork(space: Space, routes: Floats, barred: float) -> Segmentation:
    """Each route keeps to one state, in segments of one step."""
    states = space.states or 2
    segments = np.full((routes.shape[1], 1, states), barred)
    segments[:, 0, :2] = routes.T
    return Segmentation(segments, np.where(np.eye(states), 0, barred), np.zeros(states), np.zeros(states))


def _pieces_fork(space: Space, routes: Floats, barred: float) -> Tokenizing:
    """Pairs of letters, from the first letter or from the second. A letter stands for the scores on each side of it."""
    pair_scores = routes.T.ravel().tolist()
    kinds = [(place % 2, *sides) for place, sides in enumerate(itertools.pairwise([None, *pair_scores, None]))]
    letters = {kind: chr(_FIRST_LETTER + number) for number, kind in enumerate(dict.fromkeys(kinds))}
    text = "".join(letters[kind] for kind in kinds)
    pairs = {text[first : first + 2]: score for first, score in enumerate(pair_scores)}
    return Tokenizing.of(text, {**dict.fromkeys(text, barred), text[0]: 0, text[-1]: 0, **pairs})


def _edges_fork(space: Space, routes: Floats, barred: float) -> Edges:
    """One route goes through the odd nodes, and the other through the even ones."""
    sink = routes.size - 1
    scores = routes.T.ravel().tolist()
    return Edges.of({(max(number - 1, 0), min(number + 1, sink)): score for number, score in enumerate(scores)})


def _fork_sweeps(fork: Fork, least_states: int = 2) -> dict[str, GradedFamily]:
    def sweep(like: str, routes_at: Callable[[Any], Routes], **changes: Any) -> GradedFamily:
        def draw(dice: Dice, space: Space, winner_first: bool, level: float) -> Rung:
            routes = np.array(routes_at(level), np.float64)
            barred = -2 * np.abs(routes[np.isfinite(routes)]).sum() - 20
            return Rung(fork(space, routes if winner_first else routes[::-1], barred), level)

        return replace(SWEEPS[like], draw=draw, variants=lambda _: [True, False], least_states=least_states, **changes)

    def span(space: Space) -> tuple[float, float]:
        return 1, largest_score(space)

    def delayed(steps: int) -> Routes:
        between = [0.0] * (steps - 1)
        return [-1, *between, 0], [0, *between, -3]

    return {
        "far-behind": sweep("far-behind", lambda nats: ([-nats, 0, 0], [0, 0, -1.5 * nats]), span=span),
        "strong-evidence": sweep("strong-evidence", lambda nats: ([-nats / 2] * 2, [-math.inf, 0]), span=span),
        "small-weight": sweep(
            "small-weight",
            lambda nats: ([-nats, -0.02 * nats], [-1.05 * nats, 0]),
            wording=lambda nats: f"a score of -{nats_text(nats)}",
            span=span,
        ),
        "large-scores": sweep(
            "small-weight",
            lambda nats: ([1.05 * nats, 0], [nats, 0.02 * nats]),
            aim="a huge score above 0 decides",
            wording=lambda nats: f"a score of +{nats_text(nats)}",
            span=span,
        ),
        "close-call": sweep("close-call", lambda nats: ([0, -0.25], [-0.25, -nats])),
        "long-delay": sweep("long-delay", delayed, span=lambda _: (1, _MOST_DELAY)),
    }


def _counting(
    aim: str, wording: str, noun: str, draw: Callable[[Space, bool, int], Arrays], least: int = 1
) -> GradedFamily:
    """A sweep whose level is a count, in two variants that mirror each other."""
    return GradedFamily(
        aim,
        lambda count: wording.format(counted(count, noun)),
        lambda dice, space, is_mirrored, count: Rung(draw(space, is_mirrored, count), count),
        lambda _: (least, _LONGEST),
        variants=lambda _: [False, True],
        whole=True,
    )


def _warping_off_diagonal(space: Space, is_mirrored: bool, distance: int) -> Warping:
    """The top row and the last column are free, and the path cuts the corner between them."""
    costs = np.ones((distance + 2, distance + 2))
    costs[0, :-1] = costs[1:, -1] = 0
    return Warping(costs.T if is_mirrored else costs)


def _burst(space: Space, is_late: bool, n_tokens: int) -> Transducer:
    """There are a quarter as many frames as tokens, and all the tokens are said in the first or the last."""
    logits = np.full((n_tokens // 4 + 2, n_tokens + 1, space.states or 2), -8.0)
    logits[:, :, _BLANK] = 0
    logits[-1 if is_late else 0, :-1, _TOKEN] = 8
    return Transducer.of(logits, [_TOKEN] * n_tokens, _BLANK)


def _long_segment(space: Space, is_last: bool, length: int) -> Segmentation:
    """One segment is free, and covers all but one step. Any other costs 1."""
    states = space.states or 2
    segments = np.full((length + 1, length, states), -1.0)
    segments[int(is_last), -1, -1] = 0
    return Segmentation(segments, np.zeros((states, states)), np.zeros(states), np.zeros(states))


def _long_piece(space: Space, is_last: bool, length: int) -> Tokenizing:
    piece = "a" * (length - 1) + "b"
    return Tokenizing.of("c" + piece if is_last else piece + "c", {"a": -1, "b": -1, "c": -1, piece: -0.5})


def _long_jump(space: Space, is_last: bool, distance: int) -> Edges:
    """A chain, and one edge that passes most of it by."""
    logs = {(node, node + 1): -1.0 for node in range(distance + 1)}
    logs[int(is_last), int(is_last) + distance] = -0.5
    return Edges.of(dict(sorted(logs.items())))


def _low_rank(space: Space, is_last: bool, rank: int) -> Edges:
    """Routes of two edges, through one node each. The winner's first edge is the worst."""
    winner, nodes = rank if is_last else 1, range(1, rank + 1)
    outwards = {(0, node): -2.0 if node == winner else -1.0 for node in nodes}
    return Edges.of(outwards | {(node, rank + 1): 0.0 if node == winner else -3.0 for node in nodes})


_STRAYS = "the best path strays far from the diagonal"

DTW_SWEEPS = {
    **_fork_sweeps(_warping_fork),
    "off-diagonal": _counting(_STRAYS, "a path {} from the diagonal", "cell", _warping_off_diagonal),
}
RNNT_SWEEPS = {
    **_fork_sweeps(_transducer_fork, least_states=3),
    "off-diagonal": _counting(_STRAYS, "{} in one frame", "token", _burst),
}
SEGMENTS_SWEEPS = {
    **_fork_sweeps(_segments_fork),
    "long-segment": _counting("a long segment is best", "a segment of {}", "step", _long_segment),
}
PIECES_SWEEPS = {
    # A piece that cannot be used is left out of a vocabulary, so there is no log 0 to get wrong.
    **{name: sweep for name, sweep in _fork_sweeps(_pieces_fork).items() if not sweep.has_zeros},
    "long-piece": _counting("a long piece is best", "a piece of {}", "letter", _long_piece, least=2),
}
GRAPH_SWEEPS = {
    **_fork_sweeps(_edges_fork),
    "long-jump": _counting("the best path skips many nodes", "an edge across {}", "node", _long_jump, least=2),
    "low-rank": _counting(SWEEPS["low-rank"].aim, "the winner last of {}", "route", _low_rank, least=2),
}
