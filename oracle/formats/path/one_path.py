"""One path as a solver prints it. Only known wrappers are dropped, and the index base is never guessed."""

import ast
import re

import numpy as np

from ...base.numerals import whole_number
from ...base.wording import printable, quoted
from ...model.checked import CheckedProblem
from .answer import NO_PATH_ANSWER, PathAnswer, unreadable
from .spelling import NOTHING, SPACES, Ambiguous, bare_labels, read_path, split_names

R_INDEX = re.compile(r"\s*\[([0-9]{1,9})\]\s+(?=[^\s\[\],][^\[\]]*$)")
_WRAPPER = re.compile(
    r"\b(?:(?:np|numpy|torch|jnp)\.)?(?:[Aa]rray|tensor|u?int(?:8|16|32|64|p)|float(?:16|32|64)|str_|deque)(?=\()"
    r"|\btf\.Tensor(?=\()|,\s*shape=\([0-9, ]*\)(?=[,)])"
    r"|<tf\.Tensor: shape=\([0-9, ]*\), dtype=\w+, numpy=|(?<=\))>"
    r"|,\s*(?:dtype|device|weak_type)=[\w.'\"<>:|]+(?=[,)])"
)
_SEPARATOR = r"(?>[\s,;\[\]()]|--?>|=>|→)"
SEPARATORS = re.compile(rf"{_SEPARATOR}++|\Z")
QUOTED = r"""  "(?>[^"\\\n]|\\.)*+" | '(?>[^'\\\n]|\\.)*+'  """
_ALL_QUOTED = re.compile(rf"{_SEPARATOR}*+(?>(?x:{QUOTED}){_SEPARATOR}*+)++")
_ELLIPSIS = "the path is cut short by '...'; print all of it, as with print(*path) or print(path.tolist())"


def only_names(text: str, problem: CheckedProblem, base: int) -> PathAnswer | None:
    """The answer, if the text is a name for each step and nothing else."""
    if not problem.states:
        return None
    labels, words = bare_labels(problem), text.split()
    try:
        path = read_path(text, problem, between=" ")
        if path is None and any(" " in label for label in labels):  # a line may have been wrapped inside a name
            respaced = [" ".join(label.split()) for label in labels]
            path = split_names(" ".join(words), respaced, problem.n_steps, SPACES)
        if path is None and _may_be_joined(words, labels):
            path = split_names("".join(words), labels, problem.n_steps, NOTHING)
    except Ambiguous as reason:
        return unreadable(str(reason))
    return None if path is None else PathAnswer(np.array(path, np.int64), base, named=True)


def _may_be_joined(words: list[str], labels: list[str]) -> bool:
    """Longer names may be split only in one word; across words, "H A H" would turn into "H AH"."""
    return len(words) == 1 or max(map(len, labels)) == 1


def is_only_wrapping(text: str) -> bool:
    return not _tokens(text, labels=[], n_steps=0)


def answer_from_text(text: str, problem: CheckedProblem, base: int, force_indices: bool) -> PathAnswer:
    if text.strip() == problem.policy.no_path:
        return NO_PATH_ANSWER
    if not force_indices and (answer := only_names(text, problem, base)):
        return answer
    labels = bare_labels(problem) if problem.states and not force_indices else []
    try:
        tokens = _tokens(text, labels, problem.n_steps)
    except Ambiguous as reason:
        return unreadable(str(reason))
    return from_tokens(tokens, problem, base, force_indices)


def _tokens(text: str, labels: list[str], n_steps: int) -> list[str]:
    """What is left of a text without its wrappers, separators and quotes."""
    known = set(labels)
    if R_INDEX.match(text.strip().partition("\n")[0]):
        text = "\n".join(line[match.end() :] if (match := R_INDEX.match(line)) else line for line in text.split("\n"))
    # A name may itself hold spaces or brackets, so such names are looked for first.
    odd = sorted((label for label in labels if re.search(rf"{_SEPARATOR}|['\"]", label)), key=len, reverse=True)
    if odd and _ALL_QUOTED.fullmatch(_WRAPPER.sub(" ", text)):
        odd = []  # any bracket outside the quotes belongs to the list
    names = "".join(_name_pattern(label) + "|" for label in odd)
    pattern = rf"""({names}(?x:{QUOTED}))|{_WRAPPER.pattern}|{_SEPARATOR}|((?>(?!{_SEPARATOR}).)++)"""
    tokens = [_unquoted(name, known) if name else word for name, word in re.findall(pattern, text) if name or word]
    if odd:  # The longest name was taken at each place. This raises if another choice would fit too.
        inside = re.sub(rf"\A{_SEPARATOR}++", "", _WRAPPER.sub(" ", text))
        split_names(inside, labels, n_steps, SEPARATORS)
    if labels and not known.issuperset(tokens) and _may_be_joined(tokens, labels):
        return _split_joined("".join(tokens), labels, n_steps) or tokens
    return tokens


def _name_pattern(label: str) -> str:
    """A name that is one separator, as in dot-bracket notation, is never dropped. Others must be followed by one."""
    if re.fullmatch(_SEPARATOR, label):
        return re.escape(label)
    return rf"{re.escape(label)}(?={_SEPARATOR}|$)"


def _split_joined(text: str, labels: list[str], n_steps: int) -> list[str] | None:
    """Names run together, as Rosalind wants them. Digits are split only if that gives one for each step."""
    if path := split_names(text, labels, n_steps, NOTHING):
        return [labels[state] for state in path]
    # It is no path, but a count of its names makes the better message.
    names = re.findall("|".join(map(re.escape, sorted(labels, key=len, reverse=True))), text)
    whole = sum(map(len, names)) == len(text) and all(names)
    return names if whole and not text.isdigit() else None


def _unquoted(token: str, labels: set[str]) -> str:
    if token in labels:
        return token
    if not re.fullmatch(r"""(?>[^\\\0]|\\[\\'"ntr]|\\x\w\w|\\u\w{4}|\\U\w{8})*+""", token) or "\\" not in token:
        return token[1:-1]
    try:
        value: str = ast.literal_eval(token)
        return value.encode("utf-16", "surrogatepass").decode("utf-16")  # JSON splits an emoji in two
    except (ValueError, SyntaxError):
        return token


def _as_integer(token: str) -> str:
    """1.0 as 1, for states whose names are numbers."""
    number = whole_number(token) if "." in token else None
    return token if number is None else str(number)


def from_tokens(tokens: list[str], problem: CheckedProblem, base: int, force_indices: bool) -> PathAnswer:
    """Tokens are names if every one is a name, else indices."""
    distinct = dict.fromkeys(tokens)
    states: dict[str, int | None] = {}
    if problem.states and not force_indices:
        indices = {label: index for index, label in enumerate(bare_labels(problem))}
        states = {token: indices.get(printable(token).strip(), indices.get(_as_integer(token))) for token in distinct}
        if None not in states.values():
            return PathAnswer(np.array([states[token] for token in tokens], np.int64), base, named=True)
    if "..." in distinct or "…" in distinct:
        return unreadable(_ELLIPSIS)
    numbers = {token: whole_number(token) for token in distinct}
    if None in numbers.values():
        neither = (token for token in distinct if numbers[token] is None and states.get(token) is None)
        if (junk := next(neither, None)) is None:
            return unreadable("it mixes the names of states with their numbers")
        return unreadable(f"step {tokens.index(junk)} has {quoted(junk)}, which is no state")
    return PathAnswer(np.array([numbers[token] for token in tokens], np.int64) - base, base)
