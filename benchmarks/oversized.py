"""How soon, and in how little memory, a file that is just past its limit is refused."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import HMM_VERIFY, Row, duration

from hmm_verify.oracle.base import limits

MODEL = {"start": [1], "transition": [[1]], "emission": [[0.25] * 4], "symbols": ["A", "C", "G", "T"]}
CELLS, SEQUENCES = limits.TABLE_CELLS.most, limits.SEQUENCES.most

# The option that takes the file, a line or record of it, and how many of those are just too many.
FILES = {
    "a CSV of 5,000 columns": ("--likelihoods", ",".join(["0.5"] * 5000) + "\n", CELLS // 5000 + 1),
    "a CSV of 4 columns and 17 digits": ("--likelihoods", ",".join([str(1 / 7)] * 4) + "\n", CELLS // 4 + 1),
    "a sequence to a line": ("--observations", "A C G T " * 5 + "\n", SEQUENCES + 1),
    "FASTA of 150 letters a record": ("--observations", ">read\n" + "ACG" * 50 + "\n", SEQUENCES + 1),
}

# A child inherits its parent's peak memory, so a small process starts the command and reports what it used.
_REPORT_USE = (
    "import resource, subprocess, sys; assert subprocess.run(sys.argv[1:]).returncode == 2; "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


def oversized() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        model, path = Path(folder, "model.json"), Path(folder, "large")
        model.write_text(json.dumps(MODEL))
        for what, (option, line, count) in FILES.items():
            with path.open("w") as file:
                file.writelines(line for _ in range(count))
            command = [sys.executable, "-c", _REPORT_USE, HMM_VERIFY, "convert", str(model), option, str(path)]
            done = subprocess.run(command, capture_output=True, text=True, check=True)
            assert "over the limit" in done.stderr and "bytes" not in done.stderr
            seconds, peak = map(float, done.stdout.split())
            megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
            what = f"refusing {what}, {path.stat().st_size / 1e6:.0f} MB"
            yield Row(f"{what}, in CPU seconds", duration(seconds), "", seconds, 1)
            yield Row("peak memory of that, in MB", f"{megabytes:.0f} MB", "", megabytes, 300)
