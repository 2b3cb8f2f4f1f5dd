"""Mutation testing. Fails unless the mutants that survive are exactly those that survivors.txt explains.

Each mutant changes one operator or constant, and meets the tests that run its line until one fails or hangs.
Results are reused only while no source or test has changed. After a change, each mutant meets its last killer first.
"""

import argparse
import gc
import hashlib
import json
import os
import signal
import sys
from collections import Counter, defaultdict
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads do not outlive a fork
os.environ["THOROUGH"] = "1"

import trials
from mutants import mutants_of
from trials import ON_IMPORT, ROOT

SURVIVORS = Path(__file__).with_name("survivors.txt")
EXACT_STAGE = [
    *("arithmetic/digits", "arithmetic/numerals", "arithmetic/table", "arithmetic/weight"),
    *("best/continuations", "best/filtered", "best/wide", "checker", "proofs/certificate"),
    "proofs/graph_certificate",
    *(f"lattice/{name}" for name in ("arcs", "counting", "ctc", "factors", "path_set", "optima", "ties", "trellis")),
]
EXACT_TOPICS = [
    *("alignments", "arcs", "bound", "certificates", "engines", "flood", "graph_certificates"),
    *("invariance", "lattice", "numbers", "prefixes", "text_tables"),
]
ANSWER_TOPICS = ["answer_gaps", "answer_readers", "answer_values", "readings"]
ANSWER_READERS = [
    "readings",
    "returned",
    *(f"printed/{name}" for name in ("cases", "displays", "lexer")),
    *(f"path/{name}" for name in ("answer", "answers", "bed", "forms", "lists", "spelling")),
    "path/strict",
    *(f"sums/{name}" for name in ("answers", "digits_shown", "labels", "numbers", "printed", "strict")),
]
VERDICTS_ON_SUMS = ["allowance", "posterior_path", "tables", "totals"]
# The sources whose every mutant must be killed or explained, and the topics of their tests: test_TOPIC.py.
DEFAULT_SOURCES = {
    **{f"exact/{name}.py": EXACT_TOPICS for name in EXACT_STAGE},
    "exact/best/rounding.py": ["rounding_edge"],
    "exact/best/bound.py": ["bound", "sweep", "kernel", "arcs", "rounding_edge"],
    "exact/kernels/costs.py": ["bound", "sweep", "kernel", "arcs", "rounding_edge"],
    "exact/kernels/numpy_kernel.py": ["flood", "bound", "sweep", "kernel", "arcs", "rounding_edge"],
    "exact/kernels/sweep.py": ["bound", "sweep", "kernel", "arcs", "rounding_edge"],
    "exact/sums/floats.py": ["sums_bound", "float_sums", "path_sums", "counts"],
    "exact/sums/counting.py": ["counts"],
    "exact/sums/numpy_sums.py": ["sums_bound", "float_sums", "path_sums"],
    "exact/sums/decimals.py": ["sums_bound", "path_sums"],
    "exact/arithmetic/terms.py": ["sums_bound", "path_sums"],
    "exact/sums/decisions.py": ["decisions", "path_sums", "counts"],
    "exact/sums/path_sums.py": ["exact_sums", "path_sums", "counts", "counts_verdicts"],
    "exact/sums/lattice_sums.py": ["exact_sums", "path_sums", "counts"],
    "exact/sums/integers.py": ["exact_sums", "path_sums", "counts"],
    "exact/sums/recurrences.py": ["exact_sums", "path_sums", "counts", "cells"],
    "exact/textbook.py": ["textbook", "engines", "ranked"],
    "exact/ranking/near.py": ["margins", "near", "ranked"],
    "exact/ranking/wide_near.py": ["margins", "near", "ranked"],
    "exact/ranking/ranked.py": ["margins", "near", "ranked"],
    "exact/ranking/listing.py": ["margins", "near", "ranked", "graph_paths"],
    "exact/ranking/losses.py": ["margins", "near", "ranked"],
    "exact/ranking/divisor.py": ["margins", "near", "ranked"],
    "exact/ranking/rounding.py": ["list_edge"],
    "exact/ranking/usual.py": ["list_edge"],
    "exact/ranking/floats.py": ["float_lists"],
    "exact/lattice/reference.py": ["exact_sums", "engines", "ranked", "path_sums"],
    **{f"oracle/formats/{name}.py": ANSWER_TOPICS for name in ANSWER_READERS},
    "oracle/model/policy.py": ["policy"],
    "oracle/judging/path/doubts.py": ["doubts"],
    "oracle/judging/path/verdict.py": ["verdicts", "evidence"],
    "oracle/judging/path/loss.py": ["verdicts", "evidence"],
    "oracle/judging/path/score.py": ["verdicts", "evidence"],
    **{f"oracle/judging/sums/{name}.py": ["allowance", "sum_edges"] for name in VERDICTS_ON_SUMS},
    "oracle/judging/ranking/verdict.py": ["lists", "list_evidence"],
}
# Other sources meet all tests but these, which are slow, only read the source, or run it in other processes.
TOPICS_LEFT_OUT = {
    "answers",
    "commands",
    "docs",
    "formats",
    "generate",
    "guest",
    "hunt",
    "judge",
    "layout",
    "libraries",
    "shell",
    "sweeps",
    "traps",
}
SECONDS_FOR_EXPLAINED = 0.5


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sources", nargs="*", type=Path, help="files or folders to mutate (default: DEFAULT_SOURCES)")
    add("--tests", nargs="+", type=Path, help="files or folders of tests (default: those that suit each source)")
    add("--only", default="", metavar="TEXT", help="only the mutants with this in their name")
    add("--thorough", action="store_true", help=f"give explained survivors all tests, not {SECONDS_FOR_EXPLAINED} s")
    add("--jobs", type=int, default=os.cpu_count(), help="processes at a time")
    add("--cache", type=Path, default=ROOT / "build/mutation.json", help="where results are kept")
    options = parser.parse_args()
    for path in [*options.sources, *(options.tests or [])]:
        if not path.exists() or not path.resolve().is_relative_to(ROOT):
            parser.error(f"{path} is no file or folder of this project")
    options.cache = options.cache.resolve()
    options.sources = files_in(options.sources or [ROOT / name for name in DEFAULT_SOURCES], "*.py")
    chosen = files_in(options.tests or [], "test_*.py")
    options.tests_of = {source: chosen or default_tests(source) for source in options.sources}
    options.tests = sorted({file for files in options.tests_of.values() for file in files})
    return options


def files_in(paths, pattern):
    files = set()
    for path in map(Path.resolve, paths):
        files.update(path.rglob(pattern) if path.is_dir() else [path])
    return sorted(files)


def default_tests(source):
    topic_of = {path: path.stem.removeprefix("test_") for path in files_in([ROOT / "tests"], "test_*.py")}
    topics = DEFAULT_SOURCES.get(source.relative_to(ROOT).as_posix())
    if topics is None:
        return [path for path, topic in topic_of.items() if topic not in TOPICS_LEFT_OUT]
    if missing := set(topics) - set(topic_of.values()):
        sys.exit(f"There is no test_{min(missing)}.py: mend DEFAULT_SOURCES")
    return [path for path, topic in topic_of.items() if topic in topics]


def labels():
    """Each file's name in the names of mutants."""
    paths = files_in([ROOT / "exact", ROOT / "oracle"], "*.py")
    return {path: path.relative_to(ROOT).with_suffix("").as_posix() for path in paths}


def fingerprint(tests_of):
    """Changes with anything in the project that could change a result."""
    digest = hashlib.sha256(repr(tests_of).encode())
    for pattern in "*.py", "*.so":
        for path in files_in([ROOT / "exact", ROOT / "oracle", ROOT / "tests"], pattern):
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


class Run:
    def __init__(self, options, explained):
        self.options = options
        self.explained = explained
        self.fingerprint = fingerprint(options.tests_of)
        # By name: the killer ("" for a survivor), the fingerprint at the time, and whether time was limited.
        self.results = json.loads(options.cache.read_text()) if options.cache.exists() else {}
        self.seconds = {}  # by test
        self.covering = defaultdict(set)  # tests, by file and line
        self.kills = Counter()  # by file, function and test

    def budget(self, mutant):
        return SECONDS_FOR_EXPLAINED if mutant.name in self.explained and not self.options.thorough else None

    def is_settled(self, mutant):
        result = self.results.get(mutant.name)
        if result is None or result["fingerprint"] != self.fingerprint:
            return False
        return bool(result["killer"] or not result["hurried"] or self.budget(mutant))

    def save(self):
        self.options.cache.parent.mkdir(parents=True, exist_ok=True)
        self.options.cache.write_text(json.dumps(self.results, indent=0))

    def survey(self):
        def work(test_file, tell):
            tell(trials.survey(test_file, self.options.sources))

        libraries = {}
        for test_file, found in list(trials.in_forks(self.options.tests, work, self.options.jobs)):
            failures = found["failures"] if found else [f"{test_file} crashed"]
            if failures:
                sys.exit("\n".join(["The tests fail with no mutant:", *failures]))
            self.seconds |= found["seconds"]
            libraries |= dict.fromkeys(found["libraries"])
            for path, lines in found["lines"].items():
                for line, tests in lines.items():
                    self.covering[Path(path), int(line)].update(tests)
        trials.import_libraries(libraries)

    def tests_on(self, path, lines):
        return {test for line in lines for test in self.covering[path, line]}

    def runs_on_import(self, mutant):
        return ON_IMPORT in self.tests_on(mutant.path, mutant.lines)

    def tests_for(self, mutant):
        """The tests that could kill it, with the likeliest and quickest first."""
        tests = self.tests_on(mutant.path, mutant.lines)
        users = self.tests_on(mutant.path, range(mutant.tree.body[-1].end_lineno + 1))
        if ON_IMPORT in tests:
            tests = set(self.seconds)
        files = {file.relative_to(ROOT).as_posix() for file in self.options.tests_of[mutant.path]}
        tests = {test for test in tests if test.partition("::")[0] in files}
        last_killer = self.results.get(mutant.name, {}).get("killer")
        ranks, cost_so_far = {}, Counter()
        for test in sorted(tests, key=lambda test: (self.seconds[test], test)):
            # A test function's later cases wait, as they tend to miss what its first case missed.
            function = test.partition("[")[0]
            cost_so_far[function] += self.seconds[test]
            kills_nearby = self.kills[mutant.path, mutant.place.scope, test]
            ranks[test] = (test != last_killer, test not in users, cost_so_far[function] / (1 + 10 * kills_nearby))
        return sorted(tests, key=ranks.get)

    def try_all(self, mutants, work):
        for mutant, killer in trials.in_forks(mutants, work, self.options.jobs):
            if killer is None:
                sys.exit(f"Could not test {mutant.name}")
            # A kill is only a hint for the next run, until its killer has been tried alone.
            settled_for = None if killer else self.fingerprint
            hurried = bool(self.budget(mutant))
            self.results[mutant.name] = {"killer": killer, "fingerprint": settled_for, "hurried": hurried}
            self.kills[mutant.path, mutant.place.scope, killer] += 1

    def try_in_own_session(self, mutant, tell):
        tests = self.tests_for(mutant)
        trials.swap_on_import(mutant)

        def attack(session):
            session.attack([test for test in tests if test in session.items], self.seconds, self.budget(mutant), tell)

        # Collecting is slow, so the likeliest file goes first, by itself.
        likeliest = ROOT / tests[0].partition("::")[0]
        for files in [likeliest], [file for file in self.options.tests_of[mutant.path] if file != likeliest]:
            if files:
                tell("importing it")
                signal.setitimer(signal.ITIMER_PROF, 30)
                trials.import_sources([mutant.path])
                if not trials.Session(attack).run(files):
                    return

    def try_in_shared_session(self, mutants, session):
        trials.import_sources(self.options.sources)
        functions = trials.functions_by_file(self.options.sources)
        gc.freeze()  # or each fork's collector would copy all of memory

        def work(mutant, tell):
            trials.swap_functions(mutant, functions[mutant.path])
            session.attack(self.tests_for(mutant), self.seconds, self.budget(mutant), tell)

        self.try_all(mutants, work)

    def try_killers_alone(self, mutants, session):
        """A test that fails out of its usual order, or hangs, would seem to kill every mutant."""

        def work(test, tell):
            session.attack([test], self.seconds, None, tell)

        killers = {self.results[mutant.name]["killer"] for mutant in mutants} & self.seconds.keys()
        for test, failure in list(trials.in_forks(killers, work, self.options.jobs)):
            if failure != "":
                sys.exit(f"{test} fails when it runs alone, with no mutant")

    def test(self, mutants):
        self.survey()
        if not self.seconds:
            sys.exit("There are no tests in those files")
        gc.freeze()
        self.try_all([mutant for mutant in mutants if self.runs_on_import(mutant)], self.try_in_own_session)

        def use(session):
            self.try_in_shared_session([mutant for mutant in mutants if not self.runs_on_import(mutant)], session)
            self.try_killers_alone(mutants, session)

        if not trials.Session(use).run(self.options.tests):
            sys.exit("The run was interrupted, or pytest could not collect the tests")
        for mutant in mutants:
            self.results[mutant.name]["fingerprint"] = self.fingerprint


def main():
    options = parse_arguments()
    os.chdir(ROOT)
    label_of = labels()
    if strangers := [str(path) for path in options.sources if path not in label_of]:
        sys.exit(f"Not Python source in exact/ or oracle/: {', '.join(strangers)}")
    mutants = [mutant for path in options.sources for mutant in mutants_of(path, label_of[path])]
    mutants = [mutant for mutant in mutants if options.only in mutant.name]
    if not mutants:
        sys.exit("There is no such mutant")
    explained = {line.strip() for line in SURVIVORS.read_text().splitlines() if line.startswith("  ")}

    run = Run(options, explained)
    unsettled = [mutant for mutant in mutants if not run.is_settled(mutant)]
    print(f"{len(mutants)} mutants, {len(unsettled)} to test", flush=True)
    if unsettled:
        try:
            run.test(unsettled)
        finally:
            run.save()

    killers = {mutant.name: run.results[mutant.name]["killer"] for mutant in mutants}
    unexplained = [mutant for mutant in mutants if not killers[mutant.name] and mutant.name not in explained]
    for mutant in unexplained:
        print(f"unexplained, at {mutant.path.relative_to(ROOT)}:{mutant.place.node.lineno}\n  {mutant.name}")
    other_labels = {label for path, label in label_of.items() if path not in options.sources}
    stale = []
    for name in sorted(explained):
        if killers.get(name):
            stale.append(f"stale, as it is killed by {killers[name]}\n  {name}")
        elif name not in killers and options.only in name and name.partition(".")[0] not in other_labels:
            stale.append(f"stale, as there is no such mutant\n  {name}")
    n_killed = sum(1 for killer in killers.values() if killer)
    totals = (
        f"{n_killed} killed, {len(mutants) - n_killed} survived; {len(unexplained)} unexplained, {len(stale)} stale"
    )
    print(*stale, totals, sep="\n")
    return 1 if unexplained or stale else 0


if __name__ == "__main__":
    sys.exit(main())
