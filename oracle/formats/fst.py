"""OpenFst's text, as `fstprint` writes it. Weights are costs, and an answer is the output labels along a path.

A line is an arc, `from to input output [weight]`, or a final state, `state [weight]`. An acceptor's arcs have one
label. Each line becomes one edge, so a final state has an edge to the sink.
"""

import re
from typing import Any

from ..base import limits
from ..base.errors import EntryError, InputError
from ..base.wording import counted, quoted
from ..model.building.problem import build_problem
from .cells import Row
from .format import Document, Format
from .readings import Ambiguous
from .source import Source

_SINK = "(final state)"  # no state's name has a space
_EPSILONS = {"<eps>", "<epsilon>", "@0@", "ε"}
_WEIGHT = r"[+-]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|[+-]?(?i:inf(?:inity)?)"
_IS_WEIGHT = re.compile(_WEIGHT)
_IS_LIKE_WEIGHT = re.compile(r"[+-]?[0-9]*[.,][0-9][0-9.,_eE+-]*|[+-]?(?i:nan)|BadNumber")  # or one of another kind
_SPACE_IN_FIELD = re.compile(r"^\S++\t\S++\t(?:[^\n]*\t)?(?: ++\t| *+\S++ ++\S)", re.M)
_FIRST_ARC = re.compile(r"\s*+0\t[0-9]+\t[^\t\n]++(?:\t[^\t\n]*+){0,2}$", re.M)
_ONLY_LINES = re.compile(
    rf"(?>\s*+[0-9]++(?:[ \t]++[0-9]++(?:[ \t]++[^ \t\n]++){{1,3}}+|[ \t]++(?:{_WEIGHT}))?[ \t]*+(?:\n|\Z))++\s*+"
)
_SIGN_OF_FST = re.compile(r"\A\s*+0[ \t]|^[0-9]++\t[0-9]++\t|^[0-9]++ ++[0-9]++ ++[^\s0-9.+-]", re.M)


class Fst(Format):
    """The number of labels on an arc is worked out from the lines, unless `n_labels` says it."""

    suffix = ".fst"

    def __init__(self, name: str = "fst", n_labels: int | None = None) -> None:
        self.name, self._n_labels = name, n_labels

    def recognises(self, source: Source) -> bool:
        """By an arc from state 0, with tabs. No contest's file begins with 0."""
        return self._n_labels is None and bool(_FIRST_ARC.match(source.text))

    def read(self, source: Source) -> Document:
        limits.EDGES.check(source.text.count("\n"))
        if spaced := _SPACE_IN_FIELD.search(source.text):
            number = source.text.count("\n", 0, spaced.start()) + 1
            reason = (
                "a space between its tabs could be in a symbol, or part two fields; rename the symbol, or use a tab"
            )
            raise InputError(f"line {number}: {reason}")
        numbered = enumerate(source.text.replace("\t", " ").split("\n"), 1)
        lines = [Row(number, fields) for number, line in numbered if (fields := list(filter(None, line.split(" "))))]
        n_labels, notes = (self._n_labels, ()) if self._n_labels else _count_labels(lines)
        rows = _rows(lines, n_labels)
        if _zero_could_be_a_symbol(lines, n_labels):
            notes = (*notes, "assumed that the output label 0 is epsilon, though the input labels are symbols")
        if not any(row[1] == _SINK for row in rows):
            raise InputError("no state is final; a line with only a state, or a state and a weight, makes it so")
        try:
            problem = build_problem(cost_edges=rows, source=rows[0][0], sink=_SINK, precision="float32")
        except EntryError as error:
            raise InputError(f"line {lines[int(error.where[1])].line}: {error.reason}") from None
        return Document.of(self, [problem], notes)


def looks_like_fst(text: str) -> bool:
    """For a text that is in no other format, such as one typed with spaces. One line is rather a sequence."""
    return bool("\n" in text.strip() and _ONLY_LINES.fullmatch(text) and _SIGN_OF_FST.search(text))


def _count_labels(lines: list[Row]) -> tuple[int, tuple[str, ...]]:
    """Also what was assumed. Only a line of four fields can be read both ways."""
    telling = next((line for line in lines if len(line.cells) in (3, 5)), None)
    if telling:
        return (1 if len(telling.cells) == 3 else 2), ()
    fourths = [line.cells[3] for line in lines if len(line.cells) == 4]
    thirds = {line.cells[2] for line in lines if len(line.cells) == 4}
    weights = {text for text in fourths if not text.isdigit()}
    if not fourths or not all(map(_IS_WEIGHT.fullmatch, fourths)):
        if not any(map(_IS_LIKE_WEIGHT.fullmatch, weights - thirds)):
            return 2, ()
    elif weights and not weights & thirds:  # one that is also an input label would be a symbol
        return 1, ("assumed that it is an acceptor, with weights in its fourth column; see --format fst-transducer",)
    raise Ambiguous(
        "its fourth column could hold a transducer's output labels or an acceptor's weights; "
        "say which, with --format fst-transducer or --format fst-acceptor"
    )


def _rows(lines: list[Row], n_labels: int) -> list[list[Any]]:
    """As [from, to, cost, label]."""
    last_label, kind = 1 + n_labels, "an acceptor" if n_labels == 1 else "a transducer"
    outputs = {line.cells[last_label] for line in lines if len(line.cells) > last_label}
    are_numbers = all(map(_is_label_number, outputs))
    labels = {text: (int(text) or None) if are_numbers else None if text in _EPSILONS else text for text in outputs}
    rows: list[list[Any]] = []
    finals: dict[int | str, int] = {}
    are_named = len(lines[0].cells) > 2 and not _is_number(lines[0].cells[0])  # as by --ssymbols
    for number, fields in lines:
        is_arc = len(fields) > 2
        n_needed = last_label + 1 if is_arc else 1
        if len(fields) - n_needed not in (0, 1):
            expected = f"an arc of {kind} has {n_needed} fields, or {n_needed + 1} with a weight"
            raise InputError(f"line {number}: {expected}, and this has {counted(len(fields), 'field')}")
        for state in fields[: 1 + is_arc]:
            if _is_number(state) == are_named:
                expected = "name of a state, as on the first line" if are_named else "number of a state"
                raise InputError(f"line {number}: expected the {expected}, found {quoted(state)}")
        source, *target = (state if are_named else int(state) for state in fields[: 1 + is_arc])
        cost = fields[n_needed] if len(fields) > n_needed else "0"
        if not _IS_WEIGHT.fullmatch(cost):
            raise InputError(f"line {number}: expected one number as the weight, found {quoted(cost)}")
        if not is_arc and finals.setdefault(source, number) != number:
            raise InputError(f"line {number}: line {finals[source]} has already made state {source} final")
        rows.append([source, *target, cost, labels[fields[last_label]]] if is_arc else [source, _SINK, cost])
    return rows


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def _is_label_number(text: str) -> bool:
    """OpenFst writes no leading zeros, so 007 is a symbol."""
    return _is_number(text) and text == str(int(text))


def _zero_could_be_a_symbol(lines: list[Row], n_labels: int) -> bool:
    """As in a transducer from words to digits."""
    arcs = [line.cells for line in lines if len(line.cells) > 2]
    outputs = {arc[1 + n_labels] for arc in arcs}
    return "0" in outputs and all(map(_is_label_number, outputs)) and not all(_is_number(arc[2]) for arc in arcs)
