"""Lists of paths as solvers print them or return them: a path to a line, or a nested list."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ...base.errors import InputError, located
from ...base.wording import counted, described
from ...model.checked import CheckedProblem
from ..format import Format
from ..printed.cases import Expected, read_cases
from ..readings import Answer, Reading, noted
from ..returned import items_of
from .answer import PathAnswer
from .answers import answer_from_value, as_solve_prints, names_of, read_claim, reader_for, readers_for
from .forms import PathReader


@dataclass(frozen=True, eq=False)
class ListAnswer(Answer):
    entries: list[PathAnswer] = field(default_factory=list)
    base: int = 0  # what its states were taken to count from

    def claiming(self, scores: Any) -> "ListAnswer":
        """With the log probability that the solver claims for each path."""
        if self.unreadable:
            return self
        with located("log_probability"):
            claims = items_of(scores, n_axes=1)
            if claims is None or len(claims) != len(self.entries):
                found = described(scores) if claims is None else len(claims)
                wanted = counted(len(self.entries), "number")
                raise InputError(f"expected a list of {wanted}, one for each path, found {found}")
        pairs = zip(self.entries, claims, strict=True)
        return replace(self, entries=[replace(entry, claim=read_claim(claim)) for entry, claim in pairs])


def list_from_value(value: Any, problem: CheckedProblem) -> ListAnswer:
    """From a Python caller: a sequence of paths, an array with a row for each, or text."""
    if isinstance(value, str):
        return _from_output(value, [reader_for(problem)], [len(re.findall(r"\S.*", value))])[0]
    try:
        paths = items_of([] if value is None else value, n_axes=3 if problem.label_width else 2)
    except InputError as error:
        return ListAnswer(unreadable=str(error))
    if paths is None:
        return ListAnswer(unreadable=f"expected a list of paths, found {described(value)}")
    if len(paths) and (isinstance(paths[0], int | float) or getattr(paths[0], "ndim", None) == 0):
        return ListAnswer(unreadable="expected a list of paths, found what may be a single path; put it in a list")
    return _listed([answer_from_value(path, problem) for path in paths], reader_for(problem))


def read_lists(
    data: bytes, problems: list[CheckedProblem], counts: list[int], format: Format, base: int | None
) -> list[ListAnswer]:
    """One answer for each problem, which should have `counts` paths. `base`, if given, forces indices from it."""
    return _from_output(data, readers_for(problems, format, base), counts)


def _from_output(output: bytes | str, readers: list[PathReader], counts: list[int]) -> list[ListAnswer]:
    if paths := as_solve_prints(output, readers, counts):
        return list(map(_listed, paths, readers))
    expected = Expected(counts, map(bool, counts), names_of(readers))
    return read_cases(output, expected, lambda text, case: _from_text(text, readers[case]), ListAnswer)


def _from_text(text: str, reader: PathReader) -> ListAnswer:
    titles, text = reader.split_titles(text)
    return noted(Reading(_listed(list(map(reader.read, reader.list_items(text))), reader)), titles)


def _listed(entries: list[PathAnswer], reader: PathReader) -> ListAnswer:
    notes = tuple(dict.fromkeys(note for entry in entries for note in entry.notes))
    return ListAnswer(reader.ranked(entries), reader.base, notes=notes)
