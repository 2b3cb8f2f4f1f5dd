"""Problems in which nearly everything ties."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import workloads
from measure import HMM_VERIFY, Row, best_times, memory_row, output_of, ratio_row

from hmm_verify import oracle


def floods() -> Iterator[Row]:
    n_frames, n_tokens = 30_000, 7500
    trained = workloads.speech(n_frames, n_tokens)
    untrained = trained | {"log_likelihoods": np.full((n_frames, 29), -math.log(29), np.float32)}
    # The first alignment waits on the blank for as long as it can, and then needs one only between equal tokens.
    targets = trained["targets"]
    hurried = np.insert(targets, np.flatnonzero(np.diff(targets) == 0) + 1, 0).tolist()
    jobs = [lambda tables=tables: oracle.solve(oracle.Problem(**tables)).path for tables in (untrained, trained)]
    assert jobs[0]() == [0] * (n_frames - len(hurried)) + hurried
    what = "CTC, 30,000 frames × 7,500 tokens, all scores equal"
    yield ratio_row(what, *best_times(*jobs, rounds=2), "random scores", 10)

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("untrained.npz", "trained.npz")]
        for file, tables in zip(files, (untrained, trained), strict=True):
            np.savez(file, **tables)
        jobs = [lambda file=file: output_of([HMM_VERIFY, "solve", "-"], file) for file in files]
        yield ratio_row("`solve` on that, with its summary", *best_times(*jobs, rounds=1), "random scores", 10)
        yield memory_row("that", [HMM_VERIFY, "solve", str(files[0])], 600)
