"""A problem as the keywords that build it again, with exactly the same values."""

from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.digits import fraction_text, integer_text
from hmm_verify.exact.arithmetic.table import Entry, Table

from ..base import limits
from ..base.errors import InputError
from ..model.checked import CheckedProblem

DEFAULTS = {"tie": "any", "tolerance": "auto", "precision": "float64"}


def python_text(problem: CheckedProblem) -> str:
    """The call that builds a problem whose tables are plain floats."""
    lines = ["oracle.Problem("]
    for key, value in members_of(problem).items():
        if key in DEFAULTS and value == DEFAULTS[key]:
            continue
        if isinstance(value, Table):
            value = value.keys
        if isinstance(value, np.ndarray):
            value = value.tolist()
        text = repr(value)
        if key.startswith("log_"):
            text = text.replace("-inf", 'float("-inf")')
        lines.append(f"    {key}={text},")
    return "\n".join([*lines, ")"])


def entry_text(entry: Entry) -> str:
    """A short decimal where one is exact, a hex float for other floats, and otherwise a fraction."""
    if entry is None:
        return "-inf"
    for places in range(25):
        if 10**places % entry.denominator == 0 and abs(entry) < 10**25:
            whole, part = divmod(abs(entry.numerator) * 10**places // entry.denominator, 10**places)
            sign = "-" if entry < 0 else ""
            return f"{sign}{whole}.{part:0{places}}" if places else f"{sign}{whole}"
    if abs(entry) < 2**1023 and Fraction(float(entry)) == entry:
        return float(entry).hex()
    for term in entry.as_integer_ratio():
        limits.DIGITS.check(len(integer_text(abs(term))))
    return fraction_text(entry)


def members_of(problem: CheckedProblem) -> dict[str, Any]:
    problem = problem.before_unrolling()
    if problem.has_steps:
        weights = _tables_and_indices(problem)
    else:
        from .graph_members import edges_and_ends  # slow to import

        weights = edges_and_ends(problem)
    tolerance = problem.policy.tolerance if problem.policy.tie == "any" else None
    members = {
        "states": list(problem.states) if problem.states else None,
        "symbols": None if problem.symbols is None else list(problem.symbols),
        **weights,
        "base": problem.base,
        "missing": list(problem.missing) or None,
        "tie": problem.policy.tie,
        "tolerance": entry_text(tolerance) if isinstance(tolerance, Fraction) else tolerance,
        "precision": problem.precision,
    }
    return {key: value for key, value in members.items() if value is not None}


def _tables_and_indices(problem: CheckedProblem) -> dict[str, Any]:
    trellis = problem.trellis
    tables: dict[str, Any] = problem.given_tables()
    for key in {"arcs", "log_arcs"} & tables.keys():
        # An npz file holds these rows as strings, where a state's number would be taken for its name.
        states = problem.states or range(problem.n_states)
        moves = zip(trellis.arcs.sources.tolist(), trellis.arcs.targets.tolist(), table_texts(tables[key]), strict=True)
        tables[key] = [[states[source], states[target], weight] for source, target, weight in moves]
    observations: Any = trellis.observations
    has_numerals = any(map(str.isdigit, problem.symbols or ()))  # positions would look like their names
    if problem.missing or problem.has_unobserved or (has_numerals and observations is not None):
        observations = observation_labels(problem)
    elif problem.base and observations is not None:
        observations = observations + problem.base
    return {**tables, "observations": observations, **problem.given_indices()}


def observation_labels(problem: CheckedProblem) -> list[str | int | None]:
    """Each step's symbol, by name or else by number, and None where there is none."""
    problem = problem.before_unrolling()
    assert problem.trellis.observations is not None
    base = problem.base or 0
    labels = [*(problem.symbols or range(base, base + len(problem.by_symbol.keys))), None]
    return [labels[row] for row in problem.trellis.observations.tolist()]


def common_base(problems: list[CheckedProblem]) -> int | None:
    """What a file's problems say that they count from. A solver prints all of its answers in one way."""
    if len({problem.base or 0 for problem in problems}) > 1:
        raise InputError("some cases have base 1 and some do not; the cases of one file must count alike")
    return problems[0].base


def table_texts(table: Table) -> Any:
    """Nested lists, with the exact text of each entry."""

    def text(key: Any) -> str:
        if table.palette is None and key % 2**-20 > 0:  # such a float has no short decimal
            return str(key.hex())
        return entry_text(table.entry(key))

    return table.mapped(text).tolist()
