"""Layouts: the order of a contest's numbers, given as a format."""

import itertools
import math
import re
from fractions import Fraction

import pytest
from effort import IS_THOROUGH
from problems import ROOT

from hmm_verify import oracle
from hmm_verify.oracle.formats.contests import FORECAST, GIRLFRIEND, WEATHER
from hmm_verify.oracle.formats.conversion import converted
from hmm_verify.oracle.formats.loading import read_data
from hmm_verify.oracle.formats.registry import format_named
from hmm_verify.oracle.hunting.commands import command_space
from hmm_verify.oracle.hunting.families.catalogue import chosen_families
from hmm_verify.oracle.hunting.families.hmm import FAMILIES, generated
from hmm_verify.oracle.hunting.plan import Plan
from hmm_verify.oracle.judging.path.solving import solve_path
from hmm_verify.oracle.judging.validation import spelling_fault, violations

SHAPED = "K K transition K M emission 1 K start T observations"
SHAPED_FILE = "2 2 0.9 0.1 0.4 0.6\n2 3 0.5 0.4 0.1 0.1 0.3 0.6\n1 2 0.7 0.3\n3 0 2 2\n"
USUAL = "K M T start transition emission observations"


def tables_of(text, layout):
    (problem,) = read_data(text.encode(), layout).problems
    trellis = problem.trellis
    tables = {name: table.mapped(table.entry).tolist() for name, table in trellis.named_tables().items()}
    return tables, None if trellis.observations is None else trellis.observations.tolist()


def tenths(*rows):
    return [[Fraction(weight, 10) for weight in row] for row in rows]


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        (SHAPED, SHAPED_FILE),
        ("T observations K transition start M emission", "3 0 2 2 2 .9 .1 .4 .6 .7 .3 3 .5 .4 .1 .1 .3 .6"),
        (f"cases {USUAL} -1; base = 1 percent", "1 2 3 3 70 30 90 10 40 60 50 40 10 10 30 60 1 3 3 -1"),
        (f"{USUAL}; until=0,0,0", "2 3 3 .7 .3 .9 .1 .4 .6 .5 .4 .1 .1 .3 .6 0 2 2 0 0 0"),
        ("K M observation-line emission start transition", "2 3\n0 2 2\n.5 .4 .1 .1 .3 .6 .7 .3 .9 .1 .4 .6"),
    ],
)
def test_one_problem_in_several_layouts(layout, text):
    expected = {
        "start": tenths([7, 3])[0],
        "transition": tenths([9, 1], [4, 6]),
        "emission": tenths([5, 4, 1], [1, 3, 6]),
    }
    assert tables_of(text, layout) == (expected, [0, 2, 2])


@pytest.mark.parametrize(("setting", "start"), [("", [5, 5]), ("; start=first-row", [9, 1])])
def test_likelihoods_an_end_and_no_start(setting, start):
    tables, _ = tables_of("2 3  .9 .1 .4 .6  .1 .2 .3 .4 .5 .6  0 1", "K T transition likelihoods end" + setting)
    assert tables["likelihoods"] == tenths([1, 2], [3, 4], [5, 6])
    assert [tables["start"], tables["end"]] == tenths(start, [0, 10])


def test_load_takes_a_layout_with_its_judging_defaults(tmp_path):
    (tmp_path / "two.in").write_text(SHAPED_FILE * 2)
    problems = oracle.load(tmp_path / "two.in", f"{SHAPED}; tolerance=0.5 precision=float32")
    # 0.35 × 0.06 × 0.36 for 0 1 1, against 0.03 × 0.36 × 0.36 for 1 1 1, which is 0.66 nats worse.
    assert [list(oracle.solve(problem).path) for problem in problems] == [[0, 1, 1]] * 2
    assert not oracle.diff(problems[0], [1, 1, 1]).accepted
    assert oracle.diff(oracle.load(tmp_path / "two.in", f"{SHAPED}; tolerance=0.7")[0], [1, 1, 1]).accepted


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("K M trnasition", "word 3 of the layout, 'trnasition': unknown word; did you mean 'transition'?"),
        ("N M transition", "word 1 of the layout, 'N': the sizes are T (steps), K (states) and M"),
        ("transition K", "word 1 of the layout, 'transition': K, the number of states, must come before it"),
        ("K emission M", "word 2 of the layout, 'emission': M, the number of symbols, must come"),
        ("K transition emission observations", "are `observation-line`"),
        ("K cases", "word 2 of the layout, 'cases': the number of cases must come first"),
        ("K start start", "word 3 of the layout, 'start': it is already in the layout"),
        ("K log_start", "cannot be logs"),
        ("K T emission observations", "no `transition`"),
        ("K transition emission", "no `observations`"),
        ("; base=1", "no `transition`"),
        (f"{USUAL} likelihoods", "word 6 of the layout, 'emission': it cannot go with `likelihoods`"),
        (f"{USUAL} base=1", "word 8 of the layout, 'base=1': a setting goes after `;`"),
        (f"{USUAL}; base=2", "word 8 of the layout, 'base=2': base must be one of 0, 1"),
        (f"{USUAL}; base=1 base=0", "word 9 of the layout, 'base=0': it is already set"),
        (f"{USUAL}; percent=no", "unknown setting; did you mean 'percent'?"),
        (f"{USUAL}; K<50", "unknown setting"),
        (f"{USUAL}; K<=1", "at least 2"),
        (f"{USUAL}; K<=20000", "over the limit"),
        (f"{USUAL}; tie=first", "tie must be one of"),
        (f"{USUAL}; tie=lex-min tolerance=1", "'tolerance=1': the tie rule lex-min demands"),
        (f"{USUAL}; start=uniform", "has a start table already"),
        (f"{USUAL}; until=-1", "as in until=0"),
        (f"cases {USUAL}; until=0", "must begin with T, K or M"),
        ("K " * 501, "characters in a layout"),
    ],
)
def test_a_bad_layout(layout, message):
    with pytest.raises(oracle.InputError, match=re.escape(message)):
        format_named(layout)


@pytest.mark.parametrize(
    ("layout", "text", "message"),
    [
        (SHAPED, SHAPED_FILE.replace("2 3", "3 3"), "line 2, case 1: expected the number of states again (2), found"),
        (SHAPED, SHAPED_FILE.replace("1 2 ", "2 2 "), "line 3, case 1: expected the number 1, found '2'"),
        (SHAPED, SHAPED_FILE + "1\n", "line 5, case 2: expected the number of states again (1), found the end"),
        (f"{SHAPED}; base=1", SHAPED_FILE, "line 4, case 1: expected observation 1 of 3 (from 1 to 3), found '0'"),
        (f"cases {SHAPED}", f"1\n{SHAPED_FILE}1", "line 6: expected the end of the file after the last case"),
        (f"{SHAPED}; until=0,0", SHAPED_FILE + "0 1", "expected the final 0 0, found '1'"),
        ("T observations K M transition emission", "2 0\n1\n1 1 1 1", "line 2, case 1: expected observation 2 of 2"),
        (USUAL, "9999 99999999999 9 1", "expected value 2 of the start probabilities, found the end"),
    ],
)
def test_a_file_that_does_not_fit(layout, text, message):
    with pytest.raises(oracle.InputError, match=re.escape(message)):
        read_data(text.encode(), layout)


@pytest.mark.parametrize(
    ("settings", "text", "broken"),
    [
        ("K<=2 M<=3 T<=3 cases<=1 normalized", SHAPED_FILE, []),
        ("M<=2 T<=2", SHAPED_FILE, ["3 symbols", "3 steps"]),
        ("cases<=1", SHAPED_FILE * 2, ["2 cases"]),
        ("normalized", SHAPED_FILE.replace("0.7", "0.6"), ["start sums to 90%"]),
        ("", SHAPED_FILE.replace("0.7", "1.7"), ["at most 1"]),
    ],
)
def test_validation(settings, text, broken):
    found = list(violations(read_data(text.encode(), f"{SHAPED}; {settings}")))
    assert len(found) == len(broken) and all(map(str.__contains__, found, broken))


@pytest.mark.parametrize(("name", "layout"), [("weather", WEATHER), ("girlfriend", GIRLFRIEND), ("forecast", FORECAST)])
def test_the_contests_are_layouts(name, layout):
    assert layout in (ROOT / "docs/reference/layouts.md").read_text()
    by_name, by_layout = (oracle.load(ROOT / f"examples/{name}.in", format) for format in (name, layout))
    assert oracle.certify(by_name) == oracle.certify(by_layout)


GENERATED = [
    SHAPED,
    "cases T K M observations transition emission end; base=1 percent normalized K<=200 T<=450",
    "K / T / start / transition / likelihoods / end; until=0 K<=3 T<=4",
    "K M transition emission observation-line; K<=2 M<=2 T<=2",
    "K T observations transition emission; T<=1 K<=3",
]


@pytest.mark.parametrize("layout", GENERATED)
def test_a_hunts_problems_keep_to_the_layout(layout):
    format = format_named(layout)
    space = command_space(format, states=None)
    families = chosen_families(space, exclude=["several-cases", "largest", "low-rank", "long-jump"])
    n_trials = 40 if IS_THOROUGH else 10
    models = [trial.instance.model for trial in Plan(space, families, 0, suits=lambda _: True).trials(n_trials)]
    data = format.write([model for model in models if model.n_states < 100]).encode()
    document = read_data(data, format.name)
    assert list(violations(document)) == [] and spelling_fault(document, data) is None


def weight_of(model, path):
    moves = math.prod(model.transition[one][other] for one, other in itertools.pairwise(path))
    evidence = math.prod(model.emission[state][symbol] for state, symbol in zip(path, model.observations, strict=True))
    return model.start[path[0]] * moves * evidence * (model.end[path[-1]] if model.end else 1)


@pytest.mark.parametrize("layout", GENERATED[:3])
@pytest.mark.parametrize("family", ["random", "unique", "ties", "split-ties", "zeros"])
def test_what_is_written_is_the_problem_that_was_drawn(layout, family):
    format = format_named(layout)
    models = generated(family, format.rules.for_generating(), 0, 5, 3, 4)
    for model, problem in zip(models, read_data(format.write(models).encode(), layout).problems, strict=True):
        weights = {path: weight_of(model, path) for path in itertools.product(range(3), repeat=4)}
        best = [path for path in weights if weights[path] == max(weights.values())]
        assert [tuple(path.tolist()) for path in solve_path(problem).paths()] == best
        if family == "unique":
            assert len(best) == 1
        if family.endswith("ties"):
            assert len(best) > 1


@pytest.mark.parametrize("family", FAMILIES)
def test_whole_percents_at_their_most_states(family):
    format = format_named(f"{USUAL}; percent normalized")
    rules = format.rules.for_generating()
    if not FAMILIES[family].obstacle(rules, 50):
        text = format.write(generated(family, rules, 0, 1, 50, None))
        assert list(violations(read_data(text.encode(), format.name))) == []


def test_slashes_say_where_lines_end():
    format = format_named("K K transition / K M emission / 1 K start / T observations")
    lines = format.write(generated("random", format.rules, 0, 1, 3, 5)).splitlines()
    sizes = [len(line.split()) for line in lines]
    assert sizes == [2 + 9, 2 + 3 * int(lines[1].split()[1]), 2 + 3, 1 + 5]


def test_converting_to_a_layout_is_exact_or_refused():
    problems = read_data(b"2 1 1 .125 .875 1 0 .5 .5 1 1 0", USUAL).problems
    assert converted(problems, format_named(USUAL)) == b"2 1 1\n0.125 0.875\n1 0\n0.5 0.5\n1\n1\n0\n"
    with pytest.raises(oracle.InputError, match="cannot hold these start weights"):  # percents are whole
        converted(problems, format_named(f"{USUAL}; percent"))
    by_step = converted(problems, format_named("K T start transition likelihoods"))
    assert by_step == b"2 1\n0.125 0.875\n1 0\n0.5 0.5\n1 1\n"
