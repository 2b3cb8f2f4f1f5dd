"""Whatever the states are called, what solve prints reads back, and a text with two readings never passes."""

import itertools
import random

import pytest
from effort import sample

from hmm_verify import oracle
from hmm_verify.oracle.formats.path.spelling import NOTHING, SPACES, Ambiguous, split_names

WEATHER = ["light", "rain", "light rain"]
AWKWARD = [*WEATHER, *".()[]\"',;\\ 012", "Case 1:", "Case", "1:", "...", "[1]", "[2]", '["0"]', "->", "array(", "0 1"]
ODD_CHARACTERS = "\0\t\n\r\x1b\x85\xa0\u2028\ufeff\u0301\U000e0001#:=_/-ßİ热😀"


def as_read(name):
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name).strip()


def forcing(names, path):
    """A problem in which only this path is possible, so that no misreading can be optimal. A count gives no names."""
    size = names if isinstance(names, int) else len(names)
    likelihoods = [[int(state == wanted) for state in range(size)] for wanted in path]
    tables = {"start": [1] * size, "transition": [[1] * size] * size, "likelihoods": likelihoods}
    return tables if isinstance(names, int) else {**tables, "states": names}


def random_name(dice):
    anything = [*ODD_CHARACTERS, *(chr(dice.randrange(limit)) for limit in [0x80, 0x800, 0xD800] * 7)]
    spelt = (dice.choices("ab ", k=dice.randint(1, 4)), dice.choices(anything, k=dice.randint(1, 3)))
    return dice.choice([dice.choice(AWKWARD), *map("".join, spelt)])


def random_case(dice):
    names = [*{as_read(name): name for name in (random_name(dice) for _ in range(dice.randint(1, 5)))}.values()]
    path = dice.choices(range(len(names)), k=dice.randint(1, 5))
    return forcing(dice.choice([names, names, names, len(names)]), path)


@pytest.fixture
def reads_back(cli, write):
    def printed(content, n_cases=1):
        problem = write(content)
        answer = write(cli("solve", problem).out, "answer")
        verdicts = [case["verdict"] for case in cli("diff", problem, answer, "--json").json["cases"]]
        assert verdicts == ["optimal"] * n_cases
        assert "The answer: optimal" in cli("explain", problem, answer, "--case", n_cases).out
        assert cli("judge", "testlib", problem, answer, answer).status == 0
        return answer.read_text(encoding="utf-8")

    return printed


@pytest.mark.parametrize(
    "problems",
    [
        [forcing(WEATHER, [0, 1, 2]), forcing(WEATHER, [0]), forcing(WEATHER, [1])],
        [forcing([*".()[]"], [3, 1, 0]), forcing([*".()[]"], [2, 4])],
        [forcing(["Case 1:", "a"], [0, 1])] * 2,
        [forcing(['["0"]', "0", " "], [state]) for state in range(3)],
        [forcing(["a b", "a  b"], [0, 1])],
        *([random_case(dice) for _ in range(dice.randint(1, 3))] for dice in map(random.Random, sample(range(60)))),
    ],
)
def test_what_solve_prints_reads_back(reads_back, problems):
    reads_back(problems, len(problems))


def test_names_are_listed_only_where_they_must_be(reads_back):
    assert reads_back(forcing(WEATHER, [0, 1])) == "light rain\n"
    assert reads_back(forcing(WEATHER, [2, 2])) == "light rain light rain\n"
    assert reads_back(forcing(WEATHER, [0, 1, 2])) == '["light", "rain", "light rain"]\n'
    assert reads_back(forcing([*".()[]"], [3, 1, 0, 2, 4])) == "[ ( . ) ]\n"


@pytest.mark.parametrize(("observed", "printed"), [("xy", '["A", "AA"]\n'), ("xx", "AA\n"), ("yy", "AAAA\n")])
def test_names_that_run_together(reads_back, observed, printed):
    text = f"{observed}\n--\nx y\n--\nA AA\n--\nA AA\nA .5 .5\nAA .5 .5\n--\nx y\nA 1 0\nAA 0 1"
    assert reads_back(text) == printed


@pytest.mark.parametrize("best", [[0, 1], [2, 3]])
@pytest.mark.parametrize("text", ["a b c", "a\tb\nc", "[a b c]", "Case 1: a b c"])
def test_two_readings_never_pass(cli, write, best, text):
    problem = write(forcing(["a b", "c", "a", "b c"], best))
    result = cli("diff", problem, "-", stdin=text)
    assert (result.status, "more than one way" in result.out) == (1, True)
    assert cli("judge", "kattis", problem, problem, ".", stdin=text).status == 43


def test_a_contest_takes_no_list_where_names_would_do(cli, write):
    problem = write(forcing(WEATHER, [0, 1]))
    outputs = '["light", "rain"]', "light\nrain"
    assert [cli("judge", "kattis", problem, problem, ".", stdin=output).status for output in outputs] == [43, 42]


def test_dot_bracket_notation():
    problem = oracle.Problem(**forcing([*".()[]"], [1, 3, 0, 2, 4]))
    assert [oracle.diff(problem, text).accepted for text in ("([.)]", "([.])", "[([.)]]")] == [True, False, False]
    assert oracle.diff(problem, repr([*"([.)]"])).accepted
    assert oracle.diff(problem, "([[.)]").verdict == "malformed"


def test_splitting_agrees_with_trying_every_path():
    for dice in map(random.Random, range(200)):
        between, gap = dice.choice([(" ", SPACES), ("", NOTHING)])
        labels = sorted({between.join(dice.choices("ab", k=dice.randint(1, 3))) for _ in range(dice.randint(1, 4))})
        check_splitting(between.join(dice.choices(labels, k=dice.randint(1, 4))), labels, between, gap)


def check_splitting(text, labels, between, gap):
    for count in range(1, 5):
        paths = itertools.product(range(len(labels)), repeat=count)
        fitting = [list(path) for path in paths if between.join(labels[state] for state in path) == text]
        if len(fitting) > 1:
            with pytest.raises(Ambiguous):
                split_names(text, labels, count, gap)
        else:
            assert split_names(text, labels, count, gap) == (fitting[0] if fitting else None)
