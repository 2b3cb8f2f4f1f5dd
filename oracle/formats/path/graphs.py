"""A path through a graph, as solvers print it or return it: its labels, which may be tuples such as cells."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.errors import InputError
from ...base.numerals import whole_number
from ...base.wording import described
from ...model.checked import CheckedProblem
from ...model.spelling import UNKNOWN, Label, shifted
from ...model.views.graph import GraphProblem, shown
from ..json_values import json_list
from ..printed.lexer import lex
from ..readings import Reading, fitting_readings, noted, only_reading
from ..returned import DEEPEST, as_lists, whole_item
from .answer import PathAnswer
from .forms import CUT_SHORT, PathReader

_ADVICE = "print it as a JSON list"


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphAnswer(PathAnswer):
    """Any labels are well formed. `states` has their codes, with UNKNOWN for those that the graph lacks."""

    reader: "GraphReader"
    labels: list[Label]  # as they were given
    rank: int = 0  # in a list: how many before it have the same labels, and so stand for better paths
    _paths: dict[str, Ints | None] = field(default_factory=dict, init=False)  # by tie rule

    def flaw(self, problem: CheckedProblem) -> None:
        return None

    def path(self, problem: CheckedProblem) -> Ints | None:
        assert isinstance(problem, GraphProblem) and self.states is not None
        if problem.policy.tie not in self._paths:
            self._paths[problem.policy.tie] = problem.path_of(self.states, self.rank)
        return self._paths[problem.policy.tie]

    def misspelling(self, problem: CheckedProblem) -> str:
        assert isinstance(problem, GraphProblem) and self.states is not None
        return problem.misspelling(self.states, self.base, self.labels)

    def counted_from(self, base: int) -> "GraphAnswer":
        return replace(replace(self.reader, base=base).from_labels(self.labels), rank=self.rank)

    @property
    def is_known(self) -> bool:
        return self.states is not None and UNKNOWN not in self.states


@dataclass(frozen=True)
class GraphReader(PathReader):
    problem: GraphProblem

    has_form_by_step = False

    @cached_property
    def names(self) -> dict[str, int]:
        """Of states, or else the labels that are text."""
        if self.problem.states:
            return super().names
        values = self.problem.spelling.values
        return {} if values.guess_code else {text: code for code, text in enumerate(values) if isinstance(text, str)}

    @property
    def takes_no_labels(self) -> bool:
        return self.problem.path_of(np.zeros(0, np.int64)) is not None

    def literally(self, text: str) -> GraphAnswer | None:
        """Labels with spaces between them, unless a label that has spaces in it could be meant."""
        if not text.split() or self.problem.label_width or any(name in text for name in self._spaced_names):
            return None
        answer = self.from_labels(list(text.split()))
        return answer if answer.is_known else None

    def from_value(self, value: Any) -> GraphAnswer:
        items = as_lists([] if value is None else value)
        if not isinstance(items, list):
            raise InputError(f"expected a list or array of {self.problem.label_noun}s, found {described(value)}")
        return noted(self._from_items(items))

    def of_labels(self, codes: Ints) -> GraphAnswer:
        return self.from_labels([shifted(label, self.base) for label in self.problem.as_given(codes)], codes)

    def from_labels(self, labels: list[Label], codes: Ints | None = None) -> GraphAnswer:
        if self.base and not self.problem.is_numbered:
            raise InputError(f"--base does not apply, as its {self.problem.label_noun}s must be given as they are")
        by_name = bool(self.problem.states and self.names) and self._are_names(set(labels))
        if codes is None:
            known = {label: self._code(label, by_name) for label in set(labels)}
            codes = np.array([known[label] for label in labels], np.int64)
        return GraphAnswer(codes, self.base, by_name or not self.problem.is_numbered, reader=self, labels=labels)

    def list_items(self, text: str) -> list[str]:
        """One array of cells is one path, and so is [] where a path may have no labels."""
        is_one_array = self.problem.label_width and len(lex(text).arrays) == 1
        if is_one_array or (text.strip() == "[]" and self.takes_no_labels):
            return [text]
        return super().list_items(text)

    def ranked(self, entries: list[PathAnswer]) -> list[PathAnswer]:
        earlier: dict[bytes, int] = {}
        ranked = []
        for entry in entries:
            if isinstance(entry, GraphAnswer) and entry.states is not None:
                key = entry.states.astype(np.int64).tobytes()
                earlier[key] = earlier.get(key, -1) + 1
                entry = replace(entry, rank=earlier[key])
            ranked.append(entry)
        return ranked

    def written(self, labels: Ints, between: str) -> str:
        """With spaces between them; or as a JSON list, if that text would not read back."""
        if self.problem.states:
            values: list[Any] = self.problem.label_names(labels, self.base)
        else:
            values = [shifted(label, self.base) for label in self.problem.as_given(labels)]
        plain = " ".join(map(str, values))
        again = self.literally(plain) if plain.isprintable() else None
        if again and np.array_equal(again.states, labels):  # type: ignore[arg-type]
            return plain
        listed = json.dumps(values, ensure_ascii=False)
        return listed if listed.isprintable() else json.dumps(values)

    def _in_any_form(self, text: str) -> PathAnswer:
        if (items := json_list(text)) is not None:
            return noted(self._from_items(items))
        titles, text = self.split_titles(text)
        readings = fitting_readings([partial(self._lexed, text), partial(self._at_spaces, text)], GraphAnswer.same_as)
        return noted(only_reading([each for each in readings if each.value.is_known] or readings[:1]), titles)

    def _at_spaces(self, text: str) -> Reading[GraphAnswer] | None:
        answer = self.from_labels(list(text.split()))
        return Reading(answer, "a label for each word", _ADVICE) if answer.is_known else None

    def _lexed(self, text: str) -> Reading[GraphAnswer] | None:
        printed, width = lex(text, self.names), self.problem.label_width
        if any(word in ("...", "…", "⋮") and word not in self.names for row in printed.rows for word in row):
            raise InputError(CUT_SHORT)
        if not width:
            row = self._as_one_row(text, printed)
            answer = self.from_labels(list(map(self._word, row.value)))
            return Reading(answer, "labels that hold spaces or marks", _ADVICE, row.set_aside, row.assumed)
        rows = [list(map(self._word, row)) for row in printed.rows]
        if len(rows) == 1 and not len(rows[0]) % width:  # as in 0,0 1,1
            rows = [rows[0][first : first + width] for first in range(0, len(rows[0]), width)]
        return self._from_items(rows)

    def _word(self, word: str) -> Label:
        """1.0 is the label 1, unless it is a label itself."""
        number = None if word in self.names or "." not in word else whole_number(word)
        return word if number is None else number

    def _from_items(self, items: list[Any]) -> Reading[GraphAnswer]:
        width, noun, assumed = self.problem.label_width, self.problem.label_noun, []
        if len(items) == 1 and isinstance(items[0], list) and self._is_a_path(items[0]):  # a batch of one
            items = items[0]
        lengths = {len(item) if isinstance(item, list) else None for item in items}
        if width and len(items) == width and len(lengths) == 1 and not lengths & {width, None}:
            items = [list(item) for item in zip(*items, strict=True)]
            assumed.append(f"each of its columns is a {noun}")
        labels = [_label(item, step, noun) for step, item in enumerate(items)]
        for step, label in enumerate(labels):
            if width and not (isinstance(label, tuple) and len(label) == width):
                raise InputError(f"step {step} has {shown(label)}, but a {noun} has {width} parts")
        return Reading(self.from_labels(labels), f"a list of {noun}s", _ADVICE, assumed=tuple(assumed))

    def _is_a_path(self, item: list[Any]) -> bool:
        """And not one label."""
        if self.problem.spelling.values.code_of(item) is not None:
            return False
        return not self.problem.label_width or all(isinstance(part, list) for part in item)

    def _are_names(self, labels: set[Label]) -> bool:
        """Of states: unless they are all numbers, and not all names."""
        are_numbers = all(isinstance(label, int) or whole_number(str(label)) is not None for label in labels)
        return labels <= self.names.keys() or not are_numbers

    def _code(self, label: Label, by_name: bool) -> int:
        if by_name:
            return self.names.get(label, UNKNOWN) if isinstance(label, str) else UNKNOWN
        code = self.problem.spelling.values.code_of(shifted(label, -self.base))
        return UNKNOWN if code is None else code

    @cached_property
    def _spaced_names(self) -> list[str]:
        return [name for name in self.names if name.split() != [name] and name.strip()]


def _label(item: Any, step: int, noun: str, depth: int = 0) -> Label:
    if isinstance(item, list) and depth < DEEPEST:
        return tuple(_label(part, step, noun, depth + 1) for part in item)
    return str(item) if isinstance(item, str) else whole_item(item, step, noun, 10**40)
