"""The known faults that would give a wrong Viterbi, forward or backward table. Each is replayed, and compared."""

import decimal
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from hmm_verify.exact.base.arrays import Array
from hmm_verify.exact.lattice.trellis import Trellis
from hmm_verify.exact.sums.recurrences import likelihoods_at

from ..faults.catalogue import misread
from .solving import SolvedCells
from .verdict import CellCheck, CellsFinding

_SMALLEST_NORMAL = {"float64": Decimal("2.3e-308"), "float32": Decimal("1.2e-38")}


def cell_causes(finding: CellsFinding) -> list[str]:
    solved, check = finding.solved, finding.check
    causes = []
    turned = finding.answer.transposed()
    if turned.has(solved.shape()) and not CellCheck(solved, turned, solved.problem.policy.tolerance).wrong.any():
        causes.append("table-transposed")
    if check is None:
        return causes
    with decimal.localcontext(solved.numbers.context):
        if solved.is_small and not check.is_like(solved.values):  # or else any fault that changes nothing would fit
            causes += [name for name, table in _faulty_tables(solved) if check.is_like(table)]
        if _underflows(check):
            causes.append("underflow")
    return list(dict.fromkeys([*causes, "rounding"] if finding.passing_type else causes))


def _underflows(check: CellCheck) -> bool:
    """Whether every wrong cell is one that the float type cannot hold."""
    smallest = _SMALLEST_NORMAL.get(check.solved.problem.score_type, _SMALLEST_NORMAL["float32"])
    logs = check.solved.logs[check.wrong]
    is_lost = not check.solved.is_log or bool((check.answer.values[check.wrong] == -np.inf).any())
    return is_lost and all(-np.inf < log < smallest.ln() for log in logs)


def _faulty_tables(solved: SolvedCells) -> Iterator[tuple[str, Array]]:
    problem, algorithm = solved.problem, solved.algorithm

    def of(trellis: Trellis) -> Array:
        return replace(solved, problem=replace(problem, lattice=trellis)).values

    if algorithm == "viterbi":
        yield "sum-for-max", replace(solved, algorithm="forward").values
    if algorithm == "forward":
        yield "best-path", replace(solved, algorithm="viterbi").values
    for name, trellis in misread(problem, np.maximum if algorithm == "viterbi" else np.logaddexp):
        yield name, of(trellis)

    weights = solved.recurrence.table()
    if algorithm == "backward":
        likelihoods = [likelihoods_at(problem.trellis, solved.numbers, step) for step in range(problem.n_steps)]
        yield "own-likelihood", solved.as_asked(weights * np.array(likelihoods))
    if all(sums := [np.add.reduce(cells) for cells in weights]):
        shares = np.array([[cell / whole for cell in cells] for cells, whole in zip(weights, sums, strict=True)])
        yield "rescaled", solved.as_asked(shares)

    yield "plain-for-log" if solved.is_log else "log-for-plain", replace(solved, is_log=not solved.is_log).values
    yield "base-2", solved.logs / Decimal(2).ln()
    yield "base-10", solved.logs / Decimal(10).ln()
    yield "negated", -solved.logs
