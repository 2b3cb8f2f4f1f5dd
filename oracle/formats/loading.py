"""From a file to problems, recognising the format from the content if none is named.

What only errors and --observations need is imported late, so that a plain problem starts quickly.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from ..base.cautions import collected_cautions
from ..base.errors import InputError, located
from ..base.files import Location, display_name, read_bytes, unpacked
from ..model.building.model import Model
from .contests import read_likeliest
from .format import Document
from .fst import looks_like_fst
from .jsonfile import plain_json
from .registry import FORMATS, format_named
from .source import Source

_ONLY_A_MODEL = "observations are missing: this is a model; add them to it, or pass a file of them as --observations"
_UNSTATED_BASE = (
    'its numbers are read as counting from 0, though none is 0; give the model "base": 0 or 1 to settle this'
)
_MOST_CAUTIONS = 3  # each of a thousand cases may have its own


@dataclass(frozen=True)
class ProblemFile:
    document: Document
    content: bytes
    path: Location
    is_joined: bool  # to observations from another file

    def for_solver(self) -> tuple[bytes, Path | None]:
        """What a solver is given, and the file that holds just that, if there is one."""
        if self.is_joined:
            return plain_json(self.document.problems), None
        content = unpacked(self.content)
        return content, Path(self.path) if self.path != "-" and content is self.content else None


def open_file(path: Location, format_name: str | None, observations: Location | None = None) -> ProblemFile:
    content = read_bytes(path)
    return ProblemFile(parse_file(path, content, format_name, observations), content, path, observations is not None)


def parse_file(path: Location, content: bytes, format_name: str | None, observations: Location | None) -> Document:
    if path == observations == "-":
        raise InputError("only one of the model and the observations can be standard input")
    with located(display_name(path)):
        if observations is None:
            return read_data(content, format_name)
        document = read_document(content, format_name)
        model = document.model or _model_of(document)

    from .sequences.reading import observed

    problems, reading = observed(model, observations)
    notes = [*reading.notes]
    if reading.value.may_count_from_one and model.sample.base is None:
        notes.append(_UNSTATED_BASE)
    notes = [f"in {display_name(observations)}, {'; '.join(notes)}"] if notes else []
    return replace(document, problems=problems, model=None, notes=(*document.notes, *notes))


def _model_of(document: Document) -> Model:
    if document.format.is_for_scanf:
        raise InputError("a contest's file takes no --observations; `hmm-verify convert` can join the two")
    if len(document.problems) > 1:
        raise InputError(f"--observations needs one model, but this has {len(document.problems):,} cases")
    return Model.of(document.problems[0])


def read_file(path: Location, format_name: str | None, observations: Location | None = None) -> Document:
    return open_file(path, format_name, observations).document


def read_data(data: bytes, format_name: str | None) -> Document:
    document = read_document(data, format_name)
    if document.model:
        raise InputError(_ONLY_A_MODEL)
    return document


def read_document(data: bytes, format_name: str | None) -> Document:
    """Problems, or a model."""
    named = None if format_name is None else format_named(format_name)
    source = Source(unpacked(data))
    try:
        with collected_cautions() as cautions:
            document = named.read(source) if named else _recognised(source)
    except InputError as error:
        from .foreign import named_for_what_it_is

        raise named_for_what_it_is(source, "problem", error) from None
    return replace(document, notes=(*document.notes, *list(dict.fromkeys(cautions))[:_MOST_CAUTIONS]))


def _recognised(source: Source) -> Document:
    for format in FORMATS.values():
        if format.recognises(source):
            return format.read(source)
    try:
        return read_likeliest(source.words)
    except InputError as error:
        if looks_like_fst(source.text):
            return FORMATS["fst"].read(source)
        from .foreign import unmarked_file_error

        raise unmarked_file_error(source, error) from None
