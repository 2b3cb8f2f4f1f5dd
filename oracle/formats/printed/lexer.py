"""The words of a printed answer, in the rows that its lines or its brackets make. No word is dropped."""

import ast
import re
from collections.abc import Collection
from typing import NamedTuple

from ...base.errors import InputError
from ...base.wording import quoted
from ..cells import EMPTY_CELLS, count_up, has_empty_cells, refuse_empty_fields
from ..readings import Misfit
from .displays import R_HEADER_MARK, R_MARK, undecorated

SEPARATOR = r"(?>[\s,;\[\]()]|--?>|=>|→)"
QUOTED = r'"(?>[^"\\\n]|\\.)*+"' + r"|'(?>[^'\\\n]|\\.)*+'"
# A call that only wraps a value. Its own brackets make no row.
CALL = (
    r"\b(?:(?:np|numpy|torch|jnp|tf)\.)?"
    r"(?:[Aa]rray|[Tt]ensor|matrix|deque|Decimal|str_|longdouble|u?int(?:8|16|32|64|p)|float[0-9]+)\("
)
_MARKS = "[]()\"'>→"
_TOKENS = {
    "quoted": QUOTED,
    "ignored": rf"{re.escape(R_MARK)}|{re.escape(R_HEADER_MARK)}|--?>|=>|→",
    "words": rf"""(?<![^\[(;\n"])[^{re.escape(_MARKS)};\n]++(?![\[("'>→])""",  # many at once, for speed
    "call": CALL,
    "open": r"[\[(]",
    "close": r"(?:;;?\s*+)?[\])]",  # Julia ends a matrix of one column with ;;
    "end": r"[;\n]",
    "word": r"[^\W\d]\w*+\([^\s()\[\]]++\)|(?>[^\s,;\[\]()→=-]++|-(?!-?>)|=(?!>))++",  # P(rain) is one
}
_ALL_QUOTED = re.compile(rf"(?>(?>{SEPARATOR}|{CALL})*+(?:{QUOTED}))++{SEPARATOR}*+")
_TITLE = re.compile(r"\s*+[^\W\d][\w '()|,-]{0,60}?[^\S\n]*+[:=](?![=>])")


class Printed(NamedTuple):
    lines: list[list[str]]  # the words that are in no row of an array, by line
    arrays: list[list[list[str]]]  # the rows of each. A row is an innermost bracket, or its part up to a semicolon

    @property
    def rows(self) -> list[list[str]]:
        """Of a text that is all lines, or all one array. Raises InputError for any other."""
        if not self.arrays:
            return self.lines
        if self.lines:
            raise InputError(f"{quoted(self.lines[0][0])} is outside the rows that its brackets make")
        if len(self.arrays) > 1 and max(map(len, self.arrays)) > 1:
            raise InputError(f"it has {len(self.arrays):,} arrays, where one is expected")
        rows = [row for array in self.arrays for row in array]
        return rows if any(rows) else []


def lex(text: str, names: Collection[str] = ()) -> Printed:
    """One of `names` is a word even if it holds spaces or brackets. Raises InputError if the text is ill formed."""
    text = undecorated(text)
    odd = odd_names(text, names)
    refuse_empty_fields(masked(text, odd))
    if not odd and not any(mark in text for mark in _MARKS):
        return Printed([*filter(None, map(str.split, _spaced(text).split("\n")))], [])
    # A name that is one separator, as in dot-bracket notation, is never dropped. Others must be followed by one.
    spelt = [re.escape(name) + ("" if re.fullmatch(SEPARATOR, name) else rf"(?={SEPARATOR}|$)") for name in odd]
    tokens = {"name": f"(?i:{'|'.join(spelt)})", **_TOKENS, "words": "(?!)"} if odd else _TOKENS
    return _parsed(text, re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in tokens.items())))


def refuse_empty_cells(text: str, n_rows: int, n_columns: int) -> None:
    """`lex` skips those at the ends of a row, so the rows' numbers or another column could take their place."""
    for delimiter in filter(text.__contains__, "" if "[" in text else ",;\t"):
        cells = text.replace(" ", "").replace('"', "")
        padded_title = rf"(?![0-9]++{delimiter})[^{delimiter}\n]*+{delimiter}*+\n"  # as a spreadsheet saves one
        cells = re.sub(rf"\A(?>{padded_title})++", "", cells)
        if not any(gap in cells + "\n" for gap in (delimiter * 2, delimiter + "\n", "\n" + delimiter)):  # for speed
            continue
        rows = [line.split(delimiter) for line in cells.strip("\n").split("\n")[-n_rows:]]
        lacks_a_column = n_rows > 1 and all("" in row and len(row) == 1 + n_columns for row in rows)
        if has_empty_cells(cells, delimiter) or (lacks_a_column and count_up([row[0] for row in rows])):
            raise Misfit(EMPTY_CELLS)


def without_spacers(text: str, n_rows: int) -> str:
    """Without a spreadsheet's empty columns. Only a header that leaves one empty too shows that it has lost nothing."""
    for delimiter in [each for each in ",;" if each * 2 in text]:
        rows = [line.split(delimiter) for line in text.split("\n") if line.strip(",; \t")]
        if len(rows) > n_rows and len(set(map(len, rows))) == 1 and sum(map(bool, rows[-n_rows - 1])) > 1:
            columns = filter(any, zip(*rows, strict=True))
            return "\n".join(map(delimiter.join, zip(*columns, strict=True)))
    return text


def odd_names(text: str, names: Collection[str]) -> list[str]:
    """Those that would not be one word of the text, longest first. Quotes round every word make them all one."""
    odd = [name for name in names if re.search(rf"{SEPARATOR}|['\"]", name)]
    return [] if not odd or _ALL_QUOTED.fullmatch(text) else sorted(odd, key=len, reverse=True)


def masked(text: str, odd: Collection[str] = ()) -> str:
    """With a plain word for each that is quoted, and each of these names, so that the marks left are no part of one."""
    if not odd and '"' not in text and "'" not in text:
        return text
    return re.sub("|".join([rf"(?<!\w)(?:{QUOTED})", *map(re.escape, odd)]), "x", text, flags=re.I)


def _spaced(words: str) -> str:
    return words.replace(",", " ").replace(";", " ")


def _parsed(text: str, tokens: re.Pattern[str]) -> Printed:
    lines: list[list[str]] = []
    arrays: list[list[list[str]]] = [[]]
    words: list[str] = []
    opened: list[str] = []  # the brackets and calls that are yet to be closed
    is_in_row = False
    for match in tokens.finditer(text + "\n"):
        kind, token = match.lastgroup, match[0]
        if kind in ("name", "word", "quoted"):
            words.append(_unquoted(token) if kind == "quoted" else token)
        elif kind == "words":
            words += _spaced(token).split()
        elif kind == "call":
            opened.append(token)
        elif kind == "open":
            lines.append(words)
            if is_in_row:  # it was no row, but an array of rows
                arrays.append([])
            opened.append(token)
            words, is_in_row = [], True
        elif kind == "close":
            opener = opened.pop() if opened else ""
            if opener[-1:] + token[-1] not in ("()", "[]"):
                raise InputError(f"its brackets do not match: {quoted(token[-1])} closes none")
            if len(opener) == 1:
                (arrays[-1] if is_in_row else lines).append(words)
                words, is_in_row = [], False
        elif words and ((token == ";" and is_in_row) or (token == "\n" and not opened)):
            (arrays[-1] if is_in_row else lines).append(words)
            words = []
    if opened:
        raise InputError(f"its brackets do not match: {quoted(opened[-1])} is never closed")
    return Printed([*filter(None, lines)], [*filter(None, arrays)])


def _unquoted(token: str) -> str:
    if "\\" not in token or not re.fullmatch(r"""(?>[^\\\0]|\\[\\'"ntr]|\\x\w\w|\\u\w{4}|\\U\w{8})*+""", token):
        return token[1:-1]
    try:
        value: str = ast.literal_eval(token)
        return value.encode("utf-16", "surrogatepass").decode("utf-16")  # JSON splits an emoji in two
    except (ValueError, SyntaxError):
        return token


def split_title(text: str, names: Collection[str] = ()) -> tuple[str, str]:
    """What a program says first, such as `Best path:` or Octave's `q =`, and the rest. No title has a name in it."""
    title = _TITLE.match(text)
    if not title or any(word in names for word in _spaced(title[0][:-1]).split()):
        return "", text
    return title[0].strip(), text[title.end() :]


def split_comments(text: str, names: Collection[str] = ()) -> tuple[list[str], str]:
    """The lines at the top that begin with #, as savetxt writes its header, and the rest."""
    top = re.match(r"(?>\s*+#.*+)++", text)
    if not top or any(name.startswith("#") for name in names):
        return [], text
    return [line.strip() for line in top[0].split("\n") if line.strip()], text[top.end() :]
