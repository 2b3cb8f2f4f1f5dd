"""Paths as a format's judge expects them."""

from collections.abc import Iterable, Iterator

from hmm_verify.exact.base.arrays import Ints

from ...model.checked import CheckedProblem
from ..format import Format
from .spelling import write_path


def write_answers(format: Format, problems: list[CheckedProblem], paths: list[list[Ints]]) -> str:
    """The output that a format's judge expects, with a line for each of a case's paths."""
    return "".join(answer_lines(format, problems, paths, several=any(len(own) > 1 for own in paths)))


def answer_lines(
    format: Format, problems: list[CheckedProblem], paths: Iterable[Iterable[Ints]], several: bool
) -> Iterator[str]:
    """The same, a line at a time. If some case has `several` paths, a blank line parts the cases.

    An empty path is written as the word for no path.
    """
    for number, (problem, own) in enumerate(zip(problems, paths, strict=True)):
        if number:
            yield "\n" if several else format.between_cases
        for path in own:
            if not len(path):
                yield f"{problem.policy.no_path}\n"
                continue
            yield write_path(problem.labels_of(path).tolist(), problem, format.base, format.between_states) + "\n"
