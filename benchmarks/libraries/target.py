"""One hunt of one function of a library."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from hmm_verify.oracle import Case

TOP = 3


class Target(NamedTuple):
    package: str
    name: str
    decode: Callable[[Case], Any]
    keywords: dict[str, Any]


def target(package: str, name: str, decode: Callable[[Case], Any], **keywords: Any) -> Target:
    return Target(package, name, decode, keywords)


def for_each_task(
    package: str, name: str, decode: Callable[..., Any], tasks: list[str], **keywords: Any
) -> list[Target]:
    """For a decoder that takes the task as a second argument."""
    return [target(package, name, partial(decode, task=task), task=task, **keywords) for task in tasks]
