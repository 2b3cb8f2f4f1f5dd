"""What a gradient is of: a scale for each problem, and perhaps a path."""

from fractions import Fraction
from typing import Any

import numpy as np

from ...base.errors import InputError, located
from ...base.wording import counted, described
from ...formats.path.answers import answer_from_value
from ...model.checked import CheckedProblem
from ...model.counted import Tables
from ...model.tables import exact_number, plain_array, shape_of
from .solving import Counts


def read_scales(value: Any, n_problems: int) -> list[Fraction]:
    listed = plain_array(value)
    items = list(listed) if shape_of(listed) else [listed] * n_problems
    if len(items) != n_problems:
        raise InputError(f"scales has {counted(len(items), 'number')}, for {counted(n_problems, 'problem')}")
    scales = []
    for item in items:
        with located("scales"):
            scale = exact_number(item)
            if scale is None or not (scale == 0 or 1e-100 <= abs(scale) <= 1e100):
                raise InputError(f"expected 0, or a size from 1e-100 to 1e100; found {described(item)}")
        scales.append(scale)
    return scales


def read_paths(value: Any, members: list[Counts]) -> list[Tables | None]:
    """How often each problem's path uses each entry. Paths may be padded, and have their steps first, as the batch."""
    rows, slot = plain_array(value), members[0].tables.padded_steps
    shape = shape_of(rows)
    if not shape:
        raise InputError(f"paths: expected a path for each problem, found {described(value)}")
    if slot and slot.batch_axis and [shape_of(row) for row in rows] == [(len(members),)] * slot.shape[0]:
        rows = list(zip(*map(plain_array, rows), strict=True))
    elif len(members) == 1 and not _is_list_of_one_path(shape, members[0].problem):
        rows = [rows]
    if len(rows) != len(members):
        raise InputError(f"paths has {counted(len(rows), 'row')}, for {counted(len(members), 'problem')}")
    uses = []
    for number, (row, member) in enumerate(zip(rows, members, strict=True)):
        with located(f"paths: problem {number}"):
            uses.append(_uses_of(plain_array(row), member) if member.counts_anything else None)
    return uses


def _is_list_of_one_path(shape: tuple[int, ...], problem: CheckedProblem) -> bool:
    """A graph's labels may be tuples, as cells are."""
    labels = problem.as_given(np.zeros(min(problem.n_labels, 1), np.intp))
    return shape[0] == 1 and len(shape) > len(shape_of(labels))


def _uses_of(row: Any, member: Counts) -> Tables:
    problem, slot = member.problem, member.tables.padded_steps
    if slot and shape_of(row)[:1] == slot.part_shape[:1]:
        row = [row[step] for step in np.arange(len(row))[slot.within].tolist()]
    answer = answer_from_value(row, problem)
    if flaw := answer.flaw(problem):
        raise InputError(flaw)
    path = answer.path(problem)
    if path is None:
        raise InputError(answer.misspelling(problem))
    return member.as_given(member.tables.uses(path))
