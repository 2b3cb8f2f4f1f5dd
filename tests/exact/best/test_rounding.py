"""The rounding allowance is held to real decoders: it passes what they return, and little else."""

import functools
import itertools
import os
import warnings
from fractions import Fraction

import numpy as np
import pytest
import reference
from effort import if_thorough, long_run, sample
from problems import STEPS, hard_problem
from rounded_decoders import IN_STEP_ORDER, Tables, forward, parallel_scan, rescaled_products, rounder, to_bits
from sparse_problems import alignments, ctc_problem, positions, sparse_problem

from hmm_verify import oracle
from hmm_verify.exact.best import rounding

pytestmark = pytest.mark.filterwarnings("ignore:.* cannot resolve this problem")
TYPES = ["float32", "float16", "bfloat16"]
BATCH = int(os.environ.get("ROUNDING_BATCH", 4))
SIZES = [(2, 2), (3, 8), (2, 40), (5, 30), (3, 100)]


def trellis_of(tables):
    return oracle.Problem(**tables)._trellis


def probabilities(dice, shape):
    return np.log(dice.dirichlet(np.ones(shape[-1]), shape[:-1]))


def masked(dice, shape, mask):
    """State 0 is never masked, so some path is possible."""
    is_masked = dice.random(shape) < 0.3
    is_masked[..., 0] = False
    return np.where(is_masked, mask, dice.normal(size=shape))


ORDINARY = {
    "probabilities": probabilities,
    "scores": lambda dice, shape: dice.normal(size=shape),
    "zeros": lambda dice, shape: masked(dice, shape, -np.inf),
}
HOSTILE = {
    "far from 0": lambda dice, shape: dice.normal(size=shape) - 250,
    "large and positive": lambda dice, shape: dice.normal(size=shape) + 250,
    "cancelling": lambda dice, shape: dice.normal(size=shape) + 250 * dice.choice([-1, 1], (*shape[:-1], 1)),
    "unavoidable masks": lambda dice, shape: dice.normal(size=shape) - 500 * (dice.random((*shape[:-1], 1)) < 0.1),
    "avoidable masks": lambda dice, shape: masked(dice, shape, -1e4),
    "near ties": lambda dice, shape: -1 + dice.normal(size=shape) * 2.0 ** -dice.integers(4, 24),
    "every scale": lambda dice, shape: dice.normal(size=shape) * 2.0 ** dice.integers(-8, 7, shape),
}


def batches(kinds):
    """(tables, a problem for each of their rows). The logs are float64s, which each decoder rounds for itself."""
    dice = np.random.default_rng(0)
    for draw in kinds.values():
        for n_states, n_steps in SIZES:
            shapes = (n_states,), (n_states, n_states), (n_steps, n_states), (n_states,)
            tables = Tables(*(draw(dice, (BATCH, *shape)) for shape in shapes))
            keys = "log_start", "log_transition", "log_likelihoods", "log_end"
            yield tables, [oracle.Problem(**dict(zip(keys, row, strict=True))) for row in zip(*tables, strict=True)]


def verdicts(kinds, decoders, name):
    fit, found = rounder(name), []
    for tables, problems in batches(kinds):
        for decode in decoders:
            for problem, path in zip(problems, decode(Tables(*map(fit, tables)), fit), strict=True):
                found.append(oracle.diff(problem, path, tolerance=name).verdict)
    print(name, {verdict: found.count(verdict) for verdict in set(found)})
    return found


@pytest.mark.parametrize("name", TYPES)
def test_decoders_that_sum_in_step_order_raise_no_false_alarm(name):
    assert set(verdicts(ORDINARY | HOSTILE, IN_STEP_ORDER.values(), name)) == {"optimal", "near"}


@pytest.mark.parametrize(("name", "bits"), [("float32", 24), ("float16", 11), ("bfloat16", 8)])
def test_a_decoder_that_multiplies_and_rescales_raises_no_false_alarm(name, bits):
    """It has the type's digits but a wider range, since the proof assumes that nothing underflows."""
    kinds = ORDINARY | {
        "far from 0": HOSTILE["far from 0"],
        "ties near 1": lambda dice, shape: dice.normal(size=shape) * 2.0**-bits,
    }
    found = set()
    for tables, problems in batches(kinds):
        for problem, path in zip(problems, rescaled_products(tables, to_bits(bits)), strict=True):
            found.add(oracle.diff(problem, path, tolerance=name).verdict)
    assert found == {"optimal", "near"}


@pytest.mark.parametrize("name", TYPES)
@long_run
def test_a_parallel_scan_is_outside_the_proof_but_seldom_fails(name):
    assert set(verdicts(ORDINARY, [parallel_scan], name)) <= {"optimal", "near"}
    hostile = verdicts(HOSTILE, [parallel_scan], name)
    assert hostile.count("suboptimal") < len(hostile) / 50


def test_a_float16_sum_that_outgrows_the_exact_one(kernel):
    """Next to 512, float16s are 1/2 apart, so each term of -0.2505 costs 1/2. Past 1,024, the last ones cost 1."""
    rows = np.float16([[-0.2505, -np.inf]] * 1030 + [[-1.499, -0.5005]] * 4)
    moves = np.float16([[0, 0], [-np.inf, 0]])
    tables = Tables(*(table[None] for table in (np.float16([-512, -np.inf]), moves, rows, np.float16([0, 0]))))
    (path,) = forward(tables, rounder("float16"))
    problem = oracle.Problem(log_start=tables.start[0], log_transition=moves, log_likelihoods=rows)
    assert oracle.diff(problem, path, tolerance="float16").verdict == "near"


def gross_errors(tables, dice):
    exact = forward(tables, lambda values: values)
    yield tables.rows.argmin(axis=2)
    yield tables.rows.argmax(axis=2)
    yield forward(tables._replace(moves=tables.moves.swapaxes(1, 2)), lambda values: values)
    yield np.concatenate([exact[:, :1], exact[:, :-1]], axis=1)
    yield np.zeros_like(exact)
    yield dice.integers(tables.start.shape[1], size=exact.shape)


@pytest.mark.parametrize(("name", "share"), [("bfloat16", 0.85), ("float16", 0.95), ("float32", 0.99)])
@long_run
def test_gross_errors_fail(name, share):
    dice, found = np.random.default_rng(1), []
    for tables, problems in batches(ORDINARY):
        for paths in gross_errors(tables, dice):
            found += [oracle.diff(*pair, tolerance=name).verdict for pair in zip(problems, paths, strict=True)]
    failed, passed = found.count("suboptimal"), found.count("near")
    print(name, failed, "of", failed + passed)
    assert failed >= share * (failed + passed) > 150


def two_states(losses, dtype=np.float64, level=0.0):
    """State 1 loses this much at each step, and moves are free."""
    rows = np.column_stack([np.full(len(losses), level), level - np.array(losses)]).astype(dtype)
    return oracle.Problem(log_start=[0, 0], log_transition=np.zeros((2, 2)), log_likelihoods=rows)


def test_a_wrong_answer_does_not_raise_its_own_allowance():
    report = oracle.diff(two_states([1000] * 64), [1] * 64, tolerance="bfloat16")
    assert (report.verdict, report.gap, "rounding" in report.causes) == ("suboptimal", 64_000, False)


def test_late_sums_do_not_excuse_early_errors():
    problem = two_states([0.025] * 20_000, np.float32, level=-2)
    assert oracle.diff(problem, [0, 1] * 10_000).verdict == "suboptimal"


def test_missing_every_island_in_a_long_sequence_fails():
    in_island = np.arange(10**6) % 20_000 < 500
    rows = np.where(in_island[:, None], [-1.45, -1.35], [-1.35, -1.45]).astype(np.float32)
    problem = oracle.Problem(start=[1, 1], transition=[[0.999, 0.001], [0.001, 0.999]], log_likelihoods=rows)
    assert oracle.diff(problem, np.zeros(10**6, int), tolerance="float32").verdict == "suboptimal"


def test_an_error_at_either_end_passes_only_if_sums_are_large_from_the_other():
    """Float32s next to 2^20 are 1/16 or 1/8 apart."""
    rows = [[0, -0.01], [0, -9], [-(2**20), -(2**21)], [0, -9], [0, -0.01]]
    problem = oracle.Problem(log_start=[0, 0], log_transition=np.zeros((2, 2)), log_likelihoods=rows)
    paths = [1, 0, 0, 0, 0], [0, 0, 0, 0, 1], [1, 0, 0, 0, 1]
    assert [oracle.diff(problem, path, tolerance="float32").verdict for path in paths] == ["near", "near", "suboptimal"]


@pytest.mark.parametrize("bits", [24, *if_thorough(8, 53)])
def test_the_float_test_agrees_with_the_one_in_integers(kernel, bits):
    found = set()
    for seed in sample(range(150)):
        tables = hard_problem(seed, most_states=5, most_steps=6)
        trellis, dice = trellis_of(tables), np.random.default_rng(seed)
        for path in dice.integers(trellis.n_states, size=(3, trellis.n_steps)):
            if reference.weight(tables, path.tolist())[0]:
                truth = rounding._passes_in_integers(trellis, path, Fraction(1, 2**bits), first_layer=0)
                assert rounding.could_return(trellis, path, Fraction(1, 2**bits), forwards=False) == truth, seed
                found.add(truth)
    assert found == {False, True}


def sparse_cases():
    """(seed, a trellis with arcs, columns or a transcript, some of its possible paths)."""
    for seed in sample(range(60)):
        sparse, dense = sparse_problem(seed)
        trellis = trellis_of(sparse)
        every = itertools.product(range(trellis.n_states), repeat=trellis.n_steps)
        yield seed, trellis, list(itertools.islice((path for path in every if reference.weight(dense, path)[0]), 3))
    for seed in sample(range(30)):
        keywords = ctc_problem(seed, most_frames=4)
        yield seed, trellis_of(keywords), [positions(labels, keywords["blank"]) for labels in alignments(keywords)][:3]


@pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")
@pytest.mark.parametrize("bits", [8, 53])
def test_the_float_test_agrees_with_the_one_in_integers_on_sparse_problems(kernel, bits):
    """The integers are given the problem both as it is and written out in full, which must make no difference."""
    unit, found = Fraction(1, 2**bits), set()
    for seed, trellis, paths in sparse_cases():
        for path, forwards in itertools.product(map(np.array, paths), (False, True)):
            swept, along = (trellis.mirrored(), path[::-1]) if forwards else (trellis, path)
            truth = rounding._passes_in_integers(swept.written_out(), along, unit, first_layer=0)
            assert rounding._passes_in_integers(swept, along, unit, first_layer=0) == truth, seed
            assert rounding.could_return(trellis, path, unit, forwards) == truth, seed
            found.add(truth)
    assert found == {False, True}


@pytest.mark.parametrize("unread", [0, 1e30, 1e300])
def test_a_column_that_no_state_reads_earns_no_allowance(kernel, unread):
    problem = oracle.Problem(log_likelihoods=[[-1, -1.09, unread], [-9, 0, unread]], targets=[1])
    assert oracle.diff(problem, [1, 1]).verdict == "suboptimal"


@functools.cache
def at_the_edge(unit, n_steps, step):
    """Bisection in integers finds two losses that differ in their 20th digit and lie on either side of the edge."""
    path = (np.arange(n_steps) == step).astype(int)

    def losing(loss):
        rows = [[Fraction(3, 2), Fraction(3, 2) - (loss if own == step else 30)] for own in range(n_steps)]
        return trellis_of({"start": ["0.3"] * 2, "transition": [["0.7"] * 2] * 2, "log_likelihoods": rows})

    passing, failing = Fraction(0), 10_000 * unit
    while failing - passing > failing / 10**20:
        middle = (passing + failing) / 2
        if rounding._passes_in_integers(losing(middle), path, unit, first_layer=0):
            passing = middle
        else:
            failing = middle
    return path, [losing(loss) for loss in (passing * 99 / 100, passing, failing, failing * 101 / 100)]


@pytest.mark.parametrize("bits", [11, 53])
@pytest.mark.parametrize(("n_steps", "step"), [(1, 0), (6, 0), (6, 5), *if_thorough((90, 2), (90, 88))])
def test_floats_do_not_decide_at_the_edge_of_the_allowance(kernel, bits, n_steps, step):
    unit = Fraction(1, 2**bits)
    path, trellises = at_the_edge(unit, n_steps, step)
    verdicts = [rounding.could_return(trellis, path, unit, forwards=False) for trellis in trellises]
    assert verdicts == [True, True, False, False]


def test_a_pass_that_proves_little_warns(cli, write):
    tables = {**STEPS, "log_start": [-5000] * 3, "log_end": [-5000] * 3}
    with pytest.warns(UserWarning, match=r"float16 cannot resolve this problem.* 2 nats worse.*float64") as caught:
        oracle.assert_optimal(oracle.Problem(**tables), [1, 0, 1], tolerance="float16")
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(UserWarning, match="claimed score"):
        oracle.diff(oracle.Problem(**tables), [0, 0, 0], tolerance="float16", log_probability=-10_000)
    answer, flags = write("1 0 1", "answer"), ["--tolerance", "float16"]
    assert "cannot resolve" in cli("diff", write(tables), answer, *flags).out
    assert "cannot resolve" in cli("diff", write(tables), answer, *flags, "--json").err
    assert "cannot resolve" in cli("judge", "testlib", *flags, write(tables), answer, answer).err
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        oracle.assert_optimal(oracle.Problem(**tables), [1, 0, 0], tolerance="float16")
        oracle.assert_optimal(oracle.Problem(**tables), [1, 0, 1], tolerance=2)


@pytest.mark.parametrize(("dtype", "is_advised"), [(np.float64, False), (np.float32, False), (np.float16, True)])
def test_a_half_type_is_advised_only_if_a_table_came_in_one(dtype, is_advised):
    report = oracle.diff(two_states([0.125], dtype, level=-200), [1])
    assert oracle.diff(two_states([0.125], dtype, level=-200), [1], tolerance="float16").accepted
    assert ("float16" in str(report), "rounding" in report.causes) == (is_advised, is_advised)


def test_a_loss_of_0_is_never_put_down_to_rounding():
    report = oracle.diff(two_states([0]), [1], tie="lex-min")
    assert (report.verdict, "rounding" in report.causes) == ("wrong-tie", False)


@pytest.mark.parametrize("library", ["numpy", "torch", "jax.numpy"])
def test_a_tolerance_may_be_a_librarys_type(library):
    module, problem = pytest.importorskip(library), two_states([0.125], level=-200)
    types = module.float16, module.zeros(1, dtype=module.float16).dtype, module.float32
    assert [oracle.diff(problem, [1], tolerance=each).verdict for each in types] == ["near", "near", "suboptimal"]
    with pytest.raises(oracle.InputError, match="tolerance must be"):
        oracle.diff(problem, [1], tolerance=module.int32)
