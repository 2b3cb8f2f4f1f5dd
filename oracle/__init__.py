"""The exact Viterbi decoder that other decoders are checked against. Only the names in `__all__` are public."""

from .adapters import from_batch, from_hmmlearn
from .certificates import certify, check
from .errors import CertificateError, InputError
from .formats.loading import load
from .formats.saving import save
from .hunting.decoders import Case, assert_decoder, hunt
from .hunting.infer import infer_tie_rule
from .hunting.search import Failure, HuntResult
from .problem import Problem
from .report import Report, assert_optimal, diff
from .solution import Solution, solve

__all__ = [
    "Case",
    "CertificateError",
    "Failure",
    "HuntResult",
    "InputError",
    "Problem",
    "Report",
    "Solution",
    "assert_decoder",
    "assert_optimal",
    "certify",
    "check",
    "diff",
    "from_batch",
    "from_hmmlearn",
    "hunt",
    "infer_tie_rule",
    "load",
    "save",
    "solve",
]
