"""Problems from other libraries' models and batches."""

import contextlib
import copy
import itertools
import sys
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ..base.errors import InputError, located
from ..base.wording import described, quoted, suggestion
from ..model.batches import array_of, lengths_of, problems_of_batch
from ..model.building.problem import BY_STEP, BatchBuilder
from ..model.frames import caution_about_steps, is_frame, is_pandas
from ..model.keywords import KEYS
from .problem import Problem, wrap


def from_hmmlearn(model: Any, X: Any, lengths: Any = None) -> list[Problem]:
    """One problem for each sequence that `model.decode(X, lengths)` would decode.

    A categorical model's emission table is read exactly. Any other model is asked for its likelihoods.

    Args:
        model: A fitted hmmlearn model.
        X: Samples × features, with the sequences joined end to end. A flat array is one feature.
        lengths: How many samples each sequence has. By default there is one sequence.

    Returns:
        A list, also for a single sequence.

    Raises:
        InputError: If the model is not fitted or cannot score X, or the lengths do not add up to X's.

    >>> import numpy as np
    >>> from hmmlearn.hmm import CategoricalHMM
    >>> from hmm_verify import oracle
    >>> model = CategoricalHMM(2)
    >>> model.startprob_, model.transmat_ = np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.4, 0.6]])
    >>> model.emissionprob_ = np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> X = np.array([[0], [1], [1]])
    >>> (problem,) = oracle.from_hmmlearn(model, X)
    >>> oracle.diff(problem, model.predict(X))
    <Report: optimal>
    """
    for attribute in "startprob_", "transmat_", "_compute_log_likelihood":
        if not hasattr(model, attribute):
            raise InputError(f"expected a fitted hmmlearn model, but {type(model).__name__} has no {attribute}")
    model = _with_arrays(model)
    samples = array_of("X", X)
    if samples.ndim not in (1, 2):
        raise InputError(f"X: expected shape samples × features, found shape {samples.shape}")
    samples = samples[:, None] if samples.ndim == 1 else samples
    sizes = [len(samples)] if lengths is None else lengths_of("lengths", lengths)
    if sum(sizes) != len(samples):
        raise InputError(f"lengths add up to {sum(sizes)}, but X has {len(samples)} rows")
    # Variational models too decode with these, and not with the `_subnorm_` tables that they train with.
    start, transition = _unlabelled(model.startprob_), _unlabelled(model.transmat_)
    builder, problems = BatchBuilder(start=start, transition=transition, emission=_emission(model)), []
    for number, rows in enumerate(itertools.starmap(slice, itertools.pairwise([0, *itertools.accumulate(sizes)]))):
        caution_about_steps(f"X of sequence {number}", X, rows)
        with located(f"sequence {number}"):
            try:
                evidence = _evidence(model, samples[rows])
            except (ValueError, TypeError, AttributeError, IndexError, NotImplementedError) as error:
                raise InputError(f"the model cannot score it: {error}") from error
            problems.append(wrap(builder.build(**evidence)))
    return problems


def _with_arrays(model: Any) -> Any:
    """hmmlearn makes arrays of parameters that were set as lists only when it first decodes. We do so in a copy."""
    parameters = {name: value for name, value in getattr(model, "__dict__", {}).items() if name.endswith("_")}
    lists = {name: value for name, value in parameters.items() if isinstance(value, list | tuple)}
    if not lists:
        return model
    model = copy.copy(model)
    for name, value in lists.items():
        with contextlib.suppress(ValueError):  # a ragged list is some subclass's own
            vars(model)[name] = np.array(value)
    return model


def _emission(model: Any) -> Array | None:
    """The table that a categorical model scores by. Weights are taken before a log rounds them and splits ties."""
    is_categorical = _inherits(model, "_compute_likelihood", "hmmlearn._emissions", "BaseCategoricalHMM")
    if is_categorical and _takes_logs_of_likelihoods(model) and hasattr(model, "emissionprob_"):
        return np.atleast_2d(model.emissionprob_)
    return None


def _evidence(model: Any, sequence: Array) -> dict[str, Any]:
    if _emission(model) is not None:
        return {"observations": sequence.ravel()}
    if _takes_logs_of_likelihoods(model):
        return {"likelihoods": _unlabelled(model._compute_likelihood(sequence))}
    return {"log_likelihoods": _unlabelled(model._compute_log_likelihood(sequence))}


def _takes_logs_of_likelihoods(model: Any) -> bool:
    return _inherits(model, "_compute_log_likelihood", "hmmlearn.base", "_AbstractHMM")


def _inherits(model: Any, method: str, module: str, class_name: str) -> bool:
    """Whether the model's method is the very one in hmmlearn's class. Names cannot tell, as wrappers copy them."""
    original = getattr(getattr(sys.modules.get(module), class_name, None), method, None)
    return original is not None and getattr(model, method, None) == original.__get__(model)


def _unlabelled(table: Any) -> Any:
    return np.asarray(table) if is_frame(table) or is_pandas(table) else table


def from_batch(*, lengths: Any = None, mask: Any = None, batch_first: bool = True, **tables: Any) -> list[Problem]:
    """One problem for each sequence of a padded batch. Padding is never read.

    Args:
        lengths: Each sequence's true length, where the padding is on the right. By default there is no padding.
        mask: In place of `lengths`: batch × T, true at the steps to keep. The others are dropped wherever they are.
        batch_first: If False, the batch and the mask are T × batch.
        **tables: The keywords of `Problem`. Exactly one is for the whole batch: `likelihoods` or `log_likelihoods` as
            batch × T × K, or `observations` as batch × T. The others are shared by every sequence.

    Returns:
        A list, in the batch's order. A path has a state for each step that was kept. A sequence with no steps has a
        total of 1 and counts of 0, and nothing else.

    Raises:
        InputError: If a keyword is unknown, the shapes do not fit each other, or a sequence is not a valid problem.

    >>> from hmm_verify import oracle
    >>> scores = [[[0, 1], [2, 0]], [[0, 1], [99, 99]]]
    >>> moves = [[0, 0], [0, 0]]
    >>> problems = oracle.from_batch(log_start=[0, 0], log_transition=moves, log_likelihoods=scores, lengths=[2, 1])
    >>> [oracle.solve(problem).path for problem in problems]
    [[1, 0], [1]]
    """
    for name in tables:
        if name not in KEYS:
            hint = suggestion(name, [*KEYS, "lengths", "mask", "batch_first"])
            raise InputError(f"unknown keyword {quoted(name)}{hint}")
    if not isinstance(batch_first, bool | np.bool_):
        raise InputError(f"batch_first: expected True or False, found {described(batch_first)}")
    tables = {name: table for name, table in tables.items() if table is not None}
    batched = [key for key in BY_STEP if key in tables]
    if len(batched) != 1:
        raise InputError("give exactly one of likelihoods, log_likelihoods and observations, for the whole batch")
    return [wrap(problem) for problem in problems_of_batch(batched[0], tables, lengths, mask, batch_first)]
