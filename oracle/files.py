"""Reading files within a limit, and writing them whole or not at all."""

import contextlib
import itertools
import os
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

from . import limits
from .errors import InputError, located
from .wording import described, printable

Location = str | os.PathLike[str]


def display_name(path: Location) -> str:
    return "standard input" if path == "-" else printable(os.fspath(path))


def require_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file, found {described(path)}")


def read_bytes(path: Location) -> bytes:
    """A file's content. `-` is standard input."""
    with located(display_name(path)):
        try:
            if path == "-":
                return _read_limited(sys.stdin.buffer) if sys.stdin else b""
            with open(path, "rb") as file:
                limits.FILE_BYTES.check(os.fstat(file.fileno()).st_size)
                return _read_limited(file)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror or error}") from None


def _read_limited(file: BinaryIO) -> bytes:
    blocks, size = [], 0
    while block := file.read(1 << 20):
        blocks.append(block)
        size += len(block)
        limits.FILE_BYTES.check(size)
    return b"".join(blocks)


def write_whole(path: Location, content: bytes) -> None:
    """Replace a file in one step, so that a full disk or Ctrl-C leaves the old one as it was."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe must not be replaced
            Path(path).write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".hmm-verify-{os.urandom(8).hex()}")
        try:
            _create(draft, content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{display_name(path)}: cannot be written: {error.strerror or error}") from None


def write_new(folder: Path, stem: str, suffix: str, content: bytes) -> Path:
    """Write under the first free name. A file that already has this very content is used as it is."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = folder / (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix)
            with contextlib.suppress(FileExistsError):
                _create(path, content)
                break
            if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
                break
    except OSError as error:
        raise InputError(f"{display_name(folder)}: cannot be written to: {error.strerror or error}") from None
    return path


def _create(path: Path, content: bytes) -> None:
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
