"""Bytes to text, the same way for every format and every answer, however an editor or a shell saved them."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

from ..base.errors import InputError
from .tokens import Words

_TITLE_WORDS = r"(?:(?:sample|example)[ \xa0\t_-]*+)?(?:input|dataset|样例输入|输入样例)(?: #?\d)?"
_TITLE = re.compile(rf"\A(\s*+){_TITLE_WORDS}[^\S\n]*+[:：]?[^\S\n]*+$", re.I | re.M)


def decode(data: bytes) -> str:
    """Text with \\n line ends, and without a byte order mark or a final Ctrl-Z."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = _tidied(error.object[: error.start].decode(error.encoding)).count("\n") + 1
        why = f"this is not {error.encoding.upper()} text, at the byte 0x{error.object[error.start]:02x}"
        raise InputError(f"line {line}: {why}; save the file as UTF-8") from None
    text = _tidied(text)
    return text.rstrip().rstrip("\x1a") if "\x1a" in text else text


def _tidied(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Source:
    """A file's content, decoded only when a format asks for text, and then only once."""

    data: bytes
    strict: bool = False  # take only what a contestant's scanf would; the data must then be ASCII

    @cached_property
    def whole_text(self) -> str:
        return _not_blank(decode(self.data))

    @cached_property
    def text(self) -> str:
        """With a pasted heading such as "Sample Input" blanked out. Line numbers stay the same."""
        return self.data.decode() if self.strict else _not_blank(_TITLE.sub(r"\1", self.whole_text, count=1))

    @cached_property
    def words(self) -> Words:
        return Words(self.text, self.strict)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise InputError("it is empty")
    return text
