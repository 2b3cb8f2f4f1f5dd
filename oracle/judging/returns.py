"""Takes apart what a Python decoder returns: answers from scores, and a batch into rows."""

from typing import Any


def split_score(value: Any) -> tuple[Any, Any]:
    """The two parts of `(path, score)`. Any other value is an answer with no score, such as the path (0, 1)."""
    if _is_pair(value):
        path, score = value
        if _is_sequence(path) and _is_score(score):
            return path, score
    return value, None


def split_scores(value: Any) -> tuple[Any, Any]:
    """The two parts of `(paths, scores)`. Any other value has no scores, such as a tuple of two paths."""
    if _is_pair(value) and all(map(_has_length, value)):
        paths, scores = value
        if len(paths) == len(scores) and all(map(_is_sequence, paths)) and not any(map(_is_sequence, scores)):
            return paths, scores
    return value, None


def batch_rows(value: Any) -> list[Any] | None:
    """What was returned for each row, or None if it has no rows. `(paths, scores)` gives a pair for each."""
    if not _is_sequence(value):
        return None
    paths, scores = split_scores(value)
    return list(paths) if scores is None else list(zip(paths, scores, strict=True))


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2


def _has_length(value: Any) -> bool:
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0 and not isinstance(value, str | dict)


def _is_sequence(value: Any) -> bool:
    return _has_length(value) or hasattr(value, "__next__")


def _is_score(value: Any) -> bool:
    """A number, or an array of one float, as a batch of one gives."""
    if not _has_length(value):
        return hasattr(value, "__float__")
    return getattr(value, "shape", None) == (1,) and "float" in str(value.dtype)
