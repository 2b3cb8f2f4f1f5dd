"""Warnings about an input that could mean something else."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .errors import ProblemWarning

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def collected_cautions() -> Iterator[list[str]]:
    """Within this, cautions go into the list, so that a file's reader can give them with its own notes."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def caution(message: str) -> None:
    """Warn at the line of the user's code that called us, however deep we are."""
    if (messages := _collected.get()) is not None:
        messages.append(message)
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(("hmm_verify.", "numpy.")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ProblemWarning, stacklevel=level)
