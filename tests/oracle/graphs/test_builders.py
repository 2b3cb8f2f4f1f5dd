"""Each builder's graph has just the paths of its model, which are enumerated here from the model's own definition."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.base import limits


def weighed_answers(problem):
    """The (answer, weight) of each possible path, sorted. It also checks the order that the edges are swept in."""
    view = unwrap(problem)
    graph, network = view.lattice, view.lattice.network
    assert not any(target in network.sources[:place] for place, target in enumerate(network.targets))

    def paths(node):
        if node == graph.sink:
            yield []
        for edge in np.flatnonzero(graph.sources == node).tolist():
            yield from ([edge, *rest] for rest in paths(graph.targets[edge]))

    found = []
    for path in (np.array(path, np.int32) for path in paths(graph.source)):
        codes = view.labels_of(path).tolist()
        answer = [view.spelling.values[code] for code in codes]
        assert [view.spelling.values.code_of(label) for label in answer] == codes
        found.append((answer, graph.factors(path).weight))
    return sorted(pair for pair in found if pair[1])


def check(problem, expected, tmp_path):
    """`expected` has the (answer, weight) of each path. Saving and loading must keep them."""
    expected = sorted(pair for pair in expected if pair[1])
    assert weighed_answers(problem) == expected
    for name in "saved.json", "saved.npz":
        oracle.save(problem, tmp_path / name)
        assert weighed_answers(*oracle.load(tmp_path / name)) == expected


def of_logs(logs):
    logs = list(logs)
    return Weight(Fraction(0)) if -math.inf in logs else Weight(Fraction(1), sum(map(Fraction, logs), Fraction(0)))


def warpings(shape, steps, cell=(0, 0)):
    if cell == (shape[0] - 1, shape[1] - 1):
        yield []
    for number, step in enumerate(steps):
        entered = cell[0] + step[0], cell[1] + step[1]
        if entered[0] < shape[0] and entered[1] < shape[1]:
            yield from ([(entered, number), *rest] for rest in warpings(shape, steps, entered))


@pytest.mark.filterwarnings("ignore:.*no edge touches")
@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (4, 1), (3, 4)])
@pytest.mark.parametrize(
    ("steps", "weights"),
    [
        ([(1, 1), (1, 0), (0, 1)], None),
        ([(1, 1), (1, 0), (0, 1)], [2, 1, 1]),
        ([(2, 1), (1, 2), (1, 1), (9, 0)], [3, 1.1, 0, 1]),
    ],
)
def test_time_warping(shape, steps, weights, tmp_path):
    costs = np.random.default_rng(0).random(shape)
    if shape == (3, 4):
        costs[1, 2] = math.inf
    expected = []
    for way in warpings(shape, steps):
        paid = [((0, 0), 1), *((cell, Fraction(weights[step]) if weights else 1) for cell, step in way)]
        logs = [-math.inf if costs[cell] == math.inf else -Fraction(costs[cell]) * times for cell, times in paid]
        expected.append(([cell for cell, _ in paid], of_logs(logs)))
    check(oracle.from_dtw(costs, steps, weights), expected, tmp_path)
    assert weighed_answers(oracle.from_dtw(costs.tolist(), steps, weights)) == sorted(p for p in expected if p[1])


def test_costs_as_text_mean_what_they_say():
    costs = [["0.1", "Infinity"], *[[f"0.{row}1", f"-{row}.5"] for row in range(300)]]
    graph = unwrap(oracle.from_dtw(costs)).lattice
    for edge, cell in enumerate(graph.targets.tolist()):
        text = costs[cell // 2][cell % 2]
        assert graph.weight(edge) == of_logs([-math.inf if text == "Infinity" else -Fraction(text)])


@pytest.mark.parametrize(("n_frames", "targets"), [(1, []), (1, [1, 1]), (3, []), (3, [0, 1])])
def test_a_transducer(n_frames, targets, tmp_path):
    logs = -np.random.default_rng(1).random((n_frames, len(targets) + 1, 3))
    expected = []
    for places in itertools.combinations(range(n_frames + len(targets) - 1), len(targets)):
        answer = [targets[places.index(place)] if place in places else 2 for place in range(n_frames + len(targets))]
        cells = [(answer[:n].count(2), n - answer[:n].count(2), label) for n, label in enumerate(answer)]
        expected.append((answer, of_logs(logs[cell] for cell in cells)))
    check(*oracle.from_rnnt(logs, targets, fused_log_softmax=False), expected, tmp_path)


def test_a_transducers_padding_is_never_read_and_its_softmax_is_taken():
    logits = np.full((2, 3, 3, 4), np.nan, np.float32)
    logits[0], logits[1, :2, :2] = 7, [0, 0, -math.inf, -math.inf]
    first, second = oracle.from_rnnt(logits, [[1, 2], [1, -9]], [3, 2], [2, 1], blank=0)
    assert first.precision == "float32"
    assert [float(weight.exponent) for _, weight in weighed_answers(first)] == pytest.approx([5 * math.log(1 / 4)] * 6)
    assert [float(weight.exponent) for _, weight in weighed_answers(second)] == pytest.approx([3 * math.log(1 / 2)] * 2)


def cuts(length):
    for size in range(length):
        for inner in itertools.combinations(range(1, length), size):
            yield list(itertools.pairwise([0, *inner, length]))


@pytest.mark.parametrize(("n_steps", "longest"), [(1, 2), (4, 1), (4, 3)])
def test_segments(n_steps, longest, tmp_path):
    dice = np.random.default_rng(2)
    scores, moves, (start, end) = dice.normal(size=(n_steps, longest, 2)), *dice.normal(size=(2, 2, 2))
    scores[np.add.outer(range(n_steps), range(longest)) >= n_steps] = np.nan
    expected = []
    for spans in (spans for spans in cuts(n_steps) if all(stop - first <= longest for first, stop in spans)):
        for states in itertools.product(range(2), repeat=len(spans)):
            answer = [(*span, state) for span, state in zip(spans, states, strict=True)]
            logs = [scores[first, stop - first - 1, state] for first, stop, state in answer]
            logs += [start[states[0]], end[states[-1]], *(moves[pair] for pair in itertools.pairwise(states))]
            expected.append((answer, of_logs(logs)))
    check(oracle.from_segments(scores, moves, start, end), expected, tmp_path)
    ragged = [row[: n_steps - first].tolist() if first else row.tolist() for first, row in enumerate(scores)]
    assert weighed_answers(oracle.from_segments(ragged, moves, start, end)) == sorted(expected)


@pytest.mark.filterwarnings("ignore:.*no edge touches")
@pytest.mark.parametrize("text", ["abab1", "aax", "x"])
def test_pieces(text, tmp_path):
    scores = {"a": "-1.5", "b": -2, "ab": -3.25, "ba": "-1/3", "1": 0, "b1": -math.inf, "abab1 and more": 0}
    answers = ([text[first:stop] for first, stop in spans] for spans in cuts(len(text)))
    expected = [(answer, of_logs(map(scores.get, answer))) for answer in answers if set(answer) <= set(scores)]
    check(oracle.from_pieces(text, scores), expected, tmp_path)


@pytest.mark.filterwarnings("ignore:.*sums to", "ignore:.*weight 0")
@pytest.mark.parametrize("seed", [0, 1, 5, 6])
def test_silent_states(seed, tmp_path):
    """States 1 and 3 are silent. The emissions are logs and the rest is plain, so no one table could hold them."""
    dice = random.Random(seed)

    def row():
        return [Fraction(dice.choice([0, 1, 2, 3]), 3) for _ in range(4)]

    start, end, moves = row(), row() if seed % 2 else None, [row() for _ in range(4)]
    moves[1][1] = moves[3][3] = moves[3][1] = 0
    emission, observations = [[-1, -2], [0, 0], [-3, -math.inf], [0, 0]], [0, None if seed % 3 == 0 else 1]

    def walks(path):
        n_emitted = sum(state in (0, 2) for state in path)
        if n_emitted == 2:
            yield path
        for state in range(4) if n_emitted <= 2 else ():
            if (moves[path[-1]] if path else start)[state]:
                yield from walks([*path, state])

    expected = []
    for path in walks([]):
        ratio = start[path[0]] * math.prod(moves[i][j] for i, j in itertools.pairwise(path))
        emitted = zip((state for state in path if state in (0, 2)), observations, strict=True)
        logs = of_logs(emission[state][symbol] for state, symbol in emitted if symbol is not None)
        expected.append((path, Weight(ratio * (end[path[-1]] if end else 1)) * logs))
    arcs = [[i, j, moves[i][j]] for i in range(4) for j in range(4) if moves[i][j]]
    tables = {"arcs": arcs} if seed > 4 else {"transition": moves}
    problem = oracle.Problem(
        start=start, end=end, log_emission=emission, observations=observations, silent=[3, 1], **tables
    )
    check(problem, expected, tmp_path)


SILENT = {"start": [1, 0, 0], "likelihoods": [[1, 0, 0]], "states": ["M", "D1", "D2"], "silent": ["D1", "D2"]}
GRID = np.zeros((2, 2))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: oracle.Problem(**SILENT, transition=[[1, 1, 0], [0, 0, 1], [1, 1, 0]]), "'D1' → 'D2' → 'D1'"),
        (lambda: oracle.Problem(**SILENT, transition=[[1, 1, 0], [0, 0, 1], [1, 0, 1]]), "cycle, 'D2' → 'D2'"),
        (lambda: oracle.from_dtw([[0, math.nan]]), r"costs\[0\]\[1\]: NaN"),
        (lambda: oracle.from_dtw(np.array([[0, -math.inf]])), r"costs\[0\]\[1\]: a cost cannot be -inf"),
        (lambda: oracle.from_dtw([[0, "-inf"]]), r"costs\[0\]\[1\]: a cost cannot be -inf"),
        (lambda: oracle.from_dtw([1, 2]), "expected shape rows × columns"),
        (lambda: oracle.from_dtw(GRID, [(0, 0)]), r"steps\[0\]: a step must go down, across or both"),
        (lambda: oracle.from_dtw(GRID, [(1, 1), (1, 1)]), r"steps\[1\]: the step \(1, 1\) is repeated"),
        (lambda: oracle.from_dtw(GRID, weights=[1, 1]), "weights: expected shape 3"),
        (lambda: oracle.from_rnnt(np.zeros((2, 2, 3)), [2]), r"targets\[0\]: this is the blank"),
        (lambda: oracle.from_rnnt(np.zeros((2, 2, 3)), [0, 1]), "a second axis of 3 for 2 targets"),
        (lambda: oracle.from_rnnt(np.zeros((2, 2, 3)), [0], blank=3), "blank: expected one of the 3 labels"),
        (lambda: oracle.from_rnnt(np.full((2, 2, 3), np.nan), [0]), r"logits\[0\]\[0\]\[0\]: NaN"),
        (lambda: oracle.from_segments(GRID), "expected T × D × K"),
        (lambda: oracle.from_segments(np.zeros((2, 2, 3)), GRID), "log_transition: expected shape 3 × 3"),
        (lambda: oracle.from_pieces("a", {"": 0}), "expected each piece to be some text"),
        (lambda: oracle.from_pieces("a", {"b": 0, "a": "high"}), r"log_scores\['a'\]: 'high' is not a number"),
    ],
)
def test_what_cannot_be_built_says_why(build, message):
    with pytest.raises(oracle.InputError, match=message):
        build()


def test_a_silent_states_emissions_are_not_dropped_in_silence():
    with pytest.warns(oracle.ProblemWarning, match="state 1 is silent, so its weights in likelihoods are not used"):
        oracle.Problem(start=[1, 0], transition=[[1, 1], [1, 0]], likelihoods=[[1, 0.5], [1, 0.25]], silent=[1])


def huge(*shape):
    return np.broadcast_to(0.0, shape)


@pytest.mark.parametrize(
    "build",
    [
        lambda: oracle.from_dtw(huge(10**5, 10**5)),
        lambda: oracle.from_rnnt(huge(10**8, 3, 2), [0, 0]),
        lambda: oracle.from_segments(huge(10**6, 10**3, 10**3)),
        lambda: oracle.Problem(log_edges=huge(10**10, 3)),
        lambda: oracle.Problem(
            start=[1] * 300, transition=1 - np.eye(300), emission=[[1]] * 300, observations=[0] * 3000, silent=[0]
        ),
    ],
)
def test_a_graph_past_the_limit_is_refused_before_it_is_made(build):
    with pytest.raises(oracle.InputError, match=f"over the limit of {limits.EDGES.most:,} edges"):
        build()
