"""Independent random streams, each a pure function of the seed and a position."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    SPLIT = 1
    SHUFFLE = 2
    VISIT = 3
    SAMPLE = 4
    BASELINE = 5


def stream(seed: int, purpose: Stream, *position: int) -> np.random.Generator:
    """Keyed by position rather than by history, so that workers and resumed runs agree."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *position)))
