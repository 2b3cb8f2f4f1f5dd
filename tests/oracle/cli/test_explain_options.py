"""`explain` for someone who compares their own table with ours."""

import itertools
import math
import random
import shlex
import sys
import tracemalloc
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from effort import long_run
from problems import EXAMPLES, NO_PATH

from hmm_verify import oracle
from hmm_verify.exact.best import bound
from hmm_verify.exact.kernels import sweep
from hmm_verify.oracle.judging.path import explanation

PYTHON = shlex.quote(sys.executable)
ALIGNMENT = {
    "states": ["-", "a", "b"],
    "targets": [1, 1, 2],
    "likelihoods": [[1, 5, 2], [3, 4, 1], [2, 2, 3], [1, 6, 2], [2, 1, 7]],
}


@pytest.mark.parametrize("flag", ["--latex", "--markdown"])
def test_a_worked_solution_is_of_the_chosen_case(cli, write, flag):
    file = write([{"start": ["0.5"], "transition": [[1]], "likelihoods": [[weight]]} for weight in ("0.2", "0.6")])
    lines = r"0.5 \times 0.2 = 0.1", r"0.5 \times 0.6 = 0.3"
    for number, expected in (1, [True, False]), (2, [False, True]):
        text = cli("explain", file, "--case", number, flag).out
        assert [line in text for line in lines] == expected


def random_model(n_states, n_steps, seed=0):
    dice = random.Random(seed)

    def rows(count):
        return [[dice.randrange(1, 1000) for _ in range(n_states)] for _ in range(count)]

    return {"start": rows(1)[0], "transition": rows(n_states), "likelihoods": rows(n_steps)}


def textbook_table(model):
    first, *later = model["likelihoods"]
    table = [[start * likelihood for start, likelihood in zip(model["start"], first, strict=True)]]
    for likelihoods in later:
        ways = [
            [value * row[j] for value, row in zip(table[-1], model["transition"], strict=True)]
            for j in range(len(first))
        ]
        table.append([max(way) * likelihood for way, likelihood in zip(ways, likelihoods, strict=True)])
    return table


def rows_of(text):
    return [line.split() for line in text.split("\n")]


def texts_in(file):
    return [element.text for element in ElementTree.parse(file).iter() if element.tag.endswith("text")]


def test_every_step_and_state_matches_the_textbook(cli, write):
    model = random_model(13, 70)  # several tables, and more states than a window has
    result, table = cli("explain", write(model), "--all", "--json").json, textbook_table(model)
    assert (result["steps"], result["states"]) == (list(range(70)), list(range(13)))
    assert result["exact_table"] == [[{"ratio": str(value), "exponent": "0"} for value in row] for row in table]
    assert result["log_table"] == [pytest.approx([math.log(value) for value in row], rel=1e-12) for row in table]


def test_a_late_window_has_logs_where_exact_values_are_too_long(cli, write):
    model = random_model(3, 400)
    result, table = cli("explain", write(model), "--step", 399, "--json").json, textbook_table(model)
    assert result["exact_table"] == [[None] * 3] * 8
    assert result["log_table"] == [pytest.approx([math.log(value) for value in row], rel=1e-12) for row in table[-8:]]

    values = cli("explain", write(model), "--step", 399).out.partition("Back-pointers")[0]
    last_cells = [row for row in rows_of(values) if row[:1] == ["0"]][-1]
    shown = [cell for cell in last_cells if cell != "*"][-1]
    assert float(Fraction(shown.lstrip("≈"))) == pytest.approx(table[-1][0] / max(table[-1]), rel=1e-5)


def test_logs(cli, write):
    model = {
        "log_start": [-1, "-inf"],
        "log_transition": [[-2, -3], [0, -1]],
        "log_likelihoods": [[0, 0], [-1.5, -0.5]],
    }
    rows = rows_of(cli("explain", write(model), "--log").out)
    assert ["0", "-1", "*", "-4.5", "*"] in rows
    assert ["1", "-inf", "-4.5", "="] in rows
    assert ["-2", "+", "-1.5", "=", "-3", "+", "-0.5"] in rows
    assert cli("explain", write(model), "--json").json["log_table"] == [[-1, None], [-4.5, -4.5]]


def test_a_solver_is_run(cli):
    command = f"{PYTHON} {shlex.quote(str(EXAMPLES / 'wrong_solver.py'))}"
    result = cli("explain", EXAMPLES / "drift.json", "--run", command, "--json")
    assert (result.status, result.json["answer"]["first_difference"]) == (0, 0)
    crash = cli("explain", EXAMPLES / "drift.json", "--run", f"{PYTHON} -c 'exit(\"broken\")'", "--svg", "why.svg")
    assert crash.status == 0
    assert "The answer: crashed" in crash.out
    assert "| broken" in crash.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-", "--run", "true"], "not both"), (["--all", "--step", 1], "not both"), (["--all"], "--step shows any part")],
)
def test_refusals(cli, write, arguments, message):
    problem = write(
        {"start": [1] * 11, "transition": [[1] * 11] * 11, "emission": [[1]] * 11, "observations": [0] * 10**4}
    )
    result = cli("explain", problem, *arguments, "--svg", "why.svg")
    assert (result.status, result.out, Path("why.svg").exists()) == (2, "", False)
    assert message in result.err


def test_other_cases_are_swept_only_if_an_answer_is_missing(cli, write, monkeypatch):
    swept, bounds_of = [], bound.bounds_of
    monkeypatch.setattr(bound, "bounds_of", lambda trellis: swept.append(trellis) or bounds_of(trellis))
    problem = write([NO_PATH, {"start": [1, 2], "transition": [[1, 1], [1, 1]], "likelihoods": [[1, 1]]}])
    assert "The answer: optimal" in cli("explain", problem, "-", "--case", 2, stdin="0 0\n1\n").out
    assert len(swept) == 1
    assert "The answer: optimal" in cli("explain", problem, "-", "--case", 2, stdin="1\n").out


def test_the_table_of_an_alignment_matches_every_string_of_labels(cli, write):
    best = {}
    for n_frames in range(1, 6):
        for labels in itertools.product(range(3), repeat=n_frames):
            tokens = [label for label, _ in itertools.groupby(labels) if label]
            if tokens == ALIGNMENT["targets"][: len(tokens)]:
                cell = n_frames - 1, 2 * len(tokens) - (labels[-1] != 0)
                weight = math.prod(ALIGNMENT["likelihoods"][frame][label] for frame, label in enumerate(labels))
                best[cell] = max(best.get(cell, 0), weight)
    result = cli("explain", write(ALIGNMENT), "--json").json
    assert [[int(cell["ratio"]) for cell in row] for row in result["exact_table"]] == [
        [best.get((frame, state), 0) for state in range(7)] for frame in range(5)
    ]
    assert result["path"] == [1, 1, 0, 1, 2]


def test_an_alignment_speaks_of_frames_and_tokens(cli, write):
    text = cli("explain", write(ALIGNMENT), "-", "--svg", "why.svg", stdin="a a a a b").out
    titles = [
        "blank before 0",
        "token 0: a",
        "blank before 1",
        "token 1: a",
        "blank before 2",
        "token 2: b",
        "last blank",
    ]
    grid = text.split("\n\n")[1].split("\n")[1:]
    assert [line.split("  ")[1] for line in grid] == ["frame", "answer", *titles]
    assert [each for each in texts_in("why.svg") if each in titles] == titles
    assert "do not collapse" in text
    assert "do not collapse" in " ".join(texts_in("why.svg"))

    text = cli("explain", write({**ALIGNMENT, "likelihoods": [[1, 1, 1]] * 3}), "--svg", "why.svg").out
    assert text.startswith("no path is possible: there are too few frames")
    assert "*" not in text
    assert "too few frames" in " ".join(texts_in("why.svg"))


def test_the_picture_of_ten_steps_is_whole_and_shows_the_weights(cli, write):
    model = {"start": [0.25, 0.75], "transition": [[0.9, 0.1], ["1/3", "2/3"]], "end": [0.35, 0.65]}
    problem = write({**model, "likelihoods": [[0.8, 0.02]] * 10})
    cli("explain", problem, "-", "--svg", "why.svg", stdin="0 0 0 0 0 0 0 0 1 0")
    texts = texts_in("why.svg")
    assert set(map(str, range(10))) <= set(texts)
    counts = {text: texts.count(text) for text in ("0.25", "0.9", "0.8", "0.1", "0.02", "1/3", "0.35", "2/3")}
    assert counts == {"0.25": 1, "0.9": 9, "0.8": 10, "0.1": 1, "0.02": 1, "1/3": 1, "0.35": 1, "2/3": 0}


def test_a_notebook_does_not_pay_for_the_table(monkeypatch):
    solution = oracle.solve(oracle.Problem(start=[1, 1], transition=[[1, 1], [1, 1]], likelihoods=[[1, 1]] * 30))
    monkeypatch.setattr(explanation, "forward_table", None)
    monkeypatch.setattr(sweep.BackwardSweep, "__init__", None)
    assert "tied branch" in solution._repr_svg_()


@long_run
def test_a_sparse_problem_is_never_made_dense(cli, write, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 1 << 12)
    n_states, n_steps = 3000, 1500
    arcs = [[state, min(state + stride, n_states - 1), stride] for state in range(n_states - 2) for stride in (1, 2)]
    start = [1] + [0] * (n_states - 1)
    problem = write({"start": start, "arcs": arcs, "columns": [0] * n_states, "likelihoods": [[1]] * n_steps})
    tracemalloc.start()
    result = cli("explain", problem, "--step", 1000, "--json").json
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n_states * n_steps / 2
    assert result["exact_table"][2][result["states"].index(2000)]["ratio"] == str(2**1000)


@pytest.mark.parametrize(("fatal_step", "shown"), [(0, 0), (20, 17), (40, 33)])
def test_with_no_path_the_window_is_where_the_last_one_dies(cli, write, fatal_step, shown):
    likelihoods = [[1] * 30 for _ in range(41)]
    likelihoods[fatal_step][25] = 0
    start = [int(state == 25) for state in range(30)]
    problem = write({"start": start, "arcs": [[state, state, 1] for state in range(30)], "likelihoods": likelihoods})
    result = cli("explain", problem, "--json").json
    assert result["steps"] == list(range(shown, shown + 8))
    if fatal_step:
        logs = [row[result["states"].index(25)] for row in result["log_table"]]
        assert logs == [0 if step < fatal_step else None for step in result["steps"]]
