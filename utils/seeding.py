"""Independent random streams, each a pure function of the seed and a position."""

import hashlib
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch


class Stream(IntEnum):
    SPLIT = 1
    SHUFFLE = 2
    VISIT = 3
    SAMPLE = 4
    BASELINE = 5
    EVALUATE = 6
    FAMILY = 7
    SURVEY = 8


def stream(seed: int, purpose: Stream, *position: int) -> np.random.Generator:
    """Keyed by position rather than by history, so that workers and resumed runs agree."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *position)))


def seed_step(seed: int, update: int, rank: int, devices: Sequence["torch.device"]) -> None:
    """Give torch's generators the stream of this step, for dropout."""
    import torch

    def own(place: int) -> int:  # Far quicker than a SeedSequence
        return int.from_bytes(
            hashlib.sha256(f"{seed} {update} {rank} {place}".encode()).digest()[:7]
        )

    torch.default_generator.manual_seed(own(-1))
    for place, device in enumerate(devices):
        if device.type == "cuda":
            torch.cuda.default_generators[device.index].manual_seed(own(place))
