"""A named tolerance must pass real float k-best decoders, and fail faulty ones."""

import itertools

import numpy as np
import pytest
from effort import if_thorough
from list_decoders import correct_lists, list_viterbi, random_logs
from rounded_decoders import rounder

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.judging.path.solving import solve_path
from hmm_verify.oracle.judging.ranking.margin import margin_of

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")
KINDS = ["hmm", "crf", "close", "spiky"]
FLOAT32 = rounder("float32")


@pytest.mark.parametrize("name", ["float32", *if_thorough("float16", "bfloat16")])
def test_correct_decoders_pass(name):
    n_near = 0
    for seed, (kind, n_steps) in enumerate([*itertools.product(KINDS, [1, 6, 40]), ("close", 9), ("close", 300)]):
        tables = random_logs(seed + 3, 3, n_steps, kind)
        problem = oracle.Problem(**tables)
        for _, paths in correct_lists(tables, 5, rounder(name), seed):
            report = oracle.diff(problem, paths, top=5, tolerance=name)
            assert report.accepted, (seed, str(report))
            n_near += report.verdict == "near"
    assert n_near >= 5


def faulty_lists(tables, k):
    """Each is made of distinct possible paths, so only their weights can give it away."""
    more = list_viterbi(tables, 3 * k, FLOAT32)
    yield "worst first", more[:k][::-1]
    yield "without the best", more[1 : k + 1]
    yield "every other path", more[: 2 * k : 2]
    yield "the last is far down", np.concatenate([more[: k - 1], more[-1:]])
    yield "transposed", list_viterbi(tables | {"log_transition": tables["log_transition"].T}, k, FLOAT32)
    tails = [[*more[0][:-2], *tail] for tail in itertools.product(range(4), repeat=2)]
    yield "only the last steps vary", [more[0], *[path for path in tails if path != more[0].tolist()][: k - 1]]


@pytest.mark.parametrize("n_steps", [5, 60, 400])
def test_faulty_decoders_fail_in_float32(n_steps):
    for seed, kind in enumerate(KINDS[:2]):
        tables = random_logs(seed, 4, n_steps, kind)
        problem = oracle.Problem(**tables)
        for fault, paths in faulty_lists(tables, 6):
            assert oracle.diff(problem, paths, top=6, tolerance="float32").verdict == "suboptimal", (kind, fault)


@pytest.mark.parametrize(("kind", "n_states", "seed"), [("crf", 8, 1), ("crf", 8, 2), ("hmm", 16, 3)])
def test_auto_fails_ranks_6_to_10_where_a_real_decoder_is_exact(kind, n_states, seed):
    tables = {name: np.float32(logs) for name, logs in random_logs(seed, n_states, 1000, kind).items()}
    problem = oracle.Problem(**tables)
    ranked = [each.path for each in oracle.solve(problem).ranked(10)]
    assert oracle.diff(problem, list_viterbi(tables, 5, FLOAT32), top=5).verdict == "optimal"
    assert oracle.diff(problem, ranked[5:], top=5).verdict == "suboptimal"


def test_auto_passes_correct_float32_decoders():
    n_near = 0
    for seed, (kind, n_steps) in enumerate([*itertools.product(KINDS, [3, 30]), ("close", 300), ("close", 300)]):
        tables = random_logs(seed, 3, n_steps, kind)
        problem = oracle.Problem(**tables, precision="float32")
        verdicts = [oracle.diff(problem, paths, top=5).verdict for _, paths in correct_lists(tables, 5, FLOAT32, seed)]
        assert set(verdicts) <= {"optimal", "near"}, seed
        n_near += verdicts.count("near")
    assert n_near >= 5


def test_a_list_that_rounding_could_reverse_is_warned_of():
    """Three paths part at step 0, and their sums end near -2000, where float32s are 1.2e-4 apart."""

    def report(losses, order):
        rows = np.float32([[-loss for loss in losses], [-2000, -np.inf, -np.inf]])
        problem = oracle.Problem(log_start=[0] * 3, log_transition=np.zeros((3, 3)), log_likelihoods=rows)
        found = oracle.diff(problem, [[state, 0] for state in order], top=3)
        assert found.accepted
        return str(found)

    assert "could put the paths in any order" in report([0, 1e-5, 2e-5], [1, 0, 2])
    assert "warning" not in report([0, 1e-5, 2e-5], [0, 1, 2]) + report([0, 1e-5, 1], [1, 0, 2])


def test_faulty_decoders_fail_in_float16_on_short_problems():
    tables = random_logs(1, 4, 6, "crf")
    for fault, paths in faulty_lists(tables, 6):
        assert not oracle.diff(oracle.Problem(**tables), paths, top=6, tolerance="float16"), fault


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_junk_fails_in_half_precision_however_long_the_problem(name):
    tables = random_logs(0, 4, 2000, "hmm")
    problem, dice = oracle.Problem(**tables), np.random.default_rng(0)
    best = np.array([each.path for each in oracle.solve(problem).ranked(3)])
    for junk in dice.integers(4, size=(3, 2000)), np.arange(3).repeat(2000).reshape(3, -1), np.roll(best, 1, axis=1):
        assert oracle.diff(problem, junk, top=3, tolerance=name).verdict == "suboptimal"
    assert oracle.diff(problem, list_viterbi(tables, 3, rounder(name)), top=3, tolerance=name).verdict == "near"


def test_a_list_of_one_gets_the_verdict_of_its_path():
    tables = random_logs(2, 2, 4, "close")
    problem, verdicts = oracle.Problem(**tables), set()
    for path, name in itertools.product(itertools.product(range(2), repeat=4), ["float32", "float16"]):
        verdict = oracle.diff(problem, path, tolerance=name).verdict
        assert oracle.diff(problem, [path], top=1, tolerance=name).verdict == verdict
        verdicts.add(verdict)
    assert len(verdicts) == 3


def two_ways(gap, n_steps, cost=1.0):
    """The two paths differ only at step 0, by `gap` nats. Each later step costs `cost`."""
    rows = [[0, -gap], *[[-cost, -np.inf]] * (n_steps - 1)]
    problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0], [0, 0]], log_likelihoods=rows)
    return problem, [[1] + [0] * (n_steps - 1), [0] * n_steps]


def test_a_gap_may_close_long_after_the_paths_rejoin():
    """In float32, -2000 - 1e-5 is -2000. So a list decoder ends with two equal scores."""
    problem, swapped = two_ways(1e-5, 2001)
    assert oracle.diff(problem, swapped, top=2, tolerance="float32").verdict == "near"
    assert oracle.diff(problem, swapped, top=2).verdict == "suboptimal"


def test_shared_steps_do_not_each_add_a_rounding():
    """Half an ulp at each of these steps would come to 0.09 nats."""
    assert not oracle.diff(*two_ways(0.05, 2001), top=2, tolerance="float32")


def test_a_wrong_path_cannot_raise_its_own_allowance():
    rows = [[0, -1e9], *[[0, -np.inf]] * 2000, [0, -1.0]]
    problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0], [0, 0]], log_likelihoods=rows)
    assert not oracle.diff(problem, [[0] * 2002, [1] + [0] * 2001], top=2, tolerance="bfloat16")


def test_auto_is_capped_and_a_large_pass_is_warned_of():
    problem, swapped = two_ways(2.0, 3, cost=1e17)
    assert "allowance" not in str(oracle.diff(*two_ways(2.0, 3), top=2))  # rounding is nowhere near
    assert "it would pass with tolerance float64" in str(oracle.diff(problem, swapped, top=2))
    with pytest.warns(oracle.ProblemWarning, match="float64 cannot resolve this problem"):
        assert oracle.diff(problem, swapped, top=2, tolerance="float64").verdict == "near"


def unsafe_types(tables):
    return margin_of(solve_path(unwrap(oracle.Problem(**tables)))).unsafe_types


def test_a_type_is_unsafe_just_if_its_tolerance_passes_another_path(kernel):
    counts = set()
    for seed in range(24):
        tables = random_logs(seed, 2, 3, "close")
        problem = oracle.Problem(**tables)
        others = [path for path in itertools.product(range(2), repeat=3) if path not in oracle.solve(problem)]
        names = ["float64", "float32", "float16", "bfloat16"]
        expected = [name for name in names if any(oracle.diff(problem, path, tolerance=name) for path in others)]
        assert unsafe_types(tables) == expected
        counts.add(len(expected))
    assert len(counts) >= 3


def test_a_path_behind_the_runner_up_can_make_a_type_unsafe():
    """The runner-up loses 0.01 nats where the sums are small. The third path loses 0.02 where they are large."""
    plain, heavy = [0, -np.inf], [-1e6, -np.inf]
    rows = [[0, -0.01], plain, heavy, plain, [0, -0.02], plain, heavy]
    tables = {"log_start": [0, 0], "log_transition": [[0, 0], [0, 0]], "log_likelihoods": rows}
    assert unsafe_types(tables) == ["float32", "float16", "bfloat16"]
