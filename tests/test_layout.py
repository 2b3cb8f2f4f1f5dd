"""The folders import one way only, and the code keeps clear of tricks that make a reader stop."""

import ast
import functools
import re
from collections import Counter
from importlib.util import resolve_name

import pytest
from problems import ROOT

# Each may import only itself and those before it.
ORDER = [
    *(
        f"exact.{room}"
        for room in [
            "base",
            "arithmetic",
            "textbook",
            "lattice",
            "kernels",
            "best",
            "sums",
            "ranking",
            "graphs",
            "proofs",
            "checker",
        ]
    ),
    *(
        f"oracle.{room}"
        for room in [
            "base",
            "model",
            "formats",
            "judging",
            "render",
            "tasks",
            "running",
            "hunting",
            "packages",
            "api",
            "cli",
        ]
    ),
]
SOURCES = sorted(path.relative_to(ROOT) for package in ("exact", "oracle") for path in (ROOT / package).rglob("*.py"))


parsed = functools.cache(ast.parse)


def room_of(dotted_name):
    return ".".join(dotted_name.split(".")[:2])


def our_imports(source, folder):
    """Every name of ours that the source imports, anywhere in it, such as exact.best.bound."""
    for node in ast.walk(parsed(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), f"hmm_verify.{folder}")
            names = [f"{module}.{alias.name}" for alias in node.names]
        yield from (name.removeprefix("hmm_verify.") for name in names if name.startswith("hmm_verify."))


def imports_out_of_order(source, module):
    allowed = ORDER[: ORDER.index(room_of(module)) + 1]
    folder = module.rpartition(".")[0]
    return [name for name in our_imports(source, folder) if room_of(name) not in allowed]


def is_condition(node):
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func).rpartition(".")[2]
        return name in ("bool", "any", "all", "isinstance", "startswith", "endswith") or name.startswith("is_")
    if isinstance(node, ast.Attribute):
        return node.attr.startswith("is_")
    return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)


def is_text_or_list(node):
    return isinstance(node, ast.JoinedStr | ast.List | ast.Tuple) or isinstance(getattr(node, "value", None), str)


def repeats_by_condition(source):
    products = [
        node for node in ast.walk(parsed(source)) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
    ]
    return [ast.unparse(node) for node in products if is_text_or_list(node.left) and is_condition(node.right)]


def test_folders_import_only_earlier_ones():
    for path in SOURCES:
        if path.parts[1] != "__init__.py":
            module = ".".join(path.with_suffix("").parts)
            assert imports_out_of_order((ROOT / path).read_text("utf-8"), module) == [], path


@pytest.mark.parametrize(
    "source",
    [
        "from ..render.report import headline",
        "def late():\n from .. import render",
        "import hmm_verify.oracle.cli",
        "from hmm_verify.oracle import Problem",
        "from hmm_verify import oracle",
    ],
)
def test_an_import_out_of_order_is_seen(source):
    assert imports_out_of_order(source, "oracle.judging.finding")


@pytest.mark.parametrize("package", ["exact", "oracle"])
def test_few_files_lie_loose(package):
    assert len([path for path in (ROOT / package).iterdir() if path.is_file()]) <= 5


def possessive_plain_groups(source):
    """The `(?:…)*+` in a file's regular expressions, which Python 3.11.2 gets wrong."""
    found, opened = [], []
    for mark in re.finditer(r"\\.|\(|\)", source):
        if mark[0] == "(":
            opened.append(mark.start())
        elif mark[0] == ")" and opened:
            group = source[opened.pop() : mark.end() + 2]
            if group.startswith("(?:") and group.endswith(("*+", "++", "?+")):
                found.append(group)
    return found


def test_possessive_groups_are_atomic():
    assert possessive_plain_groups(r"(?:a(b)\))*+ (?>c)*+ (?:d)*") == [r"(?:a(b)\))*+"]
    found = {str(path): possessive_plain_groups((ROOT / path).read_text("utf-8")) for path in SOURCES}
    assert {path: groups for path, groups in found.items() if groups} == {}


def test_no_text_or_list_is_multiplied_by_a_condition():
    assert len(repeats_by_condition('"s" * (n > 1), [x] * bool(y), "-" * width, [0] * (n + 1)')) == 2
    found = {str(path): repeats_by_condition((ROOT / path).read_text("utf-8")) for path in SOURCES}
    assert {path: tricks for path, tricks in found.items() if tricks} == {}


def questions_about_kind(source):
    """Tests of which view a problem is. An `assert` only narrows a type, and a table may be keyed by `kind`."""
    tree = parsed(source)
    asserted = {part for node in ast.walk(tree) if isinstance(node, ast.Assert) for part in ast.walk(node)}
    tests = [ast.unparse(node) for node in ast.walk(tree) if is_condition(node) and node not in asserted]
    asks = r"isinstance\(.*\b(Chain|Alignment|GraphProblem)\b|problem\.kind (==|!=|in|not in) |\.transcript\b"
    return [test for test in tests if re.search(asks, test)]


def test_only_a_view_knows_which_kind_of_problem_it_is():
    assert len(questions_about_kind('isinstance(p, Chain)\nproblem.kind == "ctc"\nassert isinstance(p, Chain)')) == 2
    outside = [path for path in SOURCES if path.parts[0] == "oracle" and "views" not in path.parts]
    found = {str(path): questions_about_kind((ROOT / path).read_text("utf-8")) for path in outside}
    assert {path: tests for path, tests in found.items() if tests} == {}


def test_a_name_stands_for_one_class():
    """checker.py shares nothing with the rest, and a private class is seen only in its own file."""
    texts = [(ROOT / path).read_text("utf-8") for path in SOURCES if path.name != "checker.py"]
    names = Counter(name for text in texts for name in re.findall(r"^class ([A-Z]\w*)", text, re.M))
    assert names["Trellis"] == 1
    assert [name for name, count in names.items() if count > 1] == []
