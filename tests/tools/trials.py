"""Runs tests for mutate.py, each time in a forked process, so that a mutant can spoil nothing.

Importing and collecting take far longer than the test that kills most mutants. So one process does both, and each of
its forks swaps in a mutant's functions. Only a mutant of code that runs on import needs a pytest session of its own.
"""

import contextlib
import gc
import importlib
import importlib.machinery
import inspect
import json
import os
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import coverage
import hypothesis
import pytest

ROOT = Path(__file__).resolve().parents[2]
PYTEST_FLAGS = ["-s", "--assert=plain", "-p", "no:terminal", "-p", "no:xdist", "-p", "no:cacheprovider"]
ON_IMPORT = ""  # coverage's name for what runs outside any test
MOST_BYTES = 4 << 30
MOST_IDLE_SECONDS = 600

# Shrinking a failure takes long, and only the fact of it matters here. The tests' own profile inherits this.
hypothesis.settings.register_profile("default", phases=["explicit", "generate"])
hypothesis.settings.load_profile("default")


def in_forks(tasks, work, n_jobs):
    """Yields (task, the last thing that `work(task, tell)` told) as each fork ends, even if it crashed."""
    running = {}

    def collect():
        pid, _ = os.wait()
        task, folder = running.pop(pid)
        with folder:
            note = Path(folder.name, "note")
            return task, json.loads(note.read_text()) if note.exists() else None

    for task in tasks:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        pid = os.fork()
        if pid == 0:
            work_and_exit(work, task, folder.name)
        running[pid] = task, folder
        if len(running) == n_jobs:
            yield collect()
    while running:
        yield collect()


def work_and_exit(work, task, folder):
    try:
        tempfile.tempdir = folder
        for stream in 0, 1, 2:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        work(task, lambda value: Path(folder, "note").write_text(json.dumps(value)))
    finally:
        os._exit(0)


def import_sources(paths):
    for path in paths:
        parts = path.relative_to(ROOT).with_suffix("").parts
        module = importlib.import_module(".".join(["hmm_verify", *parts]).removesuffix(".__init__"))
        if not path.samefile(module.__file__):
            raise ImportError(f"Python imports {module.__file__}, not {path}. Install with `pip install -e .`")


def import_libraries(names):
    for name in names:
        with contextlib.suppress(Exception):  # this only saves time
            importlib.import_module(name)


def survey(test_file, sources):
    """Runs one file of tests unmutated, for the time that each takes and the lines that it runs."""
    tracer = coverage.Coverage(data_file=None, config_file=False, include=[str(path) for path in sources])
    seconds, failures = {}, []

    class Watcher:
        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_protocol(self, item):
            tracer.switch_context(item.nodeid)
            start = time.process_time()
            result = yield
            seconds[item.nodeid] = time.process_time() - start
            return result

        def pytest_exception_interact(self, node, call):
            failures.append(f"{node.nodeid}: {call.excinfo.exconly()[:300]}")

    tracer.start()
    try:
        import_sources(sources)
    except Exception as error:
        return {"failures": [repr(error)]}
    status = pytest.main([*PYTEST_FLAGS, str(test_file)], [Watcher()])
    tracer.stop()
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        failures.append(f"{test_file}: pytest's status is {status}")
    return {
        "failures": failures,
        "seconds": seconds,
        "lines": {str(path): tracer.get_data().contexts_by_lineno(str(path)) for path in sources},
        "libraries": [name for name, module in sys.modules.copy().items() if is_library(name, module)],
    }


def is_library(name, module):
    return not name.startswith("hmm_verify") and "site-packages" in (getattr(module, "__file__", None) or "")


class Session:
    """A pytest plug-in that collects the tests, and hands them to `use` in place of running them."""

    def __init__(self, use):
        self.use = use
        self.finished = False

    def run(self, test_files):
        """Whether the tests were collected, and `use` returned."""
        pytest.main([*PYTEST_FLAGS, *map(str, test_files)], [self])
        return self.finished

    def pytest_runtestloop(self, session):
        if not session.testsfailed:
            self.items = {item.nodeid: item for item in session.items}
            self.use(self)
            self.finished = True
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call):
        if call.excinfo and not call.excinfo.errisinstance((pytest.skip.Exception, pytest.xfail.Exception)):
            os._exit(0)  # the test that was last told is the killer

    def attack(self, tests, seconds, budget, tell):
        """Runs tests in this fork, telling each name first, and "" if all pass. A failure or a hang ends the fork.

        With a budget, it skips each test that would take it past that many seconds. Times are CPU times, which other
        programs do not stretch.
        """
        began = time.process_time()
        for test in tests:
            if budget and time.process_time() - began + seconds[test] > budget:
                continue
            tell(test)
            signal.alarm(MOST_IDLE_SECONDS)
            signal.setitimer(signal.ITIMER_PROF, 2 + 3 * seconds[test])
            item = self.items[test]
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        tell("")


def functions_by_file(paths):
    """The functions that exist now, however they are wrapped or named, for each of these source files."""
    found = {path: [] for path in paths}
    resolved = {}
    gc.unfreeze()  # conftest.py freezes what is loaded, which hides it from get_objects
    for function in filter(inspect.isfunction, gc.get_objects()):
        file = function.__code__.co_filename
        if file not in resolved:
            resolved[file] = Path(file).resolve()
        if resolved[file] in found:
            found[resolved[file]].append(function)
    return found


def swap_functions(mutant, functions):
    """Gives the functions of an imported module the mutant's code."""
    codes, counts = {}, Counter()
    pending = [mutant.compile()]
    while pending:
        code = pending.pop()
        codes[code.co_qualname, code.co_firstlineno] = code
        counts[code.co_qualname, code.co_firstlineno] += 1
        pending += filter(inspect.iscode, code.co_consts)
    for function in functions:
        key = function.__code__.co_qualname, function.__code__.co_firstlineno
        if counts[key] == 1:  # two lambdas on one line cannot be told apart
            function.__code__ = codes[key]


def swap_on_import(mutant):
    """Makes the import of a module, which has yet to happen, run the mutant's code."""
    loader_class = importlib.machinery.SourceFileLoader
    original = loader_class.get_code

    def get_code(loader, name):
        return mutant.compile() if mutant.path.samefile(loader.path) else original(loader, name)

    loader_class.get_code = get_code
