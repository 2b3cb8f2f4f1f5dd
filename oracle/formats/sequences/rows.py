"""Observations as plain text: a sequence to a line, one column, or one column of a table."""

import itertools
import re
from dataclasses import replace
from functools import partial

from ...base import limits
from ...base.errors import InputError
from ...base.numerals import whole_number
from ...base.wording import quoted, suggestion
from ..cells import SPACES, Row, count_steps, count_up, first_jump, separators_in, split_rows
from ..readings import Reading, fitting_readings, only_reading
from .alphabet import ADVICE, USUAL_FOR_MISSING, Alphabet, Sequences

_OUR_HEADINGS = ("observations", "observation", "obs")
_KNOWN_HEADINGS = (*_OUR_HEADINGS, "x", "v1", "0")  # with those that R and pandas make up. Any other is reported
_USUAL_HEADING = re.compile(r"x|v1|obs\w*|symbols?|seq\w*|emissions?|tokens?|values?", re.I)  # even if spelt in symbols
_COMMENT = re.compile(r"^#(?!N/A|[A-Z/0]+(?:[!?]|$)).*", re.M)  # a spreadsheet's #N/A or #DIV/0! is none
_LINE_ENDS = "line ends"


def read_rows(text: str, alphabet: Alphabet) -> Reading[Sequences]:
    """The text is split in each way that it can be. All that make sense must agree."""
    names = "\n".join(["", *alphabet.by_name])
    if "\n#" not in names:
        text = _COMMENT.sub("#", text)
    if text.startswith('"x"\n') and alphabet.knows("x"):
        raise InputError('line 1: "x" may be a symbol, or the heading that R writes; remove the line, or its quotes')
    ways = [(separator, True) for separator in separators_in(text)]
    if '"' in names:
        ways += [(separator, False) for separator, _ in ways]
    if " " in names:
        ways.append((_LINE_ENDS, False))
    return only_reading(fitting_readings((partial(_read, text, *way, alphabet) for way in ways), Sequences.same_as))


def _read(text: str, separator: str, has_quotes: bool, alphabet: Alphabet) -> Reading[Sequences]:
    lines = [line.strip() for line in text.split("\n")]
    if separator == _LINE_ENDS:
        all_rows = [Row(number, [line]) for number, line in enumerate(lines, 1) if line]
    else:  # pandas writes a gap in a single column as ""
        gaps = [Row(number, [""]) for number, line in enumerate(lines, 1) if line == '""' and has_quotes]
        all_rows = sorted(split_rows(text, separator, has_quotes) + gaps)
    rows = [row for row in all_rows if row.cells != ["#"] or alphabet.knows("#")]
    if not rows:
        raise InputError("there are no observations in it")
    n_above = _lines_above(rows, alphabet)
    above, rows = rows[:n_above], rows[n_above:]
    spanned = [row for row in all_rows if (above[-1] if above else rows[0]).line <= row.line <= rows[-1].line]
    if above and (table := _as_table(above[-1], rows, separator)):
        if not count_up([row.cells[0] for row in rows]):  # otherwise no step can be missing
            _refuse_gaps(spanned)
        reading = _from_table(above.pop(), table, alphabet)
    elif all(len(row.cells) == 1 for row in rows) and not _are_run_together(rows, alphabet):
        _refuse_gaps(spanned)
        reading = alphabet.look_up([rows], "one column")
    else:
        reading = _from_lines(rows, lines, separator, alphabet)
    if not n_above and len(rows) > 1 and rows[0].cells[0] == "0" and count_up(rows[0].cells):
        doubt = f"line {rows[0].line} is data, and not a heading as pandas writes; a line `obs` above it settles this"
        reading = replace(reading, assumed=(*reading.assumed, doubt))
    unknown = [row for row in above if " ".join(row.cells).lower() not in ("", *_KNOWN_HEADINGS)]
    return replace(reading, set_aside=(*map(_as_heading, unknown), *reading.set_aside))


def _as_heading(row: Row) -> str:
    return f"line {row.line}, {quoted(' '.join(row.cells))}, as a heading, since it is no symbol"


def _lines_above(rows: list[Row], alphabet: Alphabet) -> int:
    """How many are a heading and its titles. Only above a heading of ours can a title be told from a slip."""
    for index, row in enumerate(rows[:-1][:4]):
        if row.cells[-1].lower() in _OUR_HEADINGS and _is_heading(row, rows[index + 1], alphabet):
            return index + 1
        if any(map(alphabet.knows, row.cells)) or alphabet.by_letter.keys() >= set(row.cells[0] or " "):
            break
    return int(len(rows) > 1 and _is_heading(rows[0], rows[1], alphabet))


def _is_heading(row: Row, below: Row, alphabet: Alphabet) -> bool:
    """A line without any symbol, unless it may be a slip for one."""
    cells = row.cells
    if len(cells) > 1 and not cells[0] and below.cells[0][:1].isdigit():
        return True  # the corner above pandas' or R's numbers or dates for the rows
    above_names = [title for title, cell in zip(cells, below.cells, strict=False) if alphabet.is_name(cell)]
    if 0 < len(above_names) < len(below.cells) <= len(cells) and all(cell[:1].isalpha() for cell in cells):
        return not any(map(alphabet.knows, above_names))  # a symbol beside a date is no sequence, so this is a table
    if cells == ["0"] and alphabet.names and not alphabet.is_name("0"):
        return whole_number(below.cells[-1]) is None  # what pandas calls a column without a name
    if any(alphabet.knows(cell) or whole_number(cell) is not None for cell in cells):
        return False
    if cells == ["x"] and alphabet.by_letter and len(below.cells[0]) > 1:
        return False
    if any(map(_USUAL_HEADING.fullmatch, cells)):
        return True
    words = [word for word in re.split(r"[\s,;]+", " ".join(cells)) if word]
    if len("".join(words)) < 2 or any(map(alphabet.knows, words)):
        return False
    return not any(_may_be_a_slip(cell, alphabet) for cell in cells if cell)


def _may_be_a_slip(word: str, alphabet: Alphabet) -> bool:
    if not word[0].isalpha() or sum(letter in alphabet.by_letter for letter in word) * 2 > len(word):
        return True
    names = [name.lower() for name in alphabet.by_name]
    return (len(word) > 1 and word.lower() in USUAL_FOR_MISSING) or bool(suggestion(word.lower(), names))


def _as_table(heading: Row, rows: list[Row], separator: str) -> list[Row] | None:
    """The rows, with the empty cells at their ends put back, if they make columns below the heading."""
    width = max(len(row.cells) for row in rows)
    if separator != SPACES and width <= len(heading.cells):
        width = len(heading.cells)
        limits.TABLE_CELLS.check(sum(width - len(row.cells) for row in rows))
        rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    is_numbered = count_up([row.cells[0] for row in rows])  # R leaves out the corner above its numbers for the rows
    is_headed = len(heading.cells) == width or (len(heading.cells) == width - 1 and is_numbered)
    return rows if is_headed and width > 1 and all(len(row.cells) == width for row in rows) else None


def _from_table(heading: Row, rows: list[Row], alphabet: Alphabet) -> Reading[Sequences]:
    """Any other column may part the rows into sequences, or put them in another order, unless it just counts them."""
    columns = list(zip(*(row.cells for row in rows), strict=True))
    titles = [""] * (len(columns) - len(heading.cells)) + heading.cells
    choices = _columns_to_read([title.lower() for title in titles], columns, alphabet)
    if len(choices) != 1:
        raise InputError(f"line {heading.line}: cannot tell which column to read; head it `observations`")
    (index,) = choices
    title = titles.pop(index)
    del columns[index]
    column = [Row(row.line, [row.cells[index]]) for row in rows]
    reading = alphabet.look_up([column], f"the column {quoted(title)} of a table")
    is_known = title.lower() in _KNOWN_HEADINGS
    others = [
        f"{quoted(other) if other else 'that of row labels'}{first_jump(cells)}"
        for other, cells in zip(titles, columns, strict=True)
        if not count_steps(cells) or (other and not is_known and not alphabet.names and all(map(alphabet.knows, cells)))
    ]
    set_aside = [] if is_known or any(map(count_steps, columns)) else [_as_heading(heading)]
    if not others:
        return replace(reading, set_aside=tuple(set_aside))
    set_aside.append(f"the other columns: {', '.join(others[:10])}{', …' if len(others) > 10 else ''}")
    assumed = f"the rows of {quoted(title)} are the steps of one sequence, in order and with none left out"
    return replace(reading, set_aside=tuple(set_aside), assumed=(assumed,))


def _columns_to_read(titles: list[str], columns: list[tuple[str, ...]], alphabet: Alphabet) -> list[int]:
    """Those that are headed as the observations, or else that may hold symbols."""
    for heading in _OUR_HEADINGS:
        headed = [index for index, title in enumerate(titles) if title == heading]
        if headed and not (heading == "obs" and count_up(columns[headed[0]])):  # SAS numbers its rows under Obs
            return headed
    choices = list(range(len(columns)))
    if not titles[0] or (count_up(columns[0]) and not _USUAL_HEADING.fullmatch(titles[0])):
        choices.remove(0)
    # Numbers in a table may be anything, but names are a sure sign.
    return [index for index in choices if any(map(alphabet.is_name, columns[index])) and alphabet.names] or choices


def _refuse_gaps(rows: list[Row]) -> None:
    """A column that is double-spaced throughout is still one column."""
    steps = [(below.line - row.line, row.line) for row, below in itertools.pairwise(rows)]
    least = min(steps, default=(0, 0))[0]
    if line := next((line + 1 for step, line in steps if step > least), None):
        meanings = "a blank line in a column may end a sequence, or be a step that was not observed"
        raise InputError(f"line {line}: {meanings}; remove it, or put each sequence on a line of its own")


def _from_lines(rows: list[Row], lines: list[str], separator: str, alphabet: Alphabet) -> Reading[Sequences]:
    if _are_run_together(rows, alphabet):
        reading = _from_letters(rows, alphabet)
    else:
        if len(rows) > 2 and all(len(row.cells) == 2 for row in rows) and count_up([row.cells[0] for row in rows]):
            raise InputError("its first column may number the steps; if so, add a first line such as: step,observation")
        if separator == SPACES and not any("," in name for name in alphabet.by_name):
            rows = [Row(line, [cell.removesuffix(",") for cell in cells]) for line, cells in rows]
        reading = alphabet.look_up([[row] for row in rows], f"a sequence to a line, split at {separator}")
    if not _may_be_wrapped(rows, [lines[row.line - 1] for row in rows]):
        return reading
    advice = "if one was wrapped, put it on one line; if not, put blank lines between them"
    return replace(reading, assumed=(f"its {len(rows):,} lines are as many sequences; {advice}",))


def _may_be_wrapped(rows: list[Row], texts: list[str]) -> bool:
    """Whether the first line or most lines run on: they end in a comma, or have no room for what comes next."""
    most_cells, width = max(len(row.cells) for row in rows), max(map(len, texts))
    run_on = []
    for (row, below), text in zip(itertools.pairwise(rows), texts, strict=False):
        next_word = len(below.cells[0]) if most_cells > 1 else 0  # letters are wrapped anywhere
        is_full = len(row.cells) == most_cells > 1 or len(text) + next_word >= width
        run_on.append(below.line == row.line + 1 and (is_full or text.endswith(",")))
    return any(run_on[:1]) or sum(run_on) * 2 > len(run_on)


def _are_run_together(rows: list[Row], alphabet: Alphabet) -> bool:
    letters = alphabet.by_letter
    long = (cell for row in rows for cell in row.cells if len(cell) > 1 and not alphabet.knows(cell))
    return bool(letters) and any(cell[0] in letters or cell[-1] in letters for cell in long)


def _from_letters(rows: list[Row], alphabet: Alphabet) -> Reading[Sequences]:
    limits.SEQUENCES.check(len(rows))
    indices = []
    for line, cells in rows:
        if "" in cells or (len(cells) > 1 and any(cell.isdigit() and len(cell) > 1 for cell in cells)):
            return alphabet.look_up([rows], "")  # 12 among spaced numbers is a slip, not 1 and 2; this says so
        indices.append(alphabet.letters(cells, line))
    long = [row for row, sequence in zip(rows, indices, strict=True) if len(sequence) > 1]
    if len(long) * 2 < len(rows):
        line, cells = long[0]
        raise InputError(f"line {line}: expected one symbol like the other lines, found {quoted(cells[0])}")
    return Reading(Sequences(indices), "a sequence to a line, with a letter for each step", ADVICE)
