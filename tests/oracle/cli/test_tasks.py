"""`--task` on each command, and answers as people print them."""

import json
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from problems import NO_PATH

# By hand: the paths rain rain, rain sun, sun rain and sun sun weigh 0.0336, 0.0504, 0.0012 and 0.0168.
MODEL = {
    "states": ["rain", "sun"],
    "start": [0.6, 0.4],
    "transition": [[0.8, 0.2], [0.3, 0.7]],
    "likelihoods": [[0.7, 0.1], [0.1, 0.6]],
}
UNNAMED = {key: value for key, value in MODEL.items() if key != "states"}
TABLE = np.array([[84, 18], [34.8, 67.2]]) / 102
TASKS = ["total", "log-total", "posteriors", "filtering", "posterior-path"]
ROSALIND = "xy\n--------\nx y\n--------\nA B\n--------\n\tA\tB\nA\t0.8\t0.2\nB\t0.3\t0.7\n--------\n\tx\ty\n"
ROSALIND += "A\t0.9\t0.1\nB\t0.4\t0.6\n"  # AA, AB, BA and BB weigh 0.036, 0.054, 0.006 and 0.084


@pytest.fixture
def judged(cli, write):
    def verdicts(answer, task, problem=MODEL):
        result = cli("diff", write(problem), "-", "--task", task, "--json", stdin=answer)
        return " ".join(case["verdict"] for case in result.json["cases"])

    return verdicts


@pytest.mark.parametrize("engine", ["filtered", "fraction"])
def test_solve(cli, write, engine):
    def solved(task, *flags):
        return cli("solve", write(MODEL), "--task", task, "--engine", engine, *flags)

    assert solved("total").out == "0.102\n" and "total 51/500 ≈ 0.102" in solved("total").err
    assert float(solved("log-total").out) == pytest.approx(np.log(0.102), rel=1e-15)
    assert solved("log-total", "--json").json["cases"] == [
        {"total": {"ratio": "51/500", "log": pytest.approx(-2.282782)}}
    ]
    assert solved("posteriors", "--json").json["cases"][0]["table"] == pytest.approx(TABLE)
    assert solved("filtering").out.startswith("rain\tsun\n0.913043478261\t0.0869565217391\n")
    assert solved("posterior-path").out == "rain sun\n"
    assert solved("posterior-path", "--json").json["cases"] == [{"path": [0, 1], "labels": ["rain", "sun"]}]


TINY = {"start": [1, 2], "transition": [[1, 0], [0, 1]], "likelihoods": [["1e-400", "3e-400"]] * 3}
FAR = {"start": [1, 0], "transition": [[1, 0], [0, 1]], "log_likelihoods": [[-3.14e100, 0]]}
ALIGNMENT = {"likelihoods": [[0.4, 0.1, 0.5, 0.1], [0.2, 0.3, 0.5, 0.1]] * 2, "targets": [2, 2]}
ODD_NAMES = {**MODEL, "states": ["light rain", "sun (1)"]}
NUMBER_NAMES = {**MODEL, "states": ["1", "0"]}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "problem", [UNNAMED, ALIGNMENT, TINY, FAR, ODD_NAMES, NUMBER_NAMES, [MODEL, NO_PATH, UNNAMED, TINY]]
)
def test_what_solve_prints_passes(cli, write, problem, task):
    file = write(problem)
    answer = write(cli("solve", file, "--task", task).out, "answer")
    assert cli("diff", file, answer, "--task", task).status == 0
    assert cli("judge", "testlib", "--task", task, file, answer, answer).status == 0
    assert cli("explain", file, answer, "--task", task, "--svg", "picture.svg").status == 0


@pytest.mark.parametrize(
    "text",
    [
        "0.823529 0.176471\n0.341176 0.658824",
        "\ufeff0.8235,0.1765\r\n0.3412,0.6588\r\n",
        "0,8235;0,1765\n0,3412;0,6588",
        "sun\train\n0.1765\t0.8235\n0.6588\t0.3412",
        '"","V1","V2"\n"1",0.8235,0.1765\n"2",0.3412,0.6588',
        "step,rain,sun\n0,0.8235,0.1765\n1,0.3412,0.6588",
        "          0         1\n0  0.823529  0.176471\n1  0.341176  0.658824",
        "          [,1]      [,2]\n[1,] 0.8235294 0.1764706\n[2,] 0.3411765 0.6588235",
        "           sun\n[1,] 0.1764706\n[2,] 0.6588235\n          rain\n[1,] 0.8235294\n[2,] 0.3411765",
        "tensor([[0.8235, 0.1765],\n        [0.3412,\n 0.6588]], dtype=torch.float64, grad_fn=<ExpBackward0>)",
        "[0.8235 0.1765; 0.3412 0.6588]",
        "8.235e-01 1.765e-01\n3.412e-01 6.588e-01",
        "14/17 3/17\n29/85 56/85",
        "Case #1:\n82.35% 17.65%\n34.12% 65.88%",
        str(TABLE),
        repr(TABLE[None].astype(np.float32).round(5)),
        json.dumps(TABLE.tolist(), indent=1),
        str([list(row) for row in TABLE]),
        str([[Fraction(14, 17), Fraction(3, 17)], [Fraction(29, 85), Fraction(56, 85)]]),
    ],
)
def test_tables_as_people_print_them(judged, text):
    assert judged(text, "posteriors") == "correct"
    assert judged(text, "filtering") == "wrong-value"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("sun rain\n0.8235 0.1765\n0.3412 0.6588", "wrong-value"),
        ("nan NaN\nNA null", "wrong-value"),
        ("0.8235 0.1765\n0.3412 inf", "wrong-value"),
        ("0.8235 0.1765 0.3412 0.6588", "malformed"),
        ("0.8235 0.1765\n0.3412", "malformed"),
        ("0.8235 0.1765\n0.3412 0.6588\n0.5 0.5", "malformed"),
        ("0.5 0.5\n0.8235 0.1765\n0.3412 0.6588", "malformed"),
        ("0 1\n0.8235 0.1765\n0.3412 0.6588", "malformed"),
        ("1 0\n0.1765 0.8235\n0.6588 0.3412", "malformed"),
        ("sun snow\n0.8235 0.1765\n0.3412 0.6588", "malformed"),
        ("[[0.8235 0.1765] [0.3412 0.6588]] 0.5", "malformed"),
        ("[[0.8235 0.1765] [0.3412 0.6588]", "malformed"),
        ("[[0.8235 0.1765] ... [0.3412 0.6588]]", "malformed"),
        (b"\xff\xfe\x00", "malformed"),
    ],
)
def test_tables_that_must_not_pass(judged, text, verdict):
    assert judged(text, "posteriors") == verdict
    assert judged(text, "posteriors", UNNAMED) != "correct" or "sun" in text  # with no names, a header says nothing


def test_totals_as_people_print_them(judged):
    for text in "-2.28278", "[1] -2.282782", "tensor(-2.2828)", "np.float64(-2.282782465697866)", "[-2.283]", "−2,2828":
        assert judged(text, "log-total") == "correct", text
    for text in "", "-2.28278 -2.28278", "minus - 2.28278", "-2,283", "-2.28278\n0":
        assert judged(text, "log-total") == "malformed", text


def test_several_cases(judged):
    two = [UNNAMED, UNNAMED]
    assert judged("0.102\n0.103\n", "total", two) == "correct wrong-value"
    assert judged("[1] 0.102\n[1] 0.102\n", "total", two) == "correct correct"
    assert judged("0.102\n", "total", two) == "correct malformed"
    assert judged("0.102\n0.102\n0.102", "total", two) == "correct malformed"
    rows, r = "0.8235 0.1765\n0.3412 0.6588\n", " [,1] [,2]\n[1,] 0.8235 0.1765\n[2,] 0.3412 0.6588\n"
    for one in rows, f"{TABLE}\n", f"a b\n{rows}", f"{rows}\n", r, f"{TABLE!r}\n":
        assert judged(one + one, "posteriors", two) == "correct correct", one


def test_a_long_fraction_is_cut_in_the_terminal_and_whole_in_json(cli, write):
    result = cli("solve", write(TINY), "--task", "total", "--json")
    assert Fraction(result.json["cases"][0]["total"]["ratio"]) == Fraction(1 + 2 * 27, 10**1200)
    assert "total 11/2000" in result.err and "≈ 5.5e-1199" in result.err and len(result.err) < 400


def test_states_count_from_the_problems_base(cli, write, judged):
    from_one = {**UNNAMED, "base": 1}
    assert cli("solve", write(from_one), "--task", "posterior-path").out == "1 2\n"
    assert judged("1 2", "posterior-path", from_one) == "optimal"
    report = cli("diff", write(from_one), "-", "--task", "posteriors", stdin="0.8235 0.1765\n0.3412 0.7").out
    assert ["first", "1", "2", "0.7"] in [line.split()[:4] for line in report.split("\n")]


def test_rosalind(cli, write, judged):
    assert cli("solve", write(ROSALIND), "--task", "total").out == "0.18\n"
    assert (
        cli("solve", write(ROSALIND), "--task", "posteriors").out == "A\tB\n0.5\t0.5\n0.233333333333\t0.766666666667\n"
    )
    assert judged("A\tB \n0.5\t0.5 \n0.2333\t0.7667\n", "posteriors", ROSALIND) == "correct"
    assert judged("BB", "posterior-path", ROSALIND) == "optimal"


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("0.8235 0.1765 0.3412 0.6588", 0),
        ("0.5 0.5 0.5 0.5", 1),
        ("nan nan nan nan", 1),
        ("[0.82 0.18] 0.34 0.66", 2),
        ("0.8235 0.1765 0.3412", 2),
        ("0.8235 0.1765 0.3412 0.6588 0", 2),
    ],
)
def test_judge(cli, write, tmp_path, output, status):
    files = write(MODEL), write(output, "output"), write("14/17 3/17 29/85 56/85", "answer")
    assert cli("judge", "testlib", "--task", "posteriors", *files).status == status
    kattis = cli("judge", "kattis", "--task", "posteriors", files[0], files[2], tmp_path, stdin=output)
    assert kattis.status == (43 if status else 42)


@pytest.mark.parametrize("task", TASKS)
def test_diff_without_an_answer_judges_our_own_floats(cli, write, task):
    assert cli("diff", write(MODEL), "--task", task).status == 0


@pytest.mark.parametrize("flags", [["--all"], ["--limit", "2"], ["--tie", "lex-max"]])
def test_flags_that_are_for_paths(cli, write, flags):
    result = cli("solve", write(MODEL), "--task", "total", *flags)
    assert (result.status, result.out) == (2, "")


def test_explain(cli, write):
    named = {**MODEL, "states": ["<rain>", "sun"]}
    result = cli(
        "explain", write(named), "-", "--task", "posteriors", "--svg", "p.svg", stdin="0.8235 0.1765\n0.3 0.6588"
    )
    rows = [line.split() for line in result.out.split("\n")]
    for row in ["<rain>", "0.42", "0.0348"], ["sun", "0.45", "1"], ["<rain>", "0.823529", "0.341176", "!"]:
        assert row in rows
    picture = list(ElementTree.parse("p.svg").getroot())
    assert "<rain>" in [element.text for element in picture]
    shades = [float(element.get("fill-opacity")) for element in picture if element.get("class") == "share"]
    assert shades == pytest.approx(0.8 * TABLE.ravel(), abs=1e-3)
    assert "-0.867500568" in cli("explain", write(MODEL), "--task", "log-total").out  # ln 0.42
    members = cli("explain", write(MODEL), "--task", "total", "--json").json
    assert np.exp(members["log_backward"]) == pytest.approx(np.array([[0.2, 0.45], [1, 1]]))
