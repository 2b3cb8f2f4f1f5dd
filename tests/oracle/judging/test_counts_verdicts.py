"""Counts, pair posteriors and Baum-Welch, from the public functions, against enumeration and hand calculation."""

import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import reference
from problems import NO_PATH, hard_problem
from scipy import sparse

from hmm_verify import oracle

HMM = {
    "start": ["1/2", "1/2"],
    "transition": [["7/10", "3/10"], ["1/10", "9/10"]],
    "emission": [["3/5", "2/5", "0"], ["1/5", "1/2", "3/10"]],
    "observations": [0, 1, 1, 0],
}
NAMES = {"states": ["dry", "wet spell"], "symbols": ["x", "y", "z"]}
TRUE = reference.expected_counts(HMM)
TABLES = ["start", "transition", "emission"]
NEW = {name: TRUE[name] / TRUE[name].sum(axis=-1, keepdims=True) for name in TABLES}


def floats(tables, names=TABLES):
    return {name: tables[name].astype(float) for name in names}


@pytest.mark.filterwarnings("ignore:float64 cannot resolve")
def test_the_public_tables_are_the_enumerated_ones():
    n_exact = 0
    for seed in range(80):
        tables = hard_problem(seed)
        problem, true = oracle.Problem(**tables), reference.expected_counts(tables)
        if true is None:
            assert oracle.diff(problem, {}, task="counts").verdict == "no-path"
            continue
        sums = oracle.sum_paths(problem)
        assert set(sums.counts) == {name.removeprefix("log_") for name in tables} - {"observations"}
        for name, table in {**sums.counts, "pairs": sums.pair_posteriors}.items():
            assert table.shape == true[name].shape and not table.flags.writeable
            assert np.abs(table - true[name].astype(float)).max(initial=0) < 1e-10, (seed, name)
        assert oracle.diff(problem, floats(true, sums.counts), task="counts")
        assert oracle.diff(problem, true["pairs"].astype(float), task="pair-posteriors")
        assert not oracle.diff(problem, {"start": true["start"] + Fraction(1, 10**6)}, task="counts", tolerance=1e-7)
        if not any(name.startswith("log_") for name in tables):
            n_exact += 1
            assert oracle.diff(problem, {name: true[name] for name in sums.counts}, task="counts", tolerance=0)
            rounded = oracle.reestimate(problem)
            for name, table in oracle.reestimate(problem, exact=True).items():
                totals, old = (
                    true[name].sum(axis=-1, keepdims=True),
                    np.vectorize(Fraction)(np.array(tables[name], object)),
                )
                assert np.array_equal(table, np.where(totals == 0, old, true[name] / np.where(totals == 0, 1, totals)))
                assert np.abs(rounded[name] - table.astype(float))[totals[..., 0] != 0].max(initial=0) < 1e-10
    assert n_exact > 25


@pytest.mark.parametrize("task", ["counts", "baum-welch"])
@pytest.mark.parametrize("is_log", [False, True])
def test_a_tolerance_is_held_to_the_last_digit(task, is_log):
    """With logs, e^0 and e^-inf leave the same counts to the decimals."""
    extra = {"log_end": ["-1/3", "-1/3" if not is_log else "-0.333333333333333333333333333333333333333333333333333333"]}
    problem, true = oracle.Problem(**HMM, **extra), (TRUE if task == "counts" else NEW)["transition"]
    for excess, passes in (Fraction(-1, 10**40), True), (Fraction(1, 10**40), False):
        answer = true + np.array([[0, Fraction(1, 100) + excess], [0, 0]])
        assert oracle.diff(problem, {"transition": answer}, task=task, tolerance="0.01").accepted == passes


def test_arcs_keep_the_order_in_which_they_were_given():
    rows = [[1, 1, "9/10"], [0, 1, "3/10"], [1, 0, "1/10"], [0, 0, "7/10"]]
    problem = oracle.Problem(**{**HMM, "transition": None, "arcs": rows})
    assert oracle.sum_paths(problem).counts["arcs"] == pytest.approx(
        [float(TRUE["transition"][i, j]) for i, j, _ in rows]
    )
    assert oracle.reestimate(problem, exact=True)["arcs"].tolist() == [NEW["transition"][i, j] for i, j, _ in rows]
    assert oracle.sum_paths(problem).pair_posteriors == pytest.approx(TRUE["pairs"].astype(float))


def test_a_sparse_matrix_has_the_counts_of_a_dense_one():
    tables = {**HMM, "start": [1, 0], "transition": [[0.5, 0.5], [0, 1]], "observations": [0, 1]}
    problem = oracle.Problem(**{**tables, "transition": sparse.csr_array(tables["transition"])})
    assert oracle.sum_paths(problem).counts["transition"] == pytest.approx(np.array([[4 / 9, 5 / 9], [0, 0]]))
    assert oracle.reestimate(problem)["transition"][1].tolist() == [0, 1]


def test_shared_columns_and_unobserved_steps():
    problem = oracle.Problem(
        start=[1, 3], transition=np.eye(2), emission=[[1, 2]], columns=[0, 0], observations=[1, None, 1]
    )
    assert oracle.sum_paths(problem).counts["emission"] == pytest.approx(np.array([[0, 2]]))


def test_an_alignment_counts_its_labels_and_has_nothing_to_reestimate():
    """The paths are 0 2 with weight 4, 2 0 with 15, and 2 2 with 12."""
    problem = oracle.Problem(likelihoods=[[1, 7, 3], [5, 7, 4]], targets=[2])
    sums = oracle.sum_paths(problem)
    assert list(sums.counts) == ["likelihoods"]
    oracle.assert_correct(problem, [["4/31", 0, "27/31"], ["15/31", 0, "16/31"]], task="counts", tolerance=0)
    assert sums.pair_posteriors * 31 == pytest.approx(np.array([[[0, 4, 0], [0, 12, 15], [0, 0, 0]]]))
    with pytest.raises(oracle.InputError, match="ask for its counts"):
        oracle.reestimate(problem)


def test_sequences_are_pooled():
    other = {**HMM, "observations": [2, 1]}
    pooled = {name: TRUE[name] + reference.expected_counts(other)[name] for name in TABLES}
    new = {name: table / table.sum(axis=-1, keepdims=True) for name, table in pooled.items()}
    batch = oracle.from_batch(**{**HMM, "observations": [HMM["observations"], [], [2, 1]]})
    assert all(np.array_equal(table, new[name]) for name, table in oracle.reestimate(batch, exact=True).items())
    oracle.assert_correct(batch, floats(new), task="baum-welch")
    oracle.assert_correct(batch, floats(pooled), task="counts")
    assert not oracle.diff(batch, floats(NEW), task="baum-welch")
    with pytest.raises(oracle.InputError, match="problem 1 differs"):
        oracle.reestimate([batch[0], oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]])])
    with pytest.raises(oracle.InputError, match="return a list"):
        oracle.diff(batch, 0, task="total")


def test_a_sequence_with_no_path_is_pooled_with_a_warning():
    possible = oracle.Problem(**{**NO_PATH, "likelihoods": [[1, 3], [1, 1]]})
    with pytest.warns(oracle.ProblemWarning, match="add no counts: 0"):
        assert oracle.reestimate([oracle.Problem(**NO_PATH), possible])["start"] == pytest.approx([0.25, 0.75])
    with pytest.raises(oracle.InputError, match="no path"):
        oracle.reestimate(oracle.Problem(**NO_PATH))


def test_a_row_with_no_count_keeps_its_values_and_takes_any_answer():
    problem = oracle.Problem(start=[1, 0], transition=[[0.5, 0], [0.1, 0.3]], likelihoods=np.ones((2, 2)))
    assert oracle.reestimate(problem)["transition"].tolist() == [[1, 0], [0.1, 0.3]]
    for tolerance in "auto", 0:
        assert oracle.diff(problem, {"transition": [[1, 0], [math.nan, 7]]}, task="baum-welch", tolerance=tolerance)
        assert not oracle.diff(problem, {"transition": [[0.9, 0.1], [0, 1]]}, task="baum-welch", tolerance=tolerance)


@pytest.mark.parametrize("log", [-100, -800, -1e9])
def test_a_row_with_a_tiny_count_is_still_divided_by_it(log):
    problem = oracle.Problem(log_start=[0, log], transition=[[1, 0], [2, 6]], likelihoods=np.ones((2, 2)))
    assert oracle.reestimate(problem)["transition"][1] == pytest.approx([0.25, 0.75], rel=1e-10)
    lost = oracle.diff(problem, {"transition": [[1, 0], [0, 0]]}, task="baum-welch")
    assert lost.accepted == (log < -700)  # no float64 holds that count


def test_a_row_behind_a_mask_that_no_decimal_holds_has_no_count():
    problem = oracle.Problem(log_start=[0, -1e30], transition=[[1, 0], [2, 6]], likelihoods=np.ones((2, 2)))
    assert oracle.reestimate(problem)["transition"].tolist() == [[1, 0], [2, 6]]


def printed(table, header="", labels=("", "")):
    rows = [label + " ".join(f"{float(value):.4f}" for value in row) for label, row in zip(labels, table, strict=True)]
    return "\n".join([header, *rows] if header else rows)


@pytest.mark.parametrize(
    "answer",
    [
        json.dumps({name: table.round(4).tolist() for name, table in floats(NEW).items()}),
        str(floats(NEW)),
        f"Transition matrix:\n{printed(NEW['transition'])}\n\nemission =\n{floats(NEW)['emission']}",
        "emission\n" + printed(NEW["emission"][::-1, ::-1], "z y x", ["wet spell ", "dry "]),
        f"start:\nwet spell {NEW['start'][1]}\ndry {NEW['start'][0]}",
        f"{printed(NEW['transition'])}\n--------\n{printed(NEW['emission'])}",
        {"start": dict(zip(NAMES["states"][::-1], NEW["start"][::-1], strict=True))},
        {"start": floats(NEW)["start"][:, None]},
    ],
)
def test_tables_are_read_as_people_give_them(answer):
    assert oracle.diff(oracle.Problem(**HMM, **NAMES), answer, task="baum-welch").verdict == "correct"
    other = oracle.Problem(**{**HMM, "observations": [0, 1, 1, 1]}, **NAMES)
    assert oracle.diff(other, answer, task="baum-welch").verdict == "wrong-value"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({}, "found none"),
        ("", "found none"),
        ([[1, 0], [0, 1]], "expected a mapping"),
        ({"transitions": [[1, 0], [0, 1]]}, "no table 'transitions'"),
        ({"start": None}, "start: expected a table, found None"),
        ({"start": [1, 0, 0]}, "start: expected shape 2, found shape 3"),
        ({"transition": [[1, 0], [1]]}, "rows differ in length"),
        ({"start": [True, False]}, "expected a number"),
        ('{"start": [1, 0], "start": [0, 1]}', "'start' is repeated"),
        ("start: 1 0\nstart: 0 1", "'start' is repeated"),
        ("start log: 1 0", "expected tables under names"),
        ("0.5 0.5\nstart: 1 0", "expected tables under names"),
        (f"start: {NEW['start'][0]} {NEW['start'][1]}\nfinal: 1 0", "start"),
    ],
)
def test_an_answer_that_cannot_be_read_is_malformed(answer, message):
    report = oracle.diff(oracle.Problem(**HMM), answer, task="baum-welch")
    assert report.verdict == "malformed" and message in str(report)


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, str, lambda pairs: "\n\n".join(map(printed, pairs))])
def test_pair_posteriors_are_read_in_any_form(form):
    problem, pairs = oracle.Problem(**HMM), TRUE["pairs"].astype(float)
    assert oracle.diff(problem, form(pairs), task="pair-posteriors").verdict == "correct"
    assert oracle.diff(problem, form(pairs[:-1]), task="pair-posteriors").verdict == "malformed"
    assert "axes-swapped" in oracle.diff(problem, form(pairs.swapaxes(1, 2)), task="pair-posteriors").causes


def test_a_skipped_first_emission_is_named_from_the_counts_of_likelihoods_alone():
    likelihoods = [["3/5", "1/5"], ["2/5", "1/2"], ["1/10", "4/5"]]
    tables = {"start": HMM["start"], "transition": HMM["transition"], "likelihoods": likelihoods}
    counts = reference.expected_counts({**tables, "likelihoods": [[1, 1], *likelihoods[1:]]})["likelihoods"]
    counts[0] = 0  # as autograd gives, for a row that is never read
    report = oracle.diff(oracle.Problem(**tables), {"likelihoods": counts.astype(float)}, task="counts")
    assert "first-emission-skipped" in report.causes


def test_the_causes_of_wrong_tables():
    problem, pairs = oracle.Problem(**HMM), TRUE["pairs"].astype(float)
    gamma = np.vstack([pairs.sum(axis=2), pairs[-1].sum(axis=0)])
    products = gamma[:-1, :, None] * gamma[1:, None]
    assert oracle.diff(problem, products, task="pair-posteriors").causes == ["pair-product"]

    def causes(name, counts):
        return oracle.diff(problem, {name: counts / counts.sum(axis=1, keepdims=True)}, task="baum-welch").causes

    assert causes("transition", products.sum(axis=0)) == ["pair-product"]
    assert causes("transition", pairs.sum(axis=0) + 1) == ["one-added"]
    assert causes("transition", pairs[:-1].sum(axis=0)) == ["move-left-out"]
    assert causes("emission", np.stack([gamma[3], gamma[2], [0, 0]], axis=1)) == ["overwritten"]
    assert causes("transition", np.array([[1.0, 2], [3, 4]])) == []


def test_a_gradient_by_logits_is_no_table_of_counts():
    """The only path reads label 1, so this is the probabilities less its counts."""
    problem = oracle.Problem(likelihoods=[[0.25, 0.75]], targets=[1])
    assert "for-logits" in oracle.diff(problem, [[0.25, -0.25]], task="counts").causes


def test_huge_logs_excuse_no_nonsense():
    """Both paths have the log -1e30, and a float solver could be off by any factor."""
    problem = oracle.Problem(start=[1, 1], transition=np.eye(2), log_likelihoods=np.array([[-1e30, -1e30], [0, 0]]))
    for moves in np.zeros((2, 2)), np.eye(2):
        assert not oracle.diff(problem, {"transition": moves}, task="counts")
    assert not oracle.diff(problem, {"transition": -np.eye(2) / 2}, task="counts", tolerance="float64")
    with pytest.warns(oracle.ProblemWarning, match="off by 0.1 of its counts"):
        assert oracle.diff(problem, {"transition": 0.55 * np.eye(2)}, task="counts")


def test_numbered_labels_are_not_taken_for_positions():
    problem, moves = oracle.Problem(**HMM), floats(TRUE)["transition"]
    assert oracle.diff(problem, {"transition": pd.DataFrame(moves).iloc[::-1, ::-1]}, task="counts")
    assert not oracle.diff(problem, {"transition": pd.DataFrame(moves, [1, 0], [1, 0])}, task="counts")


def test_a_report_names_the_cells():
    answer = floats(TRUE)
    answer["emission"] = answer["emission"] + [[0.25, 0, 0], [0, 0.5, 0]]
    lines = str(oracle.diff(oracle.Problem(**HMM, **NAMES), answer, task="counts")).split("\n")
    assert lines[0] == "wrong-value: emission is wrong in 2 of 6 cells"
    assert lines[2].startswith("  first  emission[dry, x]") and lines[3].startswith("  worst  emission[wet spell, y]")
    assert lines[4] == "start and transition are right"


@pytest.mark.parametrize("task", ["counts", "pair-posteriors", "baum-welch"])
@pytest.mark.parametrize("names", [{}, NAMES])
def test_what_solve_prints_is_accepted(cli, write, task, names):
    file = write(json.dumps([HMM | names, NO_PATH, HMM | names | {"observations": [2, 0, 0]}]))
    for engine in "filtered", "fraction":
        status, text, _ = cli("solve", file, "--task", task, "--engine", engine)
        assert status == 0 and cli("diff", file, write(text, "answer"), "--task", task)[0] == 0
    assert cli("diff", file, write(text.replace("0.", "0.1", 1), "answer"), "--task", task)[0] == 1
    first, second, _ = json.loads(cli("solve", file, "--task", task, "--json")[1])["cases"]
    if task == "pair-posteriors":
        assert np.array(first["table"]) == pytest.approx(TRUE["pairs"].astype(float)) and second == {"table": None}
    else:
        assert np.array(first["tables"]["emission"]) == pytest.approx(
            floats(TRUE if task == "counts" else NEW)["emission"]
        )


def test_explain_shows_the_pair_posteriors(cli, write):
    file = write(json.dumps(HMM | NAMES))
    text = cli("explain", file, "--task", "counts")[1]
    row = next(line for line in text.split("\n") if line.startswith("  dry → wet spell"))
    assert list(map(float, row.split()[4:])) == pytest.approx(TRUE["pairs"][:, 0, 1].astype(float), rel=1e-5)
    assert "Posteriors γ" in text and "Expected counts of transition" in text
    pair = json.loads(cli("explain", file, "--task", "counts", "--json")[1])["pairs"][2]
    assert pair == {"from": 1, "to": 0, "posteriors": pytest.approx(TRUE["pairs"][:, 1, 0].astype(float))}


@pytest.mark.parametrize("n_rounds", [1, 100])
def test_rosalinds_baum_welch_is_checked_for_one_round(cli, write, n_rounds):
    sections = [
        n_rounds,
        "xyyx",
        "x y z",
        "A B",
        "\tA\tB\nA\t0.7\t0.3\nB\t0.1\t0.9",
        "x y z\nA 0.6 0.4 0\nB 0.2 0.5 0.3",
    ]
    file = write("\n--------\n".join(map(str, sections)))
    _, text, remarks = cli("solve", file, "--task", "baum-welch")
    assert ("asks for 100 rounds" in remarks) == (n_rounds == 100)
    transition, emission = text.split("--------\n")
    assert transition.startswith("\tA\tB\nA\t") and emission.startswith("\tx\ty\tz\nA\t")
    assert list(map(float, emission.split()[-3:])) == pytest.approx(NEW["emission"][1].astype(float))
    tables = printed(NEW["transition"], "A B", ["A ", "B "]), printed(NEW["emission"], "x y z", ["A ", "B "])
    assert cli("diff", file, write("\n--------\n".join(tables), "answer"), "--task", "baum-welch")[0] == 0
