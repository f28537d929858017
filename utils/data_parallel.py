"""DataParallel for packed graph batches, which cannot be sliced like tensors."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from graphscribe.utils.batching import Loss, add_losses
from graphscribe.utils.distributed import World
from graphscribe.utils.profiling import named

Item = TypeVar("Item")


def cut_into_chunks(items: Sequence[Item], chunk_sizes: Sequence[int]) -> list[Sequence[Item]]:
    """Cut a batch before it is collated. A short one is cut in the same proportions."""
    ends = -(-np.cumsum(chunk_sizes) * len(items) // sum(chunk_sizes))
    return [items[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def to_device(batch: Any, device: torch.device | str) -> Any:
    """Move a tensor, or NamedTuples of them. Batches are made on the CPU."""
    if torch.device(device).type == "cpu":
        return batch
    if isinstance(batch, Tensor):
        return batch.to(device, non_blocking=True)
    if isinstance(batch, tuple):
        return type(batch)(*(to_device(part, device) for part in batch))
    return batch


class _Autocast(nn.Module):
    """Autocast is per thread, so it has to be inside what DataParallel's threads call."""

    def __init__(self, module: nn.Module, device: torch.device, precision: str) -> None:
        super().__init__()
        self.module, self.kind, self.dtype = module, device.type, getattr(torch, precision)

    def forward(self, batch: Any) -> Loss:
        with torch.autocast(self.kind, self.dtype):
            return self.module(batch)


class ChunkedDataParallel(nn.DataParallel):
    """Takes one collated batch per chunk (None for an empty one), and adds up their losses.

    Chunk i runs on device i. Where there are fewer devices than chunks, as on the CPU, they take
    turns, and the result is the same.
    """

    def __init__(
        self, module: nn.Module, devices: Sequence[torch.device], precision: str = "float32"
    ) -> None:
        if precision != "float32":
            module = _Autocast(module, devices[0], precision)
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


class _Anchored(nn.Module):
    """Ties every parameter to the loss, with no weight.

    DistributedDataParallel waits for each gradient from each process, even from one that a short
    batch has left without a graph.
    """

    def __init__(self, parallel: ChunkedDataParallel) -> None:
        super().__init__()
        self.parallel = parallel

    def forward(self, chunks: Sequence[Any]) -> Loss:
        zero = torch.cat([parameter.flatten()[:0] for parameter in self.parameters()]).sum()
        anchor = Loss(zero, zero.detach(), {})
        return add_losses([anchor, self.parallel(chunks)]) if chunks else anchor


class Gradients:
    """Forward and backward passes of one batch, in one process or in all of torchrun's."""

    def __init__(self, parallel: ChunkedDataParallel, world: World) -> None:
        self.world = world
        self.network: nn.Module = parallel
        self.no_sync: Callable[[], Any] = nullcontext
        if world.size > 1:
            shared = nn.parallel.DistributedDataParallel(
                _Anchored(parallel), broadcast_buffers=False
            )
            self.network, self.no_sync = shared, shared.no_sync

    def accumulate(
        self, passes: Sequence[Sequence[Any]], scale: Callable[[Tensor], Tensor]
    ) -> Loss:
        """The whole batch's loss. The gradients are of its sum, averaged over the processes."""
        losses = []
        for number, chunks in enumerate(passes or [[]], 1):
            with self.no_sync() if number < len(passes) else nullcontext():
                with named("forward"):
                    loss = self.network(chunks)
                with named("backward"):
                    scale(loss.total).backward()
            losses.append(loss.detach())
        return over_processes(losses, self.world)


def over_processes(losses: Sequence[Loss], world: World) -> Loss:
    """The sum of every process's losses."""
    if world.size == 1:
        return add_losses(losses)
    return add_losses([Loss.of(s) for own in world.gather([x.sums() for x in losses]) for s in own])
