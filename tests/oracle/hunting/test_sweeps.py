"""A fault is caught wherever its threshold lies, and the hunt finds that threshold."""

import math
import random
from functools import partial

import hunted
import hunted_graphs
import pytest
from hunted import SEEDS, quick, usually

from hmm_verify import oracle
from hmm_verify.oracle.api.hunts import _space
from hmm_verify.oracle.formats.registry import FORMATS
from hmm_verify.oracle.hunting.commands import command_space
from hmm_verify.oracle.hunting.decoders import DecoderTarget
from hmm_verify.oracle.hunting.families.catalogue import chosen_families
from hmm_verify.oracle.hunting.families.sweeps import SWEEPS
from hmm_verify.oracle.hunting.plan import Plan
from hmm_verify.oracle.judging.path.question import BEST_PATH

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# name: (the decoder for a threshold, its range, the model, the family that measures it)
PLANTED = {
    "beam": (hunted.beam, (1.0, 1e4), "hmm", "far-behind"),
    "best states": (hunted.best_states, (2, 256), "hmm", "low-rank"),
    "log zero": (hunted.finite_log_zero, (5.0, 1e4), "hmm", "strong-evidence"),
    "log zero in moves": (partial(hunted.finite_log_zero, names=["moves"]), (5.0, 1e4), "hmm", "strong-evidence"),
    "log zero in rows": (partial(hunted.finite_log_zero, names=["rows"]), (5.0, 1e4), "hmm", "strong-evidence"),
    "floor": (hunted.floor, (10.0, 680), "hmm", "small-weight"),
    "floor in start": (partial(hunted.floor, names=["start"]), (10.0, 680), "hmm", "small-weight"),
    "flushed": (hunted.flushed, (10.0, 680), "hmm", "small-weight"),
    "slack": (hunted.with_slack, (1e-13, 0.1), "hmm", "close-call"),
    "chunks": (hunted.in_chunks, (2, 4096), "hmm", "long-delay"),
    "band": (hunted.banded, (1, 256), "hmm", "long-jump"),
    "crf beam": (hunted.beam, (1.0, 1e7), "crf", "far-behind"),
    "crf log zero": (hunted.finite_log_zero, (5.0, 1e7), "crf", "strong-evidence"),
    "crf floor": (hunted.floor, (10.0, 1e7), "crf", "small-weight"),
    "crf ceiling": (hunted.ceiling, (2.0, 1e7), "crf", "large-scores"),
    "ctc beam": (hunted.beam, (3.0, 1e4), "ctc", "far-behind"),
    "ctc log zero": (hunted.finite_log_zero, (5.0, 1e4), "ctc", "strong-evidence"),
    "ctc floor": (hunted.floor, (10.0, 1e4), "ctc", "small-weight"),
    "ctc slack": (hunted.with_slack, (1e-13, 0.1), "ctc", "close-call"),
    "ctc chunks": (hunted.in_chunks, (3, 4096), "ctc", "long-delay"),
    "rnnt tokens in a frame": (hunted_graphs.reaching, (1, 256), "rnnt", "off-diagonal"),
    "dtw band": (hunted_graphs.reaching, (1, 256), "dtw", "off-diagonal"),
    "longest segment": (hunted_graphs.reaching, (1, 256), "segments", "long-segment"),
    "longest piece": (hunted_graphs.reaching, (2, 256), "pieces", "long-piece"),
    "graph band": (hunted_graphs.reaching, (2, 256), "graph", "long-jump"),
}
for each in hunted_graphs.MODELS:
    PLANTED[f"{each} floor"] = hunted_graphs.floor, (30.0, 1e7), each, "small-weight"
    PLANTED[f"{each} ceiling"] = hunted_graphs.ceiling, (30.0, 1e7), each, "large-scores"
    PLANTED[f"{each} slack"] = hunted_graphs.with_slack, (1e-13, 0.1), each, "close-call"
    if each != "pieces":
        PLANTED[f"{each} log zero"] = hunted_graphs.finite_log_zero, (30.0, 1e7), each, "strong-evidence"
SQUARE = "off-diagonal", "long-segment"  # their problems grow as the square of the level
ALWAYS_MEASURED = "beam", "band", "crf ceiling", "ctc slack", "dtw floor", "segments log zero", "longest piece"
PASSED = set()  # the top of a sweep is costly, and often the same problem on every seed


def correct(model):
    if model == "dtw":
        return hunted_graphs.warping
    return hunted_graphs.best_path if model in hunted_graphs.MODELS else hunted.best_path


def drawn(least, most, seed):
    threshold = least * (most / least) ** random.Random(seed).random()
    return round(threshold) if isinstance(least, int) else threshold


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", usually(PLANTED, *ALWAYS_MEASURED))
def test_a_planted_threshold_is_found(name, seed):
    plant, span, model, family = PLANTED[name]
    threshold = drawn(*span, seed=f"{name} {seed}")
    if family == "long-delay" and not hunted.IS_LONG_RUN:  # shrinking thousands of steps takes seconds
        threshold = min(threshold, 40)
    result = oracle.hunt(
        plant(threshold),
        seed,
        model=model,
        **quick(families=family, cases=8 if family in ("small-weight", "strong-evidence", "large-scores") else 2),
    )
    assert not result.accepted
    if isinstance(threshold, int):
        assert result.thresholds[family] in (threshold, threshold + 1)
    else:
        assert 0.9 < result.thresholds[family] / threshold < 1.1
    assert f"threshold in {family}: it " in str(result.failures[0].report)


@pytest.mark.parametrize("name", PLANTED)
def test_the_hardest_level_is_past_the_end_of_the_range(name):
    plant, span, model, family = PLANTED[name]
    if family in SQUARE and not hunted.IS_LONG_RUN:
        pytest.skip("set HUNT_SEEDS")
    decode = plant(span[0] if family == "close-call" else span[1])
    verdicts = []

    def comparing(case):
        """Spares the shrinking, by judging here."""
        path = correct(model)(case)
        try:
            verdicts.append(list(decode(case)) == list(path))
        except KeyError:  # it found no path at all
            verdicts.append(False)
        return path

    cases = 1 if family in ("far-behind", "low-rank", "long-delay", *SQUARE) else 8
    assert oracle.hunt(comparing, model=model, families=family, cases=2 if family == "long-jump" else cases)
    assert not all(verdicts)


@pytest.mark.skipif(not hunted.IS_LONG_RUN, reason="set HUNT_SEEDS")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", ["hmm", "crf", "ctc", *hunted_graphs.MODELS])
def test_a_default_hunts_problems_tell_planted_faults_from_a_correct_decoder(model, seed):
    """Far quicker than a hunt for each fault, as the problems are drawn once and nothing is shrunk."""
    space = _space(model, "float64", zeros=True, end=False, normalized=True, batch=None, states=None)
    trials = list(Plan(space, chosen_families(space), seed, suits=lambda _: True).trials(300))

    def passes(decode, trials):
        target = DecoderTarget(BEST_PATH, space, None, None, decode)
        return all(target.attempt(trial.instance)[0].accepted for trial in trials)

    unseen = {trial.instance: trial for trial in trials if (model, trial.instance) not in PASSED}
    assert passes(correct(model), unseen.values())
    PASSED.update((model, key) for key, trial in unseen.items() if trial.height == 1)
    for name, (plant, span, own_model, family) in PLANTED.items():
        if own_model == model:
            decode = plant(drawn(*span, seed=f"{name} {seed}"))
            assert not passes(decode, [trial for trial in trials if trial.family == family]), name


def test_a_hunt_that_can_try_nothing_does_not_pass():
    """With 300 states, even three steps are too many for a table of cells."""
    with pytest.raises(oracle.InputError, match="no problem of far-behind suits this hunt"):
        oracle.hunt(lambda case: 1 / 0, task="log-viterbi", families="far-behind", states=300, cases=1)


def test_the_report_states_the_threshold():
    with pytest.raises(AssertionError, match=r"far-behind: it begins to fail with the winner 17 nats behind"):
        oracle.assert_decoder(hunted.beam(17), families="far-behind", cases=3)


def test_a_beam_is_found_in_float16():
    result = oracle.hunt(hunted.beam(100), dtype="float16", families="far-behind", cases=1)
    assert 90 < result.thresholds["far-behind"] < 110


def test_variations_of_a_sweep_rule_out_causes_that_fit_by_chance():
    result = oracle.hunt(hunted.beam(17), families="far-behind", cases=20)
    assert ("greedy" in result.failures[0].report.causes, result.causes) == (True, ["pruned"])


def test_a_fault_that_is_not_one_of_scale_has_no_threshold():
    assert oracle.hunt(lambda case: [], families=list(SWEEPS), cases=7, states=3).thresholds == {}


@pytest.mark.parametrize("format_name", usually(["weather", "girlfriend", "forecast", "rosalind", "json"], "forecast"))
def test_sweeps_keep_a_formats_rules(cli, format_name):
    format = FORMATS[format_name]
    space = command_space(format, states=4)
    sweeps = {name: family for name, family in chosen_families(space).items() if name in SWEEPS}
    for trial in Plan(space, sweeps, seed=0, suits=lambda _: True).trials(34):
        result = cli("validate", "-", "--format", format_name, stdin=format.write([trial.instance.model]))
        assert (result.status, math.isfinite(trial.level)) == (0, True), (trial.family, result.err)
