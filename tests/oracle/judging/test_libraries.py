"""No false alarms on correct decoders, and no missed faults. Libraries in the `peers` extra are skipped if absent."""

import os
import re
from fractions import Fraction
from types import SimpleNamespace

import decoders
import numpy as np
import pytest
from effort import IS_THOROUGH, long_run
from hmmlearn import hmm, vhmm
from libraries import hmms

from hmm_verify import oracle

N_PROBLEMS = int(os.environ.get("LIBRARY_PROBLEMS", 400 if IS_THOROUGH else 150))
pytestmark = pytest.mark.filterwarnings("ignore:.* cannot resolve this problem")


def seeded_case(seed):
    """Rows in tenths, which are rich in ties, or in random floats."""
    dice = np.random.default_rng(seed)
    n_states, n_steps = dice.integers(2, 6), 400 if seed % 100 == 0 else dice.integers(1, 30)

    def rows(count, length):
        if seed % 2:
            return dice.dirichlet(np.ones(length), count)
        return (1 + dice.multinomial(10 - length, np.ones(length) / length, count)) / 10

    tables = {"start": rows(1, n_states)[0], "transition": rows(n_states, n_states), "emission": rows(n_states, 3)}
    tables["observations"] = dice.integers(3, size=n_steps)
    return (
        dice,
        oracle.Problem(**tables),
        SimpleNamespace(**tables, likelihoods=tables["emission"].T[tables["observations"]]),
    )


def assert_a_changed_label_fails_if_it_loses(problem, path, logs, unit, dice):
    """The loss and an upper limit on the allowance are worked out here, in float64."""
    start, transition, rows = (table.astype(float) for table in logs)

    def terms(path):
        return np.concatenate([[start[path[0]]], transition[path[:-1], path[1:]], rows[np.arange(len(path)), path]])

    changed, step = np.array(path), dice.integers(len(path))
    changed[step] = (changed[step] + dice.integers(1, problem.n_states)) % problem.n_states
    report = oracle.diff(problem, changed)
    peaks = np.maximum(rows.max(axis=1), 0).sum() + (len(path) + 1) * max(transition.max(), start.max(), 0)
    longest = 1 + np.not_equal(changed, oracle.solve(problem).path).sum() if report.accepted else 1
    allowance = min(0.1, 4 * (longest + 2) * unit * (np.abs(terms(changed)).sum() + peaks + 10))
    if (terms(np.array(path)) - terms(changed)).sum() > allowance + 1e-12:
        assert report.verdict == "suboptimal"
    return not report.accepted


@pytest.mark.parametrize("library", ["hmmlearn", "librosa"])
def test_no_false_alarms_and_no_missed_changes(library):
    pytest.importorskip(library)
    caught = 0
    for seed in range(N_PROBLEMS):
        dice, problem, case = seeded_case(seed)
        path = getattr(hmms, library)(case)
        oracle.assert_optimal(problem, path)
        logs = map(np.log, (case.start, case.transition, case.likelihoods))
        caught += assert_a_changed_label_fails_if_it_loses(problem, path, logs, 2.0**-53, dice)
    assert caught > 0.9 * N_PROBLEMS


def batched_viterbi(start, moves, rows):
    """A correct decoder in the type of its arguments, for a batch of problems at once."""
    scores, back, batch = start + rows[:, 0], [], np.arange(len(rows))
    for row in rows.swapaxes(0, 1)[1:]:
        candidates = scores[:, :, None] + moves
        back.append(candidates.argmax(axis=1).astype(np.uint8))
        scores = candidates.max(axis=1) + row
    path = [scores.argmax(axis=1)]
    for pointers in reversed(back):
        path.append(pointers[batch, path[-1]])
    return np.array(path[::-1]).T, scores.max(axis=1)


@pytest.mark.parametrize("seed", range(4))
@long_run
def test_a_float32_decoder_on_10_000_steps(seed):
    dice, count = np.random.default_rng(seed), N_PROBLEMS // 4
    tables = [dice.standard_normal((count, *shape), np.float32) for shape in ((3,), (3, 3), (10_000, 3))]
    near = caught = 0
    for start, moves, rows, path, score in zip(*tables, *batched_viterbi(*tables), strict=True):
        problem = oracle.Problem(log_start=start, log_transition=moves, log_likelihoods=rows)
        report = oracle.diff(problem, path, log_probability=score)
        assert report.accepted, str(report)
        near += report.verdict == "near"
        caught += assert_a_changed_label_fails_if_it_loses(problem, path, (start, moves, rows), 2.0**-24, dice)
    assert (near > count / 10, caught > 0.9 * count) == (True, True)


@pytest.mark.parametrize("decode", [decoders.normalising, lambda case: decoders.products(case, normalise=True)])
def test_decoders_that_rescale_raise_no_false_alarm(decode):
    for seed in range(0, 1000, 5):
        case = seeded_case(seed)[2]
        plain = {name: getattr(case, name).astype(np.float32) for name in ("start", "transition", "likelihoods")}
        single = SimpleNamespace(
            **plain, **{f"log_{name}": np.log(table) for name, table in plain.items()}, end=None, log_end=None
        )
        oracle.assert_optimal(oracle.Problem(**plain), decode(single))


@pytest.mark.parametrize(("dtype", "offset", "name"), [(np.float16, 0, "float16"), (np.float32, -1e5, "float32")])
def test_where_the_cap_rejects_a_correct_decoder_the_message_names_the_tolerance(dtype, offset, name):
    dice = np.random.default_rng(0)
    tables = [(dice.normal(size=(5, *shape)) + offset).astype(dtype) for shape in ((3,), (3, 3), (1000, 3))]
    for start, moves, rows, path in zip(*tables, batched_viterbi(*tables)[0], strict=True):
        problem = oracle.Problem(log_start=start, log_transition=moves, log_likelihoods=rows)
        with pytest.raises(AssertionError) as error:
            oracle.assert_optimal(problem, path)
        assert re.search(r"would pass with tolerance (\w+)", str(error.value))[1] == name
        oracle.assert_optimal(problem, path, tolerance=name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "columns"),
    [
        (hmm.CategoricalHMM(3), 1),
        (hmm.GaussianHMM(3), 2),
        (hmm.GMMHMM(2, n_mix=2), 2),
        (hmm.PoissonHMM(3), 2),
        (hmm.MultinomialHMM(3, n_trials=6), 3),
        (vhmm.VariationalCategoricalHMM(3), 1),
        (vhmm.VariationalGaussianHMM(3), 2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_from_hmmlearn(model, columns):
    dice, lengths = np.random.default_rng(0), [50, 1, 29]
    samples = dice.multinomial(6, [1 / 3] * 3, 80)[:, :columns]
    samples = samples + dice.normal(size=samples.shape) if re.search("Gaussian|GMM", repr(model)) else samples
    model.set_params(random_state=0, n_iter=2).fit(samples, lengths)
    problems = oracle.from_hmmlearn(model, samples, lengths)
    for problem, sequence in zip(problems, np.split(samples, [50, 51]), strict=True):
        score, path = model.decode(sequence)
        assert oracle.diff(problem, path, log_probability=score).accepted
    with pytest.raises(oracle.InputError, match="lengths add up to 50"):
        oracle.from_hmmlearn(model, samples, [50])


def test_from_hmmlearn_needs_a_fitted_model():
    with pytest.raises(oracle.InputError, match="fitted"):
        oracle.from_hmmlearn(hmm.GaussianHMM(2), [[0.0]])


def test_hmmlearn_follows_the_rule_named_after_it():
    assert oracle.infer_tie_rule(hmms.hmmlearn) == "hmmlearn"
    assert oracle.hunt(hmms.hmmlearn, tie="hmmlearn").accepted


def test_librosas_path_of_probability_zero_is_caught():
    librosa = pytest.importorskip("librosa")
    if not librosa.__version__.startswith("0.11."):
        pytest.skip("the fault is known in 0.11")
    tables = {"start": np.array([1.0, 0]), "transition": np.eye(2), "likelihoods": np.array([[1e-200, 1]] * 2)}
    report = oracle.diff(oracle.Problem(**tables), hmms.librosa(SimpleNamespace(**tables)))
    assert (report.verdict, "zero-allowed" in report.causes) == ("impossible", True)


# The float of each type that is nearest to 0.1.
TENTHS = {
    "float64": Fraction(0.1),
    "float32": Fraction(13421773, 2**27),
    "float16": Fraction(819, 2**13),
    "bfloat16": Fraction(205, 2**11),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", TENTHS)
@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_arrays_of_other_libraries(library, dtype):
    module = pytest.importorskip(library)
    if library == "torch":
        table = module.full((1, 1), 0.1, dtype=getattr(module, dtype), requires_grad=True) * 1
    else:
        table = module.full((1, 1), 0.1, dtype=getattr(module, dtype))
        dtype = table.dtype.name  # JAX narrows float64 unless told otherwise
    problem = oracle.Problem(start=[table[0, 0]], transition=table, likelihoods=[table[0]])
    assert oracle.solve(problem).probability == TENTHS[dtype] ** 2
    assert problem.precision == ("float64" if dtype == "float64" else "float32")
    assert oracle.diff(problem, module.zeros(1), log_probability=table.sum()).verdict == "wrong-score"
