"""One line on a terminal that shows how far long work is, or else that it goes on."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator

import click

from hmm_verify.exact.base import progress

PATIENCE = 1.0
"""Seconds of silence before anything is shown."""

_WIDTH = 66


class _Line:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.is_visible = False
        self.due = 0.0  # when a stage's bar may next be drawn
        self.only: tuple[str, ...] = ()

    def advance(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self.due and (not self.only or stage in self.only):
            self.draw(f"{stage:<28} [{'#' * (30 * done // total):<30}] {100 * done // total:3}%")

    def tick(self, ended: threading.Event) -> None:
        """For work that reports nothing, such as reading a large file or waiting for a solver."""
        began = time.monotonic()
        while not ended.wait(PATIENCE / 4):
            with self.lock, contextlib.suppress(OSError):
                if time.monotonic() >= self.due + PATIENCE / 2:
                    self.draw(f"working for {time.monotonic() - began:.0f} s")

    def draw(self, text: str) -> None:
        with self.lock:
            self.due, self.is_visible = time.monotonic() + PATIENCE / 10, True
            click.echo(f"\r{text:<{_WIDTH}}", err=True, nl=False)


_line = _Line()


@contextlib.contextmanager
def shown(ticking: bool) -> Iterator[None]:
    """Not `ticking` where that would write over what the user types."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    _line.due, ended = time.monotonic() + PATIENCE, threading.Event()
    token = progress.listener.set(_line.advance)
    try:
        if ticking:
            threading.Thread(target=_line.tick, args=[ended], daemon=True).start()
        yield
    finally:
        progress.listener.reset(token)
        with hidden():
            ended.set()


def paused() -> contextlib.AbstractContextManager[object]:
    return _line.lock


@contextlib.contextmanager
def only(*stages: str) -> Iterator[None]:
    """Show just these stages, where others would flicker in between. With none, show all."""
    _line.only = stages
    try:
        yield
    finally:
        _line.only = ()


@contextlib.contextmanager
def hidden() -> Iterator[None]:
    """While something else is written to the terminal."""
    with _line.lock:
        if _line.is_visible:
            _line.is_visible = False
            click.echo("\r" + " " * _WIDTH + "\r", err=True, nl=False)
        try:
            yield
        finally:
            _line.due = time.monotonic() + PATIENCE
