"""Builds every C extension for other platforms, and runs the kernels' tests wherever this machine can.

    python tests/tools/platforms.py FOLDER [PLATFORM...]

FOLDER keeps the other Pythons, which come from conda-forge, between runs. On x86-64 Debian it needs micromamba, and

    apt-get install clang qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-mingw-w64-x86-64-win32 wine wine64
    pip install ziglang
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
VERSION = "3.14"
PACKAGES = ["numpy", "click", "colorama", "sympy", "pytest", "hypothesis"]
TESTS = [
    "tests/exact/test_scan.py",
    "tests/exact/kernels",
    "tests/exact/best/test_bound.py",
    "tests/exact/best/test_flood.py",
    "tests/exact/ranking/test_near.py",
    "tests/exact/sums/test_float_sums.py",
    "tests/exact/sums/test_counts.py",
    "tests/exact/graphs",
]
FLAGS = ["-shared", "-O3", "-ffp-contract=off", "-Wall", "-Werror", "-Wvla"]
ZIG = [sys.executable, "-m", "ziglang", "cc", "-target"]
OVERRIDES = {"CONDA_OVERRIDE_OSX": "14", "CONDA_OVERRIDE_GLIBC": "2.28", "CONDA_OVERRIDE_WIN": "10"}
WINE = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "ucrtbase=n,b"}  # Wine 8's own C library is too little for NumPy
MACOS = ["-undefined", "dynamic_lookup"]


class Platform(NamedTuple):
    conda: str  # conda-forge's name for it
    wheels: str | None  # pip's name for it; None if nothing can be run
    compiler: list[str] | None  # None for the project's own build
    runner: tuple[str, ...] = ()
    python: str = "python"


PLATFORMS = {
    "clang": Platform("linux-64", "manylinux_2_28_x86_64", ["clang", "-fPIC"]),
    # Without GCC's extensions, the C takes the branches that Microsoft's compiler does.
    "plain-c11": Platform(
        "linux-64", "manylinux_2_28_x86_64", ["clang", "-fPIC", "-std=c11", "-fgnuc-version=0", "-w"]
    ),
    "free-threaded": Platform("linux-64", "manylinux_2_28_x86_64", None, python="python-freethreading"),
    "linux-arm64": Platform(
        "linux-aarch64",
        "manylinux_2_28_aarch64",
        ["aarch64-linux-gnu-gcc", "-fPIC"],
        ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
    ),
    "windows-mingw": Platform("win-64", "win_amd64", ["x86_64-w64-mingw32-gcc"], ("wine",)),
    "windows-zig": Platform("win-64", "win_amd64", [*ZIG, "x86_64-windows-gnu"], ("wine",)),
    "macos-arm64": Platform("osx-arm64", None, [*ZIG, "aarch64-macos", *MACOS]),
    "macos-x86-64": Platform("osx-64", None, [*ZIG, "x86_64-macos", *MACOS]),
}

# A test of an extension that does not load would only be skipped.
CHECK = """
import importlib, sys, sysconfig
for name in sys.argv[1:]:
    importlib.import_module(name)
assert not (sysconfig.get_config_var("Py_GIL_DISABLED") and sys._is_gil_enabled())
print(sys.version, sys.platform, "loads", len(sys.argv[1:]), "extensions")
"""


def run(*command, **keywords):
    """Through pipes, as Python under Wine cannot use every kind of stream."""
    done = subprocess.run(list(map(str, command)), input="", capture_output=True, text=True, **keywords)
    print(done.stdout, done.stderr if done.returncode else "", sep="", end="", flush=True)
    done.check_returncode()
    return done.stdout


def installed(platform: Platform, folder: Path) -> Path:
    """The folder of the platform's Python, with the tests' packages in `packages`."""
    home = folder / f"{platform.python}-{platform.conda}"
    if not home.exists():
        wanted = ["--platform", platform.conda, f"{platform.python}={VERSION}"]
        run("micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", *wanted, env=os.environ | OVERRIDES)
    if platform.wheels and not (home / "packages").exists():
        abi = "cp" + VERSION.replace(".", "") + ("" if platform.python == "python" else "t")
        tags = ["--platform", platform.wheels, "--python-version", VERSION, "--abi", abi, "--only-binary", ":all:"]
        run(sys.executable, "-m", "pip", "install", "-q", "--no-compile", "-t", home / "packages", *tags, *PACKAGES)
    return home


def check(platform: Platform, folder: Path) -> str:
    home, build, is_windows = installed(platform, folder), folder / "build", platform.conda == "win-64"
    python = [*platform.runner, home / ("python.exe" if is_windows else "bin/python")]
    sources = [source.relative_to(ROOT) for source in (ROOT / "exact").rglob("*.c")]
    shutil.rmtree(build, ignore_errors=True)
    if platform.compiler is None:
        run(sys.executable, "-m", "pip", "--python", *python, "install", "-q", "--no-deps", "-t", build, ROOT)
    else:
        for package in "exact", "oracle":
            shutil.copytree(ROOT / package, build / "hmm_verify" / package, ignore=shutil.ignore_patterns("*.so"))
        (headers,) = (path.parent for path in home.glob("include/**/Python.h"))
        for source in sources:
            library = build / "hmm_verify" / source.with_suffix(".pyd" if is_windows else ".abi3.so")
            linked = home / "libs/python3.lib" if is_windows else "-lm"
            run(*platform.compiler, *FLAGS, "-isystem", headers, ROOT / source, linked, "-o", library)
    if not platform.wheels:
        return "compiled and linked, not run"
    paths = (";" if is_windows else ":").join([str(build), str(home / "packages")])
    variables = os.environ | {"PYTHONPATH": paths, "WINEPREFIX": str(folder / "wine")} | WINE
    names = [".".join(["hmm_verify", *source.with_suffix("").parts]) for source in sources]
    run(*python, "-c", CHECK, *names, env=variables)
    # The NumPy kernel is slow under emulation, and a copy of the package has no version.
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", "-k", "not [NumPy and not test_version"]
    report = run(*python, "-m", "pytest", *options, *TESTS, env=variables, cwd=ROOT)
    passed = re.search(r"^\d+ passed", report, re.MULTILINE)  # Wine exits with 0 after a crash
    return f"compiled, and {passed[0]}" if passed else "FAILED"


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PLATFORMS):
        sys.exit(f"{__doc__}\nThe platforms are {', '.join(PLATFORMS)}.")
    results = {}
    for name in sys.argv[2:] or PLATFORMS:
        print("==", name, flush=True)
        try:
            results[name] = check(PLATFORMS[name], Path(sys.argv[1]).resolve())
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            print(error, flush=True)
            results[name] = "FAILED"
    print(*(f"{name}: {result}" for name, result in results.items()), sep="\n")
    sys.exit("FAILED" in results.values())
