"""CTC forced alignment, against the enumeration of every string of labels."""

import functools
import itertools
import math
import tracemalloc

import numpy as np
import pytest
import reference
from effort import sample
from sparse_problems import alignments, ctc_problem, positions

from hmm_verify import oracle
from hmm_verify.exact.kernels import sweep

pytestmark = pytest.mark.filterwarnings("ignore:no path is possible")

# By hand, with - for the blank: a-a- has 6/10 · 7/10 · 6/10 · 8/10 = 126/625, and the next best, a-aa, has 63/2500.
TWICE = {
    "likelihoods": [["0.3", "0.6", "0.1"], ["0.7", "0.2", "0.1"], ["0.2", "0.6", "0.2"], ["0.8", "0.1", "0.1"]],
    "targets": "aa",
    "states": ["-", "a", "b"],
}


def best_of(weights):
    best = max(weights.values(), key=functools.cmp_to_key(reference.compare), default=reference.NOTHING)
    return best, [list(labels) for labels, weight in weights.items() if weight == best]


@pytest.mark.parametrize("most_cells", [0, sweep.MOST_CELLS_KEPT], ids=["checkpoints", "whole"])
def test_alignments_match_enumeration(kernel, monkeypatch, most_cells):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", most_cells)
    kinds = set()
    for seed in sample(range(120)):
        keywords = ctc_problem(seed)
        problem, (best, optimal) = oracle.Problem(**keywords), best_of(alignments(keywords))
        kinds.add(min(len(optimal), 2))
        for (tie, order), engine in itertools.product(reference.ORDERS.items(), ["filtered", "fraction"]):
            solution = oracle.solve(problem, tie, engine)
            assert (solution.weight.ratio, solution.weight.exponent) == best, seed
            if optimal:
                places = {tuple(labels): order(positions(labels, keywords["blank"])) for labels in optimal}
                in_order = list(map(list, sorted(places, key=places.get)))
                assert (solution.path, solution.count, list(solution.paths())) == (in_order[0], len(optimal), in_order)
    assert kinds == {0, 1, 2}


def test_every_string_of_labels_gets_the_right_verdict(tmp_path):
    for seed in sample(range(40)):
        keywords = ctc_problem(seed, most_frames=4)
        file = tmp_path / ["saved.json", "saved.npz"][seed % 2]
        oracle.save(oracle.Problem(**keywords), file)
        (problem,), weights = oracle.load(file), alignments(keywords)
        optimal, solution = best_of(weights)[1], oracle.solve(problem)
        oracle.check(oracle.certify(problem), oracle.Problem(**keywords))
        n_labels = len(keywords.get("likelihoods", keywords.get("log_likelihoods"))[0])
        for labels in itertools.product(range(n_labels), repeat=problem.n_steps):
            expected = "optimal" if list(labels) in optimal else "suboptimal" if labels in weights else "impossible"
            report = oracle.diff(problem, labels, tolerance=0)
            assert report.verdict == (expected if weights else "no-path"), seed
            assert (labels in solution) == report.accepted, seed


def test_the_commands_speak_of_frames_and_tokens(cli, write):
    solved = cli("solve", write(TWICE))
    assert (solved.out, "2 tokens, 4 frames" in solved.err, "126/625" in solved.err) == ("a - a -\n", True, True)
    (case,) = cli("solve", write(TWICE), "--json", "--all").json["cases"]
    assert (case["path"], case["paths"], case["labels"]) == ([1, 0, 1, 0], [[1, 0, 1, 0]], list("a-a-"))
    report = cli("diff", write(TWICE), "-", stdin="a-aa").out
    assert all(part in report for part in ("first differing at frame 3", "a (token 1)", "- (blank)", "answer = 8"))
    answers = write("a - a -", "good"), write("a - - -", "bad")
    assert [cli("judge", "testlib", write(TWICE), answer, answers[0]).status for answer in answers] == [0, 1]
    assert cli("diff", write(TWICE)).status == cli("explain", write(TWICE), answers[1]).status == 0


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("a a a -", "they end before token 1, a, of 2; a token that repeats needs a blank before it"),
        ("b - a -", "frame 0 begins token 0 as b, not a"),
        ("a - a b", "after its 2 tokens, frame 3 begins one more, b"),
        ("- - - -", "they end before token 0, a, of 2"),
    ],
)
def test_labels_that_do_not_collapse_are_told_where(answer, reason):
    headline = str(oracle.diff(oracle.Problem(**TWICE), answer)).partition("\n")[0]
    assert headline == f"impossible: the labels do not collapse to the transcript: {reason}"


def test_a_place_in_the_lattice_is_no_label():
    assert "frame 2 has label 3, but the labels are 0 to 2" in str(oracle.diff(oracle.Problem(**TWICE), [1, 2, 3, 4]))


def test_too_few_frames_are_named(cli, write):
    short = {**TWICE, "targets": "aaa"}
    with pytest.warns(oracle.ProblemWarning, match="too few frames, as the transcript needs 5 .* has 4"):
        oracle.solve(oracle.Problem(**short))
    assert "too few frames" in cli("solve", write(short)).err
    assert "too few frames" in cli("diff", write(short), "-", stdin="a - a a").out


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"targets": [1, 0]}, r"targets\[1\]: this is the blank"),
        ({"blank": "a"}, r"targets\[0\]: this is the blank, label 1"),
        ({"targets": [1, 3]}, r"targets\[1\]: expected a label from 0 to 2"),
        ({"targets": [1, -100]}, r"targets\[1\]: expected a label"),
        ({"targets": 1}, "targets: expected a list"),
        ({"blank": -1}, "blank: expected a label from 0 to 2"),
        ({"start": [1, 1, 1]}, "start: with targets, the only table is likelihoods"),
        ({"columns": [0]}, "columns: with targets"),
        ({"likelihoods": None}, "likelihoods .* is missing"),
        ({"states": ["-", "a"]}, "states: 2 names"),
    ],
)
def test_errors_say_where(changes, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.Problem(**{**TWICE, **changes})


def test_an_hour_of_speech_is_within_the_limits_and_more_is_refused_before_it_is_copied():
    def problem(n_frames, n_tokens, n_labels):
        frames, targets = np.broadcast_to(0.0, (n_frames, n_labels)), np.broadcast_to(1, n_tokens)
        return oracle.Problem(log_likelihoods=frames, targets=targets)

    assert problem(180_000, 50_000, 2).n_states == 100_001
    tracemalloc.start()
    try:
        for size, message in ((360_000, 100_000), "steps × states"), ((10, 10**8), "1,000,000 states"):
            with pytest.raises(oracle.InputError, match=message):
                problem(*size, n_labels=5000)
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


def test_a_certificate_that_would_be_too_large_is_refused():
    problem = oracle.Problem(log_likelihoods=np.random.default_rng(0).normal(size=(4000, 3)), targets=[1, 2] * 1999)
    with pytest.raises(oracle.InputError, match="over the limit"):
        oracle.certify(problem)


def test_from_ctc_never_reads_padding():
    logs = np.full((2, 3, 3), np.nan, np.float32)
    logs[0], logs[1, :1] = [[0, -1, -9], [-5, -9, 0], [-9, 0, -1]], [[-2, -9, -1]]
    for targets in [[0, 1], [0, -100]], np.array([0, 1, 0]):
        problems = oracle.from_ctc(logs, targets, input_lengths=[3, 1], target_lengths=np.array([2, 1]), blank=2)
        solutions = list(map(oracle.solve, problems))
        assert [(each.path, each.log_probability) for each in solutions] == [([0, 2, 1], 0), ([0], -2)]
        assert problems[0].precision == "float32"
    (silence,) = oracle.from_ctc(logs[0], [], blank=2)
    assert (oracle.solve(silence).path, oracle.solve(silence).log_probability) == ([2, 2, 2], -10)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(3), [1]), "log_probs: expected frames × labels"),
        ((np.zeros((5, 2, 3)), [[1], [2]]), "the batch must come first"),
        ((np.zeros((2, 5, 3)), [1, 2]), "target_lengths must share it"),
        ((np.zeros((2, 5, 3)), [1, 2, 1], None, [1, 1]), "add up to 2"),
        ((np.zeros((2, 5, 3)), [[1], [2]], [5, 6]), r"input_lengths\[1\] is 6"),
        ((np.zeros((2, 5, 3)), [[1, 0], [2, 1]]), r"utterance 0: targets\[1\]: this is the blank.*padding"),
        ((np.full((2, 3), math.nan), [1]), "NaN"),
    ],
)
def test_from_ctc_refuses_what_does_not_fit(arguments, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.from_ctc(*arguments)
