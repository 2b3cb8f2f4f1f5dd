"""Loads the optional C extensions, and says so when their absence makes a job slow."""

import functools
import importlib
import math
import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from types import ModuleType
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_SLOW = "this is running on the NumPy kernel, which gives the same answers up to 200 times slower than the C one. "
_TURNED_OFF = "Unset HMM_VERIFY_KERNEL to use that."
_NOT_BUILT = (
    "To get that, install a C compiler (build-essential and python3-dev on Debian or Ubuntu, Xcode's command line "
    "tools on macOS, Microsoft's C++ Build Tools on Windows), and install hmm-verify again with "
    "pip's --force-reinstall --no-cache-dir."
)


def are_turned_off() -> bool:
    return os.environ.get("HMM_VERIFY_KERNEL") == "numpy"


def compiled(name: str, package: str | None) -> ModuleType | None:
    """A C extension, or None if it was not built or is turned off."""
    try:
        return None if are_turned_off() else importlib.import_module(f".{name}", package)
    except ImportError:
        return None


def _log(notice: str) -> None:
    """Not a warning, which a test suite may turn into an error."""
    import logging

    logging.getLogger("hmm_verify").warning("hmm-verify: %s", notice)


notify: ContextVar[Callable[[str], None]] = ContextVar("notify", default=_log)
seconds_until_notice = 2.0


def slow_stand_in(loop: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Marks a NumPy loop that stands in for a C one. When such loops have taken long, the user is told why, once."""

    @functools.wraps(loop)
    def timed(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        global seconds_until_notice
        began = time.perf_counter()
        result = loop(*arguments, **keywords)
        seconds_until_notice -= time.perf_counter() - began
        if seconds_until_notice < 0:
            seconds_until_notice = math.inf
            notify.get()(_SLOW + (_TURNED_OFF if are_turned_off() else _NOT_BUILT))
        return result

    return timed
