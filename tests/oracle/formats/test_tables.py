"""Table files through `convert`. The texts marked R, pandas and NumPy are laid out as those programs write them."""

import io
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.base import limits

STATES, SYMBOLS = ["fair", "loaded"], ["one", "two", "six"]
START, TRANSITION, EMISSION = [0.25, 0.75], [[0.875, 0.125], [0.25, 0.75]], [[0.5, 0.25, 0.25], [0.125, 0.25, 0.625]]
TABLES = {"start": START, "transition": TRANSITION, "emission": EMISSION}
LABELLED = {
    "start": "fair,0.25\nloaded,0.75",
    "transition": ",fair,loaded\nfair,0.875,0.125\nloaded,0.25,0.75",
    "emission": ",one,two,six\nfair,0.5,0.25,0.25\nloaded,0.125,0.25,0.625",
}


@pytest.fixture
def convert(cli, write):
    def call(*flags, **files):
        given = {role: text for role, text in {**LABELLED, **files}.items() if text is not None}
        return cli("convert", *flags, *(f"--{role}={write(text, role)}" for role, text in given.items()))

    return call


def tables_of(result):
    assert result.status == 0, result.err
    return {role: result.json[role] for role in TABLES}


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("transition", '"","fair","loaded"\n"fair",0.875,0.125\n"loaded",0.25,0.75'),  # R: write.csv
        ("transition", '"fair" "loaded"\n"fair" 0.875 0.125\n"loaded" 0.25 0.75'),  # R: write.table
        ("transition", '"";"fair";"loaded"\n"fair";0,875;0,125\n"loaded";0,25;0,75'),  # R: write.csv2
        ("transition", '"","V1","V2"\n"1",0.875,0.125\n"2",0.25,0.75'),
        ("transition", "     [,1] [,2]\n[1,] 0.875 0.125\n[2,] 0.25 0.75"),
        ("transition", '"","Var1","Var2","Freq"\n"1","fair","fair",0.875\n"2","loaded","fair",0.25\n'
                       '"3","fair","loaded",0.125\n"4","loaded","loaded",0.75'),
        ("transition", "from\tloaded\tfair\nfair\t1/8\t7/8\nloaded\t75%\t25%"),
        ("transition", "\ufeffCasino,,,\r\n\r\n,,fair,loaded\r\n,fair,0.875,0.125\r\n,loaded,0.25,0.75\r\n,,,\r\n"),
        ("transition", "Transition matrix\n0.875 0.125\n0.25 0.75"),
        ("transition", "# fair loaded\n8.75e-01 1.25e-01\n2.5e-01 7.5e-01"),  # NumPy: savetxt with a header
        ("transition", "A =\n\n   0.8750   0.1250\n   0.2500   0.7500\n"),
        ("transition", '"","from","fair","loaded"\n"1","fair",0.875,0.125\n"2","loaded",0.25,0.75'),
        ("emission", "B =\n\n   0.5000   0.2500   0.2500\n   0.1250   0.2500   0.6250\n"),
        ("start", '"","Var1","Freq"\n"1","loaded",0.75\n"2","fair",0.25'),
        ("start", '"Var1" "Freq"\n"1" "loaded" 0.75\n"2" "fair" 0.25'),
        ("transition", "0,875 0,125\n0,25 0,75"),
        ("transition", ',fair,loaded\nfair,"0,875","0,125"\nloaded,"0,25","0,75"'),
        ("transition", "to,from,p\nfair,fair,0.875\nloaded,fair,0.125\nfair,loaded,0.25\nloaded,loaded,0.75"),
        ("transition", "next,now,p\nfair,fair,0.875\nloaded,fair,0.125\nfair,loaded,0.25\nloaded,loaded,0.75"),
        ("transition", "to fair loaded\nfrom\nfair 0.875 0.125\nloaded 0.25 0.75"),  # pandas: a printed crosstab
        ("transition", "to 0 1\nfrom\n0 0.875 0.125\n1 0.25 0.75"),
        ("transition", "from fair loaded\nto\nfair 0.875 0.25\nloaded 0.125 0.75"),
        ("transition", "next\\now,fair,loaded\nfair,0.875,0.25\nloaded,0.125,0.75"),
        ("transition", "to_state,fair,loaded\nfair,0.875,0.25\nloaded,0.125,0.75"),
        ("transition", "next,fair,loaded\nfair,0.875,0.125\nloaded,0.25,0.75"),
        ("transition", "fair, fair, 0.875\nfair, loaded, 0.125\nloaded, fair, 0.25\nloaded, loaded, 0.75"),
        ("transition", "0 0 0.875\n0 1 0.125\n1 0 0.25\n1 1 0.75"),
        ("emission", ",one,two,six\nloaded,0.125,0.25,0.625\nfair,0.5,0.25,0.25"),
        ("emission", ",loaded,fair\none,0.125,0.5\ntwo,0.25,0.25\nsix,0.625,0.25"),
        ("emission", "loaded 0.125 0.25 0.625\nfair 0.5 0.25 0.25"),
        ("emission", "state,3,1,2\nfair,0.25,0.5,0.25\nloaded,0.625,0.125,0.25"),
        ("emission", "state,one,two,six\n1,0.5,0.25,0.25\n2,0.125,0.25,0.625"),
        ("start", '"x"\n"loaded" 0.75\n"fair" 0.25'),
        ("start", '"x"\n"1" 0.25\n"2" 0.75'),
        ("start", "loaded,fair\n0.75,0.25"),
        ("start", "0,25\n0,75"),
        ("start", "0.25 0.75"),
    ],
)  # fmt: skip
def test_a_table_in_another_dress(convert, role, text):
    assert tables_of(convert(**{role: text})) == TABLES


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"header": False}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"sep": " "}]
)
def test_what_pandas_writes(convert, named, options):
    states, symbols = (STATES, SYMBOLS) if named else (None, None)
    frames = pd.Series(START, states), pd.DataFrame(TRANSITION, states, states), pd.DataFrame(EMISSION, states, symbols)
    result = convert(**{role: frame.to_csv(**options) for role, frame in zip(TABLES, frames, strict=True)})
    assert (tables_of(result), result.json.get("states")) == (TABLES, states)


@pytest.mark.parametrize("save", [np.save, np.savetxt])
def test_what_numpy_writes(convert, save):
    files = {role: io.BytesIO() for role in TABLES}
    for role, file in files.items():
        save(file, TABLES[role])
    assert tables_of(convert(**{role: file.getvalue() for role, file in files.items()})) == TABLES


def test_a_float_is_written_as_the_value_it_holds(convert):
    np.save(file := io.BytesIO(), [0.1, 0.9])
    assert json.loads(convert(start=file.getvalue()).out, parse_float=Fraction)["start"] == [
        Fraction(0.1),
        Fraction(0.9),
    ]


@pytest.mark.parametrize("label", ["<start>", "start", "#", "START", "<s>"])
def test_a_start_row_and_an_end_column(convert, label):
    text = f",loaded,fair,<end>\nfair,0.125,0.875,0.5\n{label},0.75,0.25,0\nloaded,0.75,0.25,1"
    result = convert(start=None, transition=text)
    assert (tables_of(result), result.json["end"]) == (TABLES, [0.5, 1])
    assert "holds the start weights" in result.err


def test_triples_leave_out_what_is_impossible(convert):
    result = convert("--log", start=None, transition="# a 0\na b -1", emission="b y -2\na x -3")
    assert tables_of_logs(result) == [[0, "-inf"], [["-inf", -1], ["-inf", "-inf"]], [["-inf", -3], [-2, "-inf"]]]


def tables_of_logs(result):
    return [result.json[f"log_{role}"] for role in TABLES]


def test_whole_numbers_that_are_weights(convert):
    identity = "1 0 0\n0 1 0\n0 0 1"
    result = convert(start="0 1 0", transition=identity, emission="0 1\n1 0\n0 1")
    assert (result.json["transition"], result.json["emission"]) == (np.eye(3).tolist(), [[0, 1], [1, 0], [0, 1]])


def test_likelihoods_are_matched_by_label(convert):
    result = convert(emission=None, likelihoods=",loaded,fair\n0,0.5,0.25\n1,1,2\n2,3,4")
    assert result.json["likelihoods"] == [[0.25, 0.5], [2, 1], [4, 3]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"start": None}, "no start weights"),
        ({"emission": None, "likelihoods": "0,1\n0.5,0.5"}, "can be read as"),
        ({"emission": "1 5 2\n2 7 3"}, "can be read as"),
        ({"start": "0.25 0.75", "emission": ",a\nloaded,1\nfair,1"}, "whose order may be"),
        ({"start": "fair,0.25\nlaoded,0.75"}, "did you mean 'loaded'"),
        ({"start": "fair,1"}, "no weight for the state 'loaded'"),
        ({"emission": "0.5 0.125\n0.25 0.25\n0.25 0.625"}, "transpose would fit"),
        ({"emission": "0.5\t0.5\t\t0\n0.5\t\t0.5\t0\n"}, "a cell is empty"),
        ({"emission": ",a,b\nfair,0.5,NA\nloaded,0.5,0.5"}, "line 2: 'NA' is not a number"),
        ({"emission": ",a,b\nfair,0.5,oops\nloaded,0.5,0.5"}, "line 2: 'oops' is not a number"),
        ({"emission": ",a,a\nfair,0.5,0.5\nloaded,0.5,0.5"}, "repeated"),
        ({"transition": "loaded,fair,other\n0.75,0.25\n0.125,0.875"}, "line 1: 3 cells above rows of 2"),
        ({"transition": "fair fair oops\nfair loaded 1\nloaded fair 1"}, "line 1"),
        ({"transition": "fair fair\nfair loaded 1\nloaded fair 1"}, "not a number"),
        ({"transition": "fair fair 1\nloaded fair 1\nfair fair 0.5"}, "on line 1 too"),
        ({"transition": "-0.1 -2\n-2 -0.1"}, "add --log"),
        ({"transition": "0,5;0,5\n1.000;0"}, "decimal commas"),
        ({"transition": "start fair 1\nfair loaded 1\nloaded fair 1"}, "only once"),
        ({"transition": "%a 1 2"}, "every line is a comment"),
        ({"emission": "Columns 1 and 2:\n0.5 0.25\n0.5 0.25\nColumn 3:\n0.25\n0.25"}, "in blocks of columns"),
        ({"transition": "to,fair,loaded\nfair,1,2\nloaded,3,4"}, "with each move from column to row"),
        ({"emission": None, "likelihoods": ",fair,loaded\n0,1,2\n1,3,4\nMean,2,3"}, "the last is 'Mean'"),
        ({"transition": ">chr1\nACGT"}, "this is FASTA"),
    ],
)
def test_what_is_unclear_or_wrong_is_refused(convert, files, message):
    result = convert(**files)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("role", "text", "warning"),
    [
        ("transition", "nach,von,p\nfair,fair,1\nfair,loaded,2", "assumed that 'nach' heads the state that a move is"),
        ("transition", "Run of May\n\n0.5 0.5\n0.5 0.5", "set aside the title 'Run of May'"),
        ("likelihoods", ",fair,loaded\n2,1,2\n1,3,4", "its steps are 2, 1 (where 1 follows 2)"),
        ("likelihoods", "0.1 0.2\n0.2 0.5\n0.3 0.7", "it is the sum of the others"),
    ],
)
def test_what_is_set_aside_or_assumed_is_told(convert, role, text, warning):
    others = {"emission": None} if role == "likelihoods" else {}
    assert warning in convert(**others, **{role: text}).err


def test_a_heading_that_is_taken_for_names_of_numbered_states_is_told(convert):
    files = {"start": "1 0 0", "transition": "0 0 1.0\n0 1.0 0\n1.0 0 0", "likelihoods": "who,when,p\n0,5,0.5"}
    assert "no table before it names, are who, when, p" in convert(emission=None, **files).err


def test_sums_bear_out_unfamiliar_headings(convert):
    assert "warning" not in convert(transition="von" + LABELLED["transition"]).err


@pytest.mark.parametrize("row", ["0.25,0.5\n", "0,25;0,5\r\n", '"0,25","0,5"\n', " 0.25   0.5\n", "1 / 4\t0.5\n"])
def test_too_many_cells_are_refused_before_they_are_read(convert, monkeypatch, row):
    monkeypatch.setattr(limits, "TABLE_CELLS", limits.TABLE_CELLS._replace(most=16_000))
    assert "it is over the limit of 16,000 cells" in convert(emission=None, likelihoods=row * 8001).err
    assert "limit" not in convert(emission=None, likelihoods=row * 7999 + row.replace("5", "x")).err


@pytest.mark.parametrize("scores", [{}, {"likelihoods": [[1, 1, 1]]}])
def test_the_scores_of_an_alignment(cli, write, scores):
    problem = write({"states": ["a", "b", "-"], "targets": ["a", "b"], "blank": "-", **scores})
    cli("convert", problem, "--log", "--likelihoods", write("-,b,a\n0,0,1.5\n1.5,0,0\n0,1.5,0", "y"), "-o", "out")
    assert cli("solve", "out").out == "a - b\n"


def test_a_table_replaces_a_problems_own(cli, write):
    problem = write({"states": STATES, "symbols": SYMBOLS, **TABLES, "observations": [2, 0]})
    result = cli("convert", problem, "--emission", write(",six,two,one\nloaded,1,0,0\nfair,0,0,1", "e"))
    assert (result.json["emission"], result.json["observations"]) == ([[1, 0, 0], [0, 0, 1]], ["six", "one"])


@pytest.mark.parametrize(
    "target",
    ["json", "npz", "K M start transition emission T observations; base=1", "T K start transition likelihoods end"],
)
def test_another_format_holds_the_same_problem(cli, write, target):
    assert cli("convert", write({**TABLES, "observations": [2, 0]}), "--to", target, "-o", "out").status == 0
    # loaded, fair: 3/4 × 5/8, then 1/4 × 1/2
    assert oracle.solve(oracle.load("out", target)[0]).probability == Fraction(15, 256)


@pytest.mark.parametrize(
    ("target", "message"),
    [("weather", "start"), ("girlfriend", "girlfriend"), ("forecast", "as many"), ("mat", "read")],
)
def test_a_format_that_would_change_the_problem_is_refused(cli, write, target, message):
    result = cli("convert", write({**TABLES, "observations": [2, 0]}), "--to", target)
    assert (result.status, result.out, message in result.err) == (2, "", True)


def test_a_header_is_no_title_if_it_names_the_states(convert):
    result = convert(transition="table chair\nchair 1 0\ntable 0.25 0.75", start="1,0", emission="chair 1\ntable 1")
    assert "whose order may be" in result.err


def test_a_header_with_commas_above_rows_with_spaces(convert):
    np.savetxt(file := io.BytesIO(), [[0.75, 0.25]], header="loaded,fair")
    assert convert(emission=None, likelihoods=file.getvalue()).json["likelihoods"] == [[0.25, 0.75]]


@pytest.mark.parametrize("role", ["start", "transition"])
def test_a_title_with_the_states_in_another_order_is_refused(convert, role):
    rows = {"start": "0.25,0.75", "transition": "0.875,0.125\n0.25,0.75"}[role]
    assert tables_of(convert(**{role: f"# fair loaded\n{rows}"})) == TABLES
    result = convert(**{role: f"# loaded fair\n{rows}"})
    assert (result.status, "has the states in another order" in result.err) == (2, True)


@pytest.mark.parametrize("states", ["-1,1", "0.5,1.5"])
def test_the_names_of_the_states_are_never_taken_for_a_step(convert, states):
    first, second = states.split(",")
    files = {"transition": f",{states}\n{first},-1,-2\n{second},-3,-4", "likelihoods": f"{states}\n-0.1,-2.5"}
    result = convert("--log", "--start=uniform", start=None, emission=None, **files)
    assert (result.status, "can be read as" in result.err) == (2, True)


def test_a_common_factor_is_not_taken_for_a_title(convert):
    result = convert(emission="1.0e-03 *\n\n0.5 0.25 0.25\n0.125 0.25 0.625")
    assert (result.status, "common factor" in result.err) == (2, True)


def test_states_that_are_decimals(convert):
    transition = "state,1.5,0.5\n0.5,0.25,0.75\n1.5,1.0,0.0"
    model = convert(start=",p\n0.5,1\n1.5,0", transition=transition, emission=",a\n0.5,1\n1.5,1").json
    assert (model["states"], model["transition"]) == (["0.5", "1.5"], [[0.75, 0.25], [0, 1]])


def test_states_called_x1_and_x2_show_that_a_table_is_transposed(convert):
    files = {"transition": ",X1,X2\nX1,1,0\nX2,0,1", "emission": ",X1,X2\ny1,0.7,0.4\ny2,0.3,0.6"}
    model = convert(start="0.5 0.5", **files).json
    assert (model["states"], model["symbols"]) == (["X1", "X2"], ["y1", "y2"])
    assert model["emission"] == [[0.7, 0.3], [0.4, 0.6]]


@pytest.mark.parametrize("symbols", [["0", "1+"], ["0-5", "5-10"], ["-1", "1"], ["<5", "5"]])
def test_labels_that_look_like_numbers_beside_a_word_in_the_corner(convert, symbols):
    emission = f"state,{','.join(symbols)}\n5,0.1,0.9\nE,0.5,0.5"
    model = convert(start="5,0.0\nE,1.0", transition="state,E,5\nE,0.9,0.1\n5,0,1", emission=emission).json
    assert (model["states"], model["symbols"], model["start"]) == (["E", "5"], symbols, [1, 0])
    assert (model["transition"], model["emission"]) == ([[0.9, 0.1], [0, 1]], [[0.5, 0.5], [0.1, 0.9]])


def test_another_base_never_makes_a_symbol_missing(cli, write):
    problem = write({**TABLES, "observations": [1, 0], "base": 1, "missing": [0]})
    assert "lists numbers" in cli("convert", problem, "--base", 0).err


def test_an_input_is_not_overwritten(convert):
    assert "also an input" in convert("-o", "emission").err
