"""One NumPy array. It is never unpickled, and its header is not believed before its data is seen."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ..base import limits
from ..base.errors import InputError
from ..base.wording import shortened

NPY_MARK = b"\x93NUMPY"


@contextmanager
def reading_binary(kind: str) -> Iterator[None]:
    """NumPy, SciPy, zipfile and zlib have errors of many kinds for a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"not a readable {kind}: {shortened(str(error), 120)}") from None


def read_npy(data: bytes) -> Array:
    with reading_binary("npy file"):
        return read_array(io.BytesIO(data))


def read_array(file: IO[bytes]) -> Array:
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, fortran_order, dtype = read_header(file)
    if dtype.kind not in "bfiuUS" or not dtype.itemsize:
        kind = "Python objects, which are never unpickled" if dtype.hasobject else f"values of type {dtype}"
        raise InputError(f"holds {shortened(kind, 60)}; save numbers or strings")
    size = math.prod(shape) * dtype.itemsize
    limits.NPZ_BYTES.check(math.prod(shape) * max(dtype.itemsize, 8))  # once read, each number takes 8 bytes
    if 0 in shape[1:]:
        raise InputError("has rows with nothing in them")
    content = file.read(max(size, 0) + 1)
    if len(content) != size:
        raise InputError(f"its header declares {size:,} bytes of data, which is not what follows")
    array: Array = np.frombuffer(content, dtype).reshape(shape, order="F" if fortran_order else "C")
    if dtype.kind == "U" and np.frombuffer(content, dtype.byteorder + "u4").max(initial=0) > 0x10FFFF:
        raise InputError("holds a string that is not Unicode")
    return np.char.decode(array, "utf-8") if dtype.kind == "S" else array
