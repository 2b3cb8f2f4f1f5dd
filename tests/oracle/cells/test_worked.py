"""What `explain` gives a teacher: decimals, back-pointers, the trellis, and worked solutions."""

import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from problems import ROOT

ICE_CREAM = ROOT / "examples/class/ice-cream.json"
HOSTILE = {
    "states": [r"\input{x} $&#_%^~", "[雨] <b>*é*|`"],
    "symbols": ["a}--b"],
    "start": ["1/3", "2/3"],
    "transition": [["1/3", "2/3"], ["1/2", "1/2"]],
    "emission": [[1], [1]],
    "observations": [0, 0],
}


def rows_of(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("task", ["path", "viterbi"])
def test_decimals_and_back_pointers(cli, task):
    rows = rows_of(cli("explain", ICE_CREAM, "--task", task).out)
    assert {"hot 0.32 * 0.0384 0.0128 *", "cold 0.02 0.064 * 0.0032", "hot - hot cold"} <= set(rows)
    pointers = cli("explain", ICE_CREAM, "--task", task, "--json").json["back_pointers"]
    assert pointers == [[[], []], [[0], [0]], [[1], [1]]]


def test_fractions_stay_fractions_and_tied_pointers_are_all_shown(cli, write):
    problem = {"start": [1, 2], "transition": [["2/3", "1/3"], ["1/3", "2/3"]], "likelihoods": [[1, 1]] * 2}
    assert {"0 1 2/3", "0 - 0 or 1", "1 - 1"} <= set(rows_of(cli("explain", write(problem)).out))


def test_weights_are_shown_as_they_were_typed(cli, write):
    layout = ["--format", "K T start transition likelihoods"]
    for quarter, row in ("1/4", "0 1/4 * 1/16 *"), ("0.25", "0 0.25 * 0.0625 *"):
        in_json = write({"start": [1], "transition": [[1]], "likelihoods": [[quarter]] * 2})
        assert row in rows_of(cli("explain", in_json).out)
        assert row in rows_of(cli("explain", write(f"1 2 1 1 {quarter} {quarter}"), *layout, "--task", "viterbi").out)


def test_a_likelihood_of_zero_spares_the_working(cli, write):
    problem = write({"start": [1, 2], "transition": [[1, 1], [1, 1]], "likelihoods": [[1, 1], [0, 1]]})
    assert r"v_{1} = \max(\dots) \times 0 = 0$" in cli("explain", problem, "--markdown").out
    assert r"_{1} = (\dots) \times 0 = 0$" in cli("explain", problem, "--task", "total", "--markdown").out


def test_the_first_step_of_a_window_has_its_pointers(cli, write):
    problem = {"start": [1, 0], "transition": [[0, 1], [1, 0]], "likelihoods": [[1, 1]] * 100}
    window = cli("explain", write(problem), "--step", 52, "--json").json
    assert (window["steps"][0], window["back_pointers"][0]) == (50, [[1], []])


def test_the_trellis_has_the_values_in_its_cells(cli):
    cli("explain", ICE_CREAM, "--task", "forward", "--svg", "trellis.svg")
    texts = {element.text for element in ElementTree.parse("trellis.svg").iter()}
    assert {"0.32", "0.02", "0.0404", "0.069", "0.023496", "0.005066", "0.6×0.2"} <= texts


@pytest.mark.parametrize(
    ("task", "line"),
    [
        (
            "path",
            r"\max(0.32 \times 0.6, 0.02 \times 0.5) \times 0.2 = \max(0.192, 0.01) \times 0.2 = 0.0384$, from hot",
        ),
        ("path", "The path is: hot, cold, hot."),
        ("total", "0.023496 + 0.005066 = 0.028562"),
        ("backward", r"0.28 \times 0.6 \times 0.2 + 0.25 \times 0.4 \times 0.5 = 0.0336 + 0.05 = 0.0836"),
        ("posteriors", r"\dfrac{0.0404 \times 0.28}{0.028562} \approx 0.396051"),
        ("filtering", r"\dfrac{0.32}{0.34} \approx 0.941176"),
        ("log-viterbi", r"-0.223144 - 0.916291 \approx -1.13943"),
    ],
)
def test_each_maximum_and_sum_is_written_out(cli, task, line):
    assert line in cli("explain", ICE_CREAM, "--task", task, "--markdown").out
    assert line in cli("explain", ICE_CREAM, "--task", task, "--latex").out


def test_names_stay_text_in_markdown(cli, write):
    text = cli("explain", write(HOSTILE), "--markdown").out
    assert r"| \\input\{x\} \$\&\#\_\%\^\~ |" in text and r"| \[雨\] \<b\>\*é\*\|\` |" in text


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and poppler")
def test_the_latex_compiles_and_names_stay_text(cli, write):
    Path("worked.tex").write_text(cli("explain", write(HOSTILE), "--task", "posterior-path", "--latex").out)
    subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "worked.tex"], check=True, capture_output=True)
    page = subprocess.run(["pdftotext", "worked.pdf", "-"], capture_output=True, text=True).stdout
    assert r"\input{x} $&#_%^~" in page and "[[U+96E8]] <b>*é*|" in page and "a}--b" in page


@pytest.mark.parametrize("flags", ["--latex --markdown", "--latex --json", "--markdown --step 1", "- --latex"])
def test_options_that_do_not_go_with_it(cli, flags):
    assert cli("explain", ICE_CREAM, *flags.split())[:2] == (2, "")
