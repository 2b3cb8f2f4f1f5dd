import ast
import copy
import itertools
import json
import random
import re
import runpy
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import reference
from effort import sample
from problems import EXAMPLES, NO_PATH, STEPS, TIED, hard_problem, two_chains

from hmm_verify import oracle
from hmm_verify.exact import checker
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.best import wide
from hmm_verify.exact.proofs import certificate as proofs

RULES = list(reference.ORDERS)
# Written by hand from the documented format. It must be accepted for as long as the product exists.
SCHEMA_1 = {
    "schema": 1,
    "cases": [{"tie": "lex-min", "path": [0, 1], "digits": 3, "bounds": [[["1", "0"], ["3/4", "0"]], ["1", "0"]]}],
}
SCHEMA_1["cases"][0]["problem"] = {
    "start": ["1/5", "4/5"],
    "transition": [["1/5", "4/5"], ["2/5", "3/5"]],
    "emission": [["3/10", "7/10"], ["1/10", "9/10"]],
    "observations": [0, 1],
}


def is_accepted(certificate):
    try:
        oracle.check(certificate)
    except oracle.CertificateError:
        return False
    return True


def is_true(case):
    return case["path"] == min(reference.brute_force(case["problem"])[1], key=reference.ORDERS[case["tie"]])


def changed(**members):
    return {"schema": 1, "cases": [{**SCHEMA_1["cases"][0], **members}]}


@pytest.mark.parametrize("tie", RULES)
def test_every_certificate_is_true_and_accepted(tie, monkeypatch):
    for seed in sample(range(120)):
        if seed == 60:  # the coarsest bounds, so that every margin is needed
            monkeypatch.setattr(wide, "digits_for", lambda _: 0)
        tables = hard_problem(seed + 1000 * RULES.index(tie))
        problem = oracle.Problem(**tables)
        certificate = json.loads(json.dumps(oracle.certify(problem, tie)))
        oracle.check(certificate, problem)
        (case,) = certificate["cases"]
        assert is_true(case)
        assert reference.weight(case["problem"], case["path"]) == reference.weight(tables, case["path"])


@pytest.mark.parametrize("digits", [0, 1, 2])
def test_coarse_bounds_hold_over_many_steps(monkeypatch, digits):
    monkeypatch.setattr(wide, "digits_for", lambda _: digits)
    monkeypatch.setattr(Weight, "scaled_log", lambda w, digits: reference.worst_scaled_log(w.ratio, w.exponent, digits))
    dice = random.Random(digits)
    for _ in range(25):
        rows = [
            [Fraction(dice.randint(-60, 60) * 100 + dice.choice([-1, 1]), 100 * 10**digits) for _ in range(3)]
            for _ in range(12)
        ]
        moves = [
            [dice.choice([row[0], row[1], "-inf"]) if i != j else row[2] for j in range(3)]
            for i, row in enumerate(rows[:3])
        ]
        assert is_accepted(
            oracle.certify(oracle.Problem(log_start=rows[3], log_transition=moves, log_likelihoods=rows[4:]))
        )


def test_moves_within_ten_units_a_layer_get_exact_bounds():
    tables = {"log_start": [0, -40, -41], "transition": np.eye(3), "likelihoods": np.ones((3, 3))}
    sweep = proofs._IntegerSweep(oracle.Problem(**tables)._trellis, [0, 0, 0], digits=0)
    assert [bounds.tolist() for bounds in sweep.bounds[:3]] == [[15] * 3, [10] * 3, [5] * 3]
    assert [moves.targets.states.tolist() for moves in sweep.close_moves()] == [[0, 1]] * 3 + [[0]]


@pytest.mark.parametrize("n_steps", [1, 2, 9])
@pytest.mark.parametrize("size", [0, 1, 1000])
def test_the_lightest_path_is_not_taken_for_zero_nor_zero_for_a_path(n_steps, size):
    """The best path is 0 0 ..., and 1 1 ... is as light as can be. 2 2 ... and 3 3 ... are as heavy but for a zero."""
    row = [size, -size, size, size]
    tables = {"log_start": [*row[:3], "-inf"], "log_likelihoods": [row] * n_steps, "log_end": [*row[:2], "-inf", size]}
    tables["log_transition"] = [[row[i] if i == j else "-inf" for j in range(4)] for i in range(4)]
    certificate = oracle.certify(oracle.Problem(**tables))
    oracle.check(certificate)
    for bounds in certificate["cases"][0]["bounds"]:
        assert [bound == ["0", "0"] for bound in bounds] == [False, False, True, False]


def forgeries(case, dice):
    n_states, n_steps = reference.size(case["problem"])
    paths = [list(path) for path in itertools.product(range(n_states), repeat=n_steps)]
    for path in reference.brute_force(case["problem"])[1][:6] + dice.choices(paths, k=3):
        yield {**case, "path": path}
    for tie in RULES:
        yield {**case, "tie": tie}
    yield {key: case[key] for key in ("tie", "path", "problem")}
    for _ in range(8):
        forged = copy.deepcopy(case)
        name = dice.choice([name for name in forged["problem"] if name != "observations"])
        row = forged["problem"][name]
        while isinstance(row[0], list):
            row = dice.choice(row)
        index = dice.randrange(len(row))
        nudged = Fraction(0 if row[index] == "-inf" else row[index]) * (1 + Fraction(dice.choice([-1, 1]), 10**30))
        row[index] = dice.choice(["0", "1", "5", "-1", "-inf", str(nudged), str(nudged)])
        if "bounds" in forged and dice.random() < 0.5:
            forged["path"] = dice.choice(paths)
            for step, state in enumerate(forged["path"]):
                forged["bounds"][step] = [
                    dice.choice([["0", "0"], ["1", "0"], bound]) for bound in case["bounds"][step]
                ]
                forged["bounds"][step][state] = ["1", "0"]
        yield forged


def test_whatever_is_still_accepted_is_true():
    outcomes = {True: 0, False: 0}
    seeds = sample(range(150))
    for seed in seeds:
        dice = random.Random(seed)
        (case,) = oracle.certify(oracle.Problem(**hard_problem(seed, most_steps=3)), dice.choice(RULES))["cases"]
        for forged in forgeries(case, dice):
            accepted = is_accepted({"schema": 1, "cases": [forged]})
            assert not accepted or is_true(forged), seed
            outcomes[accepted] += 1
    assert min(outcomes.values()) > 500 * len(seeds) / 150


def test_the_short_cut_changes_no_verdict(monkeypatch):
    certificates = []
    for seed in range(25):
        dice = random.Random(seed)
        (case,) = oracle.certify(oracle.Problem(**hard_problem(seed, most_steps=3)), dice.choice(RULES))["cases"]
        certificates += [{"schema": 1, "cases": [forged]} for forged in forgeries(case, dice)]
    with_short_cut = [is_accepted(certificate) for certificate in certificates]
    monkeypatch.setattr(checker.RoundedLogs, "doubtful_moves", lambda self, exits, *_: zip(*exits, strict=True))
    assert [is_accepted(certificate) for certificate in certificates] == with_short_cut


def test_a_rule_is_not_proved_by_another_rules_bounds():
    """Every path ties, so any bounds of 1 prove optimality, and only the strict inequalities tell the rules apart."""
    problem = {"start": ["1"] * 3, "transition": [["1"] * 3] * 3, "likelihoods": [["1"] * 3] * 2}
    paths = [list(path) for path in itertools.product(range(3), repeat=2)]
    for (tie, order), path in itertools.product(reference.ORDERS.items(), paths):
        for extra in (
            {"bounds": [["0"] * 3] * 2, "problem": problem, "digits": 0},
            {"problem": {**problem, "end": ["0"] * 3}},
        ):
            assert is_accepted({"schema": 1, "cases": [{"tie": tie, "path": path, **extra}]}) == (
                path == min(paths, key=order)
            )


@pytest.mark.parametrize("digits", [0, 5])
def test_rounded_logs_never_pass_a_close_call(digits):
    """State 1 wins by a hair, while the six logs are rounded so as to put it as far behind as they can."""
    unit = Fraction(1, 10 ** (digits + 2))
    up, down = str(unit * Fraction(51, 100)), str(unit * Fraction(149, 100))
    problem = {"log_start": [str(unit * Fraction(251, 100)), down], "log_transition": [["0"] * 2] * 2}
    problem |= {"log_likelihoods": [[up, down]], "log_end": ["0", str(unit * Fraction(49, 100))]}
    bounds = [["0", ["1", str(unit * Fraction(49, 100))]]]
    assert not is_accepted(changed(problem=problem, path=[0], bounds=bounds, digits=digits))


def test_the_lead_allows_each_of_six_logs_an_error_of_1(monkeypatch):
    """The three logs on the right round up, and the three on the left, which are truly greater, round down."""
    monkeypatch.setattr(checker, "scaled_log", reference.worst_scaled_log)
    weights = checker.Weights(digits=-2)
    up, down, heavy = (weights.read("1", text, 100) for text in ("101", "99", "199"))
    one, matrix = checker.ONE, checker.matrix_of([(0, 0, up), (1, 1, down)], 2)
    here = checker.Layer("b", likelihoods=(one, one), path_state=0, bounds=(one, up))
    there = checker.Layer("c", likelihoods=(up, down), path_state=0, bounds=(one, heavy))
    logs = checker.RoundedLogs(weights)
    with pytest.raises(checker.Rejected, match="from state 1 at b to state 1 at c"):
        checker.check_moves(here, matrix, there, checker.RULES["lex-min"], False, weights, logs)


def test_the_lightest_move_is_not_taken_for_zero():
    """State 1 has the bound 0, yet can go on by three weights that are each the least in the certificate."""
    problem = {"log_start": ["0", "0"], "log_transition": [["9", "-inf"], ["-inf", "-9"]]}
    problem |= {"log_likelihoods": [["0", "0"], ["9", "-9"]], "end": ["1", "0"]}
    bounds = [["0", ["0", "0"]], ["0", "-9"]]
    with pytest.raises(oracle.CertificateError, match=r"from state 1 at step 0 .* \* 0 is false"):
        oracle.check(changed(problem=problem, path=[0, 0], bounds=bounds, digits=0))


def test_the_checker_orders_weights_exactly():
    e, tiny = Fraction("2.718281828459045235360287471352"), Fraction(1, 10**30)
    ratios = [Fraction(1, 2), 1, Fraction(3, 2), e, e + tiny, *(1 + Fraction(n, 10**20) for n in (-2, 1, 2))]
    values = [reference.NOTHING, *itertools.product(map(Fraction, ratios), [-1, 0, tiny, Fraction(1, 2), 1])]
    weights = checker.Weights(digits=0)
    for left, right in itertools.product(values, repeat=2):
        rows = [(weights.read(*map(str, value)),) for value in (left, right)]
        assert weights.compare(*rows) == reference.compare(left, right)


def test_no_bounds_are_accepted_just_where_no_path_is_possible():
    for bits in itertools.product("01", repeat=9):
        a, b, c, d, e, f, g, h, i = bits
        problem = {
            "start": [a, b],
            "transition": [[c, d], [e, "0"]],
            "likelihoods": [[f, g], ["1", h]],
            "end": [i, "1"],
        }
        case = {"tie": "lex-min", "path": [0, 0], "problem": problem}
        assert is_accepted({"schema": 1, "cases": [case]}) == (not reference.brute_force(problem)[0][0])


@pytest.mark.parametrize(("last_digit", "winner"), [("5", 1), ("6", 0)])
def test_mixed_weights_are_compared_exactly(last_digit, winner):
    nearly_e = Fraction("2.7182818284590452353602874713526624977572470936999" + last_digit)
    problem = {"start": [str(nearly_e), "1"], "transition": [["1"] * 2] * 2, "log_likelihoods": [["0", "1"]]}
    assert [
        is_accepted(changed(problem=problem, path=[state], bounds=[["0", "0"]])) for state in (winner, 1 - winner)
    ] == [True, False]


def test_schema_1_is_accepted():
    oracle.check(SCHEMA_1, oracle.Problem(**TIED))
    oracle.check(json.dumps(SCHEMA_1))
    oracle.check(changed(digits=1000))


def test_a_false_claim_names_the_step_and_inequality():
    with pytest.raises(oracle.CertificateError) as error:
        oracle.check(changed(path=[1, 1], bounds=[[["4/3", "0"], "0"], ["1", "0"]]))
    expected = "case 1: from state 0 at the start to state 0 at step 0, 1/5 * 3/10 * 4/3 < 4/5 * 1/10 * 1 is false"
    assert str(error.value) == expected
    with pytest.raises(
        oracle.CertificateError, match=re.escape("at step 1 to state 0 at the end, 1 * 1 * 1 <= 1 * 1 * 1*e^(-1/1000)")
    ):
        oracle.check(changed(bounds=[[["1", "0"], ["3/4", "0"]], ["-1", "0"]]))


def with_problem(**tables):
    return changed(problem={**SCHEMA_1["cases"][0]["problem"], **tables})


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (None, "expected 'schema'"),
        ({"schema": 3, "cases": SCHEMA_1["cases"]}, "only schemas 1 and 2"),
        ({"schema": True, "cases": SCHEMA_1["cases"]}, "only schemas 1 and 2"),
        ({"schema": 1, "cases": []}, "cases"),
        ({**SCHEMA_1, "count": "5"}, "expected 'schema'"),
        (changed(probability="1"), "missing or unknown"),
        (changed(tie="any"), "tie rule"),
        (changed(tie=["lex-min"]), "tie rule"),
        (changed(path=[0]), "the path"),
        (changed(path=[0, -1]), "the path"),
        (changed(path=[0, 2]), "the path"),
        (changed(path=[False, True]), "the path"),
        (changed(digits=1001), "digits"),
        (changed(bounds=[["0", "0"]]), "bounds"),
        (changed(bounds=[["0"], ["0", "0"]]), "a row of bounds"),
        (changed(bounds=[["0", ["1"]], ["0", "0"]]), "a bound"),
        (changed(bounds=[["0", 0.5], ["0", "0"]]), "strings"),
        (changed(bounds=[["0", ["-1", "0"]], ["0", "0"]]), "negative"),
        (changed(bounds=[[["9/10", "0"], ["0", "0"]], ["1", "0"]]), "at step 0 the bound on the path's own state"),
        (changed(problem=[]), "not an object"),
        (with_problem(start=["1/5", "-4/5"]), "negative"),
        (with_problem(start=["0", "0"]), "between the start and step 0 the path has weight 0"),
        (with_problem(start=["1/0", "1"]), "not a number"),
        (with_problem(start=["1e999999999", "1"]), "not a number"),
        (with_problem(start=["-inf", "1"]), "not a number"),
        (with_problem(log_start=["0", "0"]), "doubled"),
        (with_problem(likelihoods=[["1", "1"]] * 2), "doubled"),
        (with_problem(emission=[["1", "1"], ["1"]]), "differ in length"),
        (with_problem(observations=[0, 2]), "observations"),
        (with_problem(transition=[[["1", "1"]] * 2] * 2), "transition"),
        (with_problem(transition=5), "transition"),
        (with_problem(transition=[[]]), "transition"),
        (b'{"schema": 1, "schema": 1}', "repeated"),
        (b'{"schema": 1e99999999999999999999}', "JSON|schema"),
        (b"[" * 100_000, "JSON"),
        (b"\xff\xfe\xfd", "JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_rejected(certificate, reason):
    with pytest.raises(oracle.CertificateError, match=reason):
        oracle.check(certificate)


def test_a_certificate_for_another_problem_is_rejected():
    with pytest.raises(oracle.CertificateError, match="different problem"):
        oracle.check(SCHEMA_1, oracle.Problem(**{**TIED, "start": [0.2, 0.8]}))
    with pytest.raises(oracle.CertificateError, match="number of cases"):
        oracle.check(SCHEMA_1, [oracle.Problem(**TIED)] * 2)
    certificate = oracle.certify([oracle.Problem(**tables) for tables in (TIED, NO_PATH, STEPS)])
    certificate["cases"][2]["path"][0] = 1
    with pytest.raises(oracle.CertificateError, match="case 3"):
        oracle.check(certificate)


def test_long_numbers_and_the_size_limit(monkeypatch):
    tables = {**two_chains(3), "emission": [["1e-3000", "1", "1"], ["1", "1", "1e-3000"]]}
    certificate = oracle.certify(oracle.Problem(**tables))
    oracle.check(certificate)
    certificate["cases"][0]["tie"] = "lex-max"
    with pytest.raises(oracle.CertificateError, match=r"\(long\)"):
        oracle.check(certificate)
    monkeypatch.setattr(proofs, "MOST_CHARACTERS", 10_000)
    with pytest.raises(oracle.InputError, match="limit of 10,000 characters"):
        oracle.certify(oracle.Problem(**tables))


def test_the_size_limit_is_inclusive(monkeypatch):
    """One step and one state have the one bound ["1", "0"], of two characters."""
    problem = oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]])
    monkeypatch.setattr(proofs, "MOST_CHARACTERS", 2)
    assert is_accepted(oracle.certify(problem))


def test_too_many_bounds_are_refused_before_any_work(monkeypatch):
    """4,000 frames and 6,251 states have just over 25,000,000."""
    monkeypatch.delattr(proofs, "describe")
    trellis = oracle.Problem(log_likelihoods=np.zeros((4000, 3)), targets=[1, 2] * 1562 + [1])._trellis
    with pytest.raises(proofs.TooLarge):
        proofs.prove(trellis, "lex-min", np.zeros(4000, np.int32), possible=True)


@pytest.mark.parametrize("length", [540, 639, 640, 641, 4301])
def test_pythons_lowest_limit_on_digits_changes_nothing(length):
    number, limit = 10**length - 1, sys.get_int_max_str_digits()
    problem = oracle.Problem(start=[number - 1, number], transition=[[1, 1]] * 2, likelihoods=[[1, 1]])
    sys.set_int_max_str_digits(640)
    try:
        certificate = oracle.certify(problem)
        (case,) = certificate["cases"]
        assert (case["path"], case["problem"]["start"][1]) == ([1], "9" * length)
        assert is_accepted(certificate)
        case["problem"]["start"].reverse()
        assert not is_accepted(certificate)
    finally:
        sys.set_int_max_str_digits(limit)


def test_the_checker_stands_alone(tmp_path, write):
    source = Path(checker.__file__).read_text()
    nodes = list(ast.walk(ast.parse(source)))
    imported = {node.module.partition(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert imported <= sys.stdlib_module_names - {"math"}
    assert not any(isinstance(node, ast.Constant) and isinstance(node.value, float) for node in nodes)
    for script in shutil.copy(checker.__file__, tmp_path), checker.__file__:
        run = subprocess.run([sys.executable, "-S", script, write(SCHEMA_1)], capture_output=True, text=True)
        assert (run.returncode, run.stdout[:9]) == (0, "VERIFIED:")


def test_the_checkers_exit_statuses(write, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["checker.py", str(write(SCHEMA_1))])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(checker.__file__, run_name="__main__")
    assert checker.main([str(write(changed(tie="lex-max")))]) == 1
    assert [checker.main(arguments) for arguments in ([], ["no-such-file"])] == [2, 2]
    out, err = capsys.readouterr()
    assert [line[:8] for line in out.splitlines()] == ["VERIFIED", "REJECTED"]
    assert ("could not check: usage" in err, "no-such-file" in err) == (True, True)


def test_the_checkers_main_returns_0_when_verified(write):
    assert checker.main([str(write(SCHEMA_1))]) == 0


def test_certify_and_check_commands(cli, write):
    forecast = shutil.copy(EXAMPLES / "forecast.in", ".")
    assert cli("certify", forecast, "-o", "proof.json", "--tie", "hmmlearn").status == 0
    result = cli("check", "proof.json", forecast)
    assert (result.status, result.out.startswith("VERIFIED: in 2 cases"), "hmmlearn" in result.out) == (0, True, True)
    assert cli("check", "proof.json", EXAMPLES / "weather.in").status == 1
    assert cli("check", write(Path("proof.json").read_text()[:-20])).status == 1
    assert cli("check", write(json.dumps(json.dumps(SCHEMA_1)))).status == 1
    assert cli("check", "missing.json").status == 2
    assert cli("certify", forecast, "-o", forecast).status == 2
    assert Path(forecast).read_bytes() == (EXAMPLES / "forecast.in").read_bytes()
