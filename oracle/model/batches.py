"""Takes a padded batch apart into its sequences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Array, Ints

from ..base.cautions import caution
from ..base.errors import InputError, located
from ..base.wording import counted, described
from .building.arranging import is_per_move
from .building.names import is_keyed
from .building.problem import BatchBuilder
from .checked import CheckedProblem
from .frames import caution_about_steps, is_frame, is_pandas
from .placement import Slot
from .tables import is_sparse, plain_array, shape_of
from .views.empty import EmptySequence


def problems_of_batch(
    key: str, keywords: dict[str, Any], lengths: Any, mask: Any, batch_first: bool
) -> list[CheckedProblem]:
    """`key` is the keyword that holds the whole batch. The others are shared."""
    tables = dict(keywords)
    if depth_of(tables.get("targets")) > 1 and len(tables["targets"]) > 1:
        raise InputError("targets: from_batch shares one transcript among all sequences; from_ctc takes one for each")
    sequences = _sequences(key, tables.pop(key), batch_first)
    padded = [len(sequence) for sequence in sequences]
    if mask is None:
        kept = _steps_within(lengths, padded)
    elif lengths is None:
        kept = _unmasked_steps(_sequences("mask", mask, batch_first), padded)
    else:
        raise InputError("give lengths or mask, not both")
    per_move = [name for name in ("transition", "log_transition") if is_per_move(tables.get(name))]
    for name in per_move:
        _check_not_per_sequence(name, len(tables[name]), padded, kept)
    builder, problems = BatchBuilder(**tables), {}
    for number in sorted(range(len(kept)), key=lambda number: not kept[number]):  # the empty ones last
        with located(f"sequence {number}"):
            steps, moves = kept[number], None
            own: dict[str, Any] = {key: _take(sequences[number], steps) if steps else _any_step(key, sequences, kept)}
            if steps:  # a mask may leave gaps on purpose
                caution_about_steps(f"{key} of sequence {number}", sequences[number], slice(steps[0], steps[-1] + 1))
            for name in per_move:
                own[name] = tables[name]
                if not steps or len(tables[name]) + 1 in (padded[number], max(padded)):
                    moves = _moves_between(name, steps)
                    own[name] = _take(tables[name], moves)
            problem = builder.build(**own)
        lattice = problem.before_unrolling().trellis
        sizes = [len(kept), max(padded)] if batch_first else [max(padded), len(kept)]
        name, width = ("observations", ()) if key == "observations" else ("log_likelihoods", (lattice.n_columns,))
        placed = {name: Slot((*sizes, *width), 0 if batch_first else 1, number, _index_of(steps))}
        if moves is not None:
            shape = len(tables[per_move[0]]), lattice.n_states, lattice.n_states
            placed["log_transition"] = Slot(shape, within=_index_of(moves))
        problems[number] = replace(problem if steps else EmptySequence.like(problem), slots=placed)
    return [problems[number] for number in range(len(kept))]


def _any_step(key: str, sequences: list[Any], kept: list[Sequence[int]]) -> Any:
    """A sequence of one step, with which the model of an empty sequence is checked."""
    for sequence, steps in zip(sequences, kept, strict=True):
        if steps:
            return _take(sequence, steps[:1])
    if key == "observations":
        return [None]
    if len(shape := shape_of(sequences[0])) != 2:
        raise InputError(f"{key}: every sequence is an empty list, so the table has no width")
    return np.ones((1, shape[1]))


def _index_of(positions: Sequence[int]) -> tuple[slice | Ints]:
    return (slice(positions.start, positions.stop) if isinstance(positions, range) else np.array(positions, np.intp),)


def _sequences(key: str, batch: Any, batch_first: bool) -> list[Any]:
    """The batch's sequences. Arrays keep their own type, which tells the decoder's precision."""
    axes = ["batch", "T"] if batch_first else ["T", "batch"]
    if key.endswith("likelihoods"):
        axes.append("K")
    batch = unnested(batch)
    if is_frame(batch) and is_pandas(batch):
        caution_about_steps(key, batch.T if batch_first else batch)
    if is_frame(batch) or is_pandas(batch):  # indexing these would go by label, and by column
        batch = plain_array(batch) if is_frame(batch) else list(batch)
    if is_sparse(batch):
        raise InputError(f"{key}: expected a dense array, found a sparse one")
    shape = getattr(batch, "shape", None)
    if shape is not None and len(shape) != len(axes):
        raise InputError(f"{key}: expected shape {' × '.join(axes)}, found {tuple(shape)}")
    try:
        sequences = [batch[number] for number in range(len(batch))] if batch_first else _columns(key, batch)
    except (TypeError, KeyError):
        raise InputError(f"{key}: expected a batch of sequences, found {described(batch)}") from None
    check_sequences(key, sequences)
    return sequences


def unnested(batch: Any) -> Any:
    """A nested tensor as a list of its tensors, since it has no shape. Anything else as it is."""
    return list(batch.unbind()) if hasattr(type(batch), "is_nested") and batch.is_nested else batch


def check_sequences(key: str, sequences: list[Any]) -> None:
    """There must be some, and each must have a length and be open to slicing."""
    if not sequences:
        raise InputError(f"{key}: the batch is empty")
    for number, sequence in enumerate(sequences):
        if is_sparse(sequence) or not (isinstance(sequence, Sequence) or depth_of(sequence)):
            found = f"{described(sequence)} as number {number}"
            raise InputError(f"{key}: expected a batch of sequences, each a list or a dense array; found {found}")


def depth_of(value: Any) -> int:
    return len(shape_of(value))


def _columns(key: str, batch: Any) -> list[Any]:
    if hasattr(batch, "shape"):
        return [batch[:, number] for number in range(batch.shape[1])]
    if is_keyed(batch) or any(map(is_frame, batch)):
        raise InputError(f"{key}: with batch_first=False, expected an array or nested lists")
    if len(set(map(len, batch))) > 1:
        raise InputError(f"{key}: with batch_first=False, every step needs one entry for each sequence")
    return [list(column) for column in zip(*batch, strict=True)]


def _steps_within(lengths: Any, padded: list[int]) -> list[Sequence[int]]:
    sizes = padded if lengths is None else lengths_of("lengths", lengths, least=0)
    if len(sizes) != len(padded):
        hint = ""
        if len(sizes) == padded[0]:
            hint = "; the batch must come first, then the steps, unless batch_first=False"
        raise InputError(f"lengths has {len(sizes)} entries, but the batch has {len(padded)} rows{hint}")
    for number, size in enumerate(sizes):
        if size > padded[number]:
            raise InputError(f"lengths[{number}] is {size}, but that sequence has {counted(padded[number], 'step')}")
    return [range(size) for size in sizes]


def _unmasked_steps(masks: list[Any], padded: list[int]) -> list[Sequence[int]]:
    if len(masks) != len(padded):
        reason = f"it covers {counted(len(masks), 'sequence')}, but the batch has {len(padded)}"
        raise InputError(f"mask: {reason}; batch_first applies to both")
    kept: list[Sequence[int]] = []
    for number, (row, n_steps) in enumerate(zip(masks, padded, strict=True)):
        with located(f"sequence {number}"):
            flags = array_of("mask", row)
            if flags.shape != (n_steps,):
                raise InputError(f"mask: expected {counted(n_steps, 'value')}, found shape {flags.shape}")
            if not all(isinstance(flag, int | float) and flag in (0, 1) for flag in flags.tolist()):
                raise InputError("mask: expected true or 1 for a step to keep, and false or 0 for one to drop")
            kept.append(np.flatnonzero(flags).tolist())
    if not all(kept) and not any(len(steps) == n_steps for steps, n_steps in zip(kept, padded, strict=True)):
        caution("mask: it keeps no step of some sequence and all the steps of none, so is it inverted? True means keep")
    return kept


def _check_not_per_sequence(name: str, n_matrices: int, padded: list[int], kept: list[Sequence[int]]) -> None:
    if n_matrices != len(padded):
        return
    advice = "for one matrix per sequence, build each Problem on its own"
    if n_matrices + 1 != max(padded) and any(len(steps) != n_matrices + 1 for steps in kept):
        raise InputError(f"{name}: a 3-D table has one matrix per move, so {max(padded) - 1} here; {advice}")
    if n_matrices > 1:
        caution(f"{name} has as many matrices as the batch has sequences, and is read as one per move; {advice}")


def _moves_between(name: str, steps: Sequence[int]) -> Sequence[int]:
    if not steps:
        return range(0)
    if steps[-1] - steps[0] >= len(steps):
        raise InputError(
            f"{name} has one matrix per move, so a move across a hole in the mask could use the matrix that enters "
            "the hole or the one that leaves it; build this Problem on its own, with the matrices that you mean"
        )
    return range(steps[0], steps[-1])


def _take(rows: Any, positions: Sequence[int]) -> Any:
    """The rows at some rising positions, in a container of the same kind."""
    if is_pandas(rows):
        rows = rows.iloc
    if not positions:
        return rows[:0]
    if positions[-1] - positions[0] < len(positions):
        return rows[positions[0] : positions[-1] + 1]
    if isinstance(rows, Sequence):
        return [rows[position] for position in positions]
    return rows[np.array(positions)]


def array_of(name: str, value: Any) -> Array:
    try:
        if isinstance(value, list | tuple) and value and hasattr(type(value[0]), "detach"):
            value = list(map(plain_array, value))
        return np.asarray(plain_array(value) if hasattr(type(value), "detach") else value)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def lengths_of(name: str, lengths: Any, least: int = 1) -> list[int]:
    array = array_of(name, lengths)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        hint = "; from_batch takes a mask as mask=" if name == "lengths" else ""
        raise InputError(f"{name}: expected a list of whole numbers{hint}")
    for index, length in enumerate(array.tolist()):
        if length < least or length % 1:
            raise InputError(f"{name}[{index}]: expected a whole number from {least} up, found {length}")
    return [int(length) for length in array]
