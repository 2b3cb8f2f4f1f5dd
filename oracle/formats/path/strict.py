"""Paths as a contest reads them: the output is a stream of tokens, and nothing but the states is allowed in it."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from ...base.errors import OutputRefused
from ...base.wording import counted, quoted
from ...model.checked import CheckedProblem
from ..format import Format
from ..readings import Ambiguous, AnyAnswer
from .answer import NO_PATH_ANSWER, PathAnswer
from .answers import read_answers, readers_for
from .spelling import SPACES, bare_labels, listed_path, read_path, split_names, write_path

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def read_strictly(
    output: bytes, problems: list[CheckedProblem], format: Format, possible: Iterable[bool] = ()
) -> list[PathAnswer]:
    """One answer for each problem, or else OutputRefused. A fault of form, in any case, comes before any other."""
    if not all(reader.has_form_by_step for reader in readers_for(problems, format, None)):
        return refusing_junk(read_answers(output, problems, possible, format))
    try:
        cases = _cases_by_line(output, problems, format) or _cases_in_stream(output, problems, format)
    except Ambiguous:
        reason = "the output splits into the names of states in more than one way"
        raise OutputRefused("presentation-error", reason) from None
    answers, refusals = [], []
    for number, (problem, tokens) in enumerate(zip(problems, cases, strict=True), 1):
        try:
            answers.append(_read(tokens, problem, format))
        except OutputRefused as refusal:
            refusals.append(OutputRefused(refusal.outcome, f"case {number}: {refusal.reason}"))
    if refusals:
        of_form = [refusal for refusal in refusals if refusal.outcome == "presentation-error"]
        raise (of_form or refusals)[0]
    return answers


def refusing_junk(answers: list[AnyAnswer]) -> list[AnyAnswer]:
    """For answers that have no stricter form than the one that `diff` reads."""
    for answer in answers:
        if answer.unreadable:
            raise OutputRefused("presentation-error", answer.unreadable)
    return answers


def _cases_by_line(output: bytes, problems: list[CheckedProblem], format: Format) -> list[list[str]] | None:
    """Each case's tokens, if each has a line as `solve` prints it. Line ends then tell where a name stops."""
    if not any(problem.states for problem in problems):
        return None
    lines = [line.strip().decode(errors="replace") for line in output.splitlines() if line.strip()]
    if len(lines) != len(problems) or not all(map(str.isprintable, lines)):
        return None
    cases = [_line_tokens(line, problem, format) for line, problem in zip(lines, problems, strict=True)]
    complete = all(len(tokens) == problem.n_steps for tokens, problem in zip(cases, problems, strict=True))
    return cases if complete else None


def _line_tokens(line: str, problem: CheckedProblem, format: Format) -> list[str]:
    if not problem.states:
        return line.split()
    path = read_path(line, problem, format.between_states)
    if path is None:
        return []
    if listed_path(line, problem) and line != write_path(path, problem, format.base, format.between_states):
        return []  # a list is allowed only where bare names would not do
    labels = bare_labels(problem)
    return [labels[state] for state in path]


def _cases_in_stream(output: bytes, problems: list[CheckedProblem], format: Format) -> list[list[str]]:
    tokens = [token.decode(errors="replace") for token in output.split()]
    lengths = []
    position = 0
    for problem in problems:
        says_no_path = tokens[position : position + 1] == [problem.policy.no_path]
        lengths.append(problem.n_steps if format.between_states and not says_no_path else 1)
        position += lengths[-1]
    tokens = _join_spaced_names(tokens, problems, sum(lengths))
    if len(tokens) != sum(lengths):
        raise OutputRefused("presentation-error", f"expected {counted(sum(lengths), 'token')}, found {len(tokens):,}")
    stream = iter(tokens)
    cases = [list(itertools.islice(stream, length)) for length in lengths]
    if not format.between_states:  # a letter for each step; one more is enough to show that there are too many
        return [list(word[: problem.n_steps + 1]) for (word,), problem in zip(cases, problems, strict=True)]
    return cases


def _join_spaced_names(words: list[str], problems: list[CheckedProblem], count: int) -> list[str]:
    """Make one token of each name with spaces in it, if that leaves `count` tokens."""
    labels = {label for problem in problems if problem.states for label in bare_labels(problem)}
    if not any(" " in label for label in labels):
        return words
    in_names = {word for label in labels for word in label.split()}
    tokens = sorted(labels | {word for word in words if word not in in_names or _INTEGER.fullmatch(word)})
    respaced = [" ".join(filter(None, token.split(" "))) for token in tokens]
    split = split_names(" ".join(words), respaced, count, SPACES)
    return words if split is None else [tokens[index] for index in split]


def _read(tokens: list[str], problem: CheckedProblem, format: Format) -> PathAnswer:
    if tokens == [problem.policy.no_path]:
        return NO_PATH_ANSWER
    labels = bare_labels(problem, format.base)
    if len(tokens) != problem.n_steps:
        raise OutputRefused("presentation-error", f"expected {counted(problem.n_steps, 'state')}")
    indices = {label: index for index, label in enumerate(labels)}
    if all(token in indices for token in tokens) and problem.states:
        return PathAnswer(np.array([indices[token] for token in tokens]), format.base)
    if format.between_states and all(map(_INTEGER.fullmatch, tokens)):
        return PathAnswer(np.array(list(map(int, tokens))) - format.base, format.base)
    unknown = [token for token in tokens if token not in indices]
    could_be_a_state = str.isalnum if problem.states else _INTEGER.fullmatch
    if junk := [token for token in unknown if not could_be_a_state(token)]:
        raise OutputRefused("presentation-error", f"{quoted(junk[0])} is no state")
    raise OutputRefused("wrong-answer", f"{quoted(unknown[0])} is no state")
