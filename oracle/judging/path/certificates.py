"""Writing and checking certificates, with our own errors."""

from typing import Any

from hmm_verify.exact import checker
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.lattice.trellis import Trellis
from hmm_verify.exact.proofs import certificate as proofs
from hmm_verify.exact.proofs import graph_certificate as graph_proofs

from ...base.errors import CertificateError, InputError
from ...model.checked import CheckedProblem
from .solving import SolvedPath


def certificate_for(cases: list[SolvedPath]) -> dict[str, Any]:
    """It is of schema 1 wherever that can hold it, so that older copies of the checker read it."""
    try:
        proved = list(map(_prove, cases))
    except proofs.TooLarge:
        raise InputError(f"the certificate would be over the limit of {proofs.MOST_CHARACTERS:,} characters") from None
    is_plain = not any(case["problem"].keys() & {"arcs", "columns", "edges"} for case in proved)
    return {"schema": 1 if is_plain else 2, "cases": proved}


def _prove(solved: SolvedPath) -> dict[str, Any]:
    lattice = solved.problem.lattice
    if isinstance(lattice, Graph):
        return graph_proofs.prove(lattice, solved.tie, solved.path if solved.possible else None)
    return proofs.prove(lattice, solved.tie, solved.path, solved.possible)


def _describe(lattice: Trellis | Graph) -> dict[str, Any]:
    return graph_proofs.describe(lattice) if isinstance(lattice, Graph) else proofs.describe(lattice)


def check_certificate(certificate: Any, problems: list[CheckedProblem] | None) -> None:
    """The certificate is a JSON value, or its text as str or bytes."""
    described = None if problems is None else [_describe(problem.lattice) for problem in problems]
    try:
        if isinstance(certificate, str):
            certificate = certificate.encode(errors="replace")
        if isinstance(certificate, bytes):
            certificate = checker.parse(certificate)
        checker.check(certificate, described)
    except checker.Rejected as reason:
        raise CertificateError(str(reason)) from None
