"""The exact Viterbi decoder that other decoders are checked against. Only the names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING

# The names are listed in api/public.py. It is imported on first use, so that the command line can prepare for Ctrl-C
# before NumPy loads.
if TYPE_CHECKING:
    from .api.public import *  # noqa: F403
    from .api.public import __all__ as __all__
else:
    # These come straight from their own modules, which spares most programs the import of everything else.
    _EVERYDAY = {"Problem": "problem", "solve": "solution", "diff": "report", "assert_optimal": "report"}

    def __getattr__(name: str) -> object:
        module = importlib.import_module(f".api.{_EVERYDAY.get(name, 'public')}", __name__)
        if name not in (*_EVERYDAY, "__all__") and name not in module.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
