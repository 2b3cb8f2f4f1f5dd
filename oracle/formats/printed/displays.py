"""The closed list of decorations that programs put round an array when they display it.

Each display is rewritten with plain brackets, as `[a b; c d]`. Where it states a size, that is checked.
"""

import re

from ...base.errors import InputError
from ...base.wording import quoted
from ..cells import count_up, refuse_empty_fields

POWER_MARK = "e^"
R_MARK = "[,1]"  # stays before a matrix from R, which rounds each column by itself
R_HEADER_MARK = "[,0]"  # in its place if the first row names the columns

_BLANKS = r"[^\S\n]*+"
_R_ROWS = rf"(?>\n{_BLANKS}\[[0-9]+,\] .*)++"
_R_VECTOR_LINE = r"[ \t]+[^\s\[\],][^\[\]\n]*+$"
_OCTAVE_HEADING = rf"^{_BLANKS}Columns? (%s)(?: (?:through|and) ([0-9]{{1,9}}))?:?{_BLANKS}\n\s*+"
_OCTAVE_BLOCK = _OCTAVE_HEADING + rf"((?>(?!{_BLANKS}Column)[^\n=:]++(?:\n|\Z))++)\n*+"


def _r_vector(match: re.Match[str]) -> str:
    return "[" + re.sub(r"(?m)^\s*\[[0-9]+\]", "", match[1]) + "]"


def _r_matrix(match: re.Match[str]) -> str:
    """A wide one comes in blocks of columns. Each has a heading, which may name them."""
    blocks = []
    for heading, body in re.findall(rf"(.*)({_R_ROWS})", match[0]):
        numbers, rows = zip(*re.findall(r"\[([0-9]+),\](.*)", body), strict=True)
        if not count_up(numbers):
            raise InputError("its rows are not numbered 1, 2, 3 and so on")
        blocks.append([re.sub(r"\[,[0-9]+\]", "", heading), *rows])
    return (R_HEADER_MARK if blocks[0][0].strip() else R_MARK) + _side_by_side(blocks)


def _octave_matrix(match: re.Match[str]) -> str:
    blocks, reached = [], 0
    for first, last, body in re.findall(_OCTAVE_BLOCK % "[0-9]{1,9}", match[0], re.M):
        blocks.append(body.strip().split("\n"))
        if int(first) != reached + 1 or len(blocks[-1][0].split()) != int(last or first) - reached:
            raise InputError(f"its block from column {first} is out of place, or not as wide as its heading says")
        reached = int(last or first)
    *earlier, last_block = blocks
    height = len(blocks[0])
    return "\n".join([_side_by_side([*earlier, last_block[:height]]), *last_block[height:], "\n"])


def _side_by_side(blocks: list[list[str]]) -> str:
    if len(set(map(len, blocks))) > 1:
        raise InputError("its blocks of columns differ in their number of rows")
    return "[" + ";".join(map(" ".join, zip(*blocks, strict=True))) + "]"


def _julia_array(match: re.Match[str]) -> str:
    return _of_stated_size(match, match["body"].strip().split("\n"))


def _umdhmm_path(match: re.Match[str]) -> str:
    refuse_empty_fields(match["body"])
    return _of_stated_size(match, match["body"].replace(",", " ").split()) + "\n"


def _of_stated_size(match: re.Match[str], rows: list[str]) -> str:
    if len(rows) != int(match["size"]):
        raise InputError(f"{quoted(match['heading'].strip())} is followed by {len(rows):,}, not {match['size']}")
    return "[" + ";".join(rows) + "]"


# A character without which a text need not be searched, the pattern, and what replaces it.
_DISPLAYS = [
    # Python: NumPy, torch, JAX, TensorFlow, pandas
    ("<", r"<tf\.Tensor: shape=\([0-9, ]*\), dtype=\w+, numpy=\s*([^<>]*)>", r"\1"),
    ("=", r",\s*+(?:shape=\([0-9, ]*\)|(?:dtype|device|weak_type|requires_grad|grad_fn)=[\w.'\"<>:|]+)(?=\s*[,)])", ""),
    (":", r"^(?:Name: .*)?dtype: \w+$", ""),
    ("x", r"^\[[0-9]+ rows x [0-9]+ columns\]$", ""),
    # Numbers that have brackets in them
    ("(", r"Fraction\((-?[0-9]+), *([0-9]+)\)", r"\1/\2"),
    ("(", r"(?:\bexp|\be\^)\(([^\s(),]+)\)", rf"{POWER_MARK}\1"),
    ("(", r"nan\(ind\)", "nan"),
    # R: an item of a list, a vector with a factor's levels, and a matrix, with or without its heading
    ("[", r"^\[\[[0-9]+\]\]\n(?= *\[,?1\])", ""),
    ("[", rf"^( *\[1\]{_R_VECTOR_LINE}(?>\n *\[(?!1\])[0-9]+\]{_R_VECTOR_LINE})*+)(?:\n[0-9 ]*Levels: .*)?", _r_vector),
    ("[", r"\A\s*+(?=\[1,\] )", R_MARK + "\n"),
    ("[", rf"^{_BLANKS}(\S++).*+{_R_ROWS}(?>\n(?!{_BLANKS}\1\s).*+{_R_ROWS})*+", _r_matrix),
    # Octave and MATLAB, Julia, UMDHMM
    ("C", rf"{_OCTAVE_BLOCK % '1'}(?>{_OCTAVE_BLOCK % '(?!1[^0-9])[0-9]{1,9}'})*+", _octave_matrix),
    (":", r"^(?P<heading>(?P<size>[0-9]{1,9})(?:-element|×[0-9]+) .*):(?P<body>(?>\n .*)++)", _julia_array),
    ("T", r"^(?P<heading> *T *= *(?P<size>[0-9]{1,9})) *\n(?P<body>(?>[^\n=:]++(?:\n|\Z))++)", _umdhmm_path),
]


def undecorated(text: str) -> str:
    """To do this twice changes nothing more. Raises InputError if a display contradicts itself."""
    for clue, pattern, replacement in _DISPLAYS:
        if clue in text:
            text = re.sub(pattern, replacement, text, flags=re.M)  # type: ignore[call-overload]
    return text
