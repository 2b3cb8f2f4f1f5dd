"""Bytes to text, the same way for every format, however an editor or a shell saved them."""

import codecs
import json
import re

from ..base.errors import InputError

_TITLE_WORDS = r"(?:(?:sample|example)[ \xa0\t_-]*+)?(?:input|dataset|样例输入|输入样例)(?: #?\d)?"
_TITLE = re.compile(rf"\A(\s*+){_TITLE_WORDS}[^\S\n]*+[:：]?[^\S\n]*+$", re.I | re.M)
_STRAY_BYTES = {b"\xa0": "\xa0", b"\x1a": ""}  # Windows' non-breaking space, and a Ctrl-Z appended to UTF-16


def _stray_byte(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    if (character := _STRAY_BYTES.get(error.object[error.start : error.end])) is None:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: this is not {error.encoding.upper()} text; save the file as UTF-8")
    return character, error.end


codecs.register_error(__name__, _stray_byte)


def decode(data: bytes) -> str:
    """Text with \\n line ends, and without a byte order mark or a final Ctrl-Z."""
    text = data.decode(json.detect_encoding(data), errors=__name__)
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.rstrip().rstrip("\x1a") if "\x1a" in text else text


def without_title(text: str) -> str:
    """Blank out a pasted heading such as "Sample Input". Line numbers stay the same."""
    return _TITLE.sub(r"\1", text, count=1)
