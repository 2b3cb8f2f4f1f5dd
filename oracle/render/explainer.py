"""How `explain` shows a question."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..judging.finding import Finding
from ..judging.window import Display


class Explainer(NamedTuple):
    """`explain` takes the question and what that solved. The others render what it returns."""

    explain: Callable[[Any, Any, Finding | None, Display], Any]
    text: Callable[[Any], str]
    members: Callable[[Any], dict[str, Any]]
    picture: Callable[[Any], str]
