"""Our build backend: setuptools, with the changes that pyproject.toml cannot express.

Each is checked by .ci/run, and docs/contributing.md says what they give a contributor.
"""

import shutil
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403  the hooks that we leave as they are
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

OLDEST_PYTHON = "cp311"  # as Py_LIMITED_API in the C sources
IS_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))  # such a Python has no limited API
SDIST_FOLDERS = ["exact", "oracle", "tests", "docs", "examples", "benchmarks", ".ci"]
BUILD_PRODUCTS = ["*.so", "*.pyd", "*.pyc", ".coverage*"]


class Build(build):
    """Builds in a new folder. The usual build/ keeps modules that have since moved, and overlooks a changed header."""

    def initialize_options(self) -> None:
        super().initialize_options()
        self.scratch = tempfile.TemporaryDirectory()
        self.build_base = self.scratch.name


class Extensions(build_ext):
    """Every extension is optional, and has the flags that its compiler needs to round each operation on its own."""

    def finalize_options(self) -> None:
        for extension in self.distribution.ext_modules:
            extension.optional, extension.py_limited_api = True, not IS_FREE_THREADED
        super().finalize_options()

    def build_extensions(self) -> None:
        is_microsoft = self.compiler.compiler_type == "msvc"
        for extension in self.extensions:
            extension.extra_compile_args = ["/std:c11", "/fp:precise"] if is_microsoft else ["-O3", "-ffp-contract=off"]
        super().build_extensions()


class Wheel(bdist_wheel):
    """Tags the wheel abi3, since the extensions use the limited API and so load in any later Python."""

    def initialize_options(self) -> None:
        super().initialize_options()
        if not IS_FREE_THREADED:
            self.py_limited_api = OLDEST_PYTHON


class Sdist(sdist):
    """Packs whole folders, so that the C headers are there and the tests run."""

    def make_distribution(self) -> None:
        for folder in SDIST_FOLDERS:
            self.filelist.graft(folder)
        for pattern in BUILD_PRODUCTS:
            self.filelist.global_exclude(pattern)
        self.filelist.sort()
        self.filelist.remove_duplicates()
        super().make_distribution()


def build_editable(  # type: ignore[no-redef]
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    """Puts a folder on Python's path in which hmm_verify/exact and hmm_verify/oracle are links to our sources.

    By default setuptools renames packages by an import hook, which type checkers and editors cannot follow. Its strict
    mode makes a folder of links, but one for each file, and so misses new files. We link whole packages instead.
    """
    settings = {**(config_settings or {}), "editable_mode": "strict"}
    wheel = build_meta.build_editable(wheel_directory, settings, metadata_directory)
    packages = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    for tree in Path("build").glob("__editable__.*"):
        for package, source in packages.items():
            link_folder(tree.joinpath(*package.split(".")), Path(source).resolve())
    return wheel


def link_folder(link: Path, source: Path) -> None:
    if link.is_symlink() or not link.exists():  # this tree belongs to another installation
        return
    new_link = link.with_suffix(".new")
    try:
        new_link.symlink_to(source, target_is_directory=True)
    except OSError:  # Windows may forbid it, and the links to files still serve
        return
    shutil.rmtree(link)
    new_link.rename(link)
