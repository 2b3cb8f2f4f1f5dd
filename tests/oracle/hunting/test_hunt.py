import shlex
import sys
from pathlib import Path

import decoders
import hunted
import numpy as np
import pytest
from hunted import SEEDS, quick, usually
from problems import EXAMPLES

from hmm_verify import oracle
from hmm_verify.oracle.formats.decimal_model import DecimalModel
from hmm_verify.oracle.formats.rules import Rules
from hmm_verify.oracle.hunting.instances.hmm import Hmm
from hmm_verify.oracle.hunting.shrink import shrink
from hmm_verify.oracle.hunting.space import Space

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
LARGE = ["long", "many-states", "many-symbols", "largest", "low-rank", "long-jump", "long-delay", "near-products"]
FLOAT_SOLUTION = EXAMPLES / "contestant/floats.py"
RARE = {"extra-transition": 150, "sum-for-max": 70, "beam-of-two": 70, "underflow": 40, "rounding": 40}  # cases needed
USUAL_FAULTS = "no-backtrace", "off-by-one", "tiny-added", "rounding"


def sizes(result):
    return [(failure.problem.n_states, failure.problem.n_steps) for failure in result.failures]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", usually(decoders.BROKEN, *USUAL_FAULTS))
def test_every_fault_is_caught_and_shrunk(name, seed):
    cause, decode = decoders.BROKEN[name]
    result = oracle.hunt(decode, seed, end=name == "end-ignored", **quick(cases=RARE.get(name, 19), exclude=LARGE))
    assert not result.accepted
    assert all(states <= 3 and steps <= 4 for states, steps in sizes(result)), sizes(result)
    assert cause in result.causes
    assert cause in str(result).partition(";")[0]
    for failure in result.failures:
        assert cause in failure.report.causes
        assert oracle.diff(failure.problem, failure.report._finding.answer.states).verdict == failure.report.verdict


def test_a_failure_that_will_not_shrink_gives_way_to_a_tiny_one():
    """This decoder fails on 1,000 steps, and from then on also on 4. No shrinking leads from one to the other."""

    lengths = []

    def decode(case):
        lengths.append(len(case.observations))
        return [] if 1000 in lengths and lengths[-1] in (1000, 4) else decoders.correct(case)

    (failure,) = oracle.hunt(decode, cases=20, families=["random", "long"]).failures
    assert (failure.problem.n_steps, failure.family) == (4, "random")


def test_more_problems_tell_causes_apart():
    result = oracle.hunt(decoders.BROKEN["transposed"][1], families="random", cases=19)
    assert (result.causes, len(result.failures[0].report.causes) > 1) == (["transposed"], True)


@pytest.mark.parametrize("seed", SEEDS)
def test_eight_bit_pointers(seed):
    assert (257, 2) in sizes(oracle.hunt(decoders.eight_bit_pointers, seed, **quick(cases=1, families="many-states")))


@pytest.mark.parametrize("seed", SEEDS)
def test_greater_or_equal_under_a_demanded_rule(seed):
    (failure,) = oracle.hunt(decoders.CORRECT["hmmlearn"], seed, tie="colex-min", **quick(cases=19)).failures
    assert (failure.report.verdict, failure.problem.tie) == ("wrong-tie", "colex-min")
    assert failure.problem.n_states <= 3
    assert failure.problem.n_steps <= 4


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("tie", usually(decoders.CORRECT, "hmmlearn"))
def test_correct_decoders_pass(tie, seed):
    assert oracle.hunt(decoders.CORRECT[tie], seed, tie=tie, **quick(cases=19, exclude=LARGE))
    assert oracle.infer_tie_rule(decoders.CORRECT[tie], seed) == tie


@pytest.mark.parametrize("seed", SEEDS)
def test_a_default_hunt_of_a_correct_decoder(seed):
    result = oracle.hunt(decoders.correct, seed)
    assert (result.accepted, result.complete, result.tried, result.failures, result.causes) == (True, True, 300, [], [])


def test_tolerance_0_demands_the_rule_on_every_tie():
    assert not oracle.hunt(decoders.correct, tie="colex-min", tolerance=0, families="split-ties", cases=30).accepted


def test_no_rule_is_inferred_where_there_is_none():
    assert (
        oracle.infer_tie_rule(lambda case: decoders.viterbi(decoders.first, decoders.last, **decoders.tables(case)))
        is None
    )
    assert oracle.infer_tie_rule(lambda case: []) is None


def seen_cases(**keywords):
    cases = []
    oracle.assert_decoder(
        lambda case: cases.append(case) or decoders.normalising(case), cases=40, exclude=LARGE, **keywords
    )
    return cases


def test_by_default_problems_suit_any_library():
    cases = seen_cases()
    for case in cases:
        assert (case.end, case.log_end, case.transition.ndim, case.start.dtype) == (None, None, 2, np.float64)
        assert all(np.allclose(table.sum(axis=-1), 1) for table in (case.start, case.transition, case.emission))
        assert np.array_equal(case.log_likelihoods, np.log(case.emission.T[case.observations]))
        assert decoders.sweep(**decoders.tables(case))[0][-1].max() > -np.inf
    assert not all(case.transition.all() for case in cases)


def test_keywords_change_the_problems():
    cases = seen_cases(dtype=np.float32, zeros=False, end=True, normalized=False)
    assert all(case.log_end.dtype == np.float32 and case.end.all() and case.emission.all() for case in cases)
    assert any(case.transition.max() > 1 for case in cases)


@pytest.mark.parametrize(("model", "states"), hunted.spread(["hmm", "crf", "ctc"], [2, 7]))
def test_a_fixed_number_of_states_is_kept_while_shrinking(model, states):
    widths = set()
    result = oracle.hunt(lambda case: widths.add(case.log_likelihoods.shape[1]), model=model, states=states, cases=20)
    assert (widths, result.accepted) == ({states}, False)


def test_a_failure_names_its_family_and_a_family_can_be_left_out():
    result = oracle.hunt(decoders.products, families=["random", "underflow"], cases=10)
    (failure,) = result.failures
    assert (failure.family, result.families) == ("underflow", ["underflow"])
    assert "found by the family underflow" in str(failure)
    assert not oracle.diff(failure.problem, decoders.products(failure.case))
    assert oracle.hunt(decoders.products, families=["random", "underflow"], exclude="underflow", cases=10)


def test_a_claimed_score_is_checked():
    def scored(case, error=0.0):
        return decoders.correct(case), decoders.sweep(**decoders.tables(case))[0][-1].max() + error

    assert oracle.hunt(scored, cases=19)
    assert oracle.hunt(lambda case: tuple(decoders.correct(case)), cases=19)
    assert oracle.infer_tie_rule(scored) == "colex-min"
    assert oracle.hunt(lambda case: scored(case, 1e-6), cases=5).failures[0].report.verdict == "wrong-score"


def test_a_decoder_may_change_its_case():
    def vandal(case):
        path = decoders.correct(case)
        case.transition[:] = case.start[:] = case.observations[:] = 0
        return path

    assert oracle.hunt(vandal, cases=19).accepted


def test_assert_decoder_shows_a_problem_to_paste():
    with pytest.raises(AssertionError, match=r"(?s)crashed: the decoder raised ZeroDivisionError.*test_hunt") as error:
        oracle.assert_decoder(lambda case: 1 / 0, cases=5)
    code = str(error.value).partition("\n")[2].partition("\ncrashed")[0]
    assert eval(code).n_steps == 1


@pytest.mark.parametrize("model", ["crf", "ctc"])
def test_a_problem_with_log_zeros_can_be_pasted(model):
    def decode(case):
        return [] if np.isinf(case.log_likelihoods).any() else hunted.best_path(case)

    failure = oracle.hunt(decode, model=model, families="zeros", cases=3).failures[0]
    pasted = eval(str(failure).partition("\nmalformed")[0])
    assert oracle.solve(pasted).log_probability == oracle.solve(failure.problem).log_probability


def test_a_decoder_that_exits_has_crashed():
    assert oracle.hunt(lambda case: sys.exit(1), cases=1).failures[0].report.verdict == "crashed"


def test_a_hunt_that_runs_out_of_time_says_so(cli):
    with pytest.warns(oracle.ProblemWarning, match="time ran out after 1 of 300 problems"):
        result = oracle.hunt(decoders.correct, seconds=1e-9)
    assert (result.tried, result.complete, "time ran out" in str(result)) == (1, False, True)
    run = cli("hunt", "--format", "weather", "--run", "true", "--seconds", 1e-9, "--json")
    assert (run.json["tried"], run.json["complete"], "warning: the hunt is incomplete" in run.err) == (1, False, True)


@pytest.mark.parametrize(
    "keywords",
    [
        {"cases": 0},
        {"dtype": "int8"},
        {"seed": "x"},
        {"seconds": 0},
        {"tie": "lex-min", "tolerance": 1},
        {"model": "rnn"},
        {"batch": True},
        {"states": 0},
        {"states": 10**6},
        {"families": []},
        {"families": 3},
        {"exclude": ["tie"]},
        {"families": "zeros", "zeros": False},
        {"families": "repeats"},
        {"families": "several-cases"},
        {"families": "ties", "exclude": "ties"},
        {"model": "ctc", "end": True},
        {"task": "total", "top": 2},
        {"top": 0},
    ],
)
def test_bad_keywords(keywords):
    with pytest.raises(oracle.InputError):
        oracle.hunt(decoders.correct, **keywords)


def test_shrinking_reaches_the_least_and_keeps_the_rules():
    row = (1234, 2345, 3456, 2965)
    tried = []

    def fails(hmm):
        model = hmm.model
        tried.append(model)
        return model.n_states >= 2 and len(set(model.observations)) == 2

    space = Space(Rules(positive=True, square_emission=True))
    least = shrink(
        Hmm(DecimalModel(4, row, (row,) * 4, (row,) * 4, (1,) * 20 + (3,) * 20)), space, fails, lambda: True
    ).model
    assert (least.n_states, least.n_symbols, least.n_steps, least.digits) == (2, 2, 2, 1)
    assert all(
        sum(row) == each.scale and min(row) > 0
        for each in tried
        for row in (each.start, *each.transition, *each.emission)
    )


def test_hunting_a_careful_float_solution_to_weather(cli, write):
    precious = write("precious", "found $(x)/weather-wrong-tie.in")
    command = shlex.join([sys.executable, "-S", str(FLOAT_SOLUTION)])
    result = cli(
        "hunt",
        "--format",
        "weather",
        "--run",
        command,
        "--cases",
        12,
        "--family",
        "random,split-ties",
        "--out",
        precious.parent,
        "--json",
    )
    assert (result.status, result.json["accepted"], result.json["tried"]) == (1, False, 12)
    assert precious.read_text() == "precious"
    (failure,) = [failure for failure in result.json["failures"] if failure["verdict"] == "wrong-tie"]
    assert failure["states"] <= 3
    assert failure["steps"] <= 4
    assert cli("validate", failure["file"]).status == 0
    replayed = cli(*shlex.split(failure["replay"])[1:])
    assert ("--format weather" in failure["replay"], replayed.status, "wrong-tie" in replayed.out) == (True, 1, True)
    passing = cli("hunt", "--format", "weather", "--run", command, "--cases", 6, "--tie", "any")
    assert (passing.status, passing.out, Path("hunt-failures").exists()) == (0, "no failure in 6 problems\n", False)


@pytest.mark.parametrize("format_name", usually(["girlfriend", "forecast", "rosalind", "json"], "forecast"))
def test_shrunk_failures_are_valid_in_each_format(cli, format_name):
    result = cli("hunt", "--format", format_name, "--run", "true", "--cases", 12)
    (file,) = Path("hunt-failures").iterdir()
    assert (result.status, f"replay: hmm-verify diff {file} --format {format_name} --run true" in result.out) == (
        1,
        True,
    )
    assert cli("validate", file, "--format", format_name).status == 0
