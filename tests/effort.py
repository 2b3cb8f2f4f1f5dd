"""How much a run tries. The usual one takes a sample, to stay quick, and one with THOROUGH=1 takes everything."""

import os

import pytest

IS_THOROUGH = "THOROUGH" in os.environ

long_run = pytest.mark.skipif(not IS_THOROUGH, reason="a long run: set THOROUGH=1")


def sample(seeds):
    """The first quarter. They are consecutive, as tests pick a variant by a seed's remainder."""
    return seeds if IS_THOROUGH else seeds[: len(seeds) // 4]


def if_thorough(*cases):
    return cases if IS_THOROUGH else ()
