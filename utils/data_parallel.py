"""DataParallel for packed graph batches, which cannot be sliced like tensors."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from graphscribe.utils.batching import Loss, add_losses

Item = TypeVar("Item")


def cut_into_chunks(items: Sequence[Item], chunk_sizes: Sequence[int]) -> list[Sequence[Item]]:
    """Cut a batch before it is collated. A short one is cut in the same proportions."""
    ends = -(-np.cumsum(chunk_sizes) * len(items) // sum(chunk_sizes))
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def to_device(batch: Any, device: torch.device) -> Any:
    """Move a tensor, or NamedTuples of them."""
    if isinstance(batch, Tensor):
        return batch.to(device, non_blocking=True)
    if isinstance(batch, tuple):
        return type(batch)(*(to_device(part, device) for part in batch))
    return batch


class ChunkedDataParallel(nn.DataParallel):
    """Takes one collated batch per chunk (None for an empty one), and adds up their losses.

    Chunk i runs on device i. Where there are fewer devices than chunks, as on the CPU, they take
    turns, and the result is the same.
    """

    def __init__(self, module: nn.Module, devices: Sequence[torch.device]) -> None:
        if devices[0].type == "cuda":
            super().__init__(module.to(devices[0]), list(devices))
        else:  # nn.DataParallel would claim any GPU that it finds.
            nn.Module.__init__(self)
            self.module, self.device_ids = module.to(devices[0]), []
        self.devices = list(devices)

    def forward(self, chunks: Sequence[Any]) -> Loss:
        losses: list[Loss] = []
        for first in range(0, len(chunks), len(self.devices)):
            turn = zip(chunks[first:], self.devices, strict=False)
            losses += self._run({at: to_device(c, at) for c, at in turn if c is not None})
        return add_losses(losses)

    def _run(self, chunks: dict[torch.device, Any]) -> list[Loss]:
        if not chunks.keys() - {self.devices[0]}:
            return [self.module(chunk) for chunk in chunks.values()]
        replicas = dict(zip(self.devices, self.replicate(self.module, self.devices), strict=True))
        return nn.parallel.parallel_apply(
            [replicas[device] for device in chunks],
            [(chunk,) for chunk in chunks.values()],
            devices=list(chunks),
        )
