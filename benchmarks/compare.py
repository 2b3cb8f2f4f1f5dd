"""Has anything got slower? Runs an older checkout's benchmarks on its own code and on ours, and prints both.

    python benchmarks/compare.py OLD_CHECKOUT OLD_PYTHON SECTION...

OLD_PYTHON has that checkout installed. A shared machine's speed drifts by half from one minute to the next, so the two
take turns within each row, and only one runs at a time. Each side keeps its best of several runs.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

SECONDS_PER_TURN = 0.05  # after a shorter one, a small job would never find its data in the cache


def work(folder: str, section: str) -> None:
    """Runs a section. Each line that it prints ends a turn: it is a row, or null within one."""
    sys.path[0] = folder
    import measure

    def end_turn(row: object = None) -> float:
        print(json.dumps(row), flush=True)
        input()
        return time.perf_counter() + SECONDS_PER_TURN

    def best_times(*jobs: Callable[[], object], rounds: int = 7) -> list[float]:
        times, deadline = [math.inf] * len(jobs), 0.0
        for _ in range(rounds):
            for index, job in enumerate(jobs):
                if time.perf_counter() > deadline:
                    deadline = end_turn()
                times[index] = min(times[index], *timed(job, rounds=1))
        return times

    timed, measure.best_times = measure.best_times, best_times
    measure.duration = lambda seconds: f"{seconds * 1000:.4f} ms"
    import run

    input()
    for row in getattr(run, section)():
        end_turn([row.what, *row.ours.split()[:2]])


def rows_in_turns(pythons: list[str], folder: Path, section: str) -> Iterator[list[list[str]]]:
    """Each row as its title, a number and a unit, from each Python."""
    command = ["-W", "ignore", __file__, "--work", str(folder), section]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    workers = [subprocess.Popen([python, *command], **pipes) for python in pythons]
    rows = dict.fromkeys(workers)
    while waiting := [worker for worker in workers if worker.returncode is None and rows[worker] is None]:
        for worker in waiting:
            print(file=worker.stdin)
            if line := worker.stdout.readline():
                rows[worker] = json.loads(line)
            elif worker.wait():
                sys.exit(f"{section} failed under {worker.args[0]}")
        if all(rows.values()):
            yield list(rows.values())
            rows = dict.fromkeys(workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old_checkout", type=Path)
    parser.add_argument("old_python")
    parser.add_argument("sections", nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    pythons, folder = [arguments.old_python, sys.executable], arguments.old_checkout / "benchmarks"
    print("| what | old | ours | ratio |\n|---|---|---|---|")
    for section in arguments.sections:
        runs = [list(rows_in_turns(pythons, folder, section)) for _ in range(arguments.runs)]
        for takes in zip(*runs, strict=True):
            old, ours = (min(float(take[side][1]) for take in takes) for side in (0, 1))
            what, _, unit = takes[0][0]
            print(f"| {what} | {old:.4g} {unit} | {ours:.4g} {unit} | {ours / old:.2f} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(*sys.argv[2:])
    else:
        main()
