"""Graphs as people meet them: how answers are read, and what solve, diff and explain say."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from hmm_verify import oracle

COSTS = np.array([[0.0, 1, 9], [9, 2, 9], [9, 9, 0]])  # the diagonal costs 2
WARP = oracle.from_dtw(COSTS)
WORDS = {
    "cost_edges": [["s", "m", 3, "new"], ["m", "e", 1, "york"], ["s", "e", 5, "new york"], ["m", "e", "inf", "<a>"]]
}
SILENT = {
    "states": ["M1", "M2", "D2", "M3"],
    "silent": ["D2"],
    "start": [1, 0, 0, 0],
    "transition": [[0, "0.7", "0.3", 0], [0, 0, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1]],
    "likelihoods": [["0.9", "0.5", 1, "0.2"], ["0.1", "0.5", 1, "0.8"]],
}


@pytest.mark.parametrize(
    "answer",
    [
        [(0, 0), (1, 1), (2, 2)],
        np.array([[0.0, 0], [1, 1], [2, 2]]),
        np.array([[[0, 0], [1, 1], [2, 2]]]),
        (np.arange(3), np.arange(3)),
        zip(range(3), range(3), strict=True),
        "0 0\n1 1\n2 2",
        "0,0 1,1 2,2",
        "Path: [(0, 0), (1, 1), (2, 2)]",
        repr(np.array([[0, 0], [1, 1], [2, 2]])),
    ],
)
def test_cells_are_read_in_the_usual_forms(answer):
    assert oracle.diff(WARP, answer).verdict == "optimal"


@pytest.mark.parametrize(
    ("answer", "report"),
    [
        ([0, 1, 2], "malformed: step 0 has 0, but a cell has 2 parts"),
        ([(0, 0), (True, True), (2, 2)], "malformed: step 1 has True"),
        ([(0, 0), (1, 1.5), (2, 2)], "malformed: step 1 has 1.5"),
        ({(0, 0), (1, 1), (2, 2)}, "malformed: expected a list or array of cells"),
        ("0 0 1 1 2 2 junk", "malformed"),
        ("[[0 0]\n ...\n [2 2]]", "malformed"),
        (None, "impossible: it is empty"),
        ([(0, 0), (2, 2)], "impossible: no edge allows (2, 2) at step 1; (0, 1), (1, 0) or (1, 1) could follow (0, 0)"),
        ([(0, 0), (1, 1)], "impossible: it ends after 2 steps, where no path does"),
        ([(0, 0), (1, 1), (2, 2), (2, 2)], "impossible: no edge allows (2, 2) at step 3; nothing can follow"),
        ([(0, 0), (0, 4), (2, 2)], "impossible: step 1 has (0, 4), which is no cell"),  # 4 is the place of (1, 1)
        ([(0, 0), (1, 1), (-1, -1)], "impossible: step 2 has (-1, -1)"),
    ],
)
def test_what_is_no_path_is_told_so(answer, report):
    assert str(oracle.diff(WARP, answer)).startswith(report)


def test_a_report_gives_costs_where_costs_were_given():
    assert str(oracle.diff(WARP, [(0, 0), (0, 1), (1, 1), (2, 2)])).splitlines()[:6] == [
        "suboptimal: 1 higher in cost than the best path, first differing at step 1",
        "the paths part at (0, 0) and meet again at (1, 1); steps count from 0",
        "  step  best    cost  |  step  answer  cost",
        "  1     (1, 1)  2     |  1     (0, 1)  1",
        "                      |  2     (1, 1)  2",
        "        in all  2     |        in all  3",
    ]
    best = oracle.solve(WARP).path
    assert oracle.diff(WARP, best, log_probability=-2)
    assert "the claim is the path's cost" in str(oracle.diff(WARP, best, log_probability=2))
    assert oracle.diff(WARP, np.array([best]), top=1) and not oracle.diff(WARP, best, top=1)
    assert "edge 3, from node m to node e, has cost inf" in str(oracle.diff(oracle.Problem(**WORDS), ["new", "<a>"]))


def test_a_transition_is_shown_with_the_segment_that_it_leads_to():
    scores = np.zeros((2, 1, 2))
    scores[1, 0, 1] = 3
    problem = oracle.from_segments(scores, log_transition=[[0, -1], [0, 0]], log_start=[0, -9])
    lines = str(oracle.diff(problem, [(0, 1, 0), (1, 2, 0)])).splitlines()
    assert lines[3].split("|")[0].split() == ["1", "(1,", "2,", "1)", "2"]
    assert oracle.score(problem, [(0, 1, 1), (1, 2, 1)]).log_probability == -6
    with pytest.raises(oracle.InputError, match="no segment of this problem"):
        oracle.score(problem, [(0, 2, 0)])


def test_what_solve_prints_reads_back_and_ambiguous_text_does_not(cli, write):
    problem = write([WORDS, SILENT, {"edges": [[0, 1, 1, None], [0, 1, "0.5", "x"]]}, {"edges": [[7, 8, 1]]}])
    assert cli("solve", problem).out == '["new", "york"]\nM1 M2\n[]\n7 8\n'
    for options in [], ["--top", 2]:
        assert cli("diff", problem, "-", *options, stdin=cli("solve", problem, *options).out).status == 0
        assert cli("diff", problem, *options).status == 0
    result = cli("diff", write(WORDS), "-", stdin="new york")
    assert result.status == 1 and "print it as a JSON list" in result.out


def test_states_may_be_numbered_from_either_base(cli, write):
    assert cli("diff", write(SILENT), "-", stdin="0 1").status == 0
    assert "step 1 has 'X', which is no state" in cli("diff", write(SILENT), "-", stdin="M1 X").out
    assert cli("diff", write(SILENT), "-", stdin="M1 1").status == 1
    assert "M2, with 0 emitted" not in cli("explain", write(SILENT)).out  # no path reaches it
    assert "(--base 1)" in cli("diff", write(SILENT), "-", stdin="1 2").out
    assert cli("diff", write(SILENT), "-", "--base", 1, stdin="1 2").status == 0
    assert "--base does not apply" in cli("diff", write({"edges": [[0, 1, 1]]}), "-", "--base", 1, stdin="1 2").out


def test_solve_and_the_contest_checker(cli, write):
    problem = write(WORDS)
    (case,) = cli("solve", problem, "--json", "--top", 3).json["cases"]
    assert (case["path"], case["edges"], case["margin"]) == (["new", "york"], [0, 1], 1)
    assert [each["edges"] for each in case["ranked"]] == [[0, 1], [2]]
    assert "cost 4\n" in cli("solve", problem).err
    jury = write('["new", "york"]', "jury")
    for output, status in ('["new", "york"]', 0), ('["new york"]', 1), ('["new"', 2):
        assert cli("judge", "testlib", problem, write(output, "output"), jury).status == status


@pytest.mark.parametrize("options", [["--task", "posteriors"], ["--task", "posterior-path"], ["--bed"]])
def test_what_a_graph_lacks_is_refused(cli, write, options):
    result = cli("solve", write(WORDS), *options)
    assert (result.status, result.out) == (2, "") and "this problem is a graph" in result.err


def test_explain_shows_each_edge(cli, write):
    result = cli("explain", write(WORDS), "-", "--svg", "why.svg", stdin='["new york"]')
    rows = [line.split() for line in result.out.splitlines()]
    assert ["*", "1", "m", "e", "york", "1", "4", "0"] in rows
    assert ["!", "2", "s", "e", "'new", "york'", "5", "5", "1"] in rows
    texts = {element.text for element in ElementTree.fromstring(Path("why.svg").read_text()).iter()}
    assert {"york / 1", "'<a>' / inf", "m"} <= texts
    shown = cli("explain", write(WORDS), "--json", "--task", "log-total").json["shown"]
    posteriors = {each["edge"]: each["posterior"] for each in shown}
    assert posteriors == pytest.approx({0: 1 / (1 + np.exp(-1)), 1: 1 / (1 + np.exp(-1)), 2: 1 / (1 + np.e), 3: 0})


def test_explain_shows_the_part_of_a_long_graph_that_matters(cli, write):
    edges = [[node, node + 1, cost, f"{name}{node}"] for node in range(60) for name, cost in (("a", 1), ("b", 2))]
    answer = json.dumps([f"{'b' if node == 40 else 'a'}{node}" for node in range(60)])
    shown = cli("explain", write({"cost_edges": edges}), "-", "--json", stdin=answer).json["shown"]
    assert {"a40", "b40"} <= {each["label"] for each in shown} and len(shown) < 20
    edges[60][2] = edges[61][2] = "inf"
    dead_end = cli("explain", write({"cost_edges": edges}), "--svg", "why.svg").out
    assert "no path is possible" in dead_end and " a29 " in dead_end


@pytest.mark.parametrize("size", [3, 40])
def test_a_warping_path_is_drawn_on_its_grid(size):
    picture = ElementTree.fromstring(oracle.solve(oracle.from_dtw(1 - np.eye(size) / 2))._repr_svg_())
    texts = [element.text for element in picture.iter()]
    assert {"0.5", "1", "1.5"} <= set(texts) and ("the whole grid" in texts) == (size == 40)
