"""The contest protocols, and validate."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from problems import EXAMPLES, NO_PATH, TIED

WEATHER = EXAMPLES / "weather.in"
PREFIXES = ["ok ", "wrong answer ", "wrong output format ", "FAIL "]
OUTPUTS = [
    ("0 1\n", 0),
    ("\n0\r\n\t1", 0),
    ("1 1", 1),
    ("0 0", 1),
    ("0 2", 1),
    ("0 -1", 1),
    ("", 2),
    ("0", 2),
    ("0 1 1", 2),
    ("0 x<", 2),
    ("0 1.0", 2),
    ("0 01", 2),
    ("[0, 1]", 2),
    ("0 \ufeff1", 2),
]


@pytest.mark.parametrize(("output", "status"), OUTPUTS)
def test_testlib(cli, write, output, status):
    files = WEATHER, write(output, "output"), write("0 1", "answer")
    result = cli("judge", "testlib", *files)
    assert (result.status, result.out, result.err.startswith(PREFIXES[status])) == (status, "", True)
    assert cli("judge", "testlib", *files, "report") == (status, "", "")
    assert PREFIXES[status] + Path("report").read_text() + "\n" == result.err
    assert cli("judge", "testlib", "--format", "weather", *files, "report", "-appes").status == status
    xml = ElementTree.parse("report").getroot()
    assert (xml.tag, xml.get("outcome")) == ("result", ["accepted", "wrong-answer", "presentation-error"][status])
    assert PREFIXES[status] + xml.text + "\n" == result.err


def test_testlib_blames_the_right_party(cli, write):
    good, bad = write("0 1", "good"), write("1 1", "bad")
    assert cli("judge", "testlib", WEATHER, "missing", good).status == 2
    assert cli("judge", "testlib", "--tie", "any", WEATHER, bad, bad).status == 0
    for arguments in (
        [WEATHER, good, bad],
        [WEATHER, good, "missing"],
        [bad, good, good],
        [WEATHER, good],
        ["--nope", WEATHER, good, good],
        ["--tie", "x"],
    ):
        result = cli("judge", "testlib", *arguments)
        assert (result.status, result.out, result.err.startswith("FAIL ")) == (3, "", True)
    assert cli("judge", "testlib", WEATHER, good, bad, "report", "-appes").status == 3
    assert 'outcome = "fail"' in Path("report").read_text()


@pytest.mark.parametrize(("output", "status"), OUTPUTS)
def test_kattis(cli, write, tmp_path, output, status):
    assert cli("judge", "kattis", WEATHER, write("", "empty.ans"), tmp_path, stdin=output) == (
        43 if status else 42,
        "",
        "",
    )
    assert Path("judgemessage.txt").read_text().startswith(PREFIXES[status])


def test_kattis_trouble_is_neither_42_nor_43(cli, write):
    assert cli("judge", "kattis", write("junk"), write("", "empty.ans"), "./", stdin="0 1").status == 2
    assert cli("judge", "kattis", WEATHER, WEATHER, "missing/", stdin="0 1").status == 2


def test_names_in_a_contest(cli, write):
    def statuses(problem, *outputs):
        return [
            cli("judge", "testlib", problem, write(output, "output"), write(outputs[0], "answer")).status
            for output in outputs
        ]

    rosalind = write("yx\n--\nx y\n--\nA B\n--\nA B\nA .5 .5\nB .5 .5\n--\nx y\nA 1 0\nB 0 1")
    assert statuses(rosalind, "BA", "AB", "BC", "B?", "B", "BAA", "B A") == [0, 1, 1, 2, 2, 2, 2]
    assert statuses(
        write([{**TIED, "states": ["very hot", "hot"]}] * 2), "very hot hot hot hot", "hot hot hot cold", "hot"
    ) == [0, 1, 2]


@pytest.mark.parametrize(
    ("format_name", "text", "violation"),
    [
        ("weather", "1 1 1 1 0 0.3 0", None),
        ("weather", "1 1001 1 1" + " 0" * 1001 + " 1 1", "1,001 steps, but at most 1,000"),
        ("weather", "1 1 1 101 0 1" + " 0" * 101, "101 symbols"),
        ("girlfriend", "1 2 100 100 100 0 1 1", None),
        ("girlfriend", "1 2 100 100 100 0 1 2", "no path is possible"),
        ("girlfriend", "1 2 100 100 50 49 1 1", "row 1 of emission sums to 99%"),
        ("girlfriend", "1 2 100 100 50.5 49.5 1 1", "not a whole percent"),
        ("forecast", "2 .5 .5 .5 .5 .5 .5 .5 .5 1 0\n1\n0", "start has a zero"),
        ("forecast", "1 1 1 1.0000001\n1\n0", "start sums to 100.00001%"),
        ("rosalind", "x\n--\nx y\n--\nA\n--\nA\nA 1\n--\nx y\nA 0.501 0.5", None),
        ("rosalind", "x\n--\nx y\n--\nA\n--\nA\nA 1\n--\nx y\nA 0.51 0.5", "sums to 101%"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_validate(cli, format_name, text, violation):
    result = cli("validate", "-", "--format", format_name, stdin=text)
    assert (result.status, (violation or "valid") in result.out) == (bool(violation), True)
    assert cli("validate", "--kattis", "--format", format_name, stdin=text).status == (43 if violation else 42)


def test_validate_warns_of_what_scanf_cannot_read(cli):
    for text in (
        WEATHER.read_text().replace("0.2", "1/5"),
        WEATHER.read_text().encode("utf-16"),
        "1\n1.0\n1.0\n1.0\n1 1",
    ):
        result = cli("validate", stdin=text)
        assert (result.status, "contestants' programs" in result.err) == (0, True)


def test_an_impossible_case_is_accepted_with_a_warning(cli, write):
    answer = write("0 0", "answer")
    assert cli("judge", "testlib", write(NO_PATH), answer, answer) == (
        0,
        "",
        "ok 1 case (warning: case 1 has no possible path)\n",
    )


def test_validate_what_cannot_be_read(cli):
    assert (cli("validate", "-", stdin="junk").status, cli("validate", "-", "--kattis", stdin="junk").status) == (2, 43)


@pytest.mark.parametrize(("output", "status"), [("\ufeff0 1", 0), ("\ufeff1 1", 1), ("\ufeff\ufeff0 1", 2)])
def test_testlib_skips_one_byte_order_mark(cli, write, output, status):
    assert cli("judge", "testlib", WEATHER, write(output, "output"), write("0 1", "answer")).status == status


@pytest.mark.parametrize("place", range(6))
def test_testlib_takes_a_testset_and_a_group_anywhere(cli, write, place):
    for output, status in ("0 1", 0), ("1 1", 1):
        arguments = [WEATHER, write(output, "output"), write("0 1", "answer"), "report", "-appes"]
        arguments[place:place] = ["--testset", "tests", "--group", ""]
        assert cli("judge", "testlib", *arguments) == (status, "", "")


@pytest.mark.parametrize(
    "flags",
    ["case_sensitive", "--float_tolerance 1e-6 -x -1 -h -whitespace", "space_change_sensitive float_tolerance 9"],
)
def test_kattis_flags_change_no_verdict(cli, flags):
    def status(output, *more):
        return cli("judge", "kattis", WEATHER, WEATHER, "./", *flags.split(), *more, stdin=output).status

    assert [status("0 1"), status("1 1"), status("1 0"), status("1 1", "--tie", "any")] == [42, 43, 43, 42]
    assert status("0 1", "--tolerence", "1") == 2


@pytest.mark.parametrize(
    ("format_name", "text", "reason"),
    [
        ("weather", "1 1 1 1 0 1 7", "emission has the value 7"),
        ("weather", "1 1 1 1 0 1 1.00000000000000000001", "a probability is at most 1"),
        ("weather", "1 1 1 1 0 1\n1/3", "line 2, case 1: expected row 1, column 1 of the emission matrix: '1/3'"),
        ("weather", "1 1 1 1 0 1 0,5", "not a plain decimal"),
        ("weather", "1 1 1 1 0.0 1 1", "found '0.0'"),
        ("weather", "\ufeff1 1 1 1 0 1 1", "0xef"),
        ("weather", "Sample Input\n1 1 1 1 0 1 1", "found 'Sample'"),
        ("girlfriend", "1 1 100 1e2 100 1 1", "not a plain integer"),
        ("forecast", "1 1 1 1\n1\n", "expected the final 0"),
        ("forecast", "1 1 1 1\n1\n0\n1", "after the final 0"),
        ("rosalind", "x\n--\nx y\n--\nA\n--\nA\nA 1\n--\nx y\nA 1/2 0.5", "line 11: '1/2'"),
    ],
)
def test_a_kattis_input_must_be_what_the_statement_says(cli, format_name, text, reason):
    result = cli("validate", "--kattis", "--format", format_name, stdin=text)
    assert (result.status, reason in result.out + result.err) == (43, True)
