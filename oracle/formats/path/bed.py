"""Paths as BED: a line for each run of one state, with the sequence's name, the start, the end and the state.

Steps count from 0, and a run's end is the step after its last.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.errors import InputError
from ...base.numerals import whole_number
from ...base.wording import counted, printable, quoted
from ...model.checked import CheckedProblem, label_texts
from ..printed.lexer import SEPARATOR
from ..readings import Misfit, Reading, ambiguity, noted
from .answer import PathAnswer
from .forms import PathReader

_NOT_A_RUN = re.compile(r"\s*(?:$|#|(?:track|browser)\s+[A-Za-z])")
_POSITION = re.compile(r"[0-9]{1,18}")
_MOST_WORDS = 20  # of a state's name, where spaces part the columns


class Run(NamedTuple):
    start: int
    end: int
    label: str
    line: int


def sequence_names(problems: list[CheckedProblem]) -> list[str]:
    return [printable(problem.name or f"case{number}") for number, problem in enumerate(problems, 1)]


def write_bed(problems: list[CheckedProblem], paths: list[Ints], base: int) -> str:
    names = sequence_names(problems)
    if len(set(names)) < len(names):
        ((repeated, _),) = Counter(names).most_common(1)
        raise InputError(f"two records are named {quoted(repeated)}, and BED could not tell them apart")
    if commented := next((name for name in names if name.startswith("#")), None):
        raise InputError(f"the record {quoted(commented)} needs another name, as its lines of BED would be comments")
    lines = []
    for name, problem, path in zip(names, problems, paths, strict=True):
        problem.require_steps("--bed")
        labels, texts = problem.labels_of(path), label_texts(problem, base)
        starts = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist()]
        runs = zip(starts, [*starts[1:], len(labels)], labels[starts].tolist(), strict=True)
        lines += [f"{name}\t{start}\t{end}\t{texts[label]}\n" for start, end, label in runs]
    return "".join(lines)


def read_bed(text: str, readers: list[PathReader]) -> Reading[list[PathAnswer]] | None:
    """None unless every line is a run, a comment or a track's heading."""
    names = sequence_names([reader.problem for reader in readers])
    states = {name for reader in readers for name in reader.names}
    lengths = {reader.problem.n_steps for reader in readers}
    runs: dict[str, list[Run]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        has_tabs = line.strip().count("\t") >= 3
        fields = [field.strip() for field in line.split("\t")] if has_tabs else line.split()
        if len(fields) < 4 or not (_POSITION.fullmatch(fields[1]) and _POSITION.fullmatch(fields[2])) or line[0] == "#":
            if _NOT_A_RUN.match(line):
                continue
            return None
        name, start, end, *rest = fields
        if name not in names and _may_begin_a_path(name, rest[0], states):
            return None
        is_whole_path = int(start) == 0 and int(end) in lengths and len(fields) - 1 in lengths
        if name not in names and not has_tabs and is_whole_path and "".join(rest).isdigit():
            as_bed = Reading(None, f"BED for a sequence {quoted(name)}", "put tabs between its columns")
            raise ambiguity(as_bed, Reading(None, "a path after a label", "begin it with 'Path:'"))
        spaced = (" ".join(rest[:count]) for count in range(min(len(rest), _MOST_WORDS), 1, -1))
        label = rest[0] if has_tabs else next((words for words in spaced if words in states), rest[0])
        runs.setdefault(name, []).append(Run(int(start), int(end), label, number))
    if not runs:
        return None
    unknown = [name for name in runs if name not in names]
    if unknown and (any(reader.problem.name for reader in readers) or len(unknown) < len(runs)):
        raise Misfit(f"the BED has runs for {quoted(unknown[0])}, which is no sequence's name")
    if unknown and len(runs) != len(readers):
        raise Misfit(f"the BED has {counted(len(runs), 'sequence')}, not {len(readers):,}")
    answers = []
    for name, reader in zip(unknown or names, readers, strict=True):
        assumed = (f"it is BED, in which this case is called {quoted(name)}",) if unknown else ()
        try:
            answer = reader.from_words(_labels(sorted(runs.get(name, [])), reader.problem.n_steps))
        except InputError as error:
            answer = PathAnswer(unreadable=str(error))
        answers.append(noted(Reading(answer, assumed=assumed)))
    return Reading(answers, "BED", "give the sequences names that are no states")


def _may_begin_a_path(name: str, label: str, states: set[str]) -> bool:
    """As a state, a title or a bracket would. A number may name a sequence whose states have names."""
    is_number = whole_number(name) is not None and label not in states
    return is_number or name in states or bool(re.search(rf"{SEPARATOR}|[:=]$", name))


def _labels(runs: list[Run], n_steps: int) -> list[str]:
    """One for each step. The runs, which are sorted, must cover every step just once."""
    labels: list[str] = []
    for start, end, label, line in runs:
        if end <= start or end > n_steps:
            raise InputError(f"line {line} of the BED runs from {start} to {end}, but there are {n_steps:,} steps")
        if start < len(labels):
            raise InputError(f"line {line} of the BED covers step {start} a second time")
        if start > len(labels):
            break
        labels += [label] * (end - start)
    if len(labels) < n_steps:
        advice = "steps count from 0, and a run's end is not part of it"
        raise InputError(f"the BED has no state for step {len(labels)}; {advice}")
    return labels
