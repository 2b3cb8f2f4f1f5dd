"""Correct decoders that really compute in short floats pass, for each kind of graph. Wrong ones do not."""

import itertools
import os

import numpy as np
import pytest

from hmm_verify import oracle

SEEDS = range(int(os.environ.get("GRAPH_SEEDS", 20)) // 6)


def warping(draw, choose):
    costs = draw(9, 12)
    ways = {(0, 0): (-costs[0, 0], [(0, 0)])}
    for i, j in list(np.ndindex(costs.shape))[1:]:
        score, path = choose(ways[cell] for cell in [(i - 1, j - 1), (i - 1, j), (i, j - 1)] if cell in ways)
        ways[i, j] = score - costs[i, j], [*path, (i, j)]
    return oracle.from_dtw(costs), ways[8, 11][1]


def segments(draw, choose):
    """It adds a transition to a segment's score before it compares, and the segments' scores are far larger."""
    scores, moves = -30 * draw(8, 3, 3), -draw(3, 3)
    ways = {(0, 0): (scores.dtype.type(0), [])}
    for stop, state in itertools.product(range(1, 9), range(3)):
        ways[stop, state] = choose(
            (
                score + (scores[first, stop - first - 1, state] + moves[old, state] * bool(first)),
                [*path, (first, stop, state)],
            )
            for (first, old), (score, path) in ways.items()
            if 0 < stop - first <= 3
        )
    return oracle.from_segments(scores, moves), choose(ways[8, state] for state in range(3))[1]


def silent_states(draw, choose):
    """State 2 is silent. Each emission is added before the ways into its state are compared."""
    start, moves, rows = -draw(3), -draw(3, 3), -100 * draw(6, 3)
    start[2] = moves[2, 2] = -np.inf
    rows[:, 2] = 0
    ways = [(start[state] + rows[0, state], [state]) for state in (0, 1)]
    for row in rows[1:]:
        ways.append(choose((score + moves[path[-1], 2], [*path, 2]) for score, path in ways))
        ways = [choose((score + row[j] + moves[path[-1], j], [*path, j]) for score, path in ways) for j in (0, 1)]
    problem = oracle.Problem(log_start=start, log_transition=moves, log_likelihoods=rows, end=[1, 1, 0], silent=[2])
    return problem, choose(ways)[1]


def pieces(draw, choose):
    text, lengths = "a" * 14, range(1, 5)
    scores = {"a" * length: -length * draw(1)[0] for length in lengths}
    ways = [(scores["a"] * 0, [])]
    for stop in range(1, 15):
        ways.append(
            choose((ways[stop - n][0] + scores["a" * n], [*ways[stop - n][1], "a" * n]) for n in lengths[:stop])
        )
    return oracle.from_pieces(text, scores), ways[-1][1]


@pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_correct_decoders_raise_no_false_alarm(dtype):
    verdicts = set()
    for decoder, seed in itertools.product([warping, segments, silent_states, pieces], SEEDS):
        dice = np.random.default_rng(seed)

        def close_calls(*shape, dice=dice, ulps=(2, 10, 50)[seed % 3]):
            return (1 + ulps * np.finfo(dtype).eps * dice.random(shape)).astype(dtype)

        problem, answer = decoder(close_calls, lambda ways: max(ways, key=lambda way: way[0]))
        verdicts.add(oracle.diff(problem, answer, tolerance=np.dtype(dtype).name).verdict)
    assert verdicts == {"optimal", "near"}


@pytest.mark.parametrize("decoder", [warping, segments, silent_states, pieces])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_decoder_that_takes_the_worst_way_fails(decoder, dtype):
    dice = np.random.default_rng(0)
    problem, answer = decoder(
        lambda *shape: dice.random(shape).astype(dtype), lambda ways: min(ways, key=lambda way: way[0])
    )
    assert oracle.diff(problem, answer, tolerance=dtype).verdict == "suboptimal"
