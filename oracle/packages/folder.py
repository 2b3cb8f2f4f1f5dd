"""A package's files, laid out as Kattis's problem format has them, and written whole or not at all."""

import os
import shutil
import uuid
from pathlib import Path

from ..base.errors import InputError
from ..base.files import display_name
from .programs import programs
from .statement import TITLE, statement
from .suite import Suite


def check_unused(folder: Path) -> None:
    try:
        is_unused = not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir()))
    except OSError:
        is_unused = False
    if not is_unused:
        raise InputError(f"{display_name(folder)} exists already, and is never overwritten; name a new folder")


def write_package(suite: Suite, folder: Path) -> None:
    files = _files(suite)
    check_unused(folder)
    is_new = not folder.exists()
    try:
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                file.write(text.encode())
    except BaseException as error:
        for made in [folder] if is_new else {folder / Path(name).parts[0] for name in files}:
            if os.path.isdir(made):
                shutil.rmtree(made, ignore_errors=True)
            elif os.path.exists(made):
                made.unlink()
        if isinstance(error, OSError):
            raise InputError(f"{display_name(folder)}: cannot be written to: {error.strerror or error}") from None
        raise


def _files(suite: Suite) -> dict[str, str]:
    contest = suite.contest
    name = f"hmm-verify/{contest.format.name}/{contest.policy.tie}/{contest.policy.allowed}/{suite.seed}"
    files = {
        "problem.yaml": f"name: {TITLE}\nuuid: {uuid.uuid5(uuid.NAMESPACE_URL, name)}\nvalidation: custom\n",
        "problem_statement/problem.en.tex": statement(contest),
        **programs(contest),
    }
    for test in suite.tests:
        files[f"data/{test.name}.in"] = test.input
        files[f"data/{test.name}.ans"] = test.answer
    return files
