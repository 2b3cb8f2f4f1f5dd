"""A document of headings, paragraphs, lists and tables, written as LaTeX or as Markdown.

Only `Math` is ever markup. Any other string is text, and is escaped, so a user's names cannot become commands.
"""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple


class Math(NamedTuple):
    latex: str


Part = str | Math
Line = Sequence[Part]


class Heading(NamedTuple):
    text: str
    level: int = 1


class Paragraph(NamedTuple):
    line: Line


class Items(NamedTuple):
    lines: list[Line]


class Tabular(NamedTuple):
    """Its first row and its first column are headings."""

    rows: list[list[Part]]

    def in_parts(self, most_columns: int) -> list["Tabular"]:
        firsts = range(1, len(self.rows[0]), most_columns)
        return [Tabular([[row[0], *row[first : first + most_columns]] for row in self.rows]) for first in firsts]


Block = Heading | Paragraph | Items | Tabular

_PAGE = 84  # characters
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage{amsmath}
\usepackage[margin=25mm]{geometry}
\raggedright
\renewcommand{\arraystretch}{1.3}
\setlength{\parskip}{1ex}"""
# pdfLaTeX stops at a character that it has no font for, so such a one is shown by its number.
_FALLBACK = r"""\newcommand{\fallback}[2]{\ifdefined\DeclareUnicodeCharacter
  \ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{{[U+#2]}}\fi\fi}"""
_LATEX_TEXT = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*-`',!?"},  # or they may end a command, or join up
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}


def as_latex(blocks: list[Block]) -> str:
    """A whole document."""

    def written(line: Line) -> str:
        return "".join(f"${_breakable(part.latex)}$" if isinstance(part, Math) else _latex_text(part) for part in line)

    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(rf"\{'section' if block.level == 1 else 'subsection'}*{{{written([block.text])}}}")
        elif isinstance(block, Paragraph):
            parts.append(written(block.line))
        elif isinstance(block, Items):
            items = (rf"\item {written(line)}" for line in block.lines)
            parts.append("\n".join([r"\begin{itemize}", *items, r"\end{itemize}"]))
        else:
            for grid in block.in_parts(_columns_on_a_page(block)):
                first, *others = (" & ".join(written([cell]) for cell in row) + r" \\" for row in grid.rows)
                opening = rf"\begin{{tabular}}{{l|{'l' * (len(grid.rows[0]) - 1)}}}"
                parts.append("\n".join([opening, first + r" \hline", *others, r"\end{tabular}"]))
    body = "\n\n".join(parts)
    unusual = [
        rf"\fallback{{{character}}}{{{ord(character):04X}}}" for character in sorted(set(body)) if character > "~"
    ]
    preamble = [_PREAMBLE, _FALLBACK, *unusual] if unusual else [_PREAMBLE]
    return "\n".join([*preamble, r"\begin{document}", "", body, "", r"\end{document}"]) + "\n"


def _latex_text(text: str) -> str:
    """A comma or a hyphen between words needs no guard, and reads better without."""
    return re.sub(r", |(?<=\w)-(?=\w)|(?<=\w)'(?=\w)|(.)", lambda match: _LATEX_TEXT.get(match[1], match[0]), text)


def _breakable(latex: str) -> str:
    return latex.replace(", ", r", \allowbreak ") if len(latex) > 2 * _PAGE else latex


def _columns_on_a_page(grid: Tabular) -> int:
    def length(part: Part) -> int:
        return len(re.sub(r"\\[a-z]+|[{} ^]", "", part.latex) if isinstance(part, Math) else part)

    widest = max(length(cell) for row in grid.rows for cell in row[1:]) + 4
    return max(1, (_PAGE - max(length(row[0]) for row in grid.rows)) // widest)


def as_markdown(blocks: list[Block]) -> str:
    """With mathematics between dollar signs, as GitHub, Jupyter and pandoc read it."""

    def written(line: Line) -> str:
        return "".join(f"${part.latex}$" if isinstance(part, Math) else _markdown_text(part) for part in line)

    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * block.level} {written([block.text])}")
        elif isinstance(block, Paragraph):
            parts.append(written(block.line))
        elif isinstance(block, Items):
            parts.append("\n".join(f"- {written(line)}" for line in block.lines))
        else:
            first, *others = ("| " + " | ".join(written([cell]) for cell in row) + " |" for row in block.rows)
            parts.append("\n".join([first, "|---" * len(block.rows[0]) + "|", *others]))
    return "\n\n".join(parts) + "\n"


def _markdown_text(text: str) -> str:
    """A backslash makes any punctuation plain. These few are so already, as no line begins with a user's text."""
    return "".join("\\" + each if each in string.punctuation and each not in ",.:;'()-/" else each for each in text)
