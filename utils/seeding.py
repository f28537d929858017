"""Independent random streams, each a pure function of the seed and a position."""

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
    DROPOUT = 6


def stream(seed: int, purpose: Stream, *position: int) -> np.random.Generator:
    """Keyed by position rather than by history, so that workers and resumed runs agree."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *position)))


def seed_step(seed: int, update: int, rank: int, devices: Sequence["torch.device"]) -> None:
    """Give torch's generators the stream of this step, for dropout."""
    import torch

    sequence = np.random.SeedSequence(seed, spawn_key=(Stream.DROPOUT, update, rank))
    host, *others = sequence.generate_state(1 + len(devices)).tolist()
    torch.default_generator.manual_seed(host)
    for device, own in zip(devices, others, strict=True):
        if device.type == "cuda":
            torch.cuda.default_generators[device.index].manual_seed(own)
