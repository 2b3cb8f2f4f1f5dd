"""Reading files within a limit, and writing them whole or not at all."""

import contextlib
import errno
import gzip
import io
import itertools
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from . import limits
from .errors import InputError, located
from .wording import described, printable

Location = str | os.PathLike[str]
Counter = Callable[[bytes], int]  # of what a limit is on, in some whole lines of a file

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>[0-9]+)(?:/task/[0-9]+)?)/fd/(?P<number>[0-9]{1,9})")
_MOST_LINKS = 40  # as Linux allows
_LONGEST_LINE = 1 << 25  # a longer one is counted in parts
_GZIP_MARK = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 16  # small enough to be counted within the cache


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


def read_unpacked(path: Location) -> bytes:
    """The same, but a gzip file's content is what it unpacks to."""
    content = read_bytes(path)
    with located(display_name(path)):
        return unpacked(content)


def read_counted(path: Location, limit: limits.Limit, counter_for: Callable[[bytes], Counter | None]) -> bytes:
    """A file's content, unpacked, unless it has too many of something. `counter_for` is shown how the file begins.

    A file on disk is counted before it is held, so that refusing it takes no memory.
    """
    name, was_counted = display_name(path), False
    if path != "-" and os.path.isfile(path):
        with located(name), contextlib.suppress(OSError, EOFError, zlib.error), open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            limits.FILE_BYTES.check(size)
            is_packed = file.peek(2).startswith(_GZIP_MARK)
            if is_packed or size > limit.most:
                _count(gzip.GzipFile(fileobj=file) if is_packed else file, limit, counter_for)
            was_counted = True
    content = read_unpacked(path)
    if not was_counted:
        with located(name):
            _count(io.BytesIO(content), limit, counter_for)
    return content


def _count(file: io.BufferedIOBase, limit: limits.Limit, counter_for: Callable[[bytes], Counter | None]) -> None:
    block, total = file.read(_BLOCK_BYTES), 0
    try:
        count = None if b"\0" in block or len(block) < _BLOCK_BYTES else counter_for(block)
    except InputError:  # the reader will say what is wrong
        return
    while count and block:
        total += count(block + file.readline(_LONGEST_LINE))
        if total > limit.most:
            raise InputError(f"it is over the limit of {limit.most:,} {limit.what}")
        limits.FILE_BYTES.check(file.tell())
        block = file.read(_BLOCK_BYTES)


def unpacked(content: bytes) -> bytes:
    """What gzip holds. Anything else is returned as it is."""
    if not content.startswith(_GZIP_MARK):
        return content
    try:
        with located("when unpacked"):
            return _read_limited(gzip.GzipFile(fileobj=io.BytesIO(content)))
    except (OSError, EOFError, zlib.error):
        raise InputError("this gzip file is damaged or cut short") from None


def _read_limited(file: BinaryIO | io.BufferedIOBase) -> bytes:
    blocks, size = [], 0
    while block := file.read(1 << 20):
        blocks.append(block)
        size += len(block)
        limits.FILE_BYTES.check(size)
    return b"".join(blocks)


def write_whole(path: Location, content: bytes) -> None:
    """Replace a file in one step, so that a full disk or Ctrl-C leaves the old one as it was.

    A stream that is open already, such as /dev/stdout, is written to where it stands: it may lead to someone's log.
    """
    try:
        if stream := _open_stream(path):
            with stream:
                stream.write(content)
            return
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe must not be replaced
            Path(path).write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        # Replacing a file asks only its folder for leave, and root needs none.
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise PermissionError(errno.EACCES, "it is write-protected")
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


def _open_stream(path: Location) -> BinaryIO | None:
    """The stream that a path leads to, if it names a descriptor or the file behind standard output or error."""
    name = os.fspath(path)
    for _ in range(_MOST_LINKS):
        # Links are followed one at a time, since realpath would go past the descriptor to the file behind it.
        folder = os.path.realpath(os.path.dirname(name))
        name = os.path.join(folder, os.path.basename(name))
        if descriptor := _DESCRIPTOR.fullmatch(name):
            if descriptor["process"] in (None, str(os.getpid())):
                return _own_stream(int(descriptor["number"]))
            return _standard_stream(name) or open(name, "ab")
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return _standard_stream(name)


def _standard_stream(name: str) -> BinaryIO | None:
    for number in 1, 2:
        with contextlib.suppress(OSError):
            if os.path.isfile(name) and os.path.samestat(os.stat(name), os.fstat(number)):
                return _own_stream(number)
    return None


def _own_stream(number: int) -> BinaryIO:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()  # what was printed earlier comes first
    return open(number, "wb", closefd=False)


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
