"""Names a file that could not be read for what it is, with the next step. It is asked only after reading has failed."""

import contextlib
import re
from typing import Literal, NamedTuple

from ..base.errors import InputError
from ..base.numerals import whole_number
from .cells import separators_in, split_rows
from .npy import NPY_MARK
from .source import Source
from .tables.sheet import is_number

Use = Literal["problem", "table", "observations"]

_HEAD_BYTES = 4096
_AS_OBSERVATIONS = "pass it as --observations beside a model"
_AS_TABLE = "make a model of it with `hmm-verify convert --transition FILE --emission FILE --start FILE`"
_AS_PROBLEM = "pass it as PROBLEM"
_UNPACK = "unpack it first"
_EXPORT = "save its tables as CSV, and join them with `hmm-verify convert`"


class Kind(NamedTuple):
    mark: bytes  # a pattern for the start of the file
    name: str
    next_step: str
    uses: tuple[Use, ...] = ()  # where it can be read, so that the reader's own error is the better one


_KINDS = [
    Kind(re.escape(NPY_MARK), "one NumPy array", f"{_AS_TABLE}, or {_AS_OBSERVATIONS}", ("table", "observations")),
    Kind(rb"PK\x03\x04.*(?:\[Content_Types\]\.xml|xl/|opendocument)", "a spreadsheet or other office file", _EXPORT),
    Kind(rb"PK\x03\x04.*data\.pkl", "a PyTorch file, which is never unpickled", "save its arrays with numpy.savez"),
    Kind(rb"PK\x03\x04.*?\.npy", "an npz file", _AS_PROBLEM, ("problem",)),
    Kind(rb"PK\x03\x04", "a zip archive", _UNPACK, ("problem",)),
    Kind(rb"\xd0\xcf\x11\xe0", "an old Excel or other office file", _EXPORT),
    Kind(rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "a compressed file", _UNPACK),
    Kind(rb"RD[XA][23]\n|X\n\0\0\0", "R's own data file", _EXPORT),
    Kind(rb"\x80[\x02-\x05]", "a Python pickle, which is never opened", "load it, and use oracle.from_hmmlearn"),
    Kind(rb"MATLAB 7\.3", "a MAT-file of version 7.3", "save it again with save -v7"),
    Kind(rb".\0\0\0.{8}[\0\x01]\0{3}.\0{3}[A-Za-z]\w*\0", "a MAT-file of version 4", "save it again with save -v7"),
    Kind(rb"MATLAB 5\.0", "a MAT-file", _AS_PROBLEM, ("problem",)),
    Kind(rb"# Created by Octave|Octave-1-", "in Octave's own format", "save it again with save -v7"),
    Kind(rb"\x89HDF", "an HDF5 file", "save its arrays with numpy.savez"),
    Kind(rb"PAR1|ARROW1", "a Parquet or Arrow file", _EXPORT),
    Kind(rb"%PDF-|\x89PNG|\xff\xd8\xff|\{\\rtf", "a document or a picture", "save the numbers as plain text"),
    Kind(rb"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"),
    Kind(rb"HMMER[23]", "a HMMER profile", "give its tables as JSON, with the delete states in `silent`"),
    Kind(rb"\xd6\xfd\xb2\x7e", "a binary FST", "pass the text that `fstprint` makes of it"),
    Kind(rb"\s*~[oh]\s", "an HTK model", "give its transitions and each step's likelihoods to `hmm-verify convert`"),
    Kind(rb"(?i)\s*<(?:!doctype html|html)", "a web page", "download the raw file in its place"),
    Kind(rb"\s*<\?xml", "XML", _EXPORT),
    Kind(rb"@[^\n]*\n[A-Za-z]+\r?\n\+", "FASTQ", f"make FASTA of it, and {_AS_OBSERVATIONS}"),
    Kind(rb"(?>\s|;[^\n]*+)*+>", "FASTA", _AS_OBSERVATIONS, ("observations",)),
    Kind(rb"\s*T *= *[0-9]+\s+[0-9]", "a UMDHMM sequence", _AS_OBSERVATIONS, ("observations",)),
    Kind(rb"\s*M *= *[0-9]+\s+N *=", "a UMDHMM model", _AS_PROBLEM, ("problem",)),
    Kind(rb'\s*\{\s*"schema": *[0-9]+,\s*"cases"', "a certificate", "pass it to `hmm-verify check`"),
    Kind(rb'\s*(?:\[\s*)?\{\s*"', "JSON with keys", f"if it is a model, {_AS_PROBLEM}", ("problem",)),
    Kind(
        rb"\s*\[\s*\[\s*-?[0-9]",
        "a bare JSON table",
        'put it under a key, as in {"transition": ...}',
        ("observations",),
    ),
    Kind(rb'\s*\[\s*["0-9]', "a bare JSON list", f"if it is observations, {_AS_OBSERVATIONS}", ("observations",)),
    Kind(rb"(?:---\s+)?(?:states|start|transitions?|emissions?)\w*:\s", "YAML", "write the same keys as JSON"),
    Kind(rb"#!/|(?:import|from) [\w.]+(?: import| as|\r?\n)|#include", "a program", "a solver is given with --run"),
]


def named_for_what_it_is(source: Source, use: Use, error: InputError) -> InputError:
    """A better error than the reader's own, if the file has the mark of something else."""
    heads = [source.data[:_HEAD_BYTES]]
    with contextlib.suppress(InputError):
        heads.append(source.whole_text[:_HEAD_BYTES].encode())
    for kind in _KINDS:
        if any(re.match(kind.mark, head, re.S) for head in heads):
            return error if use in kind.uses else InputError(f"this is {kind.name}; {kind.next_step}")
    return error


def unmarked_file_error(source: Source, error: InputError) -> InputError:
    """For text that no format has claimed. Every contest file starts with a count, and has a weight somewhere."""
    lines = [line for line in source.text[:_HEAD_BYTES].split("\n") if line.strip()]
    head = "\n".join(lines[:-1] if len(source.text) > _HEAD_BYTES and len(lines) > 1 else lines)
    words = head.split()
    if words and words[0].isdigit():
        may_be_observations = len(lines) in (1, len(words)) and len(words) > 2 and all(map(str.isdigit, words))
    elif re.search(r"^[^\t\n]+\t[0-9]+\t[0-9]{2,}\t[A-Za-z]", head):
        return InputError("this is BED; pass it to `hmm-verify diff` as the answer, after the problem")
    elif _is_table(head):
        return InputError(f"this is one table, not a whole problem; {_AS_TABLE}")
    else:
        may_be_observations = not any(map(_is_weight, re.split(r"[\s,;]+", head)))
    return InputError(f"{error}. If these are observations, {_AS_OBSERVATIONS}") if may_be_observations else error


def _is_weight(word: str) -> bool:
    return is_number(word) and whole_number(word) is None


def _is_table(head: str) -> bool:
    """Whether nearly all rows have one width, and end in a number, and some number is not whole."""
    for separator in separators_in(head):
        try:
            rows = split_rows(head, separator)
        except InputError:
            continue
        body = [row.cells for row in rows if len(row.cells) == len(rows[-1].cells) and is_number(row.cells[-1])]
        has_weights = any(_is_weight(cell) for cells in body for cell in cells)
        if len(body) >= len(rows) - 2 and body and (has_weights or len(body[0]) > 2):
            return True
    return False
