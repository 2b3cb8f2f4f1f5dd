"""Ordinary sums that floats alone cannot settle, and a large table as text."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import workloads
from measure import HMM_VERIFY, Row, best_times, memory_row, output_of, ratio_row

from hmm_verify import oracle


def _solving(file: Path, task: str, tables: workloads.Arrays) -> Callable[[], str]:
    np.savez(file, **tables)
    return partial(output_of, [HMM_VERIFY, "solve", "-", "-q", "--task", task], file)


def _masked_token(folder: Path) -> Iterator[Row]:
    plain = workloads.speech(1000, 200)
    logs, token = plain["log_likelihoods"].astype(np.float64), plain["targets"][7]
    logs[:, token] = -1e30
    masked = plain | {"log_likelihoods": logs}
    jobs = [_solving(folder / f"{number}.npz", "log-total", tables) for number, tables in enumerate([masked, plain])]
    assert round(float(jobs[0]()) / -1e30, 12) == np.count_nonzero(plain["targets"] == token)
    what = "`solve --task log-total`, CTC of 1,000 frames with one token at -1e30"
    yield ratio_row(what, *best_times(*jobs, rounds=3), "unmasked", 5)
    sums = [lambda tables=tables: oracle.sum_paths(oracle.Problem(**tables)).counts for tables in (masked, plain)]
    yield ratio_row("its `counts`", *best_times(*sums, rounds=3), "unmasked", 5)


def _uniform() -> Row:
    uniform = {"start": np.full(10, 0.1), "transition": np.full((10, 10), 0.1), "emission": np.full((10, 4), 0.25)}
    uniform["observations"] = np.random.default_rng(0).integers(4, size=20_000)
    jobs = [
        lambda name=name: getattr(oracle.sum_paths(oracle.Problem(**uniform)), name)
        for name in ("posterior_path", "posteriors")
    ]
    assert jobs[0]() == [0] * 20_000
    return ratio_row("`posterior_path`, uniform, 10 × 20,000", *best_times(*jobs, rounds=3), "its posteriors", 5)


def _printing(folder: Path) -> Iterator[Row]:
    dice, file = np.random.default_rng(0), folder / "vocabulary.npz"
    tables = {"log_likelihoods": dice.normal(-9, 1, (2000, 5000)), "targets": dice.integers(1, 5000, 400)}
    jobs = [_solving(file, task, tables) for task in ("posteriors", "log-total")]
    assert abs(sum(map(float, jobs[0]().split("\n", 1)[0].split())) - 1) < 1e-9
    yield ratio_row(
        "`solve --task posteriors`, 2,000 frames × 5,000 labels", *best_times(*jobs, rounds=1), "its total", 4
    )
    for flags, what in ([], "that"), (["--json"], "that as JSON"):
        yield memory_row(what, [HMM_VERIFY, "solve", str(file), "-q", "--task", "posteriors", *flags], 400)


def sum_cliffs() -> Iterator[Row]:
    yield _uniform()
    with tempfile.TemporaryDirectory() as folder:
        yield from _masked_token(Path(folder))
        yield from _printing(Path(folder))
