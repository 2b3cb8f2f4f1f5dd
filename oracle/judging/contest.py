"""Judging as a contest does: the output is a stream of tokens, and nothing but the states is allowed in it."""

import re
from typing import Literal, NamedTuple

import numpy as np

from ..formats.answers import Answer, split_joined_names
from ..formats.format import Format
from ..problem import Problem, state_labels
from ..render.report import headline
from ..wording import counted, quoted
from .causes import causes
from .outputs import Jury
from .verdict import judge

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Ruling(NamedTuple):
    outcome: Literal["accepted", "wrong-answer", "presentation-error", "fail"]
    message: str


class _Refused(Exception):
    def __init__(self, outcome: Literal["wrong-answer", "presentation-error"], reason: str) -> None:
        self.outcome, self.reason = outcome, reason


def rule_on(jury: Jury, output: bytes) -> Ruling:
    """The form of the whole output is checked before any path is."""
    tokens = [token.decode(errors="replace") for token in output.split()]
    format, problems = jury.document.format, jury.document.problems
    cases, position = [], 0
    for problem in problems:
        length = problem.n_steps if format.between_states else 1
        if format.between_states and problem._states:
            tokens[position:] = _join_spaced_names(tokens[position:], problem)
        cases.append(tokens[position : position + length])
        position += length
    if position != len(tokens):
        return Ruling("presentation-error", f"expected {counted(position, 'token')}, found {len(tokens):,}")

    answers, refusals = [], []
    for number, (problem, own) in enumerate(zip(problems, cases, strict=True), 1):
        try:
            answers.append(_read(own, problem, format))
        except _Refused as refusal:
            refusals.append(Ruling(refusal.outcome, f"case {number}: {refusal.reason}"))
    if refusals:
        return min(refusals, key=lambda ruling: ruling.outcome != "presentation-error")
    for number, finding in enumerate(map(judge, jury.solutions, answers, jury.policies), 1):
        if not finding.accepted:
            hints = causes(finding)
            hint = f" (possible causes: {', '.join(hints)})" if hints else ""
            return Ruling("wrong-answer", f"case {number}: {headline(finding)}{hint}")
    impossible = [number for number, solution in enumerate(jury.solutions, 1) if not solution._possible]
    warning = f" (warning: case {impossible[0]} has no possible path)" if impossible else ""
    return Ruling("accepted", counted(len(problems), "case") + warning)


def _join_spaced_names(tokens: list[str], problem: Problem) -> list[str]:
    """Make one token of each name with spaces in it, among this case's."""
    spaced = sorted((label.split() for label in state_labels(problem) if len(label.split()) > 1), key=len, reverse=True)
    joined: list[str] = []
    position = 0
    while spaced and position < len(tokens) and len(joined) < problem.n_steps:
        words = next((name for name in spaced if tokens[position : position + len(name)] == name), [tokens[position]])
        joined.append(" ".join(words))
        position += len(words)
    return joined + tokens[position:]


def _read(tokens: list[str], problem: Problem, format: Format) -> Answer:
    labels = [" ".join(label.split()) for label in state_labels(problem, format.base)]
    if not format.between_states:
        tokens = split_joined_names(tokens[0], labels, problem.n_steps) or list(tokens[0][: problem.n_steps + 1])
        if len(tokens) != problem.n_steps:
            raise _Refused("presentation-error", f"expected {counted(problem.n_steps, 'state')}")
    indices = {label: index for index, label in enumerate(labels)}
    if all(token in indices for token in tokens) and problem._states:
        return Answer(np.array([indices[token] for token in tokens]), format.base)
    if format.between_states and all(map(_INTEGER.fullmatch, tokens)):
        return Answer(np.array(list(map(int, tokens))) - format.base, format.base)
    unknown = [token for token in tokens if token not in indices]
    junk = [token for token in unknown if not (token.isalnum() if problem._states else _INTEGER.fullmatch(token))]
    raise _Refused("presentation-error" if junk else "wrong-answer", f"{quoted((junk or unknown)[0])} is no state")
