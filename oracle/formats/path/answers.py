"""A solver's whole output as a path for each case, or what a Python function returned as one."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...base.errors import InputError, located
from ...base.wording import described
from ...model.checked import CheckedProblem
from ...model.frames import assumed_of_steps
from ..format import Format
from ..printed.cases import Expected, read_cases
from ..readings import Reading, ambiguity, noted
from ..returned import only_item
from ..source import decode
from ..sums.numbers import value_of
from .answer import NO_PATH_ANSWER, Claim, PathAnswer
from .bed import read_bed
from .forms import PathReader
from .writing import OWN_READERS


def read_answers(
    data: bytes, problems: list[CheckedProblem], possible: Iterable[bool], format: Format, base: int | None = None
) -> list[PathAnswer]:
    """One answer for each problem. `base`, if given, forces indices that count from it.

    `possible` says which problems have a path. It is read only if answers are missing, so it may be worked out lazily.
    """
    return read_paths(data, readers_for(problems, format, base), possible)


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


def reader_for(problem: CheckedProblem, base: int = 0, numbers_only: bool = False) -> PathReader:
    return OWN_READERS.get(problem.kind, PathReader)(problem, base, numbers_only)


def readers_for(problems: list[CheckedProblem], format: Format, base: int | None) -> list[PathReader]:
    return [reader_for(problem, format.base if base is None else base, base is not None) for problem in problems]


def names_of(readers: list[PathReader]) -> set[str]:
    return {name for reader in readers for name in reader.names}


def read_paths(output: bytes | str, readers: list[PathReader], possible: Iterable[bool]) -> list[PathAnswer]:
    if paths := as_solve_prints(output, readers, [1] * len(readers)):
        return [path for (path,) in paths]
    may_be_blank = (reader.takes_no_labels for reader in readers)
    expected = Expected([1] * len(readers), possible, names_of(readers), may_be_blank=may_be_blank)
    answers = read_cases(output, expected, lambda text, case: readers[case].read(text), PathAnswer)
    if not all(reader.has_form_by_step for reader in readers):
        return answers
    flaws = (answer.flaw(reader.problem) for answer, reader in zip(answers, readers, strict=True))
    try:
        bed = read_bed(output if isinstance(output, str) else decode(output), readers)
    except InputError as error:
        return [PathAnswer(unreadable=str(error))] * len(readers) if any(flaws) else answers
    if bed and (any(flaws) or all(map(PathAnswer.same_as, bed.value, answers))):
        return bed.value
    if not bed or any(answer.unreadable for answer in bed.value):
        return answers
    both = ambiguity(bed, Reading(answers, "paths", "print them as JSON lists"))
    return [PathAnswer(unreadable=str(both))] * len(readers)


def as_solve_prints(output: bytes | str, readers: list[PathReader], counts: list[int]) -> list[list[PathAnswer]] | None:
    """Each case's paths, if each is a line of names. A name there may look like a bracket or a heading."""
    try:
        text = "" if not names_of(readers) else output if isinstance(output, str) else decode(output)
        groups = [re.findall(r"\S.*", group) for group in re.split(r"\n\s*\n", text) if group.strip()]
        sizes, wanted = list(map(len, groups)), [count for count in counts if count]
        if not sizes or sum(sizes) != sum(counts) or (len(sizes) == len(wanted) and sizes != wanted):
            return None
        lines = itertools.chain(*groups)
        paths = [
            [reader.literally(line) if reader.names else reader.read(line) for line in itertools.islice(lines, count)]
            for reader, count in zip(readers, counts, strict=True)
        ]
    except InputError:
        return None
    return [[*filter(None, own)] for own in paths] if all(map(all, paths)) else None
