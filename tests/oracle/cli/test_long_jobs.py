"""What a long job says while it runs."""

import io
import sys
import threading

import pytest
from problems import ROOT

from hmm_verify import oracle
from hmm_verify.exact.base import extensions
from hmm_verify.exact.kernels import kernel, numpy_kernel
from hmm_verify.oracle.cli import console, progress

WEATHER = ROOT / "examples/weather.in"


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.is_written = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        length = super().write(text)
        if text:
            self.is_written.set()
        return length


@pytest.mark.parametrize(("quiet", "is_typed"), [(False, False), (True, False), (False, True)])
def test_silent_work_shows_that_it_goes_on(monkeypatch, quiet, is_typed):
    terminal, is_wanted = Terminal(), not (quiet or is_typed)
    monkeypatch.setattr(progress, "PATIENCE", 0.004)
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(sys, "stdin", Terminal())
    with console.reporting(quiet, reads_standard_input=is_typed):
        assert terminal.is_written.wait(30 if is_wanted else 0.05) == is_wanted
    shown = terminal.getvalue()
    assert (shown.startswith("\rworking for ") and shown.endswith(" \r")) if is_wanted else not shown


@pytest.fixture
def slow_kernel(monkeypatch):
    monkeypatch.setattr(kernel, "loops", numpy_kernel)
    monkeypatch.setattr(extensions, "seconds_until_notice", 0.0)
    monkeypatch.delenv("HMM_VERIFY_KERNEL", raising=False)


@pytest.mark.parametrize("task", ["path", "log-total"])
def test_a_command_says_once_what_to_install(cli, slow_kernel, task):
    assert cli("solve", WEATHER, "--task", task).err.count("install a C compiler") == 1
    assert "NumPy kernel" not in cli("solve", WEATHER, "--task", task).err


def test_a_quiet_command_does_not(cli, slow_kernel, caplog):
    assert (cli("solve", "-q", WEATHER).err, caplog.text) == ("", "")


@pytest.mark.filterwarnings("error")
def test_the_library_logs_it_and_names_the_variable_if_that_is_the_cause(slow_kernel, monkeypatch, caplog):
    monkeypatch.setenv("HMM_VERIFY_KERNEL", "numpy")
    for _ in range(2):
        oracle.solve(oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]]))
    assert [message.endswith("Unset HMM_VERIFY_KERNEL to use that.") for message in caplog.messages] == [True]
