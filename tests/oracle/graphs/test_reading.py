"""Graphs that are given as rows of edges, or as OpenFst's text."""

import math
import random
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.weight import Weight

ROWS = [[5, 7, -1.5], [7, 900, -1.0], [5, 900, -3.0]]


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        np.array(ROWS),
        np.float32(ROWS),
        tuple(map(np.array, ROWS)),
        pd.DataFrame(ROWS, columns=["from", "to", "w"]),
    ],
)
def test_every_way_to_give_rows(rows):
    solution = oracle.solve(oracle.Problem(log_edges=rows))
    assert (solution.path, solution.edges, solution.log_probability) == ([5, 7, 900], [0, 1], -2.5)


def test_labels_may_be_of_any_kind_or_absent(write):
    rows = [["s", 1, "0.5", "a b"], ["1", 2, 1, None], [2, 3, 1], [3, 4, 1, [0, "x"]], [4, 5, 1, 7], [5, 6, 1, ""]]
    (problem,) = oracle.load(write({"edges": rows}))
    for name in "saved.json", "saved.npz":
        oracle.save(problem, write("", name))
        (problem,) = oracle.load(write("", "other").with_name(name))
        assert oracle.solve(problem).path == ["a b", (0, "x"), 7]
    assert oracle.solve(oracle.Problem(edges=np.array([[0, 1, 1, 4], [1, 2, 1, math.nan]]))).path == [4]


def test_costs_are_negated_exactly_and_inf_is_impossible(write):
    (problem,) = oracle.load(write('{"cost_edges": [[0, 1, Infinity], [0, 1, 0.1], [1, 2, "-1/3"], [0, 2, "inf"]]}'))
    assert [path.weight for path in oracle.solve(problem).ranked(5)] == [Weight(Fraction(1), Fraction(7, 30))]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"edges": [[0, 0, 1]]}, r"edges\[0\]: this edge closes a cycle, 0 → 0"),
        ({"edges": [[n, (n + 1) % 20, 1] for n in range(20)]}, r"edges\[19\].* 10 → 11 → \(8 others\) → 0"),
        ({"edges": [[0, 2, 1], [1, 2, 1]]}, r"source: this is missing, and 2 nodes have no edge in \(0, 1\)"),
        ({"edges": [[0, "a", 1], [0, "b", 1]]}, r"sink: .* 2 nodes have no edge out \('a', 'b'\)"),
        ({"edges": []}, "there are no edges"),
        ({"edges": [[0, 1]]}, r"edges\[0\]: expected .* found 2 values"),
        ({"edges": [0, 1, 1]}, r"edges\[0\]: expected \[from, to, weight\]"),
        ({"edges": {"a": "b"}}, "expected rows"),
        ({"edges": [[0, 1, 1], [1, 2.5, 1]]}, r"edges\[1\]\[1\]: expected a node"),
        ({"edges": [[None, 1, 1]]}, r"edges\[0\]\[0\]: expected a node"),
        ({"edges": [[0, 1, 1, True]]}, r"edges\[0\]\[3\]: expected a label"),
        ({"edges": [[0, 1, "a", 0.5]]}, r"edges\[0\]\[2\]: 'a' is not a number"),
        ({"edges": [[0, 1, 1], [1, 2, -1]]}, r"edges\[1\]\[2\]: a weight cannot be negative"),
        ({"edges": [[0, 1, [1]]]}, r"edges\[0\]\[2\]: expected one number"),
        ({"cost_edges": [[0, 1, "-inf"]]}, r"cost_edges\[0\]\[2\]: a cost cannot be -inf"),
        ({"edges": [[0, 1, 1]], "log_edges": [[0, 1, 0]]}, "a graph's only table is edges"),
        ({"edges": [[0, 1, 1]], "states": ["a"]}, "it takes no states"),
        ({"start": [1], "transition": [[1]], "likelihoods": [[1]], "sink": 0}, "sink: this is for a graph"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_rows_are_refused_with_their_place(keys, message, write):
    for build in lambda: oracle.Problem(**keys), lambda: oracle.load(write(keys)):
        with pytest.raises(oracle.InputError, match=message):
            build()


def test_an_array_that_may_have_rounded_its_nodes_is_refused():
    with pytest.raises(oracle.InputError, match="float16 rounds numbers from 2,048 up"):
        oracle.Problem(edges=np.float16([[0, 2049, 1]]))


def test_a_misspelt_end_is_pointed_out():
    with pytest.warns(oracle.ProblemWarning, match="no edge touches the sink, 'stp'.*'stop'"):
        oracle.Problem(edges=[["go", "stop", 1]], sink="stp")


def test_a_model_with_silent_states_takes_observations(cli, write):
    model = {"states": ["M", "D"], "symbols": ["a"], "silent": "D", "start": [1, 0], "end": [1, 0]}
    model |= {"transition": [[0.25, 0.75], [1, 0]], "emission": [[1], [0]]}
    files = write(model), "--observations", write("a a", "seen.txt")
    assert cli("solve", *files, "-q").out == "M D M\n"
    assert "warning" not in cli("solve", *files).err
    assert cli("convert", *files, "-o", "joined.json").status == 0
    assert cli("solve", "joined.json", "-q").out == "M D M\n"


def best_of(cli, text, *options):
    result = cli("solve", "-", "--json", *options, stdin=text)
    assert result.status == 0, result.err
    (case,) = result.json["cases"]
    return case["path"], -Fraction(case["probability"]["exponent"])


@pytest.mark.parametrize(
    ("text", "options", "path", "cost"),
    [
        ("0\t1\t1\t2\t0.5\n1\t2\t3\t0\n2\t0.25\n", [], [2], "0.75"),
        ("0 1 a x .5\n0 1 b y 1.5\n1 2 c z 2.5\n2 3.5\n", [], ["x", "z"], "6.5"),
        ("3\t1\t7\t7\t1\n3\t1\t8\t8\tInfinity\n1\n", [], [7], "1"),
        ("0\t1\ta\n1\t2\t<eps>\t2\n2\t3\t0\n1\t9\n3\n", [], ["a", "0"], "2"),
        ("0\t1\ta\tb\n1\n", [], ["b"], "0"),
        ("0\t1\t4\t-1e-1\n1\n", [], [4], "-0.1"),
        ("0\t1\t4\t5\n1\n", ["--format", "fst-acceptor"], [4], "5"),
        ("0\t1\t4\t5\n1\n", ["--format", "fst-transducer"], [5], "0"),
        ("go\tfinal\ta\nfinal\t2\n", ["--format", "fst"], ["a"], "2"),
        ("0\t1\ta\tb\t3\n0\t2\n1\n", [], [], "2"),
    ],
)
def test_openfsts_text(cli, text, options, path, cost):
    assert best_of(cli, text, *options) == (path, Fraction(cost))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\t1\t4\t5\n1\n", "--format fst-transducer or --format fst-acceptor"),
        ("0\t1\t2.5\t2.5\n1\n", "could hold a transducer's output labels"),
        ("0\t1\ta\n1\t2\ta\tb\t1\n2\n", "line 2: an arc of an acceptor has 3 fields, or 4 with a weight"),
        ("0\t1\ta\tb\t1,5\n1\n", "line 1: expected one number as the weight, found '1,5'"),
        ("0\t1\ta\n\n1\t0\tb\n1\n", "line 3: this edge closes a cycle, 0 → 1 → 0"),
        ("0\t1\ta\n1\n1\t2\n", "line 3: line 2 has already made state 1 final"),
        ("0\t1\ta\nend\n", "line 2: expected the number of a state"),
        ("0\t1\ta\n1\t-Infinity\n", "line 2: a cost cannot be -inf"),
        ("0\t1\ta\n", "no state is final"),
        *(
            (f"0\t1\ta\t2\n0\t1\tb\t{first}\n0\t1\tc\t{second}\n1\n", "or an acceptor's weights")
            for first, second in [("2,5", "1,5"), ("1", "nan"), ("1", "BadNumber"), ("2.5", "1.5x"), ("1", "2.5,3,1_2")]
        ),
        ("0\t1\tice cream\t1.5\n1\n", "line 1: a space between its tabs"),
        ("0\t1\tb\tb\t1\n0\t1\ta\t \t1.5\n1\n", "line 2: a space between its tabs"),
        ("0\t1\tb\tb\n1\t2\t \t \n2\n", "line 2: a space between its tabs"),
        (b"\xd6\xfd\xb2\x7e\x06\0\0\0vector", "fstprint"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\t" not in value else "",
)
def test_what_is_wrong_with_openfsts_text(cli, text, message):
    result = cli("solve", "-", stdin=text)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.skipif(not shutil.which("fstprint"), reason="needs OpenFst's tools")
@pytest.mark.parametrize(("is_acceptor", "has_symbols"), [(False, False), (False, True), (True, False), (True, True)])
def test_what_fstprint_writes_has_the_distance_that_openfst_finds(cli, write, is_acceptor, has_symbols):
    """Weights in eighths are exact in float32. State 9 is a dead end, which is printed with the weight Infinity."""
    dice, kind = random.Random(0), " --acceptor" * is_acceptor
    arcs = [(first, first + step) for first in range(7) for step in (1, 1, 2)] + [(2, 9)]
    lines = [f"{a} {b} {f'{dice.randrange(4)} ' * (2 - is_acceptor)}{dice.randint(-2, 9) / 8}\n" for a, b in arcs]
    write("".join(lines) + "7 0.375\n8\n", "source.txt")
    write("<eps> 0\na 1\nb 2\nc 3\n", "symbols.txt")
    symbols = " --isymbols=symbols.txt --osymbols=symbols.txt" * has_symbols

    def run(command):
        return subprocess.run(f"fstcompile{kind} source.txt | {command}", shell=True, capture_output=True).stdout

    _, distance = run("fstshortestdistance --reverse").decode().split()[:2]
    printed = run("fstprint" + kind + symbols)
    assert b"Infinity" in printed
    path, cost = best_of(cli, printed)
    assert cost == Fraction(distance) and set(path) <= ({"a", "b", "c"} if has_symbols else {1, 2, 3})
    assert path


def test_digits_as_output_symbols_are_not_dropped_in_silence(cli):
    result = cli("solve", "-", stdin="0\t1\tzero\t0\t1.5\n1\t2\tone\t1\n2\n")
    assert "the output label 0 is epsilon" in result.err
    assert "epsilon" not in cli("solve", "-", stdin="0\t1\t4\t0\t1.5\n1\t2\t5\t1\n2\n").err
    assert best_of(cli, "0\t1\ta\t007\t1\n1\t2\tb\t00\n2\n") == (["007", "00"], 1)


@pytest.mark.parametrize("as_rows", [list, np.array])
def test_a_sink_in_a_gap_between_numbers_gets_a_warning_and_no_path(as_rows):
    with pytest.warns(oracle.ProblemWarning, match="no edge touches the sink, 3"):
        problem = oracle.Problem(edges=as_rows([[0, 2, 1], [2, 5, 1], [0, 5, 1]]), sink=3)
    with pytest.warns(oracle.ProblemWarning, match="no path is possible"):
        assert oracle.solve(problem).path == []


def test_no_path_has_no_nodes_but_a_path_with_no_edges_has_one(cli):
    assert cli("solve", "-q", "-", stdin='{"edges": [[0, 1, 0]]}').out == "[]\n"
    assert cli("solve", "-q", "-", stdin='{"edges": [[0, 1, 0]], "sink": 0}').out == "0\n"


def test_flags_are_not_taken_for_silent_states():
    with pytest.raises(oracle.InputError, match="silent: a state is repeated"):
        oracle.Problem(start=[1, 0, 0], transition=np.eye(3, k=1), likelihoods=[[1, 1, 1]], silent=[0, 1, 0])
