"""Paths as a format's judge expects them."""

from collections.abc import Iterable, Iterator

from hmm_verify.exact.base.arrays import Ints

from ...model.checked import CheckedProblem
from ..format import Format
from .answers import reader_for


def write_answers(format: Format, problems: list[CheckedProblem], paths: list[list[Ints]]) -> str:
    """The output that a format's judge expects, with a line for each of a case's paths."""
    return "".join(answer_lines(format, problems, paths, several=any(len(own) > 1 for own in paths)))


def answer_lines(
    format: Format, problems: list[CheckedProblem], paths: Iterable[Iterable[Ints]], several: bool
) -> Iterator[str]:
    """The same, a line at a time. If some case has `several` paths, a blank line parts the cases.

    An empty path is written as the word for no path, if the problem has one.
    """
    for number, (problem, own) in enumerate(zip(problems, paths, strict=True)):
        if number:
            yield "\n" if several else format.between_cases
        reader = reader_for(problem, format.base)
        for path in own:
            if not len(path) and problem.policy.no_path is not None:
                yield f"{problem.policy.no_path}\n"
            else:
                yield reader.written(problem.labels_of(path), format.between_states) + "\n"
