"""What the first release saved and certified still opens. These samples are its output: never regenerate them."""

import json
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle

ARCS = """{"start": ["1", "0"], "arcs": [[0, 0, "0.25"], [0, 1, "0.5"], [1, 0, "1/3"]],
    "emission": [["0.9", "0.1"], ["0.2", "0.8"]], "observations": [2, 1], "columns": [1, 0], "base": 1,
    "tie": "any", "tolerance": "auto", "precision": "float64"}"""
ARCS_PROOF = """{"schema": 1, "cases": [{"tie": "lex-min", "path": [0, 1], "problem": {"start": ["1", "0"],
    "transition": [["1/4", "1/2"], ["1/3", "0"]], "emission": [["1/5", "4/5"], ["9/10", "1/10"]],
    "observations": [1, 0]}, "digits": 16, "bounds": [[["1", "0"], "-19095425048844375"], ["5", ["1", "0"]]]}]}"""

MISSING = """{"states": ["a", "b"], "symbols": ["x", "y"], "start": ["0.5", "0.5"],
    "transition": [["0.9", "0.1"], ["0.2", "0.8"]], "emission": [["0.5", "0.5"], ["0.1", "0.9"]],
    "observations": ["y", null], "missing": ["N"], "tie": "lex-max", "precision": "float64"}"""
MISSING_PROOF = """{"schema": 1, "cases": [{"tie": "lex-min", "path": [1, 1], "problem": {"start": ["1/2", "1/2"],
    "transition": [["9/10", "1/10"], ["1/5", "4/5"]], "emission": [["1/2", "1/2", "1"], ["1/10", "9/10", "1"]],
    "observations": [1, 2]}, "digits": 16, "bounds": [["1177830356563845", ["1", "0"]], ["5", ["1", "0"]]]}]}"""

CTC = """{"likelihoods": [["0.6", "0.4"], ["0.3", "0.7"]], "targets": [0], "blank": 1,
    "tie": "any", "tolerance": "auto", "precision": "float64"}"""
CTC_PROOF = """{"schema": 1, "cases": [{"tie": "lex-min", "path": [1, 2], "problem": {"log_start": ["0", "0", "-inf"],
    "log_transition": [["0", "0", "-inf"], ["-inf", "0", "0"], ["-inf", "-inf", "0"]],
    "likelihoods": [["2/5", "3/5", "2/5"], ["7/10", "3/10", "7/10"]], "log_end": ["-inf", "0", "0"]}, "digits": 16,
    "bounds": [["-8472978603872026", ["1", "0"], "10"], [["0", "0"], "5", ["1", "0"]]]}]}"""


@pytest.mark.filterwarnings("ignore:.*sums to")
@pytest.mark.parametrize("file_name", ["saved.json", "saved.npz"])
@pytest.mark.parametrize(
    ("saved", "proof", "other_proof", "path", "factors"),
    [
        pytest.param(ARCS, ARCS_PROOF, CTC_PROOF, [0, 1], ["0.8", "0.5", "0.9"], id="arcs"),
        pytest.param(MISSING, MISSING_PROOF, ARCS_PROOF, [1, 1], ["0.5", "0.9", "0.8"], id="missing"),
        pytest.param(CTC, CTC_PROOF, MISSING_PROOF, [0, 1], ["0.6", "0.7"], id="ctc"),
    ],
)
def test_a_saved_problem_and_its_certificate(tmp_path, file_name, saved, proof, other_proof, path, factors):
    file = tmp_path / file_name
    if file.suffix == ".npz":
        np.savez(file, **json.loads(saved.replace("null", '"N"')))  # an array names the missing symbol
    else:
        file.write_text(saved)

    (problem,) = oracle.load(file)
    solution = oracle.solve(problem)
    assert (solution.path, solution.probability) == (path, np.prod([Fraction(factor) for factor in factors]))
    oracle.check(proof, problem)
    with pytest.raises(oracle.CertificateError):
        oracle.check(other_proof, problem)
