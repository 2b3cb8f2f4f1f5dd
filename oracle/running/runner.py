"""Runs a solver on one input, with bounds on its time and output, and leaves none of its processes behind."""

import contextlib
import ctypes
import functools
import os
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..base.errors import InputError
from ..base.wording import printable, quoted
from ..judging.finding import Verdict
from .command_line import split_command, start_advice

_ERROR_TAIL = 2000  # bytes


@dataclass(frozen=True)
class SolverRun:
    output: bytes
    verdict: Verdict | None = None  # if the run itself failed
    reason: str = ""
    error_tail: str = ""


@dataclass(frozen=True)
class Solver:
    command: str
    timeout: float

    def run(self, data: bytes, path: Path | None, suffix: str, most_output: int) -> SolverRun:
        """The solver gets `data` on standard input, and in place of {} the path of a file that holds it."""
        with tempfile.TemporaryDirectory(prefix="hmm-verify-") as folder:
            copy = Path(folder, "input" + suffix)
            copy.write_bytes(data)
            name = os.path.abspath(path) if path and path.is_file() else str(copy)
            words = [word.replace("{}", name) for word in split_command(self.command)]
            with copy.open("rb") as stdin:
                return self._run(words, stdin, most_output)

    def _run(self, words: list[str], stdin: IO[bytes], most_output: int) -> SolverRun:
        _adopt_orphans()
        others = _children()
        try:
            pipe = subprocess.PIPE
            process = subprocess.Popen(words, bufsize=0, stdin=stdin, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            advice = start_advice(self.command)
            raise InputError(f"--run: cannot start {quoted(words[0])}: {error.strerror}{advice}") from None
        output, errors, ended = bytearray(), bytearray(), threading.Event()

        def read_output(pipe: IO[bytes]) -> None:
            with pipe:
                while len(output) <= most_output and (block := pipe.read(1 << 16)):
                    output.extend(block)
            if len(output) > most_output:
                ended.set()

        def read_errors(pipe: IO[bytes]) -> None:
            with pipe:
                while block := pipe.read(1 << 16):
                    errors[:] = (errors + block)[-_ERROR_TAIL:]

        def wait() -> None:
            process.wait()
            ended.set()

        threads = [
            threading.Thread(target=read_output, args=[process.stdout], daemon=True),
            threading.Thread(target=read_errors, args=[process.stderr], daemon=True),
            threading.Thread(target=wait, daemon=True),
        ]
        try:
            for thread in threads:
                thread.start()
            in_time = ended.wait(min(self.timeout, threading.TIMEOUT_MAX))
        finally:
            _kill_group(process)
            _kill_orphans(others)
        for thread in threads:
            thread.join(timeout=2)

        lines = errors.decode(errors="replace").strip().splitlines()[-10:]
        tail = "\n".join(printable(line.expandtabs()) for line in lines)
        if len(output) > most_output:
            return SolverRun(b"", "malformed", f"the solver was stopped after {most_output:,} bytes of output", tail)
        if not in_time:
            return SolverRun(b"", "timeout", f"the solver was stopped after {self.timeout:g} s", tail)
        if process.returncode:
            return SolverRun(b"", "crashed", _exit_reason(process.returncode), tail)
        return SolverRun(bytes(output), error_tail=tail)


def _exit_reason(status: int) -> str:
    if status > 0:
        return f"the solver exited with status {status}"
    return f"the solver was killed by signal {-status} ({signal.strsignal(-status)})"


def _kill_group(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@functools.cache
def _adopt_orphans() -> None:
    """On Linux, become the parent of descendants that lose theirs, so that even a daemon can be found."""
    if sys.platform == "linux":
        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def _children() -> set[int]:
    """Our own child processes, where /proc tells."""
    children = set()
    for stat in Path("/proc").glob("[0-9]*/stat") if _has_children() else ():
        with contextlib.suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.add(int(stat.parent.name))
    return children


def _has_children() -> bool:
    if sys.platform != "linux":
        return False
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _kill_orphans(spared: set[int]) -> None:
    while orphans := _children() - spared:
        for orphan in orphans:
            with contextlib.suppress(OSError):
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)
        spared = spared | orphans
