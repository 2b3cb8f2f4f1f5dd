"""Loads the optional C extensions."""

import importlib
import os
from types import ModuleType


def are_turned_off() -> bool:
    return os.environ.get("HMM_VERIFY_KERNEL") == "numpy"


def compiled(name: str, package: str | None) -> ModuleType | None:
    """A C extension, or None if it was not built or is turned off."""
    try:
        return None if are_turned_off() else importlib.import_module(f".{name}", package)
    except ImportError:
        return None
