"""Observations in a file of their own, `base` and `missing`, and paths as BED and other printouts."""

import gzip
import io
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.base import limits

# Each state emits only its own symbol, so the best path spells the observations.
BARE = {"start": ["1/3"] * 3, "transition": [["1/3"] * 3] * 3, "emission": np.eye(3).tolist()}
WORDS = {**BARE, "symbols": ["low", "mid", "very high"], "missing": ["?"]}
BITS = {**BARE, "symbols": ["0", "1", "2"]}
DNA = {**BARE, "states": ["a", "c", "g"], "symbols": ["A", "C", "G"], "missing": ["N"]}


def npy(value):
    np.save(file := io.BytesIO(), value)
    return file.getvalue()


@pytest.fixture
def run(cli, write):
    return lambda command, model, text, *more: cli(command, write(model), *more, "--observations", write(text, "seen"))


@pytest.mark.parametrize(
    ("model", "text", "paths"),
    [
        (BARE, "0 2 1", "0 2 1"),
        (BARE, "0,2,1\n\n1, 1", "0 2 1|1 1"),
        (BARE, "# seen\n0.000e+00\n2.000e+00\n", "0 2"),
        (BARE, "[0, 2]", "0 2"),
        (BARE, " [1] 0 2\n [3] 1\n", "0 2 1"),
        (WORDS, '[1] "very high" "low"', "2 0"),
        (BARE, "[0 2]", "0 2"),
        (BARE, "[1] 0 2\n[1] 1 1", "0 2|1 1"),
        (WORDS, "[1] mid low\nLevels: low mid", "1 0"),
        ({**BARE, "symbols": ["don't", ",", "("]}, str(["(", "don't", ","]), "2 0 1"),
        ({**BARE, "symbols": ["don't", ",", "[UNK]"]}, '[1] "," "don\'t"', "1 0"),
        (BARE, "[[0], [2]]", "0 2"),
        (BARE, "T= 2\n1 3", "0 2"),
        (BARE, '"x"\n"1" 0\n"2" 2', "0 2"),
        (BARE, pd.Series([2, 0, 1]).to_csv(), "2 0 1"),
        (BARE, npy([[0, 2], [1, 1]]), "0 2|1 1"),
        ({**BARE, "base": 1}, "1\n3", "1 3"),
        ({**BARE, "symbols": [3, 1, 2]}, "1 2", "1 2"),
        (WORDS, "low\nvery high\nmid", "0 2 1"),
        (WORDS, "low,very high", "0 2"),
        (WORDS, 'low "very high"', "0 2"),
        (WORDS, "2 0", "2 0"),
        (WORDS, '"","x"\n"1","mid"\n"2","low"', "1 0"),
        (WORDS, pd.Series(["mid", "low"]).to_csv(index=False), "1 0"),
        (WORDS, "day,wind\n5,mid\n9,low", "1 0"),
        (WORDS, "Wind at noon\n\nobservation\nmid\nlow", "1 0"),
        (WORDS, "wind\nmid\nlow", "1 0"),
        (WORDS, "['mid', 'low']", "1 0"),
        (WORDS, "wind,observer\nmid,0\nlow,2", "1 0"),
        (WORDS, "Obs,wind\n1,low\n2,mid", "0 1"),
        (WORDS, "obs,guess\n2,low\n0,mid", "2 0"),
        (WORDS, "slow,wind\n2020-01-01,mid\n2020-01-02,low", "1 0"),
        (WORDS, "day,observations,note\n1,mid,\n2,low,calm\n3,mid,", "1 0 1"),
        (WORDS, "day,wind\n1,mid\n,\n2,low", "1 0"),
        (WORDS, "day,wind\n#DIV/0!,mid\n2,low", "1 0"),
        (WORDS, 'Wind at noon\n""\nobservation\nmid\nlow', "1 0"),
        (DNA, "c,observations\n1,G\n2,A", "g a"),
        (BITS, "0001", "0 0 0 1"),
        (BITS, "0000\n0002\n00", "0 0 0 0|0 0 0 2|0 0"),
        ({**BARE, "symbols": ["10", "2", "1"]}, "01 02 10", "2 1 0"),
        (DNA, "ACG\ngg", "a c g|g g"),
        ({**BARE, "symbols": ["E", "Q", "S"]}, "seq\nSEE", "2 0 0"),
        (WORDS, ",wind\n2020-01-01,mid\n2020-01-02,low", "1 0"),
        ({**BARE, "symbols": ['"', ",", "no"]}, '" no , " no', "0 2 1 0 2"),
        ({**BARE, "symbols": ['"', ",", "no"]}, 'obs\n""""\n","\nno', "0 1 2"),
        (DNA, "\ufeff>one x\r\nAC\r\n\r\ng\r\n>two\r\nC", "a c g|c"),
    ],
)
def test_observations_in_each_form(run, model, text, paths):
    assert run("solve", model, text).out == paths.replace("|", "\n") + "\n"


@pytest.mark.parametrize(
    ("model", "text", "message"),
    [
        (BARE, "1 3", '"base": 1'),
        (BARE, "0\n1\n\n2", "blank line"),
        (BARE, "0 1\n1 1\n2 0", "may number the steps"),
        (BARE, "[0,,1]", "is empty"),
        (BARE, "[0, 1", "never closed"),
        (BARE, "0,,1", "a cell is empty"),
        (BARE, "0001", "put spaces between them"),
        (BARE, "Obs,value\n1,0\n2,0", "which column"),
        (WORDS, pd.Series([None, "low", "mid"], name="wind").to_csv(index=False), "line 2: a cell is empty"),
        (WORDS, pd.Series(["low", "mid", None], name="wind").to_csv(index=False), "line 4: a cell is empty"),
        (DNA, pd.Series([None, "A", "C"]).to_csv(index=False, header=False), "line 1: a cell is empty"),
        (BARE, pd.Series([1, None, 0], dtype="Int64").to_csv(), "line 3: a cell is empty"),
        (WORDS, "observations\nlow\n\nmid\n\nlow", "line 3: a blank line"),
        (WORDS, "day,wind\n5,low\n,\n7,mid", "line 3: a blank line"),
        (BARE, "T= 3\n1 2", "followed by 2"),
        (BARE, "a,b\n2,1\n2,0", "which column"),
        (BARE, ">x\nAC", "single letters"),
        (BARE, "NA\n0\n1", "`missing`"),
        ({**BARE, "symbols": [1, 2, 3]}, "0 1", "unknown symbol '0'"),
        (WORDS, "lwo\nmid", "line 1: unknown symbol 'lwo'"),
        (WORDS, "low 1", "unknown symbol '1'"),
        (DNA, ">x\nAC\nAT", "line 3: unknown symbol 'T'"),
        ({**BARE, "symbols": ["x", "y", "z"]}, '"x"\n"y"\n"z"', "the heading that R writes"),
        (DNA, ">x\n>y\nA", "is empty"),
        (DNA, "ACTG\nAC", "line 1: unknown symbol 'T'"),
        (DNA, "@read\nACG\n+\n!!!", "this is FASTQ"),
        ({**BARE, "symbols": ["a", "b", "a b"]}, "a b\na", "can be read as"),
        ({"start": [1], "transition": [[1]], "likelihoods": [[1]]}, "0", "takes no observations"),
    ],
)
def test_unclear_observations_are_refused(run, model, text, message):
    result = run("solve", model, text)
    assert (result.status, result.out, message in result.err) == (2, "", True), result.err


def test_a_column_that_may_part_sequences_gets_a_warning(run):
    for steps, jump in ("112", "1 follows 1"), ("321", "2 follows 3"), ("124", "4 follows 2"):
        table = "Nr,obs\n" + "".join(f"{step},low\n" for step in steps)
        assert f"set aside the other columns: 'Nr' (where {jump})" in run("solve", WORDS, table).err
    assert "warning" not in run("solve", WORDS, "Nr,wind\n4,low\n5,mid\n6,low").err


@pytest.mark.parametrize("text", ["2 1 2 0 1\n2 0 1 2 0\n1 2", "1,\n2,0,1,\n2,0,1,1,1"])
def test_lines_that_may_be_one_wrapped_sequence_get_a_warning(run, text):
    assert "its 3 lines are as many sequences" in run("solve", BARE, text).err
    assert "warning" not in run("solve", BARE, text.replace("\n", "\n\n")).err


@pytest.mark.parametrize("line", ["low mid\n", "[0,1],", ">x\nA\n", "T= 1\n1\n"])
def test_too_many_sequences_are_refused_before_they_are_read(run, monkeypatch, line):
    monkeypatch.setattr(limits, "SEQUENCES", limits.SEQUENCES._replace(most=20_000))
    text = f"[{line * 20_000}[0]]" if "[" in line else line * 20_001
    for content in text, gzip.compress(text.encode()):
        assert "it is over the limit of 20,000 sequences" in run("solve", WORDS, content).err


def test_a_long_column_is_one_sequence(run, monkeypatch):
    monkeypatch.setattr(limits, "SEQUENCES", limits.SEQUENCES._replace(most=100))
    assert run("convert", WORDS, "very high\n" * 7000).json["observations"] == ["very high"] * 7000


def test_a_wide_heading_above_many_short_rows_is_not_filled_in(run, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", limits.TABLE_CELLS._replace(most=100_000))
    result = run("solve", WORDS, "observations" + ",a" * 1000 + "\n1,low" * 1000)
    assert (result.status, "limit" in result.err) == (2, True)


def test_a_heading_that_may_be_a_slip_gets_a_warning(run):
    assert "set aside line 1, 'Mon lwo', as a heading" in run("solve", WORDS, "Mon,lwo\nTue,mid").err


def test_numbers_without_a_zero_are_asked_about(run):
    assert "add --base" in run("convert", BARE, "1 2").err
    assert "none is 0" in run("solve", BARE, "1 2").err
    assert run("convert", BARE, "1 2", "--base", "1").json.items() >= {"observations": [1, 2], "base": 1}.items()


def test_every_command_takes_observations(run, write):
    answer = write("a g", "answer")
    assert run("certify", DNA, "AG", "-o", "proof").status == run("diff", DNA, "AG", answer).status == 0
    assert run("diff", DNA, "AC", answer).status == 1
    assert run("validate", DNA, "AG").status == 0
    assert "(none)" in run("explain", DNA, "AN").out
    solver = f"{sys.executable} -c \"import json; print(*json.load(open(0))['observations'])\""
    assert run("diff", BARE, "0 2", "--run", solver).status == 0


def test_check_and_judge_take_observations(cli, run, write):
    run("certify", DNA, "ANG", "-o", "proof")
    assert cli("check", "proof", "problem", "--observations", "seen").status == 0
    assert cli("check", "proof", "problem", "--observations", write("AAG", "other")).status == 1
    answer = write("a c g", "answer")
    assert cli("judge", "testlib", "--observations", "seen", "problem", answer, answer).status == 0


COINS = {
    "start": ["0.5", "0.5"],
    "transition": [["0.9", "0.1"], ["0.2", "0.8"]],
    "emission": [["0.5", "0.5"], ["0.1", "0.9"]],
}


@pytest.mark.parametrize("suffix", ["json", "npz"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"observations": [1, None, 1]},
        {"observations": np.array([2, 0, 2]), "base": 1, "missing": [0]},
        {"observations": "h?h", "symbols": ["t", "h"], "missing": "?"},
        {"observations": [1, 0, 1], "symbols": ["t", "h"], "missing": ["t"]},
        {"observations": [2, 0, 2], "missing": [0], "emission": pd.DataFrame(COINS["emission"], columns=[1, 2])},
        {"observations": [7, 1, 7], "missing": [1], "emission": pd.DataFrame(COINS["emission"], columns=[1, 7])},
        {"observations": ["?", None, "?"], "symbols": ["t", "?"]},
    ],
)
def test_an_unobserved_step_has_weight_one(tmp_path, keywords, suffix):
    oracle.save(oracle.Problem(**COINS | keywords), tmp_path / f"saved.{suffix}")
    solution = oracle.solve(oracle.load(tmp_path / f"saved.{suffix}")[0])
    assert (solution.path, solution.probability) == ([1, 1, 1], Fraction(5 * 9 * 8 * 8 * 9, 10**5))


def test_numbers_of_which_only_some_are_labels_get_a_warning():
    emission = pd.DataFrame([["1/2", "3/10", "1/5"]], columns=[0, 2, 3])
    with pytest.warns(oracle.ProblemWarning, match="1 is no symbol's name, so all these numbers are read as indices"):
        problem = oracle.Problem(start=[1], transition=[[1]], emission=emission, observations=[2, 1])
    assert oracle.solve(problem).probability == Fraction(1, 5) * Fraction(3, 10)


def test_an_unobserved_step_in_logs():
    problem = oracle.Problem(log_start=[0.0], log_transition=[[0.0]], log_emission=[[-2.0]], observations=[None, 0])
    assert oracle.solve(problem).log_probability == -2


def test_base_is_what_commands_print_and_expect(cli, write):
    problem = write({**BARE, "observations": [1, 3], "base": 1})
    assert cli("solve", problem).out == cli("solve", problem, "--top", 2).out == "1 3\n"
    assert cli("solve", problem, "--task", "posterior-path").out == "1 3\n"
    assert cli("solve", problem, "--json").json["cases"][0]["path"] == [0, 2]
    assert [cli("diff", problem, "-", stdin=answer).status for answer in ("1 3", "0 2")] == [0, 1]
    oracle.save(oracle.load(problem), "saved.npz")
    assert cli("solve", "saved.npz").out == "1 3\n"
    mixed = write([{**BARE, "observations": [1], "base": base} for base in (0, 1)])
    assert "count alike" in cli("solve", mixed).err


FASTA = ">1\nAAC\n>two\nGG"


def test_bed_is_written_and_read_back(run, write):
    bed = run("solve", DNA, FASTA, "--bed").out
    assert bed == "1\t0\t2\ta\n1\t2\t3\tc\ntwo\t0\t2\tg\n"
    shuffled = "track name=x\n" + "".join(reversed(bed.splitlines(keepends=True)))
    assert run("diff", DNA, FASTA, write(shuffled, "answer")).status == 0


def test_no_line_of_bed_is_a_comment(run):
    result = run("solve", DNA, ">#x\nAC", "--bed")
    assert (result.status, result.out, "needs another name" in result.err) == (2, "", True)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("x 0 2 a\nx 2 3 c", "optimal"),
        ("x 0 3 a", "impossible"),
        ("x 0 2 a", "malformed"),
        ("x 1 2 a\nx 2 3 c", "malformed"),
        ("x 0 2 a\nx 1 3 c", "malformed"),
        ("x 0 2 a\nx 2 999999999999 c", "malformed"),
        ("y 0 2 a\ny 2 3 c", "malformed"),
        ("Best path: a a c", "optimal"),
        ("Viterbi state sequence:\n['a', 'a', 'c']", "optimal"),
        ("Best path: a c c", "impossible"),
        ("c path: a a c", "malformed"),
        ("Path: a\nStates: a c", "malformed"),
        ("Error: a a c", "malformed"),
        ("q =\n\n Columns 1 and 2:\n\n   0   0\n\n Column 3:\n\n   1\n", "optimal"),
        (" Columns 1 through 2\n 0 0\n Column 4\n 1", "malformed"),
        (" Column 1:\n 0\n 0\n Column 2:\n 1", "malformed"),
        ("[1] a a\n[3] c\nLevels: a c g", "optimal"),
        ("T= 3\n0 0\n1", "optimal"),
        ("Optimal state sequence:\nT= 3\n0 0 1", "optimal"),
        ("T= 0\n0 1", "malformed"),
        ("T= 1\n0,0,1", "malformed"),
        ("[[1]]\n[1] 0 0 1\n\n", "optimal"),
        ("[[0]]\n[1] 0\n[2] 1", "malformed"),
        ("     [,1] [,2]\n[1,]    0    0\n     [,3]\n[1,]    1", "optimal"),
        ('     [,1]\n[1,] "a"\n[2,] "a"\n[3,] "c"', "optimal"),
        ("[1] a\nLevels: a c", "malformed"),
    ],
)
def test_answers_as_programs_print_them(run, write, answer, verdict):
    result = run("diff", DNA, ">x\nAAC", write(answer, "answer"), "--json")
    assert result.json["cases"][0]["verdict"] == verdict


def test_the_labels_of_an_r_list_are_no_states(run, write):
    assert run("diff", {**BARE, "base": 1}, "1 1 1", write("[[1]]\n[1] 1\n", "answer")).status == 1
