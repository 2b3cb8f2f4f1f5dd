"""Generated problems are valid, repeatable, and what their family says."""

import hashlib
import math
from fractions import Fraction

import pytest
import reference
from effort import sample
from hunted import IS_LONG_RUN, spread, usually

from hmm_verify import oracle
from hmm_verify.exact.best import floats
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.proofs.certificate import describe
from hmm_verify.oracle.api.problem import wrap
from hmm_verify.oracle.formats.loading import read_data
from hmm_verify.oracle.hunting.families.hmm import FAMILIES
from hmm_verify.oracle.hunting.families.products import _is_prime

CANNOT = {
    "weather": {"many-states", "many-symbols"},
    "girlfriend": {"near-float32", "near-float64", "forbidden", "underflow", "many-states", "many-symbols"},
    "forecast": {"zeros", "left-to-right", "forbidden", "many-states", "unreachable", "few-paths", "many-symbols"},
    "rosalind": {"many-states", "many-symbols"},
    "json": set(),
}


@pytest.fixture
def generated(cli):
    def problems(family, *flags, format_name="json", cases=20):
        result = cli("generate", "--format", format_name, "--family", family, "--cases", cases, *flags)
        assert result.status == 0, result.err
        return [wrap(problem) for problem in read_data(result.out.encode(), format_name).problems]

    return problems


@pytest.mark.parametrize(("format_name", "family"), spread(CANNOT, FAMILIES))
def test_output_is_valid_or_the_family_says_why_not(cli, format_name, family):
    sizes = (
        [[]] if FAMILIES[family].large else [[], ["--states", 26 if format_name == "rosalind" else 50, "--steps", 20]]
    )
    if family == "exercise":
        sizes = [[], ["--states", 3, "--steps", 5]]
    for seed, size in enumerate(sizes * (2 if IS_LONG_RUN and not FAMILIES[family].large else 1)):
        size = size[2:] if family == "one-state" else size[:2] if family == "one-step" else size
        result = cli("generate", "--format", format_name, "--family", family, "--seed", seed, *size)
        if family in CANNOT[format_name] or family == "no-path":
            assert (result.status, result.out, "cannot be generated" in result.err) == (2, "", True)
        else:
            check = cli("validate", "-", stdin=result.out)
            assert (check.status, check.err, f"valid {format_name}" in check.out) == (0, "", True), result.err


def test_the_same_seed_gives_the_same_file_everywhere(cli):
    """The digest pins a promise, not a result: it may not change between platforms, Python versions or releases."""
    texts = [cli("generate", "--format", "json", "--family", name, "--seed", 7).out for name in FAMILIES]
    assert hashlib.sha256("".join(texts[:16]).encode()).hexdigest()[:16] == "04447cba6c551b43"
    assert cli("generate", "--format", "json", "--seed", 8).out != texts[0]


def test_the_later_families_keep_that_promise_too(cli):
    choices = [(name, format_name) for name in list(FAMILIES)[16:23] for format_name in ("json", "girlfriend")]
    texts = [cli("generate", "--format", f, "--family", name, "--seed", 7, "--cases", 3).out for name, f in choices]
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:16] == "bdd55b9e408b067e"


def test_primes_are_told_as_trial_division_tells_them():
    """The first three fool Miller and Rabin's test with the bases up to 2, 3 and 5."""
    for number in 2047, 1373653, 25326001, *range(2, 3000), *range(10**9 - 100, 10**9):
        assert _is_prime(number) == all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


def optimal_paths(problem):
    return reference.brute_force(describe(problem._trellis))[1]


@pytest.mark.parametrize("format_name", usually(["json", "weather", "girlfriend", "forecast"], "girlfriend"))
def test_ties_and_unique_optima(generated, format_name):
    for family in "ties", "split-ties", "unique":
        problems = generated(family, "--states", 3, "--steps", 4, format_name=format_name, cases=8)
        assert all((len(optimal_paths(problem)) == 1) == (family == "unique") for problem in problems)


def test_each_rule_picks_another_of_the_crossed_ties(generated):
    for problem in generated("crossed-ties", "--states", 4, "--steps", 4, cases=len(sample(range(8)))):
        assert len({tuple(min(optimal_paths(problem), key=order)) for order in reference.ORDERS.values()}) == 5


PERCENTS = "cases T K M observations start transition emission end; percent normalized T<=114"
STARTS = "start transition emission;", "transition emission; start=first-row", "transition emission;"
FEW_SYMBOLS = [(tables, n_symbols) for tables in STARTS for n_symbols in (2, 3, 4)]
MOST_GAPS = {"girlfriend": 1e-9, PERCENTS: 1e-10, "weather": 1e-20, "forecast": 1e-16}


@pytest.mark.parametrize("format_name", usually(MOST_GAPS, "girlfriend", PERCENTS))
def test_near_products_come_close_on_either_side(generated, format_name):
    winners = set()
    for problem in generated("near-products", format_name=format_name, cases=6):
        tables, last = describe(problem._trellis), problem.n_states - 1
        weights = {}
        for state in last - 1, last:
            start, stay = Fraction(tables["start"][state]), Fraction(tables["transition"][state][state])
            emitted = math.prod(Fraction(tables["emission"][state][symbol]) for symbol in tables["observations"])
            weights[state] = start * stay ** (problem.n_steps - 1) * emitted
        winner = max(weights, key=weights.get)
        assert 0 < weights[winner] / min(weights.values()) - 1 < MOST_GAPS[format_name]
        assert list(oracle.solve(problem).path) == [winner] * problem.n_steps
        winners.add(last - winner)
    assert winners == {0, 1}


@pytest.mark.parametrize(
    ("tables", "n_symbols"),
    usually(FEW_SYMBOLS, ("transition emission; start=first-row", 3)),
)
def test_more_states_make_up_for_few_symbols(generated, tables, n_symbols):
    """Zeros leave two paths, which are followed here one step at a time."""
    layout = f"T K M observations {tables} percent K<=18 M<={n_symbols} T<=601"
    (problem,) = generated("near-products", format_name=layout, cases=1)
    model = describe(problem._trellis)
    weights = [Fraction(weight) for weight in model["start"]]
    for step, symbol in enumerate(model["observations"]):
        alive = [(weight, row) for weight, row in zip(weights, model["transition"], strict=True) if weight]
        if step:
            weights = [sum(weight * Fraction(row[to]) for weight, row in alive) for to in range(problem.n_states)]
        weights = [weight * Fraction(row[symbol]) for weight, row in zip(weights, model["emission"], strict=True)]
    worse, better = sorted(filter(None, weights))
    assert 0 < better / worse - 1 < 1e-11
    assert oracle.solve(problem).path[-1] == weights.index(better)


@pytest.mark.parametrize("format_name", ["json", "weather", "girlfriend"])
def test_greedy_decoding_fails_an_exercise(generated, format_name):
    for problem in generated("exercise", format_name=format_name):
        tables = describe(problem._trellis)
        start, *rows = [[*map(Fraction, row)] for row in (tables["start"], *tables["transition"], *tables["emission"])]
        assert {(10 * weight).denominator for row in (start, *rows) for weight in row} == {1}
        greedy, moves = [], start
        for symbol in tables["observations"]:
            greedy.append(max(range(2), key=lambda state: moves[state] * rows[2 + state][symbol]))
            moves = rows[greedy[-1]]
        (best,) = optimal_paths(problem)
        assert list(best) != greedy


def test_more_digits_do_not_make_the_largest_problem_larger(generated):
    (largest,) = generated("largest", "--steps", 2, format_name="K T start transition likelihoods; digits<=6", cases=1)
    assert largest.n_states == 100


def float_verdicts(problems):
    return {
        oracle.diff(each, floats.solve(each._trellis, TIE_RULES["lex-min"]), "lex-min").verdict for each in problems
    }


def test_what_floats_make_of_each_family(generated):
    assert float_verdicts(generated("ties")) == {"optimal"}
    assert "suboptimal" not in float_verdicts(generated("near-float32"))
    assert "wrong-tie" in float_verdicts(generated("split-ties"))
    assert "suboptimal" in float_verdicts(generated("near-float64"))


def test_extreme_families(generated):
    assert all(oracle.solve(problem).log_probability < -400 * math.log(10) for problem in generated("underflow"))
    for problem in generated("forbidden", "--steps", 3):
        tables = describe(problem._trellis)
        (barred,) = [state for state, weight in enumerate(tables["start"]) if weight == "0"]
        assert (tables["emission"][barred][0], oracle.solve(problem).log_probability < -710) == ("1", True)
    assert oracle.solve(generated("many-states", cases=1)[0]).path[0] == 256
    (largest,) = generated("largest", format_name="weather", cases=1)
    assert (largest.n_states, largest.n_steps) == (100, 1000)


@pytest.mark.parametrize("format_name", ["json", "weather", "girlfriend"])
def test_late_evidence_changes_the_whole_path(generated, format_name):
    for problem in generated("late-evidence", "--steps", 50, format_name=format_name, cases=5):
        tables = describe(problem._trellis)
        before = oracle.solve(oracle.Problem(**{**tables, "observations": tables["observations"][:-1]})).path
        assert not set(before) & set(oracle.solve(problem).path)


@pytest.mark.parametrize(
    "flags",
    [
        "--format weather --states 101",
        "--format json --family ties --states 1",
        "--format json --family one-step --steps 2",
        "--format json --states 20000",
        "--format rosalind --cases 2",
        "--format json --family exercise --states 6",
        "--format npz",
    ],
)
def test_impossible_requests(cli, flags):
    assert cli("generate", *flags.split())[:2] == (2, "")
