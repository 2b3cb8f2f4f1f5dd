"""Measures every speed and memory target, and prints a table. docs/speed.md has the main figures.

    python benchmarks/run.py [SECTION...]

Each answer is checked before its time is reported.
"""

import json
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import workloads
from answers import answers
from causes import causes
from counts import counts
from explaining import explaining
from files import files
from floods import floods
from graphs import graphs
from hmmlearn import _hmmc
from hmmlearn.hmm import CategoricalHMM
from hunts import hunt
from loading import loading
from measure import HMM_VERIFY, Row, best_times, duration, memory_row, output_of, ratio_row
from oversized import oversized
from ranking import ranking
from sparse import alignment, sparse
from sum_cliffs import sum_cliffs
from sums import sums

from hmm_verify import oracle
from hmm_verify.oracle.judging.path.solving import solve_path
from hmm_verify.oracle.model.building.problem import build_problem
from hmm_verify.oracle.render.path.summary import probability_line


def solved(arrays: workloads.Arrays) -> oracle.Solution:
    solution = oracle.solve(oracle.Problem(**arrays))
    assert solution.path and solution.count and solution.log_probability
    return solution


def hmmlearn_decoder(arrays: workloads.Arrays) -> Callable[[], tuple[float, np.ndarray]]:
    if "emission" not in arrays:
        return lambda: _hmmc.viterbi(arrays["start"], arrays["transition"], arrays["log_likelihoods"])
    model = CategoricalHMM(len(arrays["start"]), n_features=arrays["emission"].shape[1])
    model.startprob_, model.transmat_, model.emissionprob_ = arrays["start"], arrays["transition"], arrays["emission"]
    return lambda: model.decode(arrays["observations"][:, None])


def against_hmmlearn(what: str, arrays: workloads.Arrays, target: float) -> Row:
    peer = hmmlearn_decoder(arrays)
    score, path = peer()
    oracle.assert_optimal(oracle.Problem(**arrays), path, log_probability=score)
    assert abs(solved(arrays).log_probability / score - 1) < 1e-9
    return ratio_row(what, *best_times(lambda: solved(arrays), peer), "hmmlearn", target)


def library() -> Iterator[Row]:
    yield against_hmmlearn("100 × 1,000, random floats", workloads.categorical(100, 1000), 0.5)
    yield against_hmmlearn("360 × 2,000, dense", workloads.categorical(360, 2000), 0.25)
    banded = workloads.categorical(360, 2000, band=11)
    yield against_hmmlearn(f"360 × 2,000, banded ({np.count_nonzero(banded['transition']):,} moves)", banded, 0.05)
    yield against_hmmlearn("4 × 1,000,000, Gaussian log likelihoods", workloads.gaussian(10**6), 1.2)
    tenths = workloads.tenths(10**6)
    problem = oracle.Problem(**tenths)
    tied = np.mean(np.not_equal(oracle.solve(problem).path, oracle.solve(problem, "lex-max").path))
    assert tied >= 0.1
    yield against_hmmlearn(f"3 × 1,000,000, tenths, ties at {tied:.0%} of steps", tenths, 1.5)
    chains = workloads.two_chains(10**5)
    assert solved(chains).count == 2
    yield against_hmmlearn("2 × 100,000, tied chains that never meet", chains, 5)

    tiny = workloads.categorical(3, 10)
    decode = hmmlearn_decoder(tiny)
    assert oracle.solve(oracle.Problem(**tiny)).path == decode()[1].tolist()
    times = best_times(lambda: oracle.solve(oracle.Problem(**tiny)).path, decode, rounds=2000)
    yield ratio_row("3 × 10, from `Problem(...)` to the path", *times, "hmmlearn", 1.2)


def rounded_viterbi(arrays: workloads.Arrays, float_type: str) -> np.ndarray:
    """The path of a textbook decoder that computes in this type."""
    start, moves = (np.log(arrays[key]).astype(float_type) for key in ("start", "transition"))
    if "emission" in arrays:
        rows = np.log(arrays["emission"].T[arrays["observations"]]).astype(float_type)
    else:
        rows = arrays["log_likelihoods"].astype(float_type)
    scores, pointers = start + rows[0], np.zeros(rows.shape, np.int16)
    for step in range(1, len(rows)):
        candidates = scores[:, None] + moves
        pointers[step] = candidates.argmax(axis=0)
        scores = candidates.max(axis=0) + rows[step]
    path = [scores.argmax()]
    for back in pointers[:0:-1]:
        path.append(back[path[-1]])
    return np.array(path[::-1], np.int64)


def judging(
    what: str, arrays: workloads.Arrays, answer: np.ndarray, verdict: str, target: float, tolerance: str | None = None
) -> Row:
    def judged() -> str:
        return oracle.diff(oracle.Problem(**arrays), answer, tolerance=tolerance).verdict

    with warnings.catch_warnings(action="ignore", category=oracle.ProblemWarning):
        assert judged() == verdict
        times = best_times(judged, lambda: solved(arrays))
    return ratio_row(f"the verdict `{verdict}`: {what}", *times, "solving", target)


def growth() -> Iterator[Row]:
    short, long = workloads.gaussian(10**6), workloads.gaussian(10**7)
    score, path = _hmmc.viterbi(*long.values())
    oracle.assert_optimal(oracle.Problem(**long), path, log_probability=score)
    times = best_times(lambda: solved(long), lambda: solved(short), rounds=5)
    yield ratio_row("4 × 10,000,000", *times, "a tenth of the steps", 13)
    tracemalloc.start()
    solved(long)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Row("peak memory of that", f"{peak / 1e6:.0f} MB", "8 bytes a step and state", peak / (8 * 4 * 10**7), 3)

    yield judging("a million steps", short, np.array(solved(short).path), "optimal", 1)
    for what, arrays in ("a million steps", short), ("360 × 2,000, dense", workloads.categorical(360, 2000)):
        float_type = "float32" if arrays is short else "float16"
        yield judging(f"{what}, in {float_type}", arrays, rounded_viterbi(arrays, float_type), "near", 3, float_type)

    assert "exp(" in probability_line(solve_path(build_problem(**short)))
    fresh = [solve_path(build_problem(**short)) for _ in range(5)]
    times = best_times(lambda: probability_line(fresh.pop()), lambda: solved(short), rounds=5)
    yield ratio_row("showing a million-step probability", *times, "solving", 2)


def weather_file(folder: str, kind: str) -> Path:
    path = Path(folder, f"{kind}.in")
    path.write_text(workloads.weather(kind))
    return path


def command() -> Iterator[Row]:
    solve = [HMM_VERIFY, "solve", "-q", "-"]
    with tempfile.TemporaryDirectory() as folder:
        inputs = {kind: weather_file(folder, kind) for kind in ("random", "all-tie", "many-ties", "all-near")}
        for file in inputs.values():
            certificate = oracle.certify(oracle.load(file))
            oracle.check(certificate)
            assert output_of(solve, file).split() == list(map(str, certificate["cases"][0]["path"]))
        plain = [sys.executable, str(Path(__file__).with_name("plain_solver.py"))]
        jobs = [lambda file=file: output_of(solve, file) for file in inputs.values()]
        yardstick, usual, *hard = best_times(lambda: output_of(plain, inputs["random"]), *jobs, rounds=5)
        yield ratio_row("`solve -q`, full-size Weather, random", usual, yardstick, "a plain NumPy script", 3)
        yield memory_row("that", [*solve[:-1], str(inputs["random"])], 200)
        for kind, seconds, target in zip(list(inputs)[1:], hard, (5, 5, 20), strict=True):
            yield ratio_row(f"`solve -q`, full-size Weather, {kind}", seconds, usual, "random", target)


def fraction_engine_seconds() -> float:
    """A step costs more as its numbers grow. So two steps are timed at five depths, and Simpson's rule adds them up.

    The end weights stand in for the steps beyond: they are each state's exact best continuation over that many.
    """
    lines = workloads.weather("random").split("\n")
    rows, observations = [line.split() for line in lines[3:203]], list(map(int, lines[2].split()))
    tables = {"transition": rows[:100], "emission": rows[100:]}
    per_step = []
    for depth in 1, 250, 500, 750, 1000:
        rest = (oracle.Problem(start=row, observations=observations[-depth:], **tables) for row in rows[:100])
        end = [oracle.solve(problem).probability for problem in rest]
        problem = oracle.Problem(start=rows[0], observations=observations[:3], end=end, **tables)
        per_step.append(best_times(lambda problem=problem: oracle.solve(problem, engine="fraction"), rounds=1)[0] / 2)
    return float(np.dot(per_step, [1, 4, 2, 4, 1])) * 250 / 3


def certificates() -> Iterator[Row]:
    yardstick = fraction_engine_seconds()
    with tempfile.TemporaryDirectory() as folder:
        for kind in "random", "all-tie":
            problems = oracle.load(weather_file(folder, kind))
            began = time.perf_counter()
            text = json.dumps(oracle.certify(problems), separators=(",", ":"))
            oracle.check(text, problems)
            seconds = time.perf_counter() - began
            what = f"certify and check, full-size Weather, {kind}, in %"
            yield Row(
                what, duration(seconds), f"Fraction engine: {duration(yardstick)}", 100 * seconds / yardstick, 0.5
            )
            yield Row("that certificate, in MB", f"{len(text) / 1e6:.1f} MB", "", len(text) / 1e6, 10)


SECTIONS = [
    library,
    growth,
    causes,
    sparse,
    alignment,
    floods,
    command,
    loading,
    files,
    oversized,
    explaining,
    ranking,
    sums,
    sum_cliffs,
    counts,
    graphs,
    answers,
    certificates,
    hunt,
]

if __name__ == "__main__":
    sections = {section.__name__: section for section in SECTIONS}
    print("| what (states × steps) | hmm-verify | yardstick | figure | target | met |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or sections:
        for row in sections[name]():
            print(row.markdown(), flush=True)
