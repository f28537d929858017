"""The steps in which a graph is written. Training, scoring and sampling all follow this plan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from easydict import EasyDict

UNBOUNDED = 2**40
MAX_OFFSET = 128  # Relative rows tell this many offsets apart when no window bounds them.


class Plan(NamedTuple):
    """At step t (a multiple of `stride`), nodes t..t+block-1 are linked to the ones before."""

    block: int
    stride: int
    max_nodes: int
    window: int  # 0 for the whole prefix
    relative: bool
    learned_stop: bool

    @classmethod
    def from_config(cls, model: EasyDict, sizes: Sequence[int]) -> "Plan":
        if model.max_num_nodes:
            max_nodes = model.max_num_nodes
        elif model.learned_stop:
            max_nodes = 2 * max(sizes)  # Where a sample that has not stopped is cut off
        else:
            max_nodes = UNBOUNDED if model.relative_rows else max(sizes)
        return cls(
            model.get("block_size", 1),
            model.get("sample_stride", 1),
            max_nodes,
            model.context_window or 0,
            model.relative_rows,
            model.learned_stop,
        )

    @property
    def row_width(self) -> int:
        """Length of a node's input row."""
        if not self.relative:
            return self.max_nodes
        return self.window + self.block - 1 if self.window else MAX_OFFSET

    @property
    def last_step(self) -> int:
        """The first step whose block reaches `max_nodes`. It keeps the whole block."""
        return max(0, -(-(self.max_nodes - self.block) // self.stride)) * self.stride

    def step_of(self, nodes: np.ndarray) -> np.ndarray:
        """The step that settles each node's links to earlier nodes."""
        return np.minimum(nodes // self.stride * self.stride, self.last_step)

    def kept_rows(self, steps: np.ndarray) -> np.ndarray:
        """How many of the block's nodes each step settles."""
        return np.where(steps == self.last_step, self.max_nodes - steps, self.stride)

    def steps(self, num_nodes: int) -> np.ndarray:
        """The sampler's steps for a graph of this size, the one that stops it included."""
        last_asked = num_nodes if self.learned_stop else num_nodes - 1
        return np.arange(0, min(last_asked, self.last_step) + 1, self.stride)

    def whole_blocks(self, num_nodes: int) -> np.ndarray:
        """The steps of the original's loss. A graph smaller than a block still gets one."""
        return np.arange(0, max(0, num_nodes - self.block) + 1, self.stride)
