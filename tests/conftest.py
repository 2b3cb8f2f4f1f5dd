import gc
import io
import json
import math
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from hmm_verify.exact.base import extensions, scan
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import numpy_kernel
from hmm_verify.oracle.cli.main import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
extensions.seconds_until_notice = math.inf  # or it would come in whichever test was running


def pytest_collection_finish():
    """The tests and libraries stay loaded to the end, so the garbage collector need not go through them again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(params=["C", "NumPy"])
def kernel(request, monkeypatch):
    """Runs a test on each kernel."""
    loops = numpy_kernel if request.param == "NumPy" else pytest.importorskip("hmm_verify.exact.kernels.c_kernel")
    monkeypatch.setattr(kernels, "loops", loops)
    if loops is numpy_kernel:
        monkeypatch.setattr(scan, "fill", scan.fill_in_python)
    return loops


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        status = run([str(argument) for argument in arguments])
        result = Result(status, *capsys.readouterr())
        assert "a fault in hmm-verify itself" not in result.err
        return result

    return call


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a JSON value to a file, and returns its path."""

    def to_file(content, name="problem") -> Path:
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file
