"""The forms in which one path may be printed. Each is tried, and the index base is never guessed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...base.numerals import whole_number
from ...base.wording import described, printable, quoted
from ..cells import count_up
from ..printed.cases import lines_of
from ..printed.displays import undecorated
from ..printed.lexer import (
    CALL,
    SEPARATOR,
    Printed,
    lex,
    masked,
    odd_names,
    refuse_empty_cells,
    split_comments,
    split_title,
    without_spacers,
)
from ..readings import Ambiguous, Misfit, Reading, fitting_readings, noted, only_reading
from ..returned import as_lists, items_of, whole_item
from .answer import NO_PATH_ANSWER, PathAnswer
from .spelling import NOTHING, bare_labels, may_be_joined, only_names, split_names
from .writing import PathWriter

_ABOUT_A_PATH = re.compile(r"path|state|sequence|viterbi|decod|tag|label|answer|result|output|align", re.I)
_SEPARATORS = re.compile(rf"{SEPARATOR}++|\Z")
_ONE_LINE_OF_NUMBERS = re.compile(r"[0-9]{1,9}(?> [0-9]{1,9})++\s*")
_MARGIN = re.compile(r"^ *+[,;][,; ]*+\S|[^\s,;] *+[,;] *+[,;]", re.M)  # one mark may end every state
CUT_SHORT = "the path is cut short by '...'; print all of it, as with print(*path) or print(path.tolist())"
_ADVICE = "print the path alone"
_ANY_CASE = "the letter case of the names does not matter"
_MOST_LISTED = 8
_HUGE = 1 << 62  # NumPy's integers hold any state below it
_INTEGERS = {int, np.int64, np.int32}


@dataclass(frozen=True)
class PathReader(PathWriter):
    """Its methods raise InputError for what is no string of states. A wrong length or range is the answer's flaw."""

    numbers_only: bool = False  # no word is taken for a name

    has_form_by_step = True  # whether a path may be BED, or a contest's stream of tokens

    @cached_property
    def names(self) -> dict[str, int]:
        labels = bare_labels(self.problem) if self.problem.states and not self.numbers_only else []
        return {name: index for index, name in enumerate(labels)}

    @property
    def takes_no_labels(self) -> bool:
        """Whether some path has none, so that a blank line is an answer."""
        return False

    def literally(self, text: str) -> PathAnswer | None:
        """A name for each step, and nothing else, is read in no other way: a name may look like anything."""
        path = only_names(text, self.problem) if self.names else None
        return None if path is None else PathAnswer(np.array(path, np.int64), self.base, named=True)

    def split_titles(self, text: str) -> tuple[list[str], str]:
        """Comments, and a label that speaks of a path or is a variable as Octave shows one; and the rest."""
        comments, text = split_comments(undecorated(text), self.names)
        title, rest = split_title(text, self.names)
        is_label = _ABOUT_A_PATH.search(title) or re.fullmatch(r"\w+ *=", title)
        return ([*comments, title], rest) if is_label else (comments, text)

    def read(self, text: str) -> PathAnswer:
        """This alone does not raise."""
        try:
            return self.literally(text) or self._in_any_form(text)
        except InputError as error:
            return PathAnswer(unreadable=str(error))

    def from_value(self, value: Any) -> PathAnswer:
        """From a Python caller: numbers are states from 0, and strings are names."""
        items = items_of([] if value is None else value, n_axes=1)
        if items is None:
            raise InputError(f"expected a list or array of states, found {described(value)}")
        if isinstance(items, np.ndarray):
            if items.ndim != 1:
                raise InputError(f"expected one state for each step, found an array of shape {items.shape}")
            if items.dtype.kind in "iu":
                return PathAnswer(items.astype(np.int64))
        elif items and set(map(type, items)) <= _INTEGERS and -_HUGE < min(items) <= max(items) < _HUGE:  # for speed
            return PathAnswer(np.array(items, np.int64))
        states = as_lists(items)
        if len(states) == 1 and isinstance(states[0], list):  # a batch of one
            states = states[0]
        if all(isinstance(state, str) for state in states):
            return self.from_words(states)
        return PathAnswer(np.array([whole_item(state, step, "state", _HUGE) for step, state in enumerate(states)]))

    def list_items(self, text: str) -> list[str]:
        """The text of each path in a list."""
        texts = [line.text for line in lines_of(text, self.names)]
        return [] if [each.strip() for each in texts] == ["[]"] else texts

    def ranked(self, entries: list[PathAnswer]) -> list[PathAnswer]:
        """The entries of a list. Where several paths spell one answer, each repeat stands for the next of them."""
        return entries

    def _in_any_form(self, text: str) -> PathAnswer:
        if not self.names and _ONE_LINE_OF_NUMBERS.fullmatch(text):  # no other form fits, and there may be thousands
            return PathAnswer(np.array(text.split(), np.int64) - self.base, self.base)
        titles, text = self.split_titles(text)
        forms = [partial(form, text) for form in (self._row, self._column, self._tagged)]
        readings = fitting_readings(forms, PathAnswer.same_as)
        whole = [each for each in readings if each.value.length == self.problem.n_steps]
        return noted(only_reading(whole or readings[:1]), titles)

    def _row(self, text: str) -> Reading[PathAnswer]:
        if answer := self.literally(text) or (text.strip() == self.problem.policy.no_path and NO_PATH_ANSWER):
            return Reading(answer, "a row of states", _ADVICE)
        printed = lex(text, self.names)
        row = self._as_one_row(text, printed)
        if len(row.value) == len(printed.rows) == self.problem.n_steps + 1 and printed.lines[:1] == [["0"]]:
            doubt = "its first line, 0, is a state; if pandas wrote it as a header, give the column a name"
            row = replace(row, assumed=(doubt,))
        if odd_names(text, self.names):  # The longest name was taken at each place. This raises if others fit too.
            inside = re.sub(rf"\A{SEPARATOR}++", "", re.sub(CALL, "(", text)).casefold()
            split_names(inside, [*{name.casefold() for name in self.names}], self.problem.n_steps, _SEPARATORS)
        answer = self.from_words(row.value, may_split=True)
        return Reading(answer, "a row of states", _ADVICE, row.set_aside, row.assumed)

    def _as_one_row(self, text: str, printed: Printed) -> Reading[list[str]]:
        """The words of a row, a column or lines that were wrapped."""
        rows = printed.rows
        is_wrapped = len(rows) > 1 and any(len(row) != 1 for row in rows)
        if is_wrapped and printed.arrays:
            raise InputError(f"it has {len(rows):,} rows, and a path is one")
        has_margin = ("," in text or ";" in text) and _MARGIN.search(masked(text, odd_names(text, self.names)))
        return Reading(
            [word for row in rows for word in row],
            set_aside=("empty cells before or after the path",) if has_margin and not printed.arrays else (),
            assumed=(f"its {len(rows):,} lines are one path",) if is_wrapped else (),
        )

    def _column(self, text: str) -> Reading[PathAnswer] | None:
        """A table with a row for each step, as `to_csv` and `write.csv` save one. Titles may stand above its header."""
        n_steps = self.problem.n_steps
        rows = lex(without_spacers(text, n_steps), self.names).rows if text.count("\n") + 1 >= n_steps else []
        above, rows = [[*filter(None, row)] for row in rows[:-n_steps]], rows[-n_steps:]
        if len(rows) != n_steps or not (above or n_steps > 2):
            return None
        *titles, header = above or [[]]
        unchecked = header if len(header) < len(rows[-1]) else None  # as pandas' ",0"
        if any(self._is_like(word, rows[-1][-1]) for row in above if row is not unchecked for word in row):
            return None  # it is a step too many
        if len(set(map(len, rows))) > 1:
            if header:
                raise Misfit(f"the rows below {quoted(' '.join(header))} differ in their number of words")
            return None
        refuse_empty_cells(text, n_steps, 1)
        reading = self._among_columns(header, [list(column) for column in zip(*rows, strict=True)])
        return reading and replace(reading, value=noted(Reading(reading.value), map(" ".join, titles)))

    def _among_columns(self, header: list[str], columns: list[list[str]]) -> Reading[PathAnswer] | None:
        if len(columns) == 1:
            heading = " ".join(header)
            set_aside = (f"the heading {quoted(heading)}",)
            return replace(self._one_column(heading, columns[0]), set_aside=set_aside) if header else None
        headings = [""] * (len(columns) - len(header)) + header
        place = next((place for place, heading in enumerate(headings) if _ABOUT_A_PATH.search(heading)), None)
        is_numbered = count_up(columns[0]) and place != 0
        if len(headings) > len(columns) or (place is None and not (is_numbered and len(columns) == 2)):
            return None
        # A heading only says which column must be a path. Any other that is one too may be the answer.
        is_only_steps = is_numbered and (place is not None or not headings[0])
        others = range(1 if is_only_steps else 0, len(columns))
        place = 1 if place is None else place
        reading = self._one_column(headings[place], columns[place])
        forms = [partial(self._one_column, headings[other], columns[other]) for other in others]
        _, *rivals = fitting_readings([lambda: reading, *forms], PathAnswer.same_as)
        rivals = [each for each in rivals if each.value.named or not reading.value.named]  # names come before numbers
        only_reading([reading, *(each for each in rivals if not each.value.flaw(self.problem))])
        rest = f"all but {reading.form}" if headings[place] else "the numbers of the steps"
        return replace(reading, set_aside=(rest,))

    def _one_column(self, heading: str, words: list[str]) -> Reading[PathAnswer]:
        try:
            return Reading(self.from_words(words), f"the column {quoted(heading)}", _ADVICE)
        except InputError as error:
            raise Misfit(str(error)) from None

    def _is_like(self, heading: str, state: str) -> bool:
        is_name = any(heading.casefold() == name.casefold() for name in self.names)
        return is_name or (whole_number(heading) is not None and whole_number(state) is not None)

    def _tagged(self, text: str) -> Reading[PathAnswer] | None:
        """Words with their tags, as in `the_DET` or `the/DET`. A word may be a comma, so only spaces part them."""
        words = text.split() if self.names and ("_" in text or "/" in text) else []
        if len(words) != self.problem.n_steps or self.names.keys() >= set(words):
            return None
        tags, longest = {}, max(map(len, self.names))
        for word in dict.fromkeys(words):
            ends = [word[at + 1 :] for at in range(max(1, len(word) - longest - 1), len(word)) if word[at] in "_/"]
            if not ends:
                return None
            tags[word], *others = [end for end in ends if end.casefold() in self._folded_names] or ends[-1:]
            stem = word[: -len(tags[word]) - 1]
            if stem in self.names and stem != tags[word] and stem not in (self.problem.symbols or ()):
                others.append(stem)  # as in A/B for a tie
            if others:
                raise Ambiguous(f"{quoted(word)} may stand for {quoted(tags[word])} or {quoted(others[0])}; {_ADVICE}")
        answer = self._one_column("", [tags[word] for word in words]).value
        return Reading(answer, "words with tags", _ADVICE, ("the word before each tag",)) if answer.named else None

    def from_words(self, words: list[str], may_split: bool = False) -> PathAnswer:
        """They are names if every one is a name, else numbers. If `may_split`, names may be run together."""
        states: dict[str, int | None] = dict.fromkeys(words)
        for names, spell, assumed in (self.names, str, ()), (self._folded_names, str.casefold, (_ANY_CASE,)):
            states |= {word: _state_named(spell(word), names) for word, state in states.items() if state is None}
            path: Sequence[int | None] | None = None
            if self.names and None not in states.values():
                path = [states[word] for word in words]
            elif may_split and names and may_be_joined(words, [*names]):
                path = _split_joined(spell("".join(words)), names, self.problem.n_steps)
            if path is not None:
                answer = PathAnswer(np.array(path, np.int64), self.base, named=True)
                return noted(Reading(answer, assumed=assumed))
        if states.keys() & {"...", "…", "⋮"}:
            raise InputError(CUT_SHORT)
        numbers = {word: whole_number(word) for word in states}
        if None not in numbers.values():
            return PathAnswer(np.array([numbers[word] for word in words], np.int64) - self.base, self.base)
        junk = next((word for word in states if numbers[word] is None and states[word] is None), None)
        if junk is None:
            raise InputError("it mixes the names of states with their numbers")
        where, noun = f"{self.problem.step_noun} {words.index(junk)}", self.problem.label_noun
        raise InputError(f"{where} has {quoted(junk)}, which is no {noun}; the {noun}s are {self._states_text()}")

    @cached_property
    def _folded_names(self) -> dict[str, int]:
        """Without those that only their letter case tells apart."""
        counts = Counter(name.casefold() for name in self.names)
        return {name.casefold(): index for name, index in self.names.items() if counts[name.casefold()] == 1}

    def _states_text(self) -> str:
        if not self.names:
            return f"the numbers {self.base} to {self.base + self.problem.n_labels - 1}"
        more = f" and {len(self.names) - _MOST_LISTED:,} more" if len(self.names) > _MOST_LISTED else ""
        return f"{', '.join(map(quoted, [*self.names][:_MOST_LISTED]))}{more}"


def _state_named(word: str, names: dict[str, int]) -> int | None:
    """1.0 is the state whose name is 1."""
    state = names.get(printable(word).strip())
    if state is None and "." in word and (number := whole_number(word)) is not None:
        return names.get(str(number))
    return state


def _split_joined(text: str, names: dict[str, int], n_steps: int) -> list[int] | None:
    """Names run together, as Rosalind wants them. Digits are split only if that gives one for each step."""
    labels = [*names]
    if path := split_names(text, labels, n_steps, NOTHING):
        return [names[labels[place]] for place in path]
    # It is no path, but a count of its names makes the better message.
    found = re.findall("|".join(map(re.escape, sorted(names, key=len, reverse=True))), text)
    is_whole = sum(map(len, found)) == len(text) and all(found)
    return [names[name] for name in found] if is_whole and not text.isdigit() else None
