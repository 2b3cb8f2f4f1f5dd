"""Recognises what kind of observations file this is, reads it, and joins each sequence to a model."""

import contextlib
import itertools
import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ...base import limits
from ...base.errors import InputError, located
from ...base.files import Location, display_name, read_counted
from ...base.wording import described
from ...model.building.model import Model
from ...model.checked import CheckedProblem
from ..cells import Row
from ..foreign import named_for_what_it_is
from ..npy import NPY_MARK, read_npy
from ..printed.lexer import lex
from ..readings import Reading
from ..source import Source
from ..umdhmm import is_umdhmm_sequence, umdhmm_sequences
from .alphabet import Alphabet, Sequences
from .fasta import is_fasta, read_fasta
from .rows import read_rows

_NULL = "\0null"  # JSON's null, as a token that is no one's symbol


def observed(model: Model, path: Location) -> tuple[list[CheckedProblem], Reading[Sequences]]:
    sample = model.sample
    n_symbols = len(sample.by_symbol.keys)
    alphabet = Alphabet(sample.symbols, n_symbols, sample.base or 0, sample.missing, model.symbols_have_order)
    source = Source(read_counted(path, limits.SEQUENCES, partial(sequence_counter, alphabet=alphabet)))
    with located(display_name(path)):
        try:
            reading = read_sequences(source, alphabet)
        except InputError as error:
            raise named_for_what_it_is(source, "observations", error) from None
        named = itertools.zip_longest(reading.value.indices, reading.value.names or [])
        return [model.observing(indices, name) for indices, name in named], reading


def read_sequences(source: Source, alphabet: Alphabet) -> Reading[Sequences]:
    if source.data.startswith(NPY_MARK):
        array = read_npy(source.data)
        if array.ndim not in (1, 2) or array.dtype.kind == "b":
            raise InputError(f"expected numbers or names on 1 or 2 axes, found {array.dtype} of shape {array.shape}")
        limits.SEQUENCES.check(len(array) if array.size > len(array) else 1)
        return _from_lists(array.tolist(), alphabet, "a NumPy array")
    text = source.whole_text
    if is_fasta(text) and not alphabet.knows(">"):
        return read_fasta(text, alphabet)
    if is_umdhmm_sequence(text):
        return replace(alphabet, base=1).look_up(umdhmm_sequences(text), "a UMDHMM sequence")
    stripped = text.strip()
    if stripped.startswith("[1] " if any(name.startswith("[") for name in alphabet.by_name) else "["):
        return _from_lists(_listed(stripped, alphabet), alphabet, "a list")
    return read_rows(text, alphabet)


def sequence_counter(head: bytes, alphabet: Alphabet) -> Callable[[bytes], int] | None:
    """What counts the sequences in some lines of a file that begins so, if it seems to have several."""
    text = head.decode("utf-8-sig", "replace")
    if is_fasta(text):
        mark = rb"\n>"
    elif is_umdhmm_sequence(text):
        mark = rb"="
    elif re.match(r"\s*\[\s*\[[^\]]*,", text) and not any("[" in name for name in alphabet.by_name):
        mark = rb"\[(?!\s*\[)"
    elif len(read_rows(text.rpartition("\n")[0], alphabet).value.indices) > 1:
        mark = rb"\n[ \t]*[^\s#,;]"
    else:
        return None
    return lambda lines: len(re.findall(mark, b"\n" + lines))


def _listed(text: str, alphabet: Alphabet) -> list[Any]:
    """The items of JSON, or of a list as Python, NumPy or R prints one."""
    with contextlib.suppress(ValueError, RecursionError):
        return list(json.loads(text, parse_int=str, parse_float=str, parse_constant=str))
    if re.search(r"[\[,]\s*,", text) and not any("," in name for name in alphabet.by_name):
        raise InputError("an item of its list is empty; for a step that was not observed, write null in a JSON list")
    return lex(text, alphabet.by_name).rows


def _from_lists(value: list[Any], alphabet: Alphabet, how: str) -> Reading[Sequences]:
    """One sequence, a column of one, or several."""
    sequences = [value]
    if value and all(isinstance(item, list) for item in value):
        is_column = all(len(item) == 1 for item in value)
        sequences = [[item[0] for item in value]] if is_column else value
    rows = []
    for number, sequence in enumerate(sequences, 1):
        if not sequence:
            raise InputError(f"sequence {number} is empty")
        for item in sequence:
            if isinstance(item, list | dict | bool):
                raise InputError(f"sequence {number}: expected a symbol, found {described(item)}")
        rows.append([Row(number, [_NULL if item is None else str(item) for item in sequence])])
    return replace(alphabet, missing=(*alphabet.missing, _NULL)).look_up(rows, how, place="sequence")
