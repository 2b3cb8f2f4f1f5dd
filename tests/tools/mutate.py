"""Mutation testing of exact/ and the verdict logic. Fails unless every survivor is explained in survivors.txt.

    python tests/tools/mutate.py RESULTS.json [PART-OF-A-MUTANT'S-NAME]

Each mutant changes one operator or constant, and meets the tests that run its line. The first run gives it a few
seconds. Run again with the same RESULTS.json, and each unexplained survivor meets those tests in full.
"""

import ast
import importlib.machinery
import json
import os
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import click  # noqa: F401
import coverage
import hypothesis.strategies  # noqa: F401  Imported once, before forking.
import numpy  # noqa: F401
import pytest
import sympy  # noqa: F401

ROOT = Path(__file__).parents[2]
SOURCES = [
    *sorted(ROOT.glob("exact/*.py")),
    *(ROOT / f"oracle/{name}.py" for name in ("judging/verdict", "judging/loss", "policy")),
]
TOPICS = "bound", "certificates", "engines", "explain", "kernel", "numbers", "problem", "verdicts"
TESTS = [f"tests/test_{topic}.py" for topic in TOPICS]
SWAPS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult, ast.Pow: ast.Mult,
    ast.Mod: ast.FloorDiv, ast.LShift: ast.RShift, ast.RShift: ast.LShift, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
    ast.And: ast.Or, ast.Or: ast.And, ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
NAMES = {"min": "max", "any": "all", "argmin": "argmax", "minimum": "maximum"}
NAMES |= {after: before for before, after in NAMES.items()}


def changes(node):
    """Ways to replace one node."""

    def like(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in SWAPS:
            yield like(op=SWAPS[type(op)]())
        case ast.Compare(ops=ops):
            yield from (like(ops=[*ops[:i], SWAPS[type(op)](), *ops[i + 1 :]]) for i, op in enumerate(ops))
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1 if value < 2 and value % 1 == 0 else type(value)(value / 2))
        case ast.Name(id=name) if name in NAMES:
            yield like(id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield like(attr=NAMES[name])


def places(node, scope, statement=None):
    """(parent, field, index, child, scope, statement) for all code but annotations, decorators and `strict=`."""
    for field, value in ast.iter_fields(node):
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if (
                isinstance(child, ast.AST)
                and field not in ("annotation", "returns", "decorator_list")
                and getattr(child, "arg", "") != "strict"
            ):
                own = child if isinstance(child, ast.stmt) else statement
                yield node, field, index, child, scope, own
                yield from places(
                    child, child.name if isinstance(child, ast.FunctionDef | ast.ClassDef) else scope, own
                )


def mutants(path):
    """(name, lines, code). A name does not depend on line numbers, so it survives edits elsewhere."""
    tree, seen = ast.parse(path.read_text()), Counter()
    for parent, field, index, child, scope, statement in list(places(tree, "module")):

        def put(node, parent=parent, field=field, index=index):
            setattr(parent, field, node) if index is None else getattr(parent, field).__setitem__(index, node)

        def shown(node, parent=parent, child=child):
            small = isinstance(child, ast.Constant | ast.Name) and isinstance(
                parent, ast.expr | ast.keyword | ast.Assign
            )
            return ast.unparse(parent if small else node)

        for change in changes(child):
            put(change)
            name = f"{path.stem}.{scope}: {shown(change)[:90]}"
            code = compile(ast.fix_missing_locations(tree), str(path), "exec")
            put(child)
            seen[name] += 1
            yield (
                name + (f" #{seen[name]}" if seen[name] > 1 else ""),
                range(statement.lineno, child.end_lineno + 1),
                code,
            )


def in_child(job):
    if pid := os.fork():
        return pid
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    with tempfile.TemporaryDirectory() as folder:
        status = job(
            ["-x", "--assert=plain", "--tb=no", "-p", "no:xdist", "-p", "no:cacheprovider", f"--basetemp={folder}"]
        )
    os._exit(int(status))


def survey(notes, flags):
    """Which lines each test runs, and how long it takes."""
    tracer, seconds = coverage.Coverage(data_file=None, config_file=False, include=list(map(str, SOURCES))), Counter()

    class Watcher:
        def pytest_runtest_setup(self, item):
            tracer.switch_context(item.nodeid)

        def pytest_runtest_logreport(self, report):
            seconds[report.nodeid] += report.duration

    tracer.start()
    status = pytest.main([*flags, *TESTS], [Watcher()])
    tracer.stop()
    notes.write_text(
        json.dumps([seconds, {str(path): tracer.get_data().contexts_by_lineno(str(path)) for path in SOURCES}])
    )
    return status


def attack(path, code, tests, seconds, thorough, flags):
    original = importlib.machinery.SourceFileLoader.get_code

    def get_code(loader, name):
        return code if path.samefile(loader.path) else original(loader, name)

    importlib.machinery.SourceFileLoader.get_code = get_code
    turns = Counter()

    def order(item):
        """One case of each test before the second of any."""
        turns[item.originalname] += 1
        return turns[item.originalname], seconds[item.nodeid]

    class Chooser:
        def pytest_collection_modifyitems(self, items):
            items[:] = sorted((item for item in items if item.nodeid in tests), key=order)

        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_call(self, item):
            if not thorough and time.process_time() > 3:
                os._exit(0)
            # A thorough run counts a hang as a kill. A quick one just moves on.
            signal.signal(signal.SIGPROF, signal.SIG_DFL if thorough else lambda *_: pytest.skip())
            signal.setitimer(signal.ITIMER_PROF, 5 + 3 * seconds[item.nodeid] if thorough else 0.15)
            try:
                return (yield)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)

    resource.setrlimit(resource.RLIMIT_CPU, (120, 120) if thorough else (15, 15))
    return pytest.main([*flags, *sorted({test.partition("::")[0] for test in tests})], [Chooser()])


def main(results_file, wanted=""):
    os.chdir(ROOT)
    with tempfile.NamedTemporaryFile() as notes:
        assert os.waitpid(in_child(lambda flags: survey(Path(notes.name), flags)), 0)[1] == 0, (
            "the tests fail as they are"
        )
        seconds, covering = json.load(notes)
    results = json.loads(Path(results_file).read_text()) if Path(results_file).exists() else {}
    lines = Path(__file__).with_name("survivors.txt").read_text().splitlines()
    explained = {line.strip() for line in lines if line.startswith("  ")}
    running, names = {}, []

    def collect():
        pid, status = os.wait()
        results[running.pop(pid)] = "killed" if status else "survived"
        Path(results_file).write_text(json.dumps(results, indent=0))

    for path in SOURCES:
        for name, span, code in mutants(path):
            names.append(name)
            if wanted not in name or results.get(name) == "killed" or (name in results and name in explained):
                continue
            tests = {test for line in span for test in covering[str(path)].get(str(line), [])}
            tests = set(seconds) if "" in tests or not tests else tests  # run on import, or never
            running[in_child(lambda flags, job=(path, code, tests, seconds, name in results): attack(*job, flags))] = (
                name
            )
            if len(running) == os.cpu_count():
                collect()
    while running:
        collect()
    unexplained = [name for name in names if results.get(name) == "survived" and name not in explained]
    print(*unexplained, f"{dict(Counter(map(results.get, names)))}, {len(unexplained)} unexplained", sep="\n")
    return bool(unexplained)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
