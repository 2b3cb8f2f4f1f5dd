"""Writing and checking certificates, with our own errors."""

from typing import Any

from hmm_verify.exact import checker
from hmm_verify.exact.proofs import certificate as proofs

from ...base.errors import CertificateError, InputError
from ...model.checked import CheckedProblem
from ..algorithms.choice import algorithms_on
from .solving import SolvedPath


def certificate_for(cases: list[SolvedPath]) -> dict[str, Any]:
    """It is of schema 1 wherever that can hold it, so that older copies of the checker read it."""
    try:
        proved = [solved.algorithms.prove(solved.tie, solved.path, solved.possible) for solved in cases]
    except proofs.TooLarge:
        raise InputError(f"the certificate would be over the limit of {proofs.MOST_CHARACTERS:,} characters") from None
    is_plain = not any(case["problem"].keys() & {"arcs", "columns", "edges"} for case in proved)
    return {"schema": 1 if is_plain else 2, "cases": proved}


def check_certificate(certificate: Any, problems: list[CheckedProblem] | None) -> None:
    """The certificate is a JSON value, or its text as str or bytes."""
    described = None if problems is None else [algorithms_on(problem.lattice).describe() for problem in problems]
    try:
        if isinstance(certificate, str):
            certificate = certificate.encode(errors="replace")
        if isinstance(certificate, bytes):
            certificate = checker.parse(certificate)
        checker.check(certificate, described)
    except checker.Rejected as reason:
        raise CertificateError(str(reason)) from None
