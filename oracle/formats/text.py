"""Bytes to text, the same way for every format, however an editor or a shell saved them."""

import json
import re

from ..base.errors import InputError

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


def without_title(text: str) -> str:
    """Blank out a pasted heading such as "Sample Input". Line numbers stay the same."""
    return _TITLE.sub(r"\1", text, count=1)
