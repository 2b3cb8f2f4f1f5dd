"""The oracle lives in other people's test processes, and must leave them as it found them."""

import importlib.metadata
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from effort import long_run
from problems import ROOT, hard_problem

from hmm_verify import oracle

HOSTILE_HOST = """
import decimal, random, sys, warnings
import numpy as np
import decoders, problems

np.seterr(all="raise")
sys.set_int_max_str_digits(640)
decimal.setcontext(decimal.Context(prec=2, Emax=9, Emin=-9, traps=list(decimal.getcontext().flags)))
warnings.simplefilter("error")
warnings.filterwarnings("ignore", "no path is possible|.*sums to")

def state():
    streams = random.getstate(), np.random.get_state()[1].tolist()
    return streams, np.geterr(), sys.get_int_max_str_digits(), repr(decimal.getcontext()), list(warnings.filters)

before = state()
from hmm_verify import oracle
from hmm_verify.oracle import *
assert not {"sympy", "click", "pytest", "torch", "jax"} & set(sys.modules)
for seed in range(150):
    problem = oracle.Problem(**problems.hard_problem(seed))
    solution = oracle.solve(problem)
    repr(solution), repr(solution.weight), solution.count
    str(oracle.diff(problem, [seed % problem.n_states] * problem.n_steps, log_probability=-1.0))
    oracle.check(oracle.certify(problem), problem)
    oracle.save(problem, "saved.json")
    oracle.load("saved.json")
    solution._repr_svg_()
assert oracle.hunt(decoders.correct, cases=19).accepted
assert state() == before
"""


def test_no_global_state_is_read_or_changed(tmp_path):
    code = f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n{HOSTILE_HOST}"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


def test_the_only_entry_point_is_the_command():
    assert [point.group for point in importlib.metadata.distribution("hmm-verify").entry_points] == ["console_scripts"]


def test_public_names_are_not_hidden_by_modules():
    assert all(callable(getattr(oracle, name)) for name in oracle.__all__)


@pytest.mark.filterwarnings("ignore:no path is possible")
@long_run
def test_threads_get_the_same_answers():
    problems = [oracle.Problem(**hard_problem(seed, 5, 30)) for seed in range(20)]

    def work(problem):
        solution = oracle.solve(problem)
        return solution.path, solution.count, solution.weight, str(oracle.diff(problem, [0] * problem.n_steps))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, problems * 4)) == list(map(work, problems)) * 4


def test_solving_a_chain_imports_nothing_for_graphs_or_hunts():
    code = "import sys; from hmm_verify import oracle; "
    code += "oracle.solve(oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]])).path; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in modules if name.startswith("hmm_verify") and ("graph" in name or "hunt" in name)] == []
