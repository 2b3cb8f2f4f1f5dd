"""Hunts of CRFs, alignments, batches, the k best, sums, and files of several cases."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import decoders
import hunted
import numpy as np
import pytest
from hunted import SEEDS, every_third, quick, spread, usually

from hmm_verify import oracle
from hmm_verify.exact.sums.path_sums import PathSums

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "error::hmm_verify.oracle.ProblemWarning")
MODELS = ["hmm", "crf", "ctc"]


def cheaply(model, cases):
    costly = ["long", "many-states", "long-delay"]
    costly += ["off-diagonal"] if model == "ctc" else ["largest", "low-rank", "long-jump"]
    costly += ["many-symbols", "near-products"] if model == "hmm" else []
    return quick(cases=cases, exclude=costly)


def assert_passes(decode, seed, **keywords):
    result = oracle.hunt(decode, seed, **keywords)
    assert (result.accepted, result.complete) == (True, True), "\n".join(map(str, result.failures))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("model", "dtype"), spread(MODELS, ["float32", "float16", "bfloat16", "float64"]))
def test_a_correct_decoder_passes_in_each_type(model, dtype, seed):
    assert_passes(hunted.best_path, seed, model=model, dtype=dtype, zeros=seed % 3 != 1, **cheaply(model, 21))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("model", "task"), spread(MODELS, list(hunted.TASKS)[1:]))
def test_correct_sums_pass(model, task, seed):
    dtype = ["float64", "float32", "float16"][seed % 3]
    assert_passes(hunted.TASKS[task], seed, model=model, task=task, dtype=dtype, **cheaply(model, 20))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", usually(MODELS, "ctc"))
def test_correct_lists_pass_and_padded_ones_do_not(model, seed):
    dtype = ["float64", "float32"][seed % 2]
    assert_passes(lambda case: hunted.best_paths(case, 3), seed, model=model, top=3, dtype=dtype, **cheaply(model, 19))
    assert not oracle.hunt(
        lambda case: hunted.best_paths(case, 3, False)[0],
        seed,
        model=model,
        top=3,
        **quick(families="one-step" if model != "ctc" else "shortest", cases=2),
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("model", "batch"), usually([("hmm", "left"), ("crf", "right"), ("ctc", "holes")], ("ctc", "holes"))
)
def test_correct_batches_pass(model, batch, seed):
    assert_passes(hunted.row_by_row(hunted.best_path), seed, model=model, batch=batch, **cheaply(model, 19))


def seen_cases(decode=hunted.best_path, **keywords):
    cases = []
    assert oracle.hunt(lambda case: cases.append(case) or decode(case), **keywords)
    return cases


def test_a_crf_has_only_logs_of_any_sign_and_size():
    cases = seen_cases(model="crf", families=["random", "large-scores"], cases=24)
    assert all(case.start is case.likelihoods is case.end is None and case.log_end is not None for case in cases)
    scores = np.concatenate([case.log_likelihoods.ravel() for case in cases])
    assert (scores.min() < -1e7, scores.max() > 1e7) == (True, True)


def test_an_alignment_has_log_probabilities():
    cases = seen_cases(model="ctc", cases=19)
    assert all(np.allclose(np.exp(case.log_likelihoods).sum(axis=1), 1) for case in cases)
    assert any(case.blank for case in cases)


def staying_when_advance_and_skip_tie(candidates, axis=0):
    """The fault of https://github.com/pytorch/audio/issues/4221."""
    best = decoders.first(candidates)
    if candidates.ndim == 2:
        for state in range(2, len(best)):
            if candidates[state - 1, state] == candidates[state - 2, state]:
                best[state] = state
    return best


def skipping_every_blank(case):
    own, labels = hunted.lattice(case)
    tokens = np.arange(1, len(labels) - 2, 2)
    own["moves"][tokens, tokens + 2] = 0
    return labels[decoders.viterbi(**own)]


def ending_in_a_blank(case):
    own, labels = hunted.lattice(case)
    own["end"][-2] = -np.inf
    return labels[decoders.viterbi(**own)]


@pytest.mark.parametrize(
    ("family", "decode"),
    every_third(
        [
            ("repeats", skipping_every_blank),
            ("shortest", ending_in_a_blank),
            ("other-blank", lambda case: hunted.best_path(replace(case, blank=0))),
            (
                "advance-or-skip",
                lambda case: hunted.best_path(
                    case, lambda **own: decoders.viterbi(staying_when_advance_and_skip_tie, **own)
                ),
            ),
        ]
    ),
)
def test_each_trap_of_an_alignment(family, decode):
    result = oracle.hunt(decode, model="ctc", cases=19)
    assert family in result.families
    assert result.failures[0].problem.n_steps <= 4


def rescaled_log_total(case):
    weights, log = case.start * case.likelihoods[0], 0.0
    for row in case.likelihoods[1:]:
        log += np.log(weights.sum())
        weights = (weights / weights.sum()) @ case.transition * row
    return log + np.log(weights.sum())


def dividing_smoother(case):
    filtered = hunted.shares(case, smoothed=False)
    smoothed = [filtered[-1]]
    for row in filtered[-2::-1]:
        smoothed.append(row * (case.transition @ (smoothed[-1] / (row @ case.transition))))
    return smoothed[::-1]


def test_the_traps_of_sums():
    result = oracle.hunt(rescaled_log_total, task="log-total", families=["random", "far-behind"], cases=20)
    assert result.families == ["far-behind"]
    assert 700 < result.thresholds["far-behind"] < 750  # the smallest float64 is e^-744
    result = oracle.hunt(dividing_smoother, task="posteriors", families=["random", "unreachable"], cases=6)
    assert (result.families, result.failures[0].report.verdict) == (["unreachable"], "wrong-value")


def test_near_ties_at_every_step_are_settled_without_exact_posteriors(monkeypatch):
    """On 1,000 steps those take many seconds."""
    monkeypatch.setattr(PathSums, "exact_marginals", lambda *_: pytest.fail("exact posteriors were worked out"))
    keywords = {"task": "posterior-path", "families": "near-products", "states": 3, "cases": 1}
    (case,) = seen_cases(hunted.TASKS["posterior-path"], **keywords)
    second, first = np.sort(hunted.shares(case, smoothed=True))[:, -2:].T
    assert np.count_nonzero(first - second < 1e-9) > 100


@pytest.mark.parametrize("batch", usually(["right", "left", "holes"], "left"))
def test_where_the_padding_is(batch):
    cases = seen_cases(hunted.row_by_row(hunted.best_path), batch=batch, cases=19)
    changes = {int(change) for case in cases for change in np.diff(case.mask.astype(int)).ravel()}
    assert changes == {"right": {0, -1}, "left": {0, 1}, "holes": {-1, 0, 1}}[batch]
    for case in cases:
        assert np.array_equal(case.lengths, case.mask.sum(axis=1))
        assert np.array_equal(case.emission.T[case.observations[case.mask]], case.likelihoods[case.mask])


def test_faults_of_batches():
    def reads_the_padding(case):
        paths = hunted.row_by_row(hunted.best_path, lambda case, row: slice(None))(case)
        return [path[mask] for path, mask in zip(paths, case.mask, strict=True)]

    failure = oracle.hunt(reads_the_padding, batch="right", families="random", cases=19).failures[0]
    assert (failure.case.mask.tolist(), "mask=np.array([[True, False]]" in str(failure)) == ([[True, False]], True)

    trusts_lengths = hunted.row_by_row(hunted.best_path, lambda case, row: slice(case.lengths[row]))
    assert oracle.hunt(trusts_lengths, batch="right", cases=10)
    assert not oracle.hunt(trusts_lengths, batch="left", cases=10)
    for junk in None, [], [[0]] * 9:
        (failure,) = oracle.hunt(lambda case, junk=junk: junk, batch="right", cases=2).failures
        assert failure.report.verdict == "malformed"


def test_a_batch_may_come_with_scores():
    def scored(case, error):
        lists = hunted.row_by_row(lambda row: hunted.best_paths(row, 1))(case)
        return [paths[0] for paths, _ in lists], np.array([scores[0] + error for _, scores in lists])

    assert oracle.hunt(lambda case: scored(case, 0), batch="right", cases=10)
    assert oracle.hunt(lambda case: scored(case, 1), batch="right", cases=2).failures[0].report.verdict == "wrong-score"


# A solution to Girl Friend II in awk, which starts far faster than Python.
AWK_SOLUTION = """
{ for (i = 1; i <= NF; i++) word[++words] = $i }
END { while (at < words) {
    K = word[++at]; M = word[++at]
    for (j = 1; j <= K; j++) start[j] = word[++at]
    for (i = 1; i <= K; i++) for (j = 1; j <= K; j++) move[i, j] = word[++at]
    for (j = 1; j <= K; j++) for (m = 1; m <= M; m++) emit[j, m] = word[++at]
    T = word[++at]; if (clears) delete best
    for (t = 1; t <= T; t++) { m = word[++at]
        for (j = 1; j <= K; j++)
            if (t == 1) best[1, j] = start[j] * emit[j, m]
            else for (i = 1; i <= K; i++) {
                weight = best[t - 1, i] * move[i, j] * emit[j, m]
                if (weight >= best[t, j] + 0) { best[t, j] = weight; back[t, j] = i } } }
    j = 1; for (i = 2; i <= K; i++) if (best[T, i] > best[T, j]) j = i
    path = j; for (t = T; t > 1; t--) { j = back[t, j]; path = j " " path }
    print path } }
"""


def test_a_table_that_is_not_cleared_between_cases(cli, write):
    program = write(AWK_SOLUTION, "solution.awk")
    arguments = "hunt", "--format", "girlfriend", "--cases", 19, "--json", "--run"
    assert cli(*arguments, f"awk -v clears=1 -f {program}").json["accepted"]
    result = cli(*arguments, f"awk -f {program}", "--family", "random", "--family", "several-cases").json
    assert result["families"] == ["several-cases"]
    for failure in result["failures"]:
        assert (failure["family"], failure["cases"]) == ("several-cases", 2)
        assert cli("validate", failure["file"]).status == 0
        assert cli(*shlex.split(failure["replay"])[1:]).status == 1


def test_a_json_solver_may_read_just_one_case(cli):
    solver = "import json, sys; print(*[0] * len(json.load(sys.stdin)['observations']))"
    command = shlex.join([sys.executable, "-S", "-c", solver])
    result = cli("hunt", "--format", "json", "--run", command, "--states", 1, "--cases", 6)
    assert (result.status, "several-cases is left out" in result.err) == (0, True)


@pytest.mark.parametrize("asking", [["--task", "log-total"], ["--top", "2"]])
def test_a_command_is_replayed_with_its_question(cli, asking):
    result = cli("hunt", "--format", "weather", "--run", "echo 1", "--cases", 2, "--json", *asking)
    failure = result.json["failures"][0]
    replayed = cli(*shlex.split(failure["replay"])[1:], "--json")
    assert (shlex.join(asking) in failure["replay"], failure["verdict"] in replayed.out) == (True, True)


def test_an_unknown_family_is_refused_before_anything_runs(cli):
    result = cli("hunt", "--format", "weather", "--run", "touch ran", "--exclude", "far-behnd")
    assert (result.status, "did you mean 'far-behind'" in result.err, Path("ran").exists()) == (2, True, False)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", ["hmm", "crf"])
def test_a_backtrace_is_never_taken_for_lex_min(model, seed):
    result = oracle.hunt(hunted.best_path, seed, model=model, tie="lex-min", families=["crossed-ties"], cases=1)
    assert ([failure.report.verdict for failure in result.failures], result.causes) == (["wrong-tie"], [])


@pytest.mark.parametrize("byte", [np.int8, np.uint8])
def test_observations_that_are_kept_in_a_byte(byte):
    def decode(case):
        return hunted.best_path(replace(case, log_likelihoods=case.log_emission.T[case.observations.astype(byte)]))

    (failure,) = oracle.hunt(decode, families=["many-symbols"], cases=1).failures
    assert (failure.report.verdict, failure.case.observations.max() > np.iinfo(byte).max) == ("suboptimal", True)


def test_batches_have_one_to_eight_rows():
    sizes = set()

    def decode(case):
        sizes.add(len(case.mask))
        return [np.zeros(length, int) for length in case.lengths]

    oracle.assert_decoder(decode, model="crf", batch="right", families=["one-state"], cases=30)
    assert {1, 2, 3, 4} < sizes <= set(range(1, 9))
