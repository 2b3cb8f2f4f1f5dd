"""The public names, which users reach as `hmm_verify.oracle`."""

from ..base.errors import CertificateError, InputError, ProblemWarning
from ..hunting.case import Case
from .adapters import from_batch, from_hmmlearn
from .alignments import from_ctc
from .certificates import certify, check
from .graphs import from_dtw, from_pieces, from_rnnt, from_segments
from .hunt_results import Failure, HuntResult
from .hunts import assert_decoder, hunt, infer_tie_rule
from .problem import Problem
from .report import Report, assert_correct, assert_optimal, diff
from .scored import ScoredPath, score
from .solution import Solution, solve
from .storage import load, save
from .sums import Sums, sum_paths
from .training import assert_gradients, reestimate

__all__ = [
    "Case",
    "CertificateError",
    "Failure",
    "HuntResult",
    "InputError",
    "Problem",
    "ProblemWarning",
    "Report",
    "ScoredPath",
    "Solution",
    "Sums",
    "assert_correct",
    "assert_decoder",
    "assert_gradients",
    "assert_optimal",
    "certify",
    "check",
    "diff",
    "from_batch",
    "from_ctc",
    "from_dtw",
    "from_hmmlearn",
    "from_pieces",
    "from_rnnt",
    "from_segments",
    "hunt",
    "infer_tie_rule",
    "load",
    "reestimate",
    "save",
    "score",
    "solve",
    "sum_paths",
]
