"""Tapas Kanungo's UMDHMM: a model in a .hmm file, and observations in a .seq file. Both count from 1."""

import re

from ..base import limits
from ..base.errors import InputError
from ..base.wording import counted, quoted
from ..model.building.model import build_model
from .cells import Row
from .format import Document, Format
from .source import Source
from .tokens import Tokens, Words

_MODEL_START = re.compile(r"\s*+[MN][^\S\n]*+=[^\S\n]*+[0-9]+\s++[MN][^\S\n]*+=")
_LABEL = re.compile(r"\b(?:([MN])[^\S\n]*+=|(A|B|pi|Pi|PI)[^\S\n]*+:)")
_LENGTH = re.compile(r"\s*+T[^\S\n]*+=[^\S\n]*+([0-9]{1,18})\b")
_COMMA = re.compile(r",(?![ \t]*+,[ \t]*+[^\s,])")  # one before an empty field stays, and gets an error


class Umdhmm(Format):
    name = "umdhmm"
    suffix = ".hmm"
    base = 1

    def recognises(self, source: Source) -> bool:
        return bool(_MODEL_START.match(source.text))

    def read(self, source: Source) -> Document:
        text = _LABEL.sub(lambda label: f"{label[1]}= " if label[1] else f"{label[2].lower()}: ", source.text)
        # Some ports put commas between the numbers. With no point anywhere, 0,5 is left to be a decimal comma.
        tokens = Tokens(Words(text if source.words.decimal_commas else _COMMA.sub(" ", text)))
        sizes = {}
        for label in ("N=", "M=") if text.lstrip().startswith("N") else ("M=", "N="):
            _expect(tokens, label)
            sizes[label] = tokens.integer("the number of states" if label == "N=" else "the number of symbols")
        n_states, n_symbols = sizes["N="], sizes["M="]
        tokens.within(limits.STATES, n_states)
        _expect(tokens, "A:")
        transition = tokens.table("A", n_states, n_states)
        _expect(tokens, "B:")
        emission = tokens.table("B", n_states, n_symbols)
        _expect(tokens, "pi:")
        start = tokens.table("pi", n_states)
        tokens.finish("pi")
        model = build_model(start=start, transition=transition, emission=emission, base=1)
        return Document.of(self, [model])


def _expect(tokens: Tokens, label: str) -> None:
    if tokens.next.lower() != label.lower():
        raise tokens.unexpected(quoted(label))
    tokens.position += 1


def is_umdhmm_sequence(text: str) -> bool:
    return bool(_LENGTH.match(text))


def umdhmm_sequences(text: str) -> list[list[Row]]:
    """The rows of tokens after each `T= length`."""
    sequences: list[tuple[int, int, list[Row]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if length := _LENGTH.match(line):
            sequences.append((number, int(length[1]), []))
            line = line[length.end() :]
        if cells := _COMMA.sub(" ", line).split():
            sequences[-1][2].append(Row(number, cells))
    for number, declared, rows in sequences:
        found = sum(len(row.cells) for row in rows)
        if found != declared or not found:
            raise InputError(f"line {number}: T is {declared:,}, and is followed by {counted(found, 'observation')}")
    return [rows for _, _, rows in sequences]
