"""A problem as the keywords that build it again, with exactly the same values."""

from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Table

from ..base.errors import InputError
from ..base.number_text import entry_text, table_texts
from ..model.building.model import Model
from ..model.checked import CheckedProblem

_DEFAULTS = {"tie": "any", "tolerance": "auto", "precision": "float64"}


def members_of(problem: CheckedProblem) -> dict[str, Any]:
    problem = problem.before_unrolling()
    tables: dict[str, Any] = problem.given_tables()
    for key in tables.keys() & {"arcs", "log_arcs"}:
        # An npz file holds these rows as strings, where a state's number would be taken for its name.
        arcs, states = problem.trellis.arcs, problem.states or range(problem.n_states)
        moves = zip(arcs.sources.tolist(), arcs.targets.tolist(), table_texts(tables[key]), strict=True)
        tables[key] = [[states[source], states[target], weight] for source, target, weight in moves]
    tolerance = problem.policy.tolerance if problem.policy.tie == "any" else None
    members = {
        "states": list(problem.states) if problem.states else None,
        "symbols": None if problem.symbols is None else list(problem.symbols),
        **tables,
        "observations": _observations(problem) if tables.keys() & {"emission", "log_emission"} else None,
        **problem.given_indices(),
        "base": problem.base,
        "missing": list(problem.missing) or None,
        "tie": problem.policy.tie,
        "tolerance": entry_text(tolerance) if isinstance(tolerance, Fraction) else tolerance,
        "precision": problem.precision,
    }
    return {key: value for key, value in members.items() if value is not None}


def plain_members(case: CheckedProblem | Model) -> dict[str, Any]:
    """For people and other programs: with observations by name, and no key that says nothing."""
    members = members_of(case.sample if isinstance(case, Model) else case)
    if isinstance(case, Model):
        del members["observations"]
    elif "observations" in members:
        members["observations"] = _observations(case.before_unrolling(), by_label=True)
    return _without_defaults(members)


def python_text(problem: CheckedProblem) -> str:
    """The call that builds a problem whose tables are plain floats."""
    lines = ["oracle.Problem("]
    for key, value in _without_defaults(members_of(problem)).items():
        value = value.keys if isinstance(value, Table) else value
        text = repr(value.tolist() if isinstance(value, np.ndarray) else value)
        if key.startswith("log_"):
            text = text.replace("-inf", 'float("-inf")')
        lines.append(f"    {key}={text},")
    return "\n".join([*lines, ")"])


def _without_defaults(members: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in members.items() if key not in _DEFAULTS or value != _DEFAULTS[key]}


def _observations(problem: CheckedProblem, by_label: bool = False) -> Any:
    """An array of positions where that will do. Else each step's name or number, and None where there is none."""
    positions, base = problem.trellis.observations, problem.base or 0
    assert positions is not None
    has_numerals = any(map(str.isdigit, problem.symbols or ()))  # positions would look like their names
    if not (by_label or has_numerals or problem.missing or problem.has_unobserved):
        return positions + base if base else positions
    labels = [*(problem.symbols or range(base, base + len(problem.by_symbol.keys))), None]
    return [labels[row] for row in positions.tolist()]


def common_base(problems: list[CheckedProblem]) -> int | None:
    """What a file's problems say that they count from. A solver prints all of its answers in one way."""
    if len({problem.base or 0 for problem in problems}) > 1:
        raise InputError("some cases have base 1 and some do not; the cases of one file must count alike")
    return problems[0].base
