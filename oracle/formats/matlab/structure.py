"""Checks the framing of a Level 5 MAT-file before SciPy sees it.

SciPy believes a file's types and sizes, so a damaged one can crash it or use up the memory. A file is a header and
then elements, each a type, a size and that many bytes. An array is an element that holds further elements.
"""

import math
import struct
import zlib
from collections.abc import Iterator

from ...base import limits
from ...base.errors import InputError

_HEADER_BYTES = 128
_INT32, _ARRAY, _COMPRESSED = 5, 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _CHAR, _SPARSE = 1, 2, 4, 5
_NUMERIC_CLASSES = range(6, 16)
_COMPLEX_FLAG, _LOGICAL_FLAG = 0x800, 0x200


class _Unsupported(Exception):
    """An object, such as a string array, a table or a function handle."""


def plain_variables(data: bytes) -> tuple[bytes, int]:
    """The same file, unpacked and without the variables that hold objects; and how many those were."""
    order = "<" if data[126:128] == b"IM" else ">"
    kept, n_objects = [data[:_HEADER_BYTES]], 0
    room = limits.MAT_BYTES.most
    for kind, content in _elements(memoryview(data)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            unpacked = _unpacked(content, room)
            room -= len(unpacked)
            kind, content = next(_elements(memoryview(unpacked), order), (0, content))
        _require(kind == _ARRAY and len(content) > 0)
        try:
            _check_array(content, order, depth=1)
        except _Unsupported:
            n_objects += 1
            continue
        kept += [struct.pack(order + "II", _ARRAY, len(content)), bytes(content)]
    return b"".join(kept), n_objects


def _unpacked(content: memoryview, room: int) -> bytes:
    try:
        unpacked = zlib.decompressobj().decompress(content, room + 1)
    except zlib.error:
        raise InputError("the MAT-file is damaged: a variable cannot be unpacked") from None
    limits.MAT_BYTES.check(limits.MAT_BYTES.most - room + len(unpacked))
    return unpacked


def _require(condition: bool) -> None:
    if not condition:
        raise InputError("the MAT-file is damaged or cut short")


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    offset = 0
    while offset < len(data):
        _require(offset + 8 <= len(data))
        kind, size = struct.unpack_from(order + "II", data, offset)
        if kind >> 16:  # up to four bytes are packed in with their type
            _require(kind >> 16 <= 4)
            yield kind & 0xFFFF, data[offset + 4 : offset + 4 + (kind >> 16)]
            offset += 8
            continue
        _require(offset + 8 + size <= len(data))
        yield kind, data[offset + 8 : offset + 8 + size]
        offset += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _check_array(content: memoryview, order: str, depth: int) -> None:
    limits.NESTING.check(depth)
    if not content:
        return
    (_, flags), *parts = _elements(content, order)
    _require(len(flags) == 8)
    (word,) = struct.unpack_from(order + "I", flags)
    array_class = word & 0xFF
    is_octaves_mask = array_class != _SPARSE and word & _LOGICAL_FLAG and len(parts) == 5  # sparse, but marked as full
    if is_octaves_mask or array_class not in (_CELL, _STRUCT, _CHAR, _SPARSE, *_NUMERIC_CLASSES):
        raise _Unsupported
    _require(len(parts) >= 2 and parts[0][0] == _INT32 and len(parts[0][1]) in range(8, 129, 4))
    shape = struct.unpack(f"{order}{len(parts[0][1]) // 4}i", parts[0][1])
    _require(min(shape) >= 0)
    size = math.prod(shape)
    if array_class == _CHAR:  # SciPy makes a string of each row, however empty
        _require(math.prod(shape[:-1]) <= len(content))
    _require(size <= len(content) or array_class == _SPARSE)

    # After the shape and the name, SciPy reads as many elements as the class calls for, wherever the array ends.
    n_parts = 2 if word & _COMPLEX_FLAG and array_class != _CHAR else 1
    n_plain, n_arrays = 2 + n_parts, 0
    if array_class == _SPARSE:
        n_plain += 2
    elif array_class == _CELL:
        n_plain, n_arrays = 2, size
    elif array_class == _STRUCT:
        _require(len(parts) >= 4 and len(parts[2][1]) == 4)
        (name_length,) = struct.unpack(order + "i", parts[2][1])
        _require(name_length > 0)
        n_plain, n_arrays = 4, size * (len(parts[3][1]) // name_length)
    _require(len(parts) == n_plain + n_arrays and all(kind in _PLAIN_TYPES for kind, _ in parts[:n_plain]))
    for kind, inner in parts[n_plain:]:
        _require(kind == _ARRAY)
        _check_array(inner, order, depth + 1)
