"""One problem as a NumPy archive. It is never unpickled, and no header is believed before its data is seen."""

import io
import json
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array

from ..base import limits
from ..base.errors import InputError, located
from ..base.number_text import table_texts
from ..base.numerals import JsonNumber
from ..base.wording import shortened
from ..model.building.model import Model
from ..model.checked import CheckedProblem
from ..model.keywords import EDGE_TABLES
from .format import Document, Format
from .keys import build_case, canonical_keys
from .members import members_of
from .npy import read_array, reading_binary
from .source import Source


class Npz(Format):
    name = "npz"
    suffix = ".npz"
    can_save = True

    def recognises(self, source: Source) -> bool:
        return source.data.startswith((b"PK\x03\x04", b"PK\x05\x06"))  # a zip archive, or an empty one

    def read(self, source: Source) -> Document:
        return Document.of(self, [_read(source.data)])

    def save(self, problems: list[CheckedProblem]) -> bytes:
        if len(problems) > 1:
            raise InputError(f"an npz file holds one problem, not {len(problems)}; use a name that ends in .json")
        return archive_of(members_of(problems[0]))


def archive_of(members: dict[str, Any]) -> bytes:
    if any(name.endswith("\0") for key in ("states", "symbols", "missing") for name in members.get(key, ())):
        raise InputError("NumPy drops a NUL at the end of a name; use a name that ends in .json")
    # No array holds both names and numbers, so a graph's rows are kept as JSON.
    members = {key: json.dumps(value).encode() if key in EDGE_TABLES else value for key, value in members.items()}
    arrays: dict[str, Any] = {key: _saved_array(value) for key, value in _without_none(members).items()}
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    _read(archive.getvalue())  # raises if it is past a limit
    return archive.getvalue()


def _without_none(members: dict[str, Any]) -> dict[str, Any]:
    """An array has no None, so an unobserved step gets a symbol from `missing`."""
    observations = members.get("observations")
    if not isinstance(observations, list) or None not in observations:
        return members
    unused = "?"
    while unused in members.get("symbols", ()):
        unused += "?"
    missing = members.get("missing", [unused])
    return {
        **members,
        "missing": missing,
        "observations": [missing[0] if each is None else each for each in observations],
    }


def _saved_array(value: Any) -> Array:
    if isinstance(value, Table):
        return np.asarray(table_texts(value) if value.palette else value.keys)
    return np.asarray(value)


def _read(data: bytes) -> CheckedProblem | Model:
    import zipfile  # slow to import

    values: dict[str, Any] = {}
    with reading_binary("npz file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        limits.NPZ_BYTES.check(sum(member.file_size for member in members))
        keys = canonical_keys(member.filename.removesuffix(".npy") for member in members)
        for key, member in zip(keys, members, strict=True):
            with located(shortened(member.filename)):
                # Other methods unpack a whole block at once, whatever size the archive declares.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError("compressed in a way that NumPy does not write")
                with archive.open(member) as file:
                    array = read_array(file)
            values[key] = array.item() if array.ndim == 0 else array
            if key in EDGE_TABLES and isinstance(values[key], str):
                values[key] = json.loads(values[key], parse_float=JsonNumber)
    return build_case(values)
