"""Problems from other libraries' models and batches."""

from typing import Any

import numpy as np

from hmm_verify.exact.arrays import Array

from .errors import InputError, located
from .problem import Problem
from .tables import plain_array
from .wording import described


def from_hmmlearn(model: Any, X: Any, lengths: Any = None) -> list[Problem]:
    """One problem for each sequence that `model.decode(X, lengths)` would decode."""
    for attribute in "startprob_", "transmat_", "_compute_log_likelihood":
        if not hasattr(model, attribute):
            raise InputError(f"expected a fitted hmmlearn model, but {type(model).__name__} has no {attribute}")
    samples = _array("X", X)
    if samples.ndim not in (1, 2):
        raise InputError(f"X: expected shape samples × features, found shape {samples.shape}")
    samples = samples[:, None] if samples.ndim == 1 else samples
    sizes = [len(samples)] if lengths is None else _lengths(lengths, len(samples))
    if sum(sizes) != len(samples):
        raise InputError(f"lengths add up to {sum(sizes)}, but X has {len(samples)} rows")
    # A subclass may score samples its own way, so only hmmlearn's own categorical scoring is read from the table.
    scoring = model._compute_log_likelihood
    categorical = getattr(scoring, "__qualname__", "").startswith("BaseCategoricalHMM.")
    problems = []
    for number, sequence in enumerate(np.split(samples, np.cumsum(sizes)[:-1])):
        with located(f"sequence {number}"):
            if categorical and hasattr(model, "emissionprob_"):
                evidence = {"emission": model.emissionprob_, "observations": sequence}
            else:
                try:
                    evidence = {"log_likelihoods": scoring(sequence)}
                except (ValueError, AttributeError, IndexError) as error:
                    raise InputError(f"the model cannot score it: {error}") from error
            problems.append(Problem(start=model.startprob_, transition=model.transmat_, **evidence))
    return problems


def from_batch(*, lengths: Any = None, **tables: Any) -> list[Problem]:
    """One problem for each row of a padded batch. Padding is never read.

    `likelihoods` or `log_likelihoods` is batch × T × K (or `observations` is batch × T), and `lengths` has each row's
    true length. The other keywords are Problem's, and are shared.
    """
    batched = [key for key in ("likelihoods", "log_likelihoods", "observations") if tables.get(key) is not None]
    if len(batched) != 1:
        raise InputError("give exactly one of likelihoods, log_likelihoods and observations, for the whole batch")
    (key,) = batched
    batch = tables.pop(key)
    shape = getattr(batch, "shape", None)
    if shape is not None and len(shape) != (2 if key == "observations" else 3):
        raise InputError(f"{key}: expected shape batch × T{' × K' * (key != 'observations')}, found {tuple(shape)}")
    try:
        padded = [len(batch[number]) for number in range(len(batch))]
    except (TypeError, KeyError):
        raise InputError(f"{key}: expected a batch of sequences, found {described(batch)}") from None
    if not padded:
        raise InputError(f"{key}: the batch is empty")
    sizes = padded if lengths is None else _lengths(lengths, max(padded))
    if len(sizes) != len(padded):
        hint = "; the batch must come first, then the steps" if len(sizes) == padded[0] else ""
        raise InputError(f"lengths has {len(sizes)} entries, but the batch has {len(padded)} rows{hint}")
    problems = []
    for number, size in enumerate(sizes):
        with located(f"sequence {number}"):
            if size > padded[number]:
                raise InputError(f"its length is given as {size}, but it has {padded[number]} steps")
            own = {name: _first_moves(name, table, size - 1, padded[number] - 1) for name, table in tables.items()}
            problems.append(Problem(**own, **{key: batch[number][:size]}))
    return problems


def _first_moves(name: str, table: Any, n_moves: int, n_padded: int) -> Any:
    """Shared transitions with one matrix per move are cut like the sequence."""
    per_move = name.endswith("transition") and _depth(table) == 3 and len(table) == n_padded
    return table[:n_moves] if per_move else table


def _depth(table: Any) -> int:
    return 1 + _depth(table[0]) if isinstance(table, list | tuple) and table else len(getattr(table, "shape", ()))


def _array(name: str, value: Any) -> Array:
    try:
        return np.asarray(plain_array(value) if hasattr(value, "detach") else value)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def _lengths(lengths: Any, most: int) -> list[int]:
    array = _array("lengths", lengths)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise InputError("lengths: expected a list of whole numbers; for a mask, pass mask.sum(1)")
    for index, length in enumerate(array.tolist()):
        if not 1 <= length <= most or length % 1:
            raise InputError(f"lengths[{index}]: expected a whole number from 1 to {most}, found {length}")
    return [int(length) for length in array]
