"""From a file to problems, recognising the format from the content if none is named."""

import re
import warnings
from dataclasses import dataclass, field

from ..errors import InputError, ProblemWarning, located
from ..files import Location, display_name, read_bytes, require_path
from ..policy import read_choice
from ..problem import Problem
from . import jsonfile, npz, rosalind
from .forecast import FORECAST
from .format import Format
from .girlfriend import GIRLFRIEND
from .row_sums import row_sum_warning
from .text import decode, without_title
from .tokens import Tokens, Words
from .weather import WEATHER

_JSON_LINE = re.compile(r"^[^\S\n]*+[{\[]", re.M)

FORMATS = {each.name: each for each in (WEATHER, GIRLFRIEND, FORECAST, rosalind.ROSALIND, jsonfile.JSON, npz.NPZ)}


@dataclass(frozen=True)
class Document:
    """A file's problems."""

    format: Format
    problems: list[Problem]
    case_lines: list[int] = field(default_factory=list)  # where each case starts, if known

    @property
    def warning(self) -> str | None:
        for number, problem in enumerate(self.problems, 1):
            if warning := row_sum_warning(problem):
                return f"case {number}: {warning}"
        return None


def load(path: Location, format: str | None = None) -> list[Problem]:
    """The problems in a file. `format` is weather, girlfriend, forecast, rosalind, json or npz; None recognises it."""
    require_path(path)
    document = read_file(path, format)
    if warning := document.warning:
        warnings.warn(f"{display_name(path)}: {warning}", ProblemWarning, stacklevel=2)
    return document.problems


def read_file(path: Location, format_name: str | None) -> Document:
    data = read_bytes(path)
    with located(display_name(path)):
        return read_data(data, format_name)


def read_data(data: bytes, format_name: str | None) -> Document:
    name = None if format_name is None else read_choice("format", format_name, [*FORMATS])
    if name == "npz" or (name is None and data.startswith((b"PK\x03\x04", b"PK\x05\x06"))):
        return Document(npz.NPZ, [npz.read(data)])
    text = without_title(decode(data))
    if not text.strip():
        raise InputError("it is empty")
    if name == "json" or (name is None and _JSON_LINE.search(text)):
        return Document(jsonfile.JSON, jsonfile.read(text))
    if name == "rosalind" or (name is None and rosalind.RULE.search(text)):
        return Document(rosalind.ROSALIND, [rosalind.read(text)])
    words = Words(text)
    if name is None:
        return _recognise(words)
    return _Reading(FORMATS[name], words).document()


class _Reading:
    """One attempt to read a stream of numbers."""

    def __init__(self, format: Format, words: Words) -> None:
        assert format.read_tokens and format.looks_like
        self.format, self.tokens = format, Tokens(words)
        self.laid_out_so = format.looks_like(*[*words.first_lines(), []][:2])
        self.problems: list[Problem] = []
        self.error: InputError | None = None
        try:
            self.problems = format.read_tokens(self.tokens)
        except InputError as error:
            self.error = error

    @property
    def sums_to_one(self) -> bool:
        return not any(map(row_sum_warning, self.problems))

    def document(self) -> Document:
        if self.error:
            raise self.error
        return Document(self.format, self.problems, self.tokens.case_lines)


def _recognise(words: Words) -> Document:
    readings = [_Reading(format, words) for format in FORMATS.values() if format.read_tokens]
    whole = [reading for reading in readings if not reading.error]
    if len(whole) > 1:
        likely = [reading for reading in whole if reading.sums_to_one]
        if len(likely) != 1:
            names = " and as ".join(reading.format.name for reading in likely or whole)
            raise InputError(f"it can be read as {names}; name one with --format")
        return likely[0].document()
    # A damaged file of one format can parse by chance as another. Such a reading has odd rows and odd line breaks.
    laid_out = [reading for reading in readings if reading.laid_out_so]
    if whole and (whole[0].laid_out_so or not laid_out or whole[0].sums_to_one):
        return whole[0].document()
    nearest = max(laid_out or readings, key=lambda each: (each.tokens.rows_summing_to_one, each.tokens.position))
    raise InputError(f"{nearest.error} (read as {nearest.format.name}, the nearest format; --format names another)")
