"""What each reader of answers makes of a text: the value, the notes, or the reason for refusing. Nothing is solved."""

import contextlib
import itertools
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.base.errors import InputError
from hmm_verify.oracle.formats.jsonfile import Json
from hmm_verify.oracle.formats.path.answers import answer_from_value, read_answers
from hmm_verify.oracle.formats.path.bed import write_bed
from hmm_verify.oracle.formats.path.lists import read_lists
from hmm_verify.oracle.formats.path.spelling import NOTHING, SPACES, split_names
from hmm_verify.oracle.formats.path.strict import read_strictly
from hmm_verify.oracle.formats.printed.lexer import lex
from hmm_verify.oracle.formats.readings import Ambiguous
from hmm_verify.oracle.formats.sums.answers import Shape, table_from_value
from hmm_verify.oracle.formats.sums.printed import read_tables, read_totals

WEATHER = ["dry", "damp", "wet", "icy"]


def problem(n_steps=3, states=None, n_states=4):
    size = len(states) if states else n_states
    ones = {"start": [1] * size, "transition": np.ones((size, size)), "likelihoods": np.ones((n_steps, size))}
    return unwrap(oracle.Problem(**ones, states=states))


def check(answer, value, expected, note=""):
    """A str is part of the reason for refusing. Any note must be expected."""
    if isinstance(expected, str):
        assert expected in answer.unreadable
    else:
        assert (answer.unreadable, value) == ("", expected)
        assert note in "; ".join(answer.notes) and bool(note) == bool(answer.notes)


def states_of(answer):
    return None if answer.states is None else answer.states.tolist()


def paths(text, problems, possible=None, base=None):
    return read_answers(text.encode(), problems, possible or [True] * len(problems), Json(), base)


@pytest.mark.parametrize(
    ("text", "lines", "arrays"),
    [
        ("a,b;c\n\nd", [["a", "b", "c"], ["d"]], []),
        ("'a b';c\nd -> e", [["a b", "c"], ["d", "e"]], []),
        ("[a\nb; c;]", [], [[["a", "b"], ["c"]]]),
        ("[[a], (b, c)] x", [["x"]], [[["a"], ["b", "c"]]]),
        ("[[[a], [b]], [[c]]]", [], [[["a"], ["b"]], [["c"]]]),
        ("[[], [tensor(1), np.int64(2)]]", [], [[[], ["1", "2"]]]),
        ("[a; [b]]", [], [[["a"]], [["b"]]]),
        ("P(rain) log(0.5) it's", [["P(rain)", "log(0.5)", "it's"]], []),
        (r'"\u0041" "\ud83d\ude00" "\q" "\x4g"', [["A", "😀", "\\q", r'"\x4g"']], []),
    ],
)
def test_the_lexer(text, lines, arrays):
    assert lex(text) == (lines, arrays)


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("Path: 0 3 1", [0, 3, 1], "set aside the title 'Path:'"),
        ("Path:\t0\t3\t1", [0, 3, 1], "'Path:'"),
        ("Path:0 1 3", [0, 1, 3], "'Path:'"),
        ("# a\n# b\nq = 0 3 1", [0, 3, 1], "'# a'; set aside the title '# b'; set aside the title 'q ='"),
        ("Error: 0 3 1", "step 0 has 'Error:', which is no state; the states are the numbers 0 to 3", ""),
        ("best 0 3 1", "as BED for a sequence 'best', or as a path after a label", ""),
        ("best\t0\t3\t1", [1, 1, 1], "it is BED, in which this case is called 'best'"),
        ("best 0 2 1\nbest 2 3 0", [1, 1, 0], "it is BED"),
        ("case1 0 3 1", [1, 1, 1], ""),
        ("#x 0 3 2\ntrack name=x\n\ncase1\t0\t3\t1\t99", [1, 1, 1], ""),
        ("case1 0 1 1\ncase1 1 1 1", "line 2 of the BED runs from 1 to 1", ""),
        ("case1 0 4 1", "line 1 of the BED runs from 0 to 4", ""),
        ("case1 0 2 1\ncase1 1 3 1", "covers step 1 a second time", ""),
        ("case1 0 1 1\ncase1 2 3 1", "no state for step 1", ""),
        ("case1 0 2 1\nx 2 3 1", "runs for 'x', which is no sequence's name", ""),
        ("x 0 2 1\ny 2 3 1", "the BED has 2 sequences, not 1", ""),
        ("-1\t0\t3\t1", [-1, 0, 3, 1], ""),
        ("0 1\n2", [0, 1, 2], "assumed that its 2 lines are one path"),
        ("[0 1]\n[2]", "it has 2 rows, and a path is one", ""),
        ("[1] 0 1\n[1] 2", "it has 2 rows", ""),
        ("[1]\t0 1\n[3]\t2", [0, 1, 2], ""),
        ("[0;1;2]", [0, 1, 2], ""),
        ("[[0]]\n[[1]]\n[[2]]", [0, 1, 2], ""),
        ("[[[0], [1]], [[2]]]", "it has 2 arrays", ""),
        ("[0, 1, 2", "'[' is never closed", ""),
        ("([0, 1, 2", "'[' is never closed", ""),
        ("[0, 1, 2)", "')' closes none", ""),
        ("0, 1, 2]", "']' closes none", ""),
        ("3 2 [0 1] 1", "'3' is outside the rows", ""),
        ("[]", [], ""),
        ("3-element Vector{Int64}:\n 0\n 1", "'3-element Vector{Int64}' is followed by 2, not 3", ""),
        ("3-element Vector{Int64}:\n 0\n ⋮\n 1", "cut short", ""),
        ("[,1]\n[1,] 0\n[3,] 1\n[4,] 2", "its rows are not numbered", ""),
        ("Columns 1 and 2\n0 1\nColumn 4\n2", "its block from column 4", ""),
        ("Columns 1 and 2\n0\nColumn 3\n1 2", "its block from column 1", ""),
        ("Column 1\n0\n1\nColumn 2\n2", "differ in their number of rows", ""),
        ("Case #2: 0 1 2", "there is output for a case that the file, with 1 case, lacks: '0 1 2'", ""),
        ("Case 0: 0 1 2", [0, 1, 2], "count the cases from 0"),
        ("0\n0\n1\n2", [0, 0, 1, 2], "its first line, 0, is a state"),
        ("1\n0\n1\n2", [1, 0, 1, 2], ""),
        ("0\n1\n2", [0, 1, 2], ""),
        ("best one\n0\n1\n2", [0, 1, 2], "set aside the heading 'best one'"),
        ("My run\n\nz\n0\n1\n2", [0, 1, 2], "the heading 'z'; set aside the title 'My run'"),
        ("3\nz\n0\n1\n2", "step 1 has 'z'", ""),
        ("t,state\n0,3\n1,\n2,1", "the rows below 't state' differ", ""),
        ("x\n0,p,3\n1,p,3\n2,p,1", "step 0 has 'x'", ""),
        ("t,z,state\n0,1,3\n1,1,3\n2,1,1", "as the column 'state', or as the column 'z'", ""),
        ("x 3\n0\n1\n2", "step 0 has 'x'", ""),
        ("T= 3\n0 1\n2", [0, 1, 2], ""),
        ("[[0, 1, 2], []]", "it has 2 rows", ""),
        ("case1\t0 3\t1", [1, 1, 1], ""),
        ("z\n0\nx\n2", "step 1 has 'x'", ""),
        ("0,3\n1,3\n2,1", [3, 3, 1], "the numbers of the steps"),
        ("0,3\n2,3\n1,1", [0, 3, 2, 3, 1, 1], "its 3 lines"),
        ("0,3\n1,3\n2,1\n3,1", [0, 3, 1, 3, 2, 1, 3, 1], "its 4 lines"),
        (",0\n0,3\n1,3\n2,1", [3, 3, 1], "all but the column '0'"),
        ("t,state\n0,3\n1,3\n2,1", [3, 3, 1], "all but the column 'state'"),
        ("t,z\n0,3\n1,3\n2,1", "as the column 'z', or as the column 't'", ""),
        ("t,z\n0,0\n1,1\n2,2", [0, 1, 2], "all but the column 'z'"),
        ("state,z\n0,3\n1,3\n2,1", "as the column 'state', or as the column 'z'", ""),
        ("state,z\n0,9\n1,3\n2,1", [0, 1, 2], "all but the column 'state'"),
        ("z,state\n3,9\n1,3\n2,1", "as the column 'state', or as the column 'z'", ""),
        ("a,b,c\n0,9,1\n1,3,1\n2,1,1", "step 0 has 'a'", ""),
        ("a b state\n0,1\n1,3\n2,1", "step 0 has 'a'", ""),
    ],
)
def test_numbered_paths(text, expected, note):
    (answer,) = paths(text, [problem()])
    check(answer, states_of(answer), expected, note)


@pytest.mark.parametrize(
    ("states", "text", "expected", "note"),
    [
        (WEATHER, "[dry, wet, dry]", [0, 2, 0], ""),
        (WEATHER, "DRY Wet dry", [0, 2, 0], "assumed that the letter case"),
        (WEATHER, "DryWetDry", [0, 2, 0], "letter case"),
        (WEATHER, "drywet", [0, 2], ""),
        (WEATHER, "dry 1 wet", "it mixes the names of states with their numbers", ""),
        (WEATHER, "Dry hot wet", "step 1 has 'hot', which is no state; the states are 'dry', 'damp', 'wet'", ""),
        ([*"ABCDEFGH"], "A x B", "'G', 'H'", ""),
        ([*"ABCDEFGHIJ"], "A x B", "'G', 'H' and 2 more", ""),
        (["ab", "AB", "c"], "ab AB C", [0, 1, 2], "letter case"),
        (["ab", "AB", "c"], "Ab c c", "step 0 has 'Ab'", ""),
        (WEATHER, "0,1\n0,dry\n1,wet\n2,dry", [0, 2, 0], "all but the column '1'"),
        (["a", "bc"], "a b c a", "step 1 has 'b'", ""),
        (["a", "bc"], "bcbca", [1, 1, 0], ""),
        (["a", "ab", "b"], "aba b", "step 0 has 'aba'", ""),
        (["a", "b"], '["a", 1, "b"]', "it mixes", ""),
        (["a", "b"], '["a", "b"]', [0, 1], ""),
        (["a", "b"], "Path: a b a", [0, 1, 0], "'Path:'"),
        (["(", "a"], "Path: ( a (", [0, 1, 0], "'Path:'"),
        (["1", "0"], "1.0 0. 1.", [0, 1, 0], ""),
        (["1", "0"], "+1 +0 +1", [1, 0, 1], ""),
        (["1.0", "1"], "[1.0, 1, 1.0]", [0, 1, 0], ""),
        (["1", "0"], "1.5 0 1", "step 0 has '1.5'", ""),
        (["a", "ab"], "abab", [1, 1], ""),
        (["a b", "a b c", "d"], "[a b c, a b, d]", [1, 0, 2], ""),
        (["[", "a"], '["a", "[", "a",]', [1, 0, 1], ""),
        (["a", "b"], "path a: a b a", "step 0 has 'path'", ""),
        (["Case 1:", "a"], "Case 1: a a", [0, 1, 1], ""),
        (["a_", "b"], "Path: a_ a_ b", [0, 0, 1], "'Path:'"),
        (["a b", "c", "a", "b c"], "a b c a", "more than one way", ""),
        (["a  b", "c"], "c a\nb c", [1, 0, 1], ""),
        (["A", "AA"], "AAAAAA", [1, 1, 1], ""),
        (["A", "B"], "AB\nA", [0, 1, 0], ""),
        (["1", "0"], "1010", [1010], ""),
        (["a b", "c"], "[A B, c, c]", [0, 1, 1], "letter case"),
        (["#", "a"], "#, a, #", [0, 1, 0], ""),
        (WEATHER, "0\ndry\nwet\ndry", [0, 2, 0], "the heading '0'"),
        (WEATHER, "Wet\ndry\nwet\ndry", [2, 0, 2, 0], "letter case"),
        (WEATHER, "obs,state\n3,dry\n1,wet\n1,dry", [0, 2, 0], "all but the column 'state'"),
        (WEATHER, "state,guess\nwet,dry\nwet,wet\ndry,dry", "as the column 'state', or as the column 'guess'", ""),
        (WEATHER, "a_damp _/WET a/b_dry", [1, 2, 0], "set aside the word before each tag"),
        (WEATHER, "dry/dry a/wet a/dry", [0, 2, 0], "the word before"),
        (WEATHER, "dry/wet a/wet a/dry", "'dry/wet' may stand for 'wet' or 'dry'", ""),
        (WEATHER, "a_dry a_hot a_wet", "step 1 has 'hot'", ""),
        (WEATHER, "a_dry _dry a_wet", "step 0 has 'a_dry'", ""),
        (WEATHER, "a_dry a_wet", "step 0 has 'a_dry'", ""),
        (WEATHER, "a_0 a_1 a_2", "step 0 has 'a_0'", ""),
        (["PER", "B_PER"], "a_PER a_B_PER a_PER", "'a_B_PER' may stand for 'B_PER' or 'PER'", ""),
        (["PER", "B_PER"], "Path: B_PER B_PER B_PER", [1, 1, 1], "'Path:'"),
        (WEATHER, "1 0 2 dry\n1  2  3  wet\t", [0, 0, 2], "called '1'"),
        (WEATHER, "x 0 3 dry", [0, 0, 0], "called 'x'"),
        (WEATHER, "wet 0 3 dry", "it mixes", ""),
        (["light", "light rain"], "case1 0 2 light rain 7\ncase1 2 3 light", [1, 1, 0], ""),
        (["light", "light rain"], "case1\t0\t3\tlight\train", [0, 0, 0], ""),
    ],
)
def test_named_paths(states, text, expected, note):
    (answer,) = paths(text, [problem(states=states)])
    check(answer, states_of(answer), expected, note)


def test_a_text_that_is_both_bed_and_a_path():
    record = replace(problem(4, n_states=5), name="1")
    assert "as BED, or as paths" in paths("1 0 4 1", [record])[0].unreadable
    assert states_of(paths("1 0 3 1", [record])[0]) == [1, 0, 3, 1]
    assert "runs for 'x'" in paths("x\t0\t4\t1", [record])[0].unreadable


def test_bed_among_other_cases():
    record, other = replace(problem(4, n_states=5), name="1"), problem(4, n_states=5)
    answers = paths("1 0 4 1\ncase2 0 4 2", [record, other])
    assert list(map(states_of, answers)) == [[1] * 4, [2] * 4]
    other = replace(other, name="2")
    assert "as BED, or as paths" in paths("1 0 4 1\n2 0 4 2", [record, other])[0].unreadable
    assert list(map(states_of, paths("1 0 4 1\n2 0 3 2", [record, other]))) == [[1, 0, 4, 1], [2, 0, 3, 2]]
    other = replace(other, name=None)
    assert "runs for 'x'" in paths("x\t0\t4\t1\ny\t0\t4\t1", [record, other])[0].unreadable
    assert "runs for 'x'" in paths("1 0 4 1\nx 0 4 1", [record, other])[0].unreadable


def test_bed_is_written():
    path = np.array([1, 1, 0, 2, 2])
    assert write_bed([problem(5)], [path], 1) == "case1\t0\t2\t2\ncase1\t2\t3\t1\ncase1\t3\t5\t3\n"
    with pytest.raises(InputError, match="two records are named 'x'"):
        write_bed([replace(problem(5), name=name) for name in "xyx"], [path] * 3, 0)


def test_names_that_look_like_marks_among_other_cases():
    odd = problem(2, ["Case 1:", "a"])
    answers = paths("Case 1: a\n1 0\na Case 1:", [odd, problem(2), odd])
    assert [(states_of(answer), answer.named) for answer in answers] == [(A, True), (B, False), (B, True)]
    lists = read_lists(b"Case 1: a\na a\na Case 1:", [odd] * 2, [2, 1], Json(), None)
    assert [list(map(states_of, answer.entries)) for answer in lists] == [[A, C], [B]]


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("", "expected 3 states, found none"),
        ("1 2", "expected 3 states, found 2"),
        ("1 4 5", "step 2 has state 5, but the states are 1 to 4"),
        ("1 0 4", "step 1 has state 0, but the states are 1 to 4"),
        ("1 4 2", None),
    ],
)
def test_flaws(text, flaw):
    (answer,) = paths(text, [checked := problem()], base=1)
    assert (answer.flaw(checked), answer.path(checked) is None, answer.is_empty) == (flaw, bool(flaw), not text)
    assert states_of(answer.counted_from(0)) == list(map(int, text.split()))
    assert states_of(answer.counted_from(0).counted_from(1)) == states_of(answer)


def test_the_word_for_no_path():
    plain = problem(2)
    checked = plain.held_to(replace(plain.policy, no_path="-1"))
    answers = [*paths("-1\nPath: -1", [checked] * 2), answer_from_value(-1, checked)]
    answers += read_strictly(b"0 1 -1 1 0 -1", [checked] * 4, Json())
    expected = [[], [], [], A, [], B, []]
    assert [(states_of(each), each.says_no_path) for each in answers] == [(path, not path) for path in expected]


@pytest.mark.parametrize(("between", "gap"), [(" ", SPACES), ("", NOTHING)])
def test_splitting_into_names_agrees_with_trying_every_path(between, gap):
    for spellings in ["a", "b"], ["a", "ab", "b"], ["ab", "b"], ["a", "aa", "aaa"], ["a", "aab", "ba"]:
        labels = [between.join(letters) for letters in spellings]
        for count in 1, 2, 3:
            paths_of = {}
            for path in itertools.product(range(len(labels)), repeat=count):
                paths_of.setdefault(between.join(labels[state] for state in path), []).append(list(path))
            texts = {between.join(each) for size in range(1, 5) for each in itertools.product("ab", repeat=size)}
            for text in sorted(texts | paths_of.keys()):
                first, *others = paths_of.get(text, [None])
                with pytest.raises(Ambiguous) if others else contextlib.nullcontext():
                    assert split_names(text, labels, count, gap) == first and not others


def test_a_base_forces_numbers():
    assert states_of(paths("[1, 2, 4]", [problem()], base=1)[0]) == [0, 1, 3]
    assert states_of(paths("2 1 1", [problem(states=["1", "2"])], base=1)[0]) == [1, 0, 0]
    assert "the numbers 1 to 4" in paths("x", [problem()], base=1)[0].unreadable


def test_two_steps_need_a_header_above_their_numbers():
    assert [states_of(paths(text, [problem(2)])[0]) for text in ("0 1\n1 0", ",0\n0,1\n1,0")] == [[0, 1, 1, 0], [1, 0]]


def test_one_case_from_python_may_have_any_heading():
    assert states_of(answer_from_value("Case #7: 0 1 2", problem())) == [0, 1, 2]
    assert answer_from_value("Case #7: 0 1 2\nCase #8: 0 1 2", problem()).unreadable


A, B, C = [0, 1], [1, 0], [1, 1]


@pytest.mark.parametrize(
    ("text", "possible", "expected"),
    [
        ("0 1\n1 0\n1 1", "yyy", [A, B, C]),
        ("0 1\n\n1 0\n1 1", "ynn", [A, B, C]),
        ("0\n1\n\n1\n0\n\n1 1", "yyy", [A, B, C]),
        ("Path: 0\n1\nPath:\n\n1\n\n0\nPath: 1 1", "yyy", [A, B, C]),
        ("# a\n0 1\n# b\n1 0", "yy", [A, B]),
        ("paths =\n\n0 1\n1 0", "yy", [A, B]),
        ("[[0, 1],\n [1, 0]]", "yy", [A, B]),
        ("[[[0], [1]], [[1], [0]]]", "yy", [A, B]),
        ("[[], [1, 0]]", "ny", [[], B]),
        ("Columns 1 and 2\n0 1\n1 0", "yy", [A, B]),
        ("Column 1\n0\nColumn 2\n1\n1 0", "yy", [A, B]),
        ("0 1]\n1 0", "yy", [None, B]),
        ("[0,\n1]\n(1,\n0)", "yy", [A, B]),
        ("x [[0, 1], [1, 0]]", "yy", [None, []]),
        ("1 0\n1 1", "nyy", [[], B, C]),
        ("1\n0\n\n1 1", "ynyn", [B, [], C, []]),
        ("0 1\n1 0", "nny", [[], [], None]),
        ("0 1", "nn", [A, []]),
        ("0 1\n1 0\n1 1", "yy", [A, None]),
        ("Case 3: 1 1\nCase 1: 0 1", "yyy", [A, [], C]),
        ("Case 1: 0 1\nCase 3: 1 1", "yy", [A, None]),
        ("Case 1: 1 0\nCase 0: 0 1", "yy", [A, B]),
        ("Case 1: 0 1\nCase 2: 1 0\nCase 1: 1 1", "yyy", [A, B, C]),
        ("Case 0: 0 1\nCase 1: 1 0\nCase 0: 1 1", "yyy", [A, B, C]),
        ("Case 2: 0 1\nCase 2: 1 0", "yy", [None, None]),
        ("Case 1: 0 1\nCase 3: 1 0\nCase 1: 1 1", "yyy", [None, None, None]),
        ("Path:\nPath: 0 1\nPath: 1 0", "yy", [None, B]),
        ("0 1\n\nPath:\n\n1 0", "yy", [A, B]),
        ("Path: 0\n1\n\nq =\n\n1\n\n0", "yy", [A, B]),
        ("0\n1\n\n1\n0", "ny", [A, B]),
        ("Case 2: 0 1\nCase 1: 1 0\nCase 2: 1 1", "yyy", [None, None, None]),
        ("0 1\nPath:\n\n1 0", "yy", [A, B]),
        ("\n0 1\n\n1 0", "yy", [A, B]),
        ("Path: 0 1\nPath:\nPath: 1 0", "yy", [A, None]),
        ("[[[0, 1]], [[1, 0]]]", "yy", [A, B]),
        ("((0, 1), (1, 0))", "yy", [A, B]),
        ("case2\t0\t2\t1", "yy", [None, C]),
    ],
)
def test_cases(text, possible, expected):
    answers = paths(text, [problem(2)] * len(possible), [letter == "y" for letter in possible])
    assert list(map(states_of, answers)) == expected


def test_names_that_are_brackets_do_not_join_lines():
    assert list(map(states_of, paths("(((\n.)", [problem(2, [*"(.)"])] * 2))) == [[0, 0, 0], [1, 2]]
    assert list(map(states_of, paths('["a(", "b"]\n["b", "b"]', [problem(2, ["a(", "b"])] * 2))) == [A, C]


@pytest.mark.parametrize(
    ("text", "counts", "expected"),
    [
        ("0 1\n1 0\n1 1", [2, 1], [[A, B], [C]]),
        ("0 1\n\n1 0\n1 1", [2, 1], [[A], [B, C]]),
        ("[[0, 1], [1, 0], [1, 1]]", [2, 1], [[A, B], [C]]),
        ("[[[0, 1]], [[1, 0], [1, 1]]]", [2, 2], [[A], [B, C]]),
        ("[[0, 1], [1, 0]]\n[1, 1]", [3, 1], [[A, B], [C]]),
        ("[]\n0 1\n1 0", [0, 2], [[], [A, B]]),
        ("0 1\n1 0", [0, 2], [[], [A, B]]),
        ("a b\nb a\nb b", [2, 0, 1], [[A, B], [], [C]]),
        ("a b\n\nb a\nb b", [2, 1], [[A], [B, C]]),
        ("a b\n\nb a\n\nb b", [2, 1], [[A, B], [C]]),
    ],
)
def test_lists(text, counts, expected):
    answers = read_lists(text.encode(), [problem(2, ["a", "b"])] * len(counts), counts, Json(), None)
    assert [list(map(states_of, answer.entries)) for answer in answers] == expected


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("Log-likelihood is -5.25.", Fraction(-21, 4), "set aside the words 'Log-likelihood is'"),
        ("log10 P = 0,25 nats", Fraction(1, 4), "the title 'log10 P ='; set aside the words 'nats'"),
        ('"0,25"', Fraction(1, 4), ""),
        ("[1] -Inf", -math.inf, ""),
        ('[1] "It is 0.25"', Fraction(1, 4), "the words 'It is'"),
        ('"1 / 4"', Fraction(1, 4), ""),
        ("e^1 2", "found 2", ""),
        ("Infinity", math.inf, ""),
        ("0,25 0,5", "expected one number, found 2", ""),
        ("[0,25]", "found 2", ""),
        ("1,250", "could mark decimals or thousands", ""),
        ("minus - 5", "'-' is not a number", ""),
        ("5 x10", "'x10' is not a number", ""),
        ("log(0.25)", "'log(0.25)' is not a number", ""),
        ("run 1: 0.25", "'1:' is not a number", ""),
        ("no total", "found 'no total'", ""),
        ("", "found none", ""),
        ("[0.25", "never closed", ""),
    ],
)
def test_totals(text, expected, note):
    (answer,) = read_totals(text.encode(), 1, is_log=False)
    check(answer, answer.value, expected, note)


@pytest.mark.parametrize(
    ("text", "is_log", "cut", "last_digit"),
    [
        ("0.46", False, "5e-3", "1e-2"),
        ("0.5", False, "5e-7", "0.1"),
        ("12.0", False, "5e-5", "0.1"),
        ("12.00", False, "5e-3", "0.01"),
        ("1234567", False, "0.5", "1"),
        ("4.6E-30", False, "5e-32", "1e-31"),
        ("0.00e9", False, "5e-9", "0.01"),
        ("0.00e-1", False, "5e-10", "0.001"),
        ("146.5%", False, "5e-4", "1e-3"),
        ("1234%", False, "5e-3", "1e-2"),
        ("102%", False, "5e-3", "1e-2"),
        ("100.0%", False, "5e-4", "1e-3"),
        ("12%", False, "5e-3", "1e-2"),
        ("100%", False, "5e-3", "1e-2"),
        ("4%", False, "5e-8", "1e-2"),
        ("1/3", False, "0", "0"),
        ("-0.01", True, "5e-3", "0.01"),
        ("-123.4", True, "5e-4", "0.1"),
        ("-1234.5", True, "0.05", "0.1"),
        ("-1234.0", True, "5e-3", "0.1"),
        ("e^-0.01", False, "5e-3", "0.01"),
    ],
)
def test_what_printing_cuts_from_a_total(text, is_log, cut, last_digit):
    (answer,) = read_totals(text, 1, is_log)
    assert (answer.cut, answer.last_digit, answer.is_power) == (Fraction(cut), Fraction(last_digit), "^" in text)


ROWS = [[0.25, 0.75], [0.5, 0.5]]
BARE, SWAPPED = "0.25 0.75\n0.5 0.5", "0.75 0.25\n0.5 0.5"


@pytest.mark.parametrize(
    ("labels", "text", "expected", "note"),
    [
        ("a b", f"# b,a\n{SWAPPED}", ROWS, ""),
        ("a b", f"# run\n# B A\n{SWAPPED}", ROWS, "the title '# run'"),
        ("a b", f"# rows are steps\n{BARE}", ROWS, "the title '# rows are steps'"),
        ("a b", f"# x y\n{BARE}", "its header has 'x', no state", ""),
        ("a b", f"# of b only\n{BARE}", "neither a row nor a label for each column", ""),
        ("a b", "# t b a\n0 0.75 0.25\n1 0.5 0.5", ROWS, ""),
        ("a b", "# t p_b p_a\n0 0.75 0.25\n1 0.5 0.5", ROWS, ""),
        ("a b", f"Title:\n# 0.5 0.5\n{BARE}", "its header has '0.5'", ""),
        ("a b", "#b,a\n" + SWAPPED, ROWS, ""),
        ("0 1", "# 0 1 0 1\n" + BARE, "neither a row nor a label", ""),
        ("a 1", f"x\n1 a\n{SWAPPED}", ROWS, "the title 'x'"),
        ("0 1", "#x y\n" + BARE, ROWS, "the header 'x y'"),
        ("a b", "#x y z\n" + BARE, ROWS, "the title"),
        ("a b", '"",0.25,0.75\n"",0.5,0.5', ROWS, ""),
        ("a b", "V2 V1\n" + SWAPPED, ROWS, ""),
        ("0 1", "V1 x\n" + BARE, ROWS, "the header 'V1 x'"),
        ("1 (", "(\t1\n" + SWAPPED, ROWS, ""),
        ("a (", "t\t(\ta\n0 0.75 0.25\n1 0.5 0.5", ROWS, ""),
        ("a (", "u\tt\t(\ta\n" + SWAPPED, "brackets do not match", ""),
        ("a_b b", "p_b p_a_b\n" + SWAPPED, ROWS, ""),
        ("a 1", "a 0.25 0.5\n1 0.75 0.5", "'a' is not a number", ""),
        ("a b", "0 0.25 0.75\n1 0.5", "row 1 has 2 numbers, and row 0 has 3", ""),
        ("a b", "0 0.25 0.75", [[0, 0.25, 0.75]], ""),
        ("a b", "x y", "'x' is not a number", ""),
        ("0 1", "x y\n0.25 0.75", [[0.25, 0.75]], "the header 'x y'"),
        ("0 1", "0 1\n0 0.25 0.75\n0.5 0.5", "may be a header or a row too many", ""),
        ("a b", "[[], [0.25, 0.75], [0.5, 0.5]]", "row 1 has 2 numbers, and row 0 has 0", ""),
        ("a b", '"0,25" "0,750"\n"\\n0.5" "1,500"', [[0.25, 0.75], [0.5, 1.5]], ""),
        ("a b", f"Run 7,,\n\nby me\nb a\n{SWAPPED}", ROWS, "the title 'Run 7'; set aside the title 'by me'"),
        ("a b", "x\n" * 5 + f"a b\n{BARE}", ROWS, "the title 'x'"),
        ("a b", "x\n" * 6 + f"a b\n{BARE}", "row 5 has 2 numbers", ""),
        ("a b", f"0.5 0.5\na b\n{BARE}", "row 1: 'a' is not a number", ""),
        ("a b", f"a\na b\n{BARE}", "row 0: 'a' is not a number", ""),
        ("0 1", "# t 1 0\n0 0.75 0.25\n1 0.5 0.5", ROWS, ""),
        ("0 1", f"# 1,0\n{SWAPPED}", ROWS, ""),
        ("0 1", f"# after 1 round\n{BARE}", ROWS, "the title"),
        ("0 1", f"x y\n{BARE}", ROWS, "set aside the header 'x y', and took the columns in their order"),
        ("0 1", f"0 1\n{BARE}", "may be a header or a row too many", ""),
        ("1 2", f"2 1\n{SWAPPED}", ROWS, ""),
        ("0 1", "t 1 0\n1 0.75 0.25\n2 0.5 0.5", ROWS, ""),
        ("0 1", "0 1\nt\n0 0.25 0.75\n1 0.5 0.5", ROWS, ""),
        ("a b", "b a\nt\n0 0.75 0.25\n1 0.5 0.5", ROWS, ""),
        ("a b", f"a a\n{BARE}", "its header repeats a state", ""),
        ("a b", "a 0.25 0.5\nb 0.75 0.5", "transpose it", ""),
        ("a b", "0 0.25 0.75\n2 0.5 0.5", [[0, 0.25, 0.75], [2, 0.5, 0.5]], ""),
        ("a b", '"","b","a"\n"1",0.75,0.25\n"2",0.5,0.5', ROWS, ""),
        ("[ ]", f"] [\n{SWAPPED}", ROWS, ""),
        ("a b", "0,25 0,75\n0,5 0,5", ROWS, ""),
        ("a b", "0,1\n1,0", [[0, 1], [1, 0]], ""),
        ("a b", "1,1\n1,0\n1,0", [[1, 1], [1, 0], [1, 0]], ""),
        ("a b", "[1,] 0.25 0.75\n[2,] 0.5 0.5", ROWS, ""),
        ("a b", "p: 0.25 0.75\n0.5 0.5", "row 1 has 2 numbers, and row 0 has 3", ""),
        ("a b", "0.25 0.75\n0.5 x", "row 1: 'x' is not a number", ""),
        ("a b", "0 0\n0 1e-999999999", "row 1: ", ""),
        ("a b", "0 1/4\n1/4 -inf", [[0, 0.25], [0.25, -math.inf]], ""),
        ("a b", "[[[0.25, 0.75], [0.5, 0.5]], [[1, 0]]]", "it has 2 arrays", ""),
        ("a b", "0.25 ... 0.75", "cut short", ""),
        ("a... b", f"a... b\n{BARE}", ROWS, ""),
    ],
)
def test_tables(labels, text, expected, note):
    (answer,) = read_tables(text.encode(), [Shape(2, labels.split())], [True])
    check(answer, answer.values.tolist(), expected, note)


def test_a_comma_that_may_be_either():
    (answer,) = read_tables(b"0,1\n1,1", [Shape(2, ["a"])], [True])
    assert "as a table with decimal commas, or as a table with commas between" in answer.unreadable


def test_totals_are_parted_by_their_numbers():
    answers = read_totals(b"first\nit is 0.5.\ne^2\n", 3, is_log=False)
    assert [answer.value for answer in answers] == [0.5, 2, None]


def test_tables_are_parted_by_their_rows_of_numbers():
    answers = read_tables(f"a b\n{BARE}\nb a\n{SWAPPED}".encode(), [Shape(2, ["a", "b"])] * 3, [True, False, True])
    assert [answer.values.tolist() for answer in answers] == [ROWS, [], ROWS]


def test_exact_cells_follow_their_columns():
    (answer,) = read_tables("b a\n1/3 0.10", [Shape(1, ["a", "b"])], [True])
    assert (answer.exact(0, 0), answer.exact(0, 1), answer.cut.tolist()) == (
        Fraction(1, 10),
        Fraction(1, 3),
        [[0.005, 0]],
    )
    frame = pd.DataFrame([[Fraction(1, 3), 0.5]], columns=["b", "a"])
    assert table_from_value(frame, Shape(1, ["a", "b"])).values.tolist() == [[0.5, 1 / 3]]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("0.25 0.7500", [4, 4]),
        ("0.5 1.0", [6, 5]),
        ("0.5 1e-30", [6, 30]),
        ("0.123 0.0456", [3, 4]),
        ("1.10e-01 2.21e-03", [3, 5]),
        ("1.25e-9 0", [11, 8]),
        ("0.125 0", [3, 3]),
        ("0.00 0.00", [None, None]),
        ("0.50 0.00", [2, 2]),
        ("12.25 123.5", [2, 2]),
        ("0.25 1/3", [2, None]),
        ("0.25 nan", [2, None]),
        ("9.999e-01 1.000e-04", [4, 4]),
        ("9.9990e-01 1.0000e-04", [5, 5]),
        ("0.12 1.2345678901e-10", [8, 20]),
        ("0.25 1.25e-310", [3, 300]),
        ("a b\n0.25 0.1234", [2, 4]),
        ("[,1] [,2]\n[1,] 0.25 0.1234", [2, 4]),
        ("a b\n0.0 0.1234", [4, 4]),
    ],
)
def test_what_printing_cuts_from_a_table(text, places):
    (answer,) = read_tables(text, [Shape(1, ["a", "b"])], [True])
    expected = [0 if last is None else 10.0**-last / 2 for last in places]
    assert answer.cut[0].tolist() == pytest.approx(expected, rel=1e-9, abs=0)


def test_a_long_table():
    rows = np.random.default_rng(0).random((5000, 2)).round(3)
    text = "\n".join(f"{a:.3f} {b:.3f}" for a, b in rows) + f"\n1/{10**99} 0.001"
    (answer,) = read_tables(text, [Shape(5001, ["a", "b"])], [True])
    assert np.array_equal(answer.values[:-1], rows) and np.allclose(answer.cut[:-1], 5e-4) and answer.cut[-1, 0] == 0


def test_the_user_is_told_in_a_report_and_beside_json(cli, write):
    file = write({"start": [1], "transition": [[1]], "likelihoods": [[1]]})
    assert cli("diff", file, "-", stdin="Path: 0").out == "case 1: optimal\n  note: set aside the title 'Path:'\n"
    assert "case 1: set aside the title 'Path:'" in cli("diff", file, "-", "--json", stdin="Path: 0").err


def test_a_header_above_one_row_may_be_a_row():
    (answer,) = read_tables("0 1\n0.25 0.75", [Shape(1, ["0", "1"])], [True])
    assert "may be a header or a row too many" in answer.unreadable
