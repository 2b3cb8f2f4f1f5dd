"""The sums over paths, against hmmlearn's forward algorithm."""

import math
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import workloads
from hmmlearn import _hmmc
from measure import Row, best_times, duration, ratio_row

from hmm_verify import oracle


def against_forward(size: str, arrays: workloads.Arrays, target: float) -> Iterator[Row]:
    """Our times include building the problem, and hmmlearn's starts from its log likelihoods."""
    if "emission" in arrays:
        logs = np.log(arrays["emission"].T[arrays["observations"]])
    else:
        logs = arrays["log_likelihoods"]

    def forward() -> tuple[float, np.ndarray]:
        return _hmmc.forward_log(arrays["start"], arrays["transition"], logs)

    def total() -> float:
        return oracle.sum_paths(oracle.Problem(**arrays)).log_total

    def posteriors() -> np.ndarray:
        return oracle.sum_paths(oracle.Problem(**arrays)).posteriors

    log_total, alpha = forward()
    beta = _hmmc.backward_log(arrays["start"], arrays["transition"], logs)
    assert math.isclose(total(), log_total, rel_tol=1e-10)
    assert np.abs(posteriors() - np.exp(alpha + beta - log_total)).max() < 1e-4
    theirs, of_total, of_posteriors = best_times(forward, total, posteriors, rounds=5)
    yield ratio_row(f"`log_total`, {size}", of_total, theirs, "hmmlearn's `forward_log`", target)
    yield ratio_row(f"`posteriors`, {size}", of_posteriors, of_total, "`log_total`", 3)


def exact_weather(kind: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "weather.in").write_text(workloads.weather(kind))
        (problem,) = oracle.load(Path(folder, "weather.in"))
    summed = oracle.sum_paths(problem)
    began = time.perf_counter()
    total = summed.total
    seconds = time.perf_counter() - began
    assert math.isclose(math.log(total.numerator) - math.log(total.denominator), summed.log_total, rel_tol=1e-10)
    return Row(f"the exact total, full-size Weather, {kind}, in seconds", duration(seconds), "", seconds, 60)


def passing_verdicts() -> Iterator[Row]:
    """In float32, on answers that are about as far off as a real solver's."""
    random = np.random.default_rng(0)
    scores = random.normal(size=(1500, 1024)).astype(np.float32)
    log_probs = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    problems = {
        "100 × 1,000": {**workloads.categorical(100, 1000), "precision": "float32"},
        "4 × 100,000": {**workloads.gaussian(10**5), "precision": "float32"},
        "CTC, 1,500 × 1,024": {"log_likelihoods": log_probs, "targets": random.integers(1, 1024, 300)},
    }
    for size, arrays in problems.items():
        truth = oracle.sum_paths(oracle.Problem(**arrays))
        drift = 4e-7 * abs(truth.log_total)
        answers = {"log-total": truth.log_total + drift, "posteriors": np.float32(truth.posteriors * (1 + drift))}
        for task, answer in answers.items():

            def judged(arrays=arrays, answer=answer, task=task) -> None:
                assert oracle.diff(oracle.Problem(**arrays), answer, task=task).accepted

            def solved(arrays=arrays, task=task) -> object:
                return getattr(oracle.sum_paths(oracle.Problem(**arrays)), task.replace("-", "_"))

            yield ratio_row(f"a passing verdict on `{task}`, {size}", *best_times(judged, solved), "solving", 3)


def sums() -> Iterator[Row]:
    yield from against_forward("100 × 1,000", workloads.categorical(100, 1000), 0.1)
    yield from against_forward("360 × 2,000", workloads.categorical(360, 2000), 0.1)
    yield from against_forward("4 × 1,000,000", workloads.gaussian(10**6), 0.8)
    for kind in "random", "all-near":
        yield exact_weather(kind)
    yield from passing_verdicts()
