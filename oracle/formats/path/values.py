"""Paths as Python functions return them."""

from dataclasses import replace
from typing import Any

from ...base.errors import InputError, located
from ...base.wording import described
from ...model.checked import CheckedProblem
from ...model.frames import assumed_of_steps
from ..readings import Reading, noted
from ..returned import only_item
from ..sums.numbers import value_of
from .answer import NO_PATH_ANSWER, Claim, PathAnswer
from .answers import read_paths, reader_for


def answer_from_value(value: Any, problem: CheckedProblem) -> PathAnswer:
    """From a Python caller: numbers are states from 0, and strings are names."""
    if isinstance(value, int) and described(value) == problem.policy.no_path:
        return NO_PATH_ANSWER
    if isinstance(value, str):
        return replace(read_paths(value, [reader_for(problem)], [True])[0], from_python=True)
    try:
        answer = replace(reader_for(problem).from_value(value), from_python=True)
        return noted(Reading(answer, assumed=assumed_of_steps(value)))
    except InputError as error:
        return PathAnswer(unreadable=str(error))


def read_claim(value: Any) -> Claim:
    with located("log_probability"):
        return value_of(only_item(value), decimal_commas=False)
