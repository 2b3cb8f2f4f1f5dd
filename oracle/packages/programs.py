"""The C++ programs of a package. Each is one file: a comment, the contest's constants, and parts from templates/."""

import json
import textwrap
from collections.abc import Iterable
from importlib import resources

from ..formats.layout import LINE_BREAK
from .contest import Contest
from .statement import demand_text

_HEADERS = "algorithm cfloat cmath cstdint fstream iostream iterator map set sstream stdexcept string vector"
_SHARED = "numbers", "input", "best_path"


def programs(contest: Contest) -> dict[str, str]:
    """By their places in the package."""
    accepts = f"It accepts {demand_text(contest)}, and finds the best path itself."
    judging = _judging_constants(contest)
    return {
        "checker.cpp": _program(
            contest,
            f"A checker in testlib's protocol: checker INPUT OUTPUT ANSWER [REPORT [-appes]]. {accepts} Exit status: "
            "0 ok, 1 wrong answer, 2 presentation error, 3 the jury's fault.",
            judging,
            ["judging", "testlib"],
        ),
        "output_validators/checker/checker.cpp": _program(
            contest,
            f"An output validator for Kattis and DOMjudge. {accepts} Exit status: 42 accepted, 43 wrong.",
            judging,
            ["judging", "kattis"],
        ),
        "input_validators/validator/validator.cpp": _program(
            contest,
            "Holds standard input to the statement's limits. Exit status: 42 valid, 43 not.",
            _promised_constants(contest),
            ["validator"],
        ),
        "submissions/accepted/exact.cpp": _program(
            contest,
            "An exact solution.",
            [f"const string BETWEEN_CASES = {json.dumps(contest.format.between_cases)};"],
            ["solution"],
        ),
    }


def _program(contest: Contest, purpose: str, constants: list[str], parts: list[str]) -> str:
    templates = resources.files(__package__) / "templates"
    comment = [f"{purpose} Written by hmm-verify, in C++17.", f"The input is: {contest.format.layout.text}"]
    sections = [
        "\n".join(textwrap.fill(text, 120, initial_indent="// ", subsequent_indent="// ") for text in comment),
        "\n".join([*(f"#include <{header}>" for header in _HEADERS.split()), "using namespace std;"]),
        "\n".join(["// ---- This problem ----\n", *_shared_constants(contest), *constants]),
        *((templates / f"{part}.cpp").read_text("utf-8").rstrip() for part in [*_SHARED, *parts]),
    ]
    return "\n\n".join(sections) + "\n"


def _shared_constants(contest: Contest) -> list[str]:
    layout, rule = contest.format.layout, contest.rule
    fields = _braced(json.dumps(field) for field in layout.fields if field != LINE_BREAK)
    return [
        f"const vector<string> LAYOUT = {fields};  // of one case",
        _flag("IS_COUNTED", layout.is_counted, "the file begins with the number of cases"),
        f"constexpr int FINAL_ZEROS = {layout.final_zeros};  // that end the file",
        f"constexpr long BASE = {layout.base};  // the number of the first state, and of the first symbol",
        _flag("START_IS_FIRST_ROW", layout.rules.start == "first row", "of the transition table"),
        f"const string NO_PATH = {json.dumps(layout.rules.no_path or '')};  // any word for a case with no path",
        _flag("TIE_FROM_END", rule.from_end, "the tie rule compares paths from the last step backwards"),
        _flag("GREATEST_FIRST", rule.greatest_first, "it prefers the greater state at the first step compared"),
        _flag("GREATEST_LATER", rule.greatest_later, "and at the others"),
    ]


def _judging_constants(contest: Contest) -> list[str]:
    p, q = contest.tolerance.as_integer_ratio()
    return [
        _flag("TIE_IS_DEMANDED", contest.policy.tie != "any", "no other path passes"),
        f'const string TOLERANCE_P = "{p}", TOLERANCE_Q = "{q}";  // best / path may be up to e^(P/Q)',
    ]


def _promised_constants(contest: Contest) -> list[str]:
    rules = contest.format.rules
    limits = {"cases": rules.most_cases, "T": rules.most_steps, "K": rules.most_states, "M": rules.most_symbols}
    most = _braced(f'{{"{size}", {limit}}}' for size, limit in limits.items() if limit)
    digits = -1 if rules.written_digits is None else rules.written_digits
    return [
        f"const map<string, long> MOST = {most};",
        f"constexpr int MOST_DIGITS = {digits};  // decimal places; -1 for any number",
        _flag("IN_PERCENT", rules.in_percent, "a certainty is written as 100"),
        _flag("NORMALIZED", rules.row_sum_error is not None, "each row sums to a certainty"),
        _flag("POSITIVE", rules.positive, "no weight is 0"),
        _flag("POSSIBLE", rules.possible, "some path is"),
    ]


def _flag(name: str, value: bool, meaning: str) -> str:
    return f"constexpr bool {name} = {json.dumps(value)};  // {meaning}"


def _braced(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"
