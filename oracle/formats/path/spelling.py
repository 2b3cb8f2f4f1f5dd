"""A named path as one line of text, such that reading the line gives the path back whatever the names are.

Names may hold spaces, or be run together, so a line can split into names in several ways. Only a split with one name
for each step counts. If there are two, the line is refused: no reader may look at which path is better.
"""

import itertools
import json
import re

from ...base.wording import printable
from ...model.checked import CheckedProblem, label_texts
from ..json_values import json_list
from ..readings import Ambiguous

SPACES = re.compile(r"\s++|\Z")
NOTHING = re.compile("")
_MOST_OPEN_SPLITS = 64  # at one place in a text; more are taken as ambiguity, so that the work stays linear
_TWO_WAYS = 'it splits into the names of states in more than one way; print a JSON list, such as ["a", "b c"]'


def bare_labels(problem: CheckedProblem, base: int = 0) -> list[str]:
    """The states' labels as they are read back: without outer spaces. They are distinct, and one may be empty."""
    return [label.strip() for label in label_texts(problem, base)]


def write_path(path: list[int], problem: CheckedProblem, base: int, between: str) -> str:
    """The labels with `between` between them; or a JSON list of them, if that text would not read back as the path."""
    labels = label_texts(problem, base)
    names = [labels[state] for state in path]
    plain = between.join(names)
    try:
        reads_back = not problem.states or read_path(plain, problem, between) == path
    except Ambiguous:
        reads_back = False
    return plain if reads_back else json.dumps(names, ensure_ascii=False)


def read_path(text: str, problem: CheckedProblem, between: str) -> list[int] | None:
    """The inverse of `write_path` for named states. None if the text is not one name for each step."""
    labels, text = bare_labels(problem), text.strip()
    if path := listed_path(text, problem):
        return path
    return split_names(text, labels, problem.n_steps, SPACES if between else NOTHING)


def only_names(text: str, problem: CheckedProblem) -> list[int] | None:
    """The same for a line that may have been wrapped, even inside a name, or whose names may be run together."""
    labels, words = bare_labels(problem), text.split()
    path = read_path(text, problem, between=" ")
    if path is None and any(" " in label for label in labels):
        path = split_names(" ".join(words), [" ".join(label.split()) for label in labels], problem.n_steps, SPACES)
    if path is None and may_be_joined(words, labels):
        path = split_names("".join(words), labels, problem.n_steps, NOTHING)
    return path


def may_be_joined(words: list[str], labels: list[str]) -> bool:
    """Longer names may be split only in one word; across words, "H A H" would turn into "H AH"."""
    return len(words) == 1 or max(map(len, labels)) == 1


def listed_path(text: str, problem: CheckedProblem) -> list[int] | None:
    """The path, if the text is a JSON list with a name for each step."""
    names = json_list(text) if text.startswith('["') else None
    if not names or len(names) != problem.n_steps or not all(isinstance(name, str) for name in names):
        return None
    return _looked_up([printable(name).strip() for name in names], bare_labels(problem))


def split_names(text: str, labels: list[str], count: int, gap: re.Pattern[str]) -> list[int] | None:
    """The one way to read the text as `count` labels, each followed by `gap`, as indices into `labels`.

    None if there is no way. Raises Ambiguous if there are several.
    """
    if gap is SPACES and not any(" " in label for label in labels):
        words = text.split()
        return _looked_up(words, labels) if len(words) == count else None
    if gap is NOTHING and len(text) > count * max(map(len, labels)):
        return None
    if (gap is SPACES or gap is NOTHING) and _never_a_choice(labels, " " if gap is SPACES else ""):
        # The last branch takes whatever is no label, so that the look-up fails.
        found = re.findall(rf"({'|'.join(map(re.escape, labels))})(?:{gap.pattern})|.+", text, re.S)
        return _looked_up(found, labels) if len(found) == count else None
    return _only_split(text, labels, count, gap)


def _never_a_choice(labels: list[str], between: str) -> bool:
    """Whether no label is empty or is the start of another, so that at most one fits at any place."""
    ordered = sorted(label + between for label in labels)
    return all(labels) and not any(later.startswith(earlier) for earlier, later in itertools.pairwise(ordered))


def _only_split(text: str, labels: list[str], count: int, gap: re.Pattern[str]) -> list[int] | None:
    moves = _moves(text, labels, count, gap)
    end = len(text)

    # The fewest and the most names that the text from each place onwards can be split into.
    spans = {end: (0, 0)}
    for place in reversed(moves):
        if onwards := [spans[stop] for _, stop in moves[place] if stop in spans]:
            spans[place] = min(fewest for fewest, _ in onwards) + 1, max(most for _, most in onwards) + 1

    # arrivals[place][left] lists the moves that reach the place with `left` names still to be read.
    arrivals: dict[int, dict[int, list[tuple[int, int]]]] = {0: {count: []}}
    for place in moves:
        if len(arrivals.get(place, ())) > _MOST_OPEN_SPLITS:
            raise Ambiguous(_TWO_WAYS)
        for left in arrivals.get(place, ()):
            for index, stop in moves[place]:
                if stop in spans and spans[stop][0] <= left - 1 <= spans[stop][1]:
                    arrivals.setdefault(stop, {}).setdefault(left - 1, []).append((index, place))
    if 0 not in arrivals.get(end, ()):
        return None

    backwards, place = [], end
    for left in range(count):
        if len(arrivals[place][left]) > 1:
            raise Ambiguous(_TWO_WAYS)
        index, place = arrivals[place][left][0]
        backwards.append(index)
    return backwards[::-1]


def _moves(text: str, labels: list[str], count: int, gap: re.Pattern[str]) -> dict[int, list[tuple[int, int]]]:
    """For each place that under `count` names lead to, in order: the labels there, and where the next would start."""
    by_length: dict[int, dict[str, list[int]]] = {}
    for index, label in enumerate(labels):
        if label:
            by_length.setdefault(len(label), {}).setdefault(label, []).append(index)
    moves: dict[int, list[tuple[int, int]]] = {}
    fewest_before = {0: 0}
    for place in range(len(text)):
        if not fewest_before:
            break
        before = fewest_before.pop(place, count)
        if before == count:
            continue
        moves[place] = []
        for length, indices in by_length.items():
            for index in indices.get(text[place : place + length], ()):
                if following := gap.match(text, place + length):
                    stop = following.end()
                    moves[place].append((index, stop))
                    fewest_before[stop] = min(before + 1, fewest_before.get(stop, count))
    return moves


def _looked_up(names: list[str], labels: list[str]) -> list[int] | None:
    indices = {label: index for index, label in enumerate(labels)}
    return [indices[name] for name in names] if indices.keys() >= set(names) else None
