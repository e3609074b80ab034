"""The random numbers of a learner."""

import random


def generator(seed: int, played: int) -> random.Random:
    """A round's own random numbers, so that asking an immutable learner twice gives the same answer."""
    return random.Random(f"{seed} {played}")
