"""Each known fault is named, whichever way the faulty decoder breaks ties, and few other wrong paths get a cause."""

import functools
import tracemalloc
from types import SimpleNamespace

import aligners
import decoders
import numpy as np
import pytest
from effort import IS_THOROUGH, long_run, sample
from hunted import schedule
from problems import NO_PATH, ROOT, STEPS

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import wrap
from hmm_verify.oracle.formats.decimal_model import DecimalModel
from hmm_verify.oracle.formats.rules import Rules
from hmm_verify.oracle.hunting.decoders import as_case
from hmm_verify.oracle.hunting.space import Space
from hmm_verify.oracle.judging.faults.catalogue import FAULTS
from hmm_verify.oracle.judging.path.causes import diagnosis, replay, stepwise

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:decoders", "ignore::RuntimeWarning:aligners")

ENOUGH_FAILURES = None if IS_THOROUGH else 3


@functools.cache
def small_models(has_end):
    return list(schedule(Space(Rules(most_digits=300), end=has_end), 1, 120))[:-2]


def random_tables(dice, n_states, n_steps, shape="dense"):
    start, transition = dice.random(n_states), dice.random((n_states, n_states))
    offsets = np.arange(n_states) - np.arange(n_states)[:, None]
    if shape == "left-to-right":
        start, transition = np.eye(n_states)[0], transition * ((offsets == 0) | (offsets == 1))
    if shape == "banded":
        transition *= (offsets >= -1) & (offsets <= 2)
    transition /= transition.sum(axis=1, keepdims=True)
    observations = dice.integers(4, size=n_steps)
    return {
        "start": start,
        "transition": transition,
        "emission": dice.random((n_states, 4)),
        "observations": observations,
    }


@np.errstate(divide="ignore")
def case_of(tables):
    plain = {**tables, "likelihoods": tables["emission"].T[tables["observations"]]}
    logs = {f"log_{name}": np.log(plain[name]) for name in ("start", "transition", "emission", "likelihoods")}
    return SimpleNamespace(**{"end": None, "log_end": None, **plain, **logs})


def test_every_cause_has_a_broken_decoder():
    """Those that are left out spoil only sums or graphs, or need a matrix for each move, and are tested elsewhere."""
    untried = set(FAULTS) - {cause for cause, _ in decoders.BROKEN.values()} - set(aligners.BROKEN)
    others = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py") if path.name != "test_causes.py")
    assert [name for name in untried if f'"{name}"' not in others] == []


@pytest.mark.parametrize("name", decoders.BROKEN)
def test_a_faulty_decoder_is_given_its_cause(name, monkeypatch):
    cause, decode = decoders.BROKEN[name]
    failures = 0
    for number, model in enumerate(small_models(has_end=name == "end-ignored")):
        case, problem = as_case(model, "float64")
        with monkeypatch.context() as patch:
            if number % 2:
                patch.setattr(decoders.viterbi, "__defaults__", (decoders.last, None))
            report = oracle.diff(wrap(problem), decode(case))
        assert report.accepted or cause in report.causes, (number, str(report))
        failures += not report.accepted
        if failures == ENOUGH_FAILURES:
            break
    assert failures


@pytest.mark.parametrize("name", decoders.BROKEN)
def test_arcs_and_columns_get_the_causes_of_the_dense_problem(name, monkeypatch):
    monkeypatch.setattr(replay, "_CELLS_IN_A_BLOCK", 20)
    cause, decode = decoders.BROKEN[name]
    for seed in sample(range(4)):
        dice = np.random.default_rng(seed)
        tables, columns = random_tables(dice, 6, 20, "banded"), np.array([2, 0, 1, 1, 0, 3])
        dense = {**tables, "emission": tables["emission"][columns]}
        transition = tables.pop("transition")
        arcs = [[source, target, transition[source, target]] for source, target in np.argwhere(transition).tolist()]
        answer = decode(case_of(dense))
        report = oracle.diff(oracle.Problem(**tables, arcs=arcs, columns=columns), answer)
        assert report.causes == oracle.diff(oracle.Problem(**dense), answer).causes
        assert report.accepted or cause in report.causes


@pytest.mark.parametrize("cause", aligners.BROKEN)
def test_a_faulty_aligner_is_given_its_cause(cause):
    failures = 0
    for seed in range(150):
        dice = np.random.default_rng(seed)
        blank, n_tokens = seed % 3, dice.integers(1, 4)
        targets = (blank + dice.integers(1, 3, size=n_tokens)) % 3
        logs = -dice.integers(4, size=(2 * n_tokens + dice.integers(5), 3)) / 2
        problem = oracle.Problem(log_likelihoods=logs, targets=targets, blank=blank)
        assert oracle.diff(problem, aligners.align(logs, targets, blank)).accepted
        report = oracle.diff(problem, aligners.BROKEN[cause](logs, targets, blank))
        assert report.accepted or cause in report.causes, (seed, str(report))
        failures += not report.accepted
        if failures == ENOUGH_FAILURES:
            break
    assert failures


def random_walk(dice, tables):
    """A possible path, with every move that is open equally likely."""
    path = [dice.choice(np.flatnonzero(tables["start"]))]
    for _ in tables["observations"][1:]:
        path.append(dice.choice(np.flatnonzero(tables["transition"][path[-1]])))
    return path


@pytest.mark.parametrize("shape", ["dense", "left-to-right"])
@pytest.mark.parametrize("is_walk", [False, True])
@long_run
def test_few_random_wrong_paths_get_a_cause(shape, is_walk):
    dice, blamed = np.random.default_rng(0), []
    while len(blamed) < 120:
        n_states = dice.integers(4, 9)
        tables = random_tables(dice, n_states, 16, shape)
        path = random_walk(dice, tables) if is_walk else dice.integers(n_states, size=16)
        report = oracle.diff(oracle.Problem(**tables), path)
        if not report.accepted:
            blamed.append(bool(report.causes))
    assert np.mean(blamed) <= 0.05


def test_a_long_alignment_needs_no_table_of_frames_by_states():
    dice = np.random.default_rng(0)
    logs, targets = np.log(dice.random((5000, 20))), dice.integers(1, 20, size=2000)
    problem = oracle.Problem(log_likelihoods=logs, targets=targets)
    report = oracle.diff(problem, oracle.solve(oracle.Problem(log_likelihoods=np.exp(logs), targets=targets)).path)
    tracemalloc.start()
    causes = report.causes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert causes == ["probabilities-as-logs"]
    assert peak < 8 * 5000 * 4001 / 2


def test_a_move_for_each_step():
    dice = np.random.default_rng(1)
    tables = {"start": dice.random(3), "likelihoods": dice.random((30, 3))}
    matrices = dice.random((29, 3, 3))
    path = oracle.solve(oracle.Problem(**tables, transition=matrices.swapaxes(1, 2))).path
    assert oracle.diff(oracle.Problem(**tables, transition=matrices), path).causes == ["transposed"]
    path = oracle.solve(oracle.Problem(**tables, transition=matrices[[*range(1, 29), 28]])).path
    assert oracle.diff(oracle.Problem(**tables, transition=matrices), path).causes == ["matrix-late"]


@pytest.mark.parametrize("name", ["max-from-zero", "max-from-zero-with-likelihood"])
def test_a_maximum_from_zero_with_scores_of_both_signs(name):
    failures = 0
    for seed in range(20):
        dice = np.random.default_rng(seed)
        shapes = {"log_start": 4, "log_transition": (4, 4), "log_likelihoods": (12, 4)}
        logs = {key: dice.normal(-0.7, size=shape) for key, shape in shapes.items()}
        report = oracle.diff(oracle.Problem(**logs), decoders.BROKEN[name][1](SimpleNamespace(**logs, log_end=None)))
        assert report.accepted or "max-starts-at-zero" in report.causes
        failures += not report.accepted
    assert failures


def test_the_report_gives_the_width_of_a_beam():
    """State 2 wins in the end, from third place. State 1 starts log 2 behind state 0."""
    problem = oracle.Problem(start=[4, 2, 1], transition=np.eye(3), likelihoods=[[1, 1, 1], [1, 3, 9]])
    assert "a beam as narrow as 2 states or 0.6932 nats gives this answer\n" in str(oracle.diff(problem, [1, 1]))


def test_a_beam_is_recognised_in_a_long_problem():
    tables = random_tables(np.random.default_rng(0), 8, 3000, "banded")
    report = oracle.diff(oracle.Problem(**tables), decoders.beam(case_of(tables), count=3))
    assert report.causes == ["pruned"]
    assert "a beam as narrow as 3 states gives this answer over steps" in str(report)


def sharp_problem(best):
    """Three states, and evidence that makes `best` the best path by far."""
    likelihoods = np.where(np.arange(3) == np.array(best)[:, None], 0.9, 0.05)
    return oracle.Problem(start=[1, 1, 1], transition=np.ones((3, 3)), likelihoods=likelihoods)


@pytest.mark.parametrize(
    ("answer", "facts"),
    [
        ("2212012012", ["is best apart from its first step"]),
        ("1212012011", ["is best apart from its last step"]),
        ("1212222012", ["is right up to step 3, and from step 6 on"]),
        ("1111011011", ["is right up to step 0", "never uses state 2, which the best path uses 4 times"]),
        ("2202002002", ["is right from step 9 on", "never uses state 1, which the best path uses 4 times"]),
        ("1022022022", ["is right up to step 0, and from step 9 on", "never uses the move from 1 to 2, which"]),
    ],
)
def test_what_holds_without_a_cause(answer, facts):
    report = oracle.diff(sharp_problem([1, 2, 1, 2, 0, 1, 2, 0, 1, 2]), list(map(int, answer)))
    lines = [line for line in str(report).split("\n") if line.startswith("the answer ")]
    assert all(line.startswith(f"the answer {fact}") for line, fact in zip(lines, facts, strict=True))


@pytest.mark.parametrize(
    ("answer", "tie", "advice"),
    [
        ([1, 0], "lex-min", "a backtrace gives colex-min; to get lex-min, sweep backwards and follow forwards"),
        ([0, 1], "colex-min", "this is colex-max; to get colex-min, take the lowest of tied states"),
        ([1, 0], "colex-max", "this is colex-min; to get colex-max, take the highest of tied states"),
    ],
)
def test_a_wrong_tie_says_what_to_change(answer, tie, advice):
    problem = oracle.Problem(start=[1, 1], transition=[[0, 1], [1, 0]], likelihoods=np.ones((2, 2)))
    assert advice in str(oracle.diff(problem, answer, tie=tie))


def test_a_stray_label_has_no_known_cause():
    dice = np.random.default_rng(0)
    problem = oracle.Problem(start=dice.random(4), transition=dice.random((4, 4)), likelihoods=dice.random((300, 4)))
    path = oracle.solve(problem).path
    path[200] = (path[200] + 1) % 4
    report = oracle.diff(problem, path)
    assert (report.verdict, report.causes) == ("suboptimal", [])


def test_the_wrong_base_where_no_path_is_possible():
    assert oracle.diff(oracle.Problem(**NO_PATH), [1, 2]).causes == ["off-by-one"]


def test_a_passing_answer_replays_nothing(monkeypatch):
    monkeypatch.setattr(diagnosis, "Replay", None)
    assert oracle.diff(oracle.Problem(**STEPS), [0, 1, 0], tolerance=1).causes == []


def test_posterior_decoding_is_recognised_in_a_long_problem(monkeypatch):
    monkeypatch.setattr(stepwise, "POSTERIOR_REACH", 30)
    symbols = tuple(np.random.default_rng(0).integers(2, size=1000).tolist())
    case, problem = as_case(
        DecimalModel(1, (5, 5), ((9, 1), (2, 8)), ((7, 3), (3, 7)), (0,) * 500 + symbols), "float64"
    )
    assert "posterior" in oracle.diff(wrap(problem), decoders.posterior(case)).causes


def test_underflow_reported_against_mlpack():
    """The model of https://github.com/mlpack/mlpack/issues/160: after some 1,000 steps every product is 0."""
    tables = {"start": np.array([1.0, 0]), "transition": np.array([[0.7, 0.3], [0.3, 0.7]])}
    emission, observations = np.array([[0.9, 0.1], [0.2, 0.8]]), [0, 0, 1, 1] * 350
    rows = emission.T[observations]
    path = decoders.viterbi(start=tables["start"], moves=tables["transition"], rows=rows, end=1, combine=np.multiply)
    assert oracle.diff(oracle.Problem(**tables, emission=emission, observations=observations), path).causes == [
        "underflow"
    ]


def test_a_large_stand_in_for_log_zero_is_named():
    """With log 0 at -10000, one forbidden move pays. With it at an epsilon's log, three would."""
    problem = oracle.Problem(
        start=[1, 0], transition=[[1, 0], [0, 1]], log_likelihoods=[[25000, 0], [0, 2000], [3000, 0], [0, 20000]]
    )
    assert "zero-allowed" in oracle.diff(problem, [0, 0, 0, 1]).causes
