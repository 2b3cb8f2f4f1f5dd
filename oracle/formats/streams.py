"""Formats that are only a stream of numbers. No mark tells them apart, so each tries to read the whole file."""

from abc import abstractmethod
from dataclasses import replace

from ..base.errors import InputError
from ..base.wording import quoted
from ..model.checked import CheckedProblem
from .format import Document, Format
from .row_sums import row_sum_warning
from .source import Source
from .tokens import Tokens, Words


class StreamFormat(Format):
    is_for_scanf = True
    can_write = True

    @abstractmethod
    def read_tokens(self, tokens: Tokens) -> list[CheckedProblem]:
        """Every case, up to the end of the file."""

    @abstractmethod
    def looks_like(self, first: list[str], second: list[str]) -> bool:
        """Whether the tokens of the first two lines are laid out as is usual in this format."""

    def recognises(self, source: Source) -> bool:
        return False

    def read(self, source: Source) -> Document:
        return _Reading(self, source.words).document()


class _Reading:
    """One attempt to read a stream of numbers."""

    def __init__(self, format: StreamFormat, words: Words) -> None:
        self.format, self.tokens = format, Tokens(words)
        lines = words.first_lines()
        self.laid_out_so = format.looks_like(lines[0], lines[1] if len(lines) > 1 else [])
        self.problems: list[CheckedProblem] = []
        self.error: InputError | None = None
        try:
            self.problems = format.read_tokens(self.tokens)
        except InputError as error:
            self.error = error

    @property
    def sums_to_one(self) -> bool:
        return not any(map(row_sum_warning, self.problems))

    @property
    def has_begun(self) -> bool:
        """Whether the file shows any sign of this format: its sizes where they belong, or a row that sums to 1."""
        return (self.laid_out_so and self.tokens.position > 1) or self.tokens.rows_summing_to_one > 0

    def document(self) -> Document:
        if self.error:
            raise self.error
        return Document(self.format, self.problems, self.tokens.case_lines)


def read_likeliest(formats: list[StreamFormat], source: Source) -> Document:
    """Refuses a file that two formats read equally well."""
    readings = [_Reading(format, source.words) for format in formats]
    whole = [reading for reading in readings if not reading.error]
    likely = [reading for reading in whole if reading.sums_to_one]
    if len(likely) == 1:
        return likely[0].document()
    if len(whole) > 1:
        names = " and as ".join(reading.format.name for reading in likely or whole)
        raise InputError(f"it can be read as {names}; name one with --format")
    # A damaged file of one format can parse by chance as another. Such a reading has odd rows and odd line breaks.
    laid_out = [reading for reading in readings if reading.laid_out_so]
    if whole and (whole[0].laid_out_so or not laid_out):
        guess = f"assumed that it is in the format {whole[0].format.name}; --format names another"
        return replace(whole[0].document(), notes=(guess,))
    begun = [reading for reading in laid_out or readings if reading.has_begun]
    if not begun:
        found = f"line {source.words.line_of(0)}: found {quoted(source.words.tokens[0])}"
        raise InputError(f"{found}, and no format that can be recognised; name one, or give a layout, with --format")
    nearest = max(begun, key=lambda each: (each.tokens.rows_summing_to_one, each.tokens.position))
    raise InputError(f"{nearest.error} (read as {nearest.format.name}, which it begins like; --format names another)")
