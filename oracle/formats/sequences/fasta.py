"""FASTA: records that each have a line `>name description`, and then letters on any number of lines."""

import re

from ...base import limits
from ...base.errors import InputError
from ...base.wording import quoted
from ..readings import Reading
from .alphabet import Alphabet, Sequences

_START = re.compile(r"(?>\s|[;#].*+)*+>")
_HEADING = re.compile(r"^[^\S\n]*+>(.*)", re.M)
_COMMENT = re.compile(r"^;.*", re.M)


def is_fasta(text: str) -> bool:
    return bool(_START.match(text))


def read_fasta(text: str, alphabet: Alphabet) -> Reading[Sequences]:
    if not alphabet.by_letter:
        raise InputError('FASTA needs a model whose `symbols` are single letters, such as ["A", "C", "G", "T"]')
    before, *parts = _HEADING.split(text)
    limits.SEQUENCES.check(len(parts) // 2)
    line = before.count("\n") + 1
    names: list[str] = []
    indices = []
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        names.append((heading.split() or [f"case{len(names) + 1}"])[0])
        if ";" in body and ";" not in alphabet.by_letter:
            body = _COMMENT.sub("", body)
        if not (words := body.split()):
            raise InputError(f"line {line}: the record {quoted(names[-1])} is empty")
        indices.append(alphabet.letters(words, line, body))
        line += body.count("\n")
    return Reading(Sequences(indices, names), "FASTA")
