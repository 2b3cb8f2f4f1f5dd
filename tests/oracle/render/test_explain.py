import itertools
import math
import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import reference
from problems import EXAMPLES, NO_PATH, TIED, hard_problem, two_chains

from hmm_verify import oracle
from hmm_verify.oracle.judging.path.explanation import explanation_of
from hmm_verify.oracle.judging.path.solving import solve_path
from hmm_verify.oracle.judging.window import Display
from hmm_verify.oracle.model.building.problem import build_problem
from hmm_verify.oracle.render.json_output import json_text
from hmm_verify.oracle.render.path.explanation import explanation_members, explanation_text
from hmm_verify.oracle.render.path.svg import draw

pytestmark = pytest.mark.filterwarnings("ignore:no path is possible")


def test_the_trellis_the_tie_and_the_floats(cli):
    lines = [line.split() for line in cli("explain", EXAMPLES / "weather.in").out.split("\n")]
    assert ["0", "0.06", "*", "0.0224"] in lines
    assert ["1", "0.08", "=", "0.0432", "*"] in lines
    text = "\n".join(map(" ".join, lines))
    assert "0.2 · 0.3 · 0.8 = 0.8 · 0.1 · 0.6\nlex-min takes 0 at step 0; floats split it" in text


def test_values_and_ties_match_brute_force():
    for seed, tie in zip(range(60), itertools.cycle(reference.ORDERS)):
        tables = hard_problem(seed)
        explanation = explanation_of(solve_path(build_problem(**tables), tie), None, Display())
        paths, endless = reference.brute_force(tables)[1], {k: v for k, v in tables.items() if not k.endswith("end")}
        values = {cell: reach.origin.weight * reach.since for cell, reach in explanation.table.items()}
        for step, state in explanation.window.cells:
            prefixes = itertools.product(explanation.window.states, repeat=step)
            weights = [reference.weight(endless, [*prefix, state]) for prefix in prefixes]
            value = values.get((step, state))
            own = reference.NOTHING if value is None else (value.ratio, value.exponent)
            assert max(reference.compare(weight, own) for weight in weights) == 0
        assert all(each.rival.tolist() in paths for each in explanation.ties)
        assert bool(explanation.ties) == (len(paths) > 1 and explanation.solved.possible)
        assert explanation_text(explanation)
        assert json_text(explanation_members(explanation))
        assert ElementTree.fromstring(draw(explanation)).tag.endswith("svg")


@pytest.mark.parametrize("tie", reference.ORDERS)
def test_printed_equalities_are_true(cli, write, tie):
    problem = write(cli("generate", "--format", "json", "--family", "split-ties", "--steps", 5).out)
    equalities = re.findall(r"^  ([\d. ·]+) = ([\d. ·]+)$", cli("explain", problem, "--tie", tie).out, re.M)
    assert equalities
    assert all(len({math.prod(map(Fraction, side.split(" · "))) for side in sides}) == 1 for sides in equalities)


def test_the_window_follows_the_answer_and_the_flag(cli, write):
    problem = write({"start": [1, 1], "transition": [[1, 1], [1, 1]], "likelihoods": [[2, 1]] * 500})
    result = cli("explain", problem, "-", stdin="0 " * 300 + "1" + " 0" * 199)
    assert (result.status, "steps 298 to 305 of 500" in result.out, "best / answer = 2" in result.out) == (
        0,
        True,
        True,
    )
    assert "steps 492 to 499" in cli("explain", problem, "--step", 499).out
    assert len(cli("explain", write(two_chains())).out) < 2500
    assert "no path is possible" in cli("explain", write(NO_PATH)).out


def test_the_picture(cli, write):
    names = ["<script>alert(1)</script>", "晴\x00天"]
    assert cli("explain", write({**TIED, "states": names}), "-", "--svg", "why.svg", stdin="1 0").status == 0
    elements = list(ElementTree.parse("why.svg").iter())
    assert {element.tag.partition("}")[2] for element in elements} <= {
        "svg",
        "title",
        "style",
        "rect",
        "text",
        "polyline",
        "circle",
    }
    assert {names[0], "晴\\x00天", "chosen by lex-min", "tied branch", "answer under test"} <= {
        each.text for each in elements
    }
    lines = {each.get("class"): each.get("stroke-dasharray") for each in elements if each.get("points")}
    assert len(set(lines.values())) == len(lines) == 3


def test_a_solution_draws_itself_in_a_notebook():
    for tables in TIED, NO_PATH:
        assert ElementTree.fromstring(oracle.solve(oracle.Problem(**tables))._repr_svg_()).tag.endswith("svg")
