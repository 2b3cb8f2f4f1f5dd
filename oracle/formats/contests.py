"""The contests that are known by name. Their files are only numbers, so each tries to read the whole of a file."""

from dataclasses import replace

from ..base.errors import InputError
from ..base.wording import quoted
from .format import Document
from .laid_out import LaidOut
from .layout import parse_layout
from .row_sums import row_sum_warning
from .tokens import Tokens, Words

# Weather (HDU 4711). The walk starts in state 0 one step before the first observation.
WEATHER = "cases T K M observations transition emission; start=first-row tie=lex-min K<=100 M<=100 T<=1000"
# Girl Friend II (HDU 2834). It passes any path "close enough" and gives no figure.
GIRLFRIEND = (
    "K M start transition emission T observations; base=1 percent tolerance=1e-6 normalized possible K<=50 M<=50 T<=50"
)
# Weather Forecast, which also promises that no weight is 0.
FORECAST = "K emission transition start observation-line; base=1 until=0 normalized K<=100 T<=100"

CONTESTS = [
    LaidOut(parse_layout(WEATHER), "weather"),
    LaidOut(parse_layout(GIRLFRIEND), "girlfriend", between_written_cases="\n"),
    LaidOut(parse_layout(FORECAST), "forecast", between_written_cases="\n", between_cases="\n", positive=True),
]


def read_likeliest(words: Words) -> Document:
    """Refuses a file that two contests read equally well."""
    tokens = {contest.name: Tokens(words) for contest in CONTESTS}
    whole: dict[str, Document] = {}
    errors: dict[str, InputError] = {}
    for contest in CONTESTS:
        try:
            whole[contest.name] = contest.read_tokens(tokens[contest.name])
        except InputError as error:
            errors[contest.name] = error
    likely = [name for name, document in whole.items() if not any(map(row_sum_warning, document.problems))]
    if len(likely) == 1:
        return whole[likely[0]]
    if len(whole) > 1:
        raise InputError(f"it can be read as {' and as '.join(likely or whole)}; name one with --format")
    # A damaged file of one format can parse by chance as another. Such a reading has odd rows and odd line breaks.
    usual = _by_first_lines(*words.first_lines())
    for name, document in whole.items():
        if usual in (name, None):
            return replace(document, notes=(f"assumed that it is in the format {name}; --format names another",))
    # A file shows a sign of a format if it has the sizes where they belong, or a row that sums to 1.
    progress = {name: (tokens[name].rows_summing_to_one, tokens[name].position) for name in errors}
    nearest = usual or max(errors, key=progress.__getitem__)
    n_rows, n_tokens = progress[nearest]
    if not n_rows and not (usual and n_tokens > 1):
        found = f"line {words.line_of(0)}: found {quoted(words.tokens[0])}"
        raise InputError(f"{found}, and no format that can be recognised; name one, or give a layout, with --format")
    raise InputError(f"{errors[nearest]} (read as {nearest}, which it begins like; --format names another)")


def _by_first_lines(first: list[str], second: list[str] | None = None) -> str | None:
    """The contest whose files usually begin with lines like these."""
    if len(first) == 2:
        return "girlfriend"
    if len(first) == 1 and second and len(second) >= 3 and all(map(str.isdigit, second)):
        return "weather" if len(second) == 3 else None
    return "forecast" if first == [str(len(second or ()))] else None
