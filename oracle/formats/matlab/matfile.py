"""A problem or a model as the variables of a MAT-file, read by SciPy. It counts from 1."""

import inspect
import io
import warnings
from typing import Any

import numpy as np

from ...base import limits
from ...base.errors import EntryError, InputError
from ...base.wording import counted, quoted, shortened
from ...model.keywords import FROM_ZERO, TABLES
from ..format import Document, Format
from ..keys import build_case, canonical_keys, key_for
from ..npy import reading_binary
from ..source import Source
from .structure import plain_variables

_SINGLE_VALUES = ("base", "tie", "tolerance", "precision", "note")
_HMMVITERBI = "there are no start weights, so row 1 of the transitions is taken, as by MATLAB's hmmviterbi"


class MatFile(Format):
    name = "mat"
    suffix = ".mat"
    base = 1

    def recognises(self, source: Source) -> bool:
        return source.data.startswith(b"MATLAB") and source.data[124:128] in (b"\0\1IM", b"\1\0MI")

    def read(self, source: Source) -> Document:
        if not self.recognises(source):
            raise InputError("this is not a MAT-file of version 5 to 7; in MATLAB or Octave, use save -v7")
        data, n_objects = plain_variables(source.data)
        variables = _variables(data)
        # hmmgenerate's second result is usually called `states`, and is a path.
        ignored = {name: value for name, value in variables.items() if not _is_ours(name, value)}
        keys = canonical_keys(name for name in variables if name not in ignored)
        keywords = {"base": 1} | {key: _value(key, name, variables[name]) for key, name in keys.items()}
        notes = []
        if ignored:
            notes.append(f"these variables are not used: {shortened(', '.join(ignored), 100)}")
        if n_objects:
            kinds = "strings, tables, other objects or Octave's sparse logicals"
            notes.append(f"set aside {counted(n_objects, 'variable')} with {kinds}, which cannot be read")
        try:
            if not {"start", "log_start"} & keywords.keys() and _start_as_hmmviterbi(keywords, ignored):
                notes.append(_HMMVITERBI)
            return Document.of(self, [build_case(keywords)], notes)
        except InputError as error:
            raise InputError("; ".join([str(error), *notes])) from None


def _variables(data: bytes) -> dict[str, Any]:
    """SciPy gives a logical array as bytes. Asked for MATLAB's types it does not, but then drops imaginary parts."""
    variables = _load(data, matlab_types=False)
    logs = [name for name in variables if (key_for(name) or "").startswith("log_")]
    if as_bytes := [name for name in logs if variables[name].dtype == np.uint8]:
        typed = _load(data, matlab_types=True)
        variables |= {name: typed[name] for name in as_bytes if typed[name].dtype == bool}
    return variables


def _load(data: bytes, matlab_types: bool) -> dict[str, Any]:
    try:
        from scipy.io import loadmat
    except ImportError:
        raise InputError("reading a MAT-file needs SciPy: pip install 'hmm-verify[mat]'") from None
    # Where it has this option, it otherwise converts sparse matrices, without a check that they are whole.
    options = {"spmatrix": False} if "spmatrix" in inspect.signature(loadmat).parameters else {}
    with reading_binary("MAT-file"), warnings.catch_warnings(action="ignore"):
        warnings.simplefilter("error", UserWarning)  # it warns of a repeated or unreadable variable
        variables = loadmat(io.BytesIO(data), mat_dtype=matlab_types, **options)
    return _with_struct_opened({name: value for name, value in variables.items() if not name.startswith("__")})


def _with_struct_opened(variables: dict[str, Any]) -> dict[str, Any]:
    """A struct that has a transition table among its fields is the model."""
    opened = dict(variables)
    for name, value in variables.items():
        fields = getattr(getattr(value, "dtype", None), "names", None) or ()
        if {"transition", "log_transition"} & set(map(key_for, fields)) and value.size == 1:
            del opened[name]
            for field in fields:
                if field in opened:
                    raise InputError(f"{quoted(field)} is both in {quoted(name)} and outside it; save only one")
                opened[field] = value[field].item()
    return opened


def _is_ours(name: str, value: Any) -> bool:
    key = key_for(name)
    if key == "states" and "name" not in name.lower():
        return bool(value.dtype.kind in "OU")
    return key is not None


def _value(key: str, name: str, value: Any) -> Any:
    where = (shortened(name),)
    if key in FROM_ZERO:
        raise EntryError(where, "this counts from 0, and so is not read from a MAT-file; use JSON or npz")
    if not isinstance(value, np.ndarray):
        return _dense(value, key, where)
    if value.dtype == bool:
        raise EntryError(where, "true and false are not logs; give a mask as `transition`, where true allows a move")
    if value.dtype.kind not in "fiuUO":
        raise EntryError(where, "expected real numbers, characters or a cell array")
    if value.ndim > 2:
        raise EntryError(where, "has more than two axes, whose order would be a guess; use JSON or npz")
    if not value.size:
        return None
    if key.removeprefix("log_") in TABLES:
        return value
    if value.ndim == 2 and 1 not in value.shape:
        raise EntryError(where, f"expected one row or one column, found {value.shape[0]} × {value.shape[1]}")
    if key == "observations" and value.dtype.kind in "iu":
        return value.ravel()
    items = [_item(item, where) for item in value.ravel().tolist()]
    if value.dtype.kind == "U" and len(items) == 1 and key not in _SINGLE_VALUES:
        return items[0] if key == "observations" else list(items[0])  # 'ACGT' is a vector of letters
    return items[0] if key in _SINGLE_VALUES and len(items) == 1 else items


def _item(item: Any, where: tuple[str]) -> Any:
    if isinstance(item, np.ndarray) and item.size == 1 and item.dtype.kind in "fiuU":
        item = item.item()
    if isinstance(item, str):
        return item.rstrip(" ") or item  # the rows of a character matrix are padded
    if not isinstance(item, int | float):
        raise EntryError(where, "each cell must hold one name or one number")
    return int(item) if float(item).is_integer() else item


def _dense(sparse: Any, key: str, where: tuple[str]) -> Any:
    if key not in TABLES or sparse.dtype.kind not in "fiub":
        raise EntryError(where, "only a table of plain weights may be sparse; use full()")
    limits.TABLE_CELLS.check(max(sparse.shape[0], 1) * max(sparse.shape[1], 1))
    try:
        sparse.check_format(full_check=True)
        if sparse.indptr.min() < 0 or (np.diff(sparse.indptr) < 0).any():
            raise ValueError
    except ValueError:
        raise EntryError(where, "this sparse matrix is damaged") from None
    return sparse.toarray().astype(np.float64)


def _start_as_hmmviterbi(keywords: dict[str, Any], ignored: dict[str, Any]) -> bool:
    """hmmviterbi has no start weights: it is in state 1 before the first step. Returns whether they were added."""
    for prefix in "", "log_":
        transition = keywords.get(prefix + "transition")
        if transition is None:
            continue
        for name, value in ignored.items():
            if sorted(value.shape) == [1, len(transition)] and value.dtype.kind in "fiu":
                size = counted(len(transition), "number")
                raise InputError(f"there is no `start` or `prior`; if the {size} in {quoted(name)} are that, rename it")
        keywords[prefix + "start"] = transition[0]
        return True
    return False
