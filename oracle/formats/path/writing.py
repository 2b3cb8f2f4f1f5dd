"""Paths as a format's judge expects them. This imports no reader, so that `solve` starts quickly."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hmm_verify.exact.base.arrays import Ints

from ...model.checked import CheckedProblem
from ..format import Format
from .answer import PathAnswer
from .spelling import write_path

if TYPE_CHECKING:
    from .forms import PathReader


@dataclass(frozen=True)
class PathWriter:
    problem: CheckedProblem
    base: int = 0

    def of_labels(self, labels: Ints) -> PathAnswer:
        """The answer of a solver of our own."""
        return PathAnswer(labels, self.base)

    def written(self, labels: Ints, between: str) -> str:
        """A line that reads back as these labels."""
        return write_path(labels.tolist(), self.problem, self.base, between)


def _graph_reader(*arguments: Any) -> "PathReader":
    from .graphs import GraphReader

    return GraphReader(*arguments)


# By kind of problem, what reads and writes its paths in place of PathReader and PathWriter.
OWN_READERS: dict[str, Callable[..., "PathReader"]] = {"graph": _graph_reader}


def writer_for(problem: CheckedProblem, base: int) -> PathWriter:
    return OWN_READERS.get(problem.kind, PathWriter)(problem, base)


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
        writer = writer_for(problem, format.base)
        for path in own:
            if not len(path) and problem.policy.no_path is not None:
                yield f"{problem.policy.no_path}\n"
            else:
                yield writer.written(problem.labels_of(path), format.between_states) + "\n"
