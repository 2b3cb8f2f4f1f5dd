"""Judging a large printed table of posteriors, against working it out and printing it."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import workloads
from measure import HMM_VERIFY, Row, best_times, ratio_row


def printed_table(n_states: int, n_steps: int) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "problem.npz"), Path(folder, "answer.txt")
        np.savez(problem, **workloads.categorical(n_states, n_steps))

        def solve() -> None:
            with answer.open("wb") as file:
                subprocess.run([HMM_VERIFY, "solve", "-q", "--task", "posteriors", problem], stdout=file, check=True)

        def diff() -> None:
            command = [HMM_VERIFY, "diff", "-q", "--task", "posteriors", str(problem), str(answer)]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

        solving, judging = best_times(solve, diff, rounds=3)
    return ratio_row(f"`diff` on printed posteriors, {n_states:,} × {n_steps:,}", judging, solving, "`solve`", 2)


def answers() -> Iterator[Row]:
    yield printed_table(50, 10_000)
    yield printed_table(1000, 1000)
