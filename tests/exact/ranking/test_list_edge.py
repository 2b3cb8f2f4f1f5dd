"""The allowance for a list, held to decoders that really round: it covers them all, and the unluckiest come near it."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from list_decoders import correct_lists, random_logs
from rounded_decoders import ASSOCIATIONS, rounder

from hmm_verify import oracle
from hmm_verify.exact.ranking.rounding import ListRounding

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")
BFLOAT16, FLOAT16, FLOAT32 = Fraction(1, 2**8), Fraction(1, 2**11), Fraction(1, 2**24)
NAMES = "log_start", "log_transition", "log_likelihoods", "log_end"


def rounding_of(tables, unit, forwards=True):
    return ListRounding(oracle.Problem(**tables)._trellis, unit, forwards)


def sums_of(batch, path, fit, association="moves first", rescale=False):
    """What a list decoder computes for one path, in each of a batch of problems."""
    start, moves, rows, end = (fit(batch[name]) for name in NAMES)
    column = fit(start + rows[:, 0])
    own = column[:, path[0]]
    for step in range(1, len(path)):
        if rescale:
            own, column = fit(own - column.max(axis=1)), fit(column - column.max(axis=1, keepdims=True))
        add = ASSOCIATIONS[association]
        own = add(fit, own, moves[:, path[step - 1], path[step]], rows[:, step, path[step]])
        column = add(fit, column[:, :, None], moves, rows[:, step, None]).max(axis=1)
    return fit(own + end[:, path[-1]])


def largest_shift(tables, listed, rival, name, jitter):
    """By how much real decoders favour `listed`, at most, over problems that are a little off this one."""
    dice = np.random.default_rng(0)
    batch = {key: logs + dice.uniform(-jitter, jitter, (1500, *np.shape(logs))) for key, logs in tables.items()}

    def lead(fit, *way):
        return sums_of(batch, listed, fit, *way) - sums_of(batch, rival, fit, *way)

    ways = itertools.product(ASSOCIATIONS, [False, True])
    return max((lead(rounder(name), *way) - lead(np.asarray)).max() for way in ways)


@pytest.mark.parametrize("level", [-260, 260])
@pytest.mark.parametrize("parted", [[0], [2], [5], [1, 2, 3], [0, 4]])
def test_the_unluckiest_real_decoder_comes_near_the_allowance(level, parted):
    tables = random_logs(0, 2, 6, "hmm")
    tables["log_start"] += level
    rival, listed = np.zeros(6, int), np.isin(range(6), parted).astype(int)
    rounding, shift = rounding_of(tables, FLOAT16), largest_shift(tables, listed, rival, "float16", jitter=0.25)
    assert shift <= rounding.usual_allowance(listed, rival) < 8 * shift
    assert shift <= rounding.allowance(listed, rival) < 20 * shift


@pytest.mark.parametrize("level", [0, -1])
def test_a_gap_shifts_again_each_time_that_the_sums_pass_a_power_of_2(level):
    """They grow from 0 to about 1,000, or hover round it."""
    tables = random_logs(0, 2, 60, "hmm")
    tables["log_start"] += 1024 * level
    tables["log_likelihoods"] += 2 + (15 if level == 0 else 0)
    rival, listed = np.zeros(60, int), np.eye(60, dtype=int)[0]
    rounding, shift = rounding_of(tables, FLOAT32), largest_shift(tables, listed, rival, "float32", jitter=0.01)
    assert shift <= rounding.usual_allowance(listed, rival) < 10 * shift
    assert shift <= rounding.allowance(listed, rival)


def hard_tables(kind):
    """Each has large sums for another reason."""
    tables = random_logs(0, 3, 8, "hmm")
    start, moves, rows, end = tables.values()
    if kind == "far behind":  # state 2 leads all the way and then dies, so a decoder that rescales has large sums
        start[2], end[2] = 3000, -9000
        moves[2, :2] = -9000
        rows[:, 2] += 400
    elif kind == "large moves":
        moves += 300
    elif kind == "large terms that cancel":
        moves += 300
        rows -= 300
    elif kind == "one large step":
        rows[5] -= 3000
    elif kind == "round a power of 2":
        start -= 4096
        rows += 2
    return tables


@pytest.mark.parametrize(
    "kind", ["far behind", "large moves", "large terms that cancel", "one large step", "round a power of 2"]
)
@pytest.mark.parametrize("parted", [[0], [1, 2, 3, 4, 5, 6]])
def test_both_allowances_cover_real_decoders_wherever_large_sums_come_from(kind, parted):
    tables, rival, listed = hard_tables(kind), np.zeros(8, int), np.isin(range(8), parted).astype(int)
    rounding, shift = rounding_of(tables, FLOAT32), largest_shift(tables, listed, rival, "float32", jitter=0.01)
    assert 0 < shift <= min(rounding.allowance(listed, rival), rounding.usual_allowance(listed, rival))


def test_an_estimate_worked_out_by_hand():
    """The paths part at step 0 only, and the listed one stays 1 nat behind. Their sums end at -103 and -104."""
    u, rows = 2.0**-24, [[0, 0], [0, -9], [-100, -109]]
    tables = dict(zip(NAMES, [[-3, -4], np.zeros((2, 2)), rows, [0, 0]], strict=True))
    rescaled = np.array([0 + 1 + 4, 1 + 1 + 0, 1 + 1 + 100, 1 + 0 + 0])  # behind before, behind after, and the terms
    spacings_apart = 2 * (16 * u + 8 * u)  # for each path, at twice the rescaled sums, which are the larger
    terms_apart = 2 * u * ((3 + 2) + (4 + 2) + 2 + 2)
    expected = spacings_apart + terms_apart + 3 * 128 * u + 8 * u * np.linalg.norm(rescaled + 1)
    found = rounding_of(tables, FLOAT32).usual_allowance(np.array([1, 0, 0]), np.array([0, 0, 0]))
    assert found == pytest.approx(expected, rel=1e-12)


def test_steady_moves_shift_no_gap_and_earn_next_to_nothing():
    """The sums stay between 2^16 and 2^17, where float32s are 2^-7 apart."""
    found = []
    for n_steps in 10, 100:
        tables = random_logs(0, 2, n_steps, "hmm")
        tables["log_start"] -= 90_000
        rival, listed = np.zeros(n_steps, int), np.eye(n_steps, dtype=int)[0]
        shift = largest_shift(tables, listed, rival, "float32", jitter=0.01)
        found.append(rounding_of(tables, FLOAT32).allowance(listed, rival))
        assert shift <= min(found[-1], 5 * 2**-7)
    assert found[1] - found[0] < 2 * 2**-7  # and not half a spacing for each of 90 more moves


def test_a_decoder_that_sweeps_backwards_is_the_mirror_image():
    tables = random_logs(0, 2, 5, "crf")
    start, moves, rows, end = tables.values()
    mirror = rounding_of(dict(zip(NAMES, [end, moves.T, rows[::-1], start], strict=True)), FLOAT16, forwards=False)
    listed, rival, rounding = np.array([0, 1, 0, 0, 1]), np.array([0, 0, 0, 0, 1]), rounding_of(tables, FLOAT16)
    assert mirror.allowance(listed[::-1], rival[::-1]) == rounding.allowance(listed, rival)
    assert mirror.usual_allowance(listed[::-1], rival[::-1]) == rounding.usual_allowance(listed, rival)


def test_an_allowance_worked_out_by_hand():
    """The paths differ in both layers. The first S has the listed path's N, of 2. The last has the rival's, of 3."""
    u, tables = FLOAT16, dict(zip(NAMES, [[-1, -2], np.zeros((2, 2)), [[0, 0]], [-2, -2]], strict=True))
    first_s, last_s = (1 + 5 * u) * (2 + 8 * u), (1 + 10 * u) * (3 + 16 * u)
    expected = 2 * u * (7 + 8) + 2 * Fraction(25, 8) * u * (first_s + 1 + last_s + 1)
    assert expected <= rounding_of(tables, u).allowance(np.array([1]), np.array([0])) <= expected * (1 + 2.0**-17)


def test_an_estimate_takes_each_sum_at_the_size_that_its_terms_can_give_it():
    """Both paths begin at -100, and part at the last step. There they pay 30 and 31, and so pass -128."""
    u, tables = 2.0**-24, dict(zip(NAMES, [[-100, -200], np.zeros((2, 2)), [[0, 0], [-30, -31]], [0, 0]], strict=True))
    rescaled = np.array([0 + 1 + 31, 1 + 0 + 0])
    expected = (4 + 3) * 256 * u + 2 * u * (32 + 33 + 2 + 2) + 8 * u * np.linalg.norm(rescaled + 1)
    found = rounding_of(tables, FLOAT32).usual_allowance(np.array([0, 1]), np.array([0, 0]))
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("heavy_step", "is_kept"), [(0, True), (4, False)])
def test_a_beginning_is_judged_in_the_direction_of_the_sweep(heavy_step, is_kept):
    """It loses 1.5 nats in steps 1 to 3. A move at sums near -2^20 earns 0.39 or so, and there are five, or two."""
    rows = np.tile([0, -np.inf], (6, 1))
    rows[heavy_step, 0], rows[1:4, 1] = -(2**20), -0.5
    tables = dict(zip(NAMES, [[0, 0], np.zeros((2, 2)), rows, [0, 0]], strict=True))
    assert rounding_of(tables, FLOAT32).could_keep(np.array([0, 1, 1, 1, 0, 0]), 1) == is_kept


def test_a_column_that_no_state_reads_earns_nothing():
    tables, paths = random_logs(0, 2, 3, "crf"), np.array([[0, 1, 0], [1, 1, 0]])
    wider = {**tables, "log_likelihoods": np.insert(tables["log_likelihoods"], 1, 1000, axis=1), "columns": [0, 2]}
    assert rounding_of(wider, FLOAT16).allowance(*paths) == rounding_of(tables, FLOAT16).allowance(*paths)


def test_sums_that_overflow_explain_nothing():
    tables = dict(zip(NAMES, [[0, -1], np.zeros((2, 2)), np.full((2, 2), -1.7e308), [0, 0]], strict=True))
    rounding, paths = rounding_of(tables, FLOAT32), np.array([[1, 0], [0, 0]])
    assert rounding.allowance(*paths) == rounding.usual_allowance(*paths) == 0


def test_no_path_that_a_real_decoder_lists_is_said_to_be_dropped_early():
    for seed, kind in enumerate(["hmm", "crf", "close"]):
        tables = random_logs(seed, 2, 7, kind)
        roundings = {forwards: rounding_of(tables, BFLOAT16, forwards) for forwards in (True, False)}
        for forwards, paths in correct_lists(tables, 3, rounder("bfloat16"), seed):
            assert all(roundings[forwards].could_keep(path, 3) for path in paths)


@pytest.mark.parametrize("forwards", [True, False])
def test_a_beginning_is_dropped_just_if_enough_ways_to_its_state_beat_it_clearly(forwards):
    """In float32 no gap here is close, so the three best ways to each state are kept, as brute force finds them."""
    tables = random_logs(1, 2, 6, "crf")
    start, moves, rows, end = tables.values()

    def weight(way):
        return start[way[0]] + moves[way[:-1], way[1:]].sum() + rows[range(5), way].sum()

    mirror = dict(zip(NAMES, [end, moves.T, rows[::-1], start], strict=True))
    rounding = rounding_of(tables if forwards else mirror, FLOAT32, forwards)
    for state in 0, 1:
        ways = sorted(((*way, state) for way in itertools.product(range(2), repeat=4)), key=weight, reverse=True)
        kept = [rounding.could_keep(np.array([*way, 0])[:: 1 if forwards else -1], 3) for way in ways]
        assert kept == [True] * 3 + [False] * 13


@pytest.mark.parametrize("step", [4, 16, 64, 256])
def test_a_path_is_dropped_at_each_early_step_unless_the_sums_are_large_by_then(step):
    """There are three paths, a nat apart. They rejoin at this step, and float32s near 2^30 are 64 or more apart."""

    def could_keep_the_worst(count, heavy_step):
        rows = np.tile([0, -np.inf, -np.inf], (step + 2, 1))
        rows[step - 1] = 0, -1, -2
        rows[heavy_step, 0] = -(2**30)
        path = np.zeros(step + 2, int)
        path[step - 1] = 2
        tables = dict(zip(NAMES, [[0] * 3, np.zeros((3, 3)), rows, [0] * 3], strict=True))
        return rounding_of(tables, FLOAT32).could_keep(path, count)

    assert not could_keep_the_worst(2, heavy_step=step + 1)
    assert could_keep_the_worst(3, heavy_step=step + 1)
    assert could_keep_the_worst(2, heavy_step=step)
