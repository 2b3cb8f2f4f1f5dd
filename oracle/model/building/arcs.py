"""Transitions that list only some moves: rows of [from, to, weight], a sparse matrix, or a table keyed by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.arcs import Arcs
from hmm_verify.exact.lattice.trellis import listed_transitions

from ...base import limits
from ...base.cautions import caution
from ...base.errors import EntryError, Where
from ...base.wording import quoted
from ..tables import is_sparse, plain_array, read_table, shape_text
from .given import Given
from .indices import Axis, read_indices
from .names import Names, is_keyed, read_name
from .rows import LARGEST_WHOLE, RowForm, listed_weights

_ARC = RowForm("[from, to, weight]", (3,), limits.ARCS)


class _Listing(NamedTuple):
    """Moves in the order they were given."""

    sources: Ints
    targets: Ints
    weights: Any
    place: Callable[[int], Where]  # of the weight with this number


def is_listed(given: Given) -> bool:
    """Whether the moves are to be kept as arcs. A K × K table of them might not fit in memory."""
    if "arcs" in given.keys:
        return True
    key, value = given.keys["transition"], given.values["transition"]
    if is_sparse(value):
        return key == "transition" and len(value.shape) == 2  # in a log table, an absent entry is weight 1
    if not (given.states.declared and is_keyed(value) and all(map(is_keyed, value.values()))):
        return False
    return sum(map(len, value.values())) < len(given.states.indices) ** 2


def read_arcs(given: Given, n_states: int) -> tuple[Arcs, Table]:
    name = "arcs" if "arcs" in given.keys else "transition"
    key, value = given.keys[name], given.values[name]
    if is_sparse(value):
        listing = _stored_entries(key, value, n_states)
    elif name == "transition":
        listing = _keyed_entries(key, value, given.states)
    else:
        listing = _rows(key, value, Axis(given.states, n_states, "the entries of start"), given.float_types)
    weights = listed_weights(key, lambda: read_table(key, listing.weights, given.float_types), listing.place)
    arcs, table = listed_transitions(n_states, listing.sources, listing.targets, weights)
    _refuse_repeats(arcs, listing, given.states)
    if key == "log_arcs" and is_sparse(value) and arcs.count < n_states**2 and (weights.logs == -np.inf).any():
        caution(
            "log_arcs stores -inf, as a sparse copy of a dense table would; such a copy drops each log of 0, "
            "which makes a move of weight 1 impossible. A dense table goes in log_transition"
        )
    return arcs, table


def _rows(key: str, value: Any, states: Axis, float_types: set[str]) -> _Listing:
    advice = f"; a matrix goes in {key[:-4]}transition, unless it is a sparse matrix"
    ends, weights, _ = _ARC.columns(key, value, float_types, advice)
    for name in "float16", "bfloat16":
        if name in float_types and isinstance(ends, np.ndarray) and states.size > LARGEST_WHOLE[name] + 1:
            reason = f"{name} rounds the numbers of states above {LARGEST_WHOLE[name]:,}; use float32 or wider"
            raise EntryError((key,), reason)
    count = len(weights)
    indices = read_indices(key, ends, states, lambda number: (key, number % count, number // count))
    return _Listing(indices[:count], indices[count:], weights, lambda number: (key, number, 2))


def _stored_entries(key: str, matrix: Any, n_states: int) -> _Listing:
    if tuple(matrix.shape) != (n_states, n_states):
        raise EntryError((key,), f"expected shape {n_states} × {n_states}, found {shape_text(matrix.shape)}")
    is_torch = hasattr(type(matrix), "detach")
    layout = str(matrix.layout).removeprefix("torch.sparse_") if is_torch else matrix.format
    if key == "log_arcs" and layout in ("dia", "bsr", "bsc"):
        reason = f"a {layout.upper()} matrix is padded with zeros, which as logs would be arcs; use COO or CSR"
        raise EntryError((key,), reason)
    # As in the dense matrix that a transition stands for, its repeated entries add up.
    read_entries = _torch_entries if is_torch else _scipy_entries
    sources, targets, weights = read_entries(key, matrix, add_repeats=key == "transition")
    limits.ARCS.check(len(sources))
    return _Listing(sources, targets, weights, lambda number: (key, int(sources[number]), int(targets[number])))


def _torch_entries(key: str, matrix: Any, add_repeats: bool) -> tuple[Ints, Ints, Any]:
    entries = matrix.detach().to_sparse_coo()
    if entries.dense_dim():
        raise EntryError((key,), "expected a tensor that is sparse in both dimensions")
    # `indices()` and `values()` would first add up repeated pairs.
    ends = plain_array(entries._indices())  # noqa: SLF001
    if ((ends < 0) | (ends >= len(matrix))).any():  # torch does not check this itself
        raise EntryError((key,), "it stores an entry outside its own shape")
    if add_repeats:
        entries = entries.coalesce()
        ends = plain_array(entries.indices())
    return ends[0], ends[1], entries._values()  # noqa: SLF001


def _scipy_entries(key: str, matrix: Any, add_repeats: bool) -> tuple[Ints, Ints, Any]:
    try:
        entries = matrix.tocoo(copy=True)
    except ValueError:
        raise EntryError((key,), "it stores an entry outside its own shape") from None
    if add_repeats:
        entries.sum_duplicates()
    return entries.row, entries.col, entries.data


def _keyed_entries(key: str, table: Any, states: Names) -> _Listing:
    def index_of(name: str, where: Where) -> int:
        if name not in states.indices:
            raise EntryError(where, states.unknown(name))
        return states.indices[name]

    sources, targets, weights = [], [], []
    for written_source, row in table.items():
        source = read_name(written_source, (key,))
        source_index = index_of(source, (key, source))
        for written_target, weight in row.items():
            target = read_name(written_target, (key, source))
            sources.append(source_index)
            targets.append(index_of(target, (key, source, target)))
            weights.append(weight)
    names = states.names or ()

    def place(number: int) -> Where:
        return key, names[sources[number]], names[targets[number]]

    return _Listing(np.array(sources, np.int64), np.array(targets, np.int64), weights, place)


def _refuse_repeats(arcs: Arcs, listing: _Listing, states: Names) -> None:
    assert arcs.codes is not None
    repeats = np.flatnonzero(arcs.codes[1:] == arcs.codes[:-1])
    if len(repeats):
        source, target = int(arcs.sources[repeats[0]]), int(arcs.targets[repeats[0]])
        second = np.flatnonzero((listing.sources == source) & (listing.targets == target))[1]
        ends = [quoted(states.names[state]) if states.names else str(state) for state in (source, target)]
        raise EntryError(listing.place(int(second)), f"the move from {ends[0]} to {ends[1]} is repeated")
