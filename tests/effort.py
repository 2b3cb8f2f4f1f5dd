"""How many of its seeded problems a test tries. The usual run takes a sample, and tools/thorough.sh takes them all."""

import os

IS_THOROUGH = "THOROUGH" in os.environ


def sample(seeds):
    """The first quarter. They are consecutive, as tests pick a variant by a seed's remainder."""
    return seeds if IS_THOROUGH else seeds[: len(seeds) // 4]
