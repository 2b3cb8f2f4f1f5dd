"""Every format, in the order in which they are asked whether they recognise a file."""

from ..model.policy import read_choice
from .contests import CONTESTS
from .format import Format
from .fst import Fst
from .jsonfile import Json
from .laid_out import LaidOut
from .layout import is_layout, parse_layout
from .matlab.matfile import MatFile
from .npz import Npz
from .rosalind import Rosalind
from .umdhmm import Umdhmm

# Binary formats come first, since the others refuse a file that is not text.
_IN_ORDER: list[Format] = [Npz(), MatFile(), Json(), Umdhmm(), Fst(), Rosalind(), *CONTESTS]
_IN_ORDER += [Fst("fst-acceptor", n_labels=1), Fst("fst-transducer", n_labels=2)]

FORMATS = {format.name: format for format in _IN_ORDER}


def format_named(name: str) -> Format:
    """One of FORMATS, or the format that a layout describes."""
    if is_layout(name):
        return LaidOut(parse_layout(name))
    return FORMATS[read_choice("format", name, [*FORMATS])]


def format_to_save(file_name: str) -> Format:
    """The one that the name's ending asks for, else JSON."""
    for format in FORMATS.values():
        if format.can_save and file_name.lower().endswith(format.suffix):
            return format
    return FORMATS["json"]
