"""What a gradient is of: a scale for each problem, and perhaps a path."""

from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.errors import InputError, located
from ...base.wording import counted, described
from ...formats.path.values import answer_from_value
from ...model.checked import CheckedProblem
from ...model.placement import Slot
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


def read_paths(value: Any, members: list[Counts]) -> list[Ints | None]:
    """One for each problem. They may be padded, and have their steps first, just as the batch is and has."""
    problems, rows = [member.problem for member in members], plain_array(value)
    slots = [next((slot for slot in each.slots.values() if slot.batch_axis is not None), None) for each in problems]
    shape = shape_of(rows)
    if not shape:
        raise InputError(f"paths: expected a path for each problem, found {described(value)}")
    if slots[0] and slots[0].batch_axis and [shape_of(row) for row in rows] == [(len(members),)] * slots[0].shape[0]:
        rows = list(zip(*map(plain_array, rows), strict=True))
    elif len(members) == 1 and not _is_list_of_one_path(shape, problems[0]):
        rows = [rows]
    if len(rows) != len(members):
        raise InputError(f"paths has {counted(len(rows), 'row')}, for {counted(len(members), 'problem')}")
    paths = []
    for number, (row, member, slot) in enumerate(zip(rows, members, slots, strict=True)):
        with located(f"paths: problem {number}"):
            paths.append(_read_path(plain_array(row), member, slot) if member.counts_anything else None)
    return paths


def _is_list_of_one_path(shape: tuple[int, ...], problem: CheckedProblem) -> bool:
    """A graph's labels may be tuples, as cells are."""
    labels = problem.as_given(np.zeros(min(problem.n_labels, 1), np.intp))
    return shape[0] == 1 and len(shape) > len(shape_of(labels))


def _read_path(row: Any, member: Counts, slot: Slot | None) -> Ints:
    problem = member.problem
    if slot and problem.has_steps and shape_of(row)[:1] == slot.part_shape[:1]:
        row = [row[step] for step in np.arange(len(row))[slot.within].tolist()]
    answer = answer_from_value(row, problem)
    if flaw := answer.flaw(problem):
        raise InputError(flaw)
    path = answer.path(problem)
    if path is None:
        raise InputError(answer.misspelling(problem))
    if problem.has_steps and member.tables.uses(path)["transition"].sum() < len(path) - 1:
        raise InputError("it makes a move that is not among the arcs, so its log weight has no gradient")
    return path
