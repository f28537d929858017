"""Averages over steps, and readings of memory."""

import statistics
import sys
from contextlib import suppress
from dataclasses import dataclass, field

import torch
from torch import nn

from graphscribe.utils.batching import Sums, means_of

MIB = 2**20


@dataclass
class Meter:
    """A stat may be absent from a step: each averages over its own count."""

    sums: Sums = field(default_factory=dict)
    losses: list[float] = field(default_factory=list)

    def add(self, sums: Sums) -> None:
        for name, (total, count) in sums.items():
            before = self.sums.get(name, (0.0, 0.0))
            self.sums[name] = before[0] + total, before[1] + count
        if "loss" in sums:
            self.losses.append(sums["loss"][0] / sums["loss"][1])

    def take(self) -> dict[str, float]:
        """The means, and the median of the steps' losses. The meter then starts afresh."""
        values = means_of(self.sums)
        if self.losses:
            values["loss_median"] = statistics.median(self.losses)
        self.sums, self.losses = {}, []
        return values


def model_size(model: nn.Module) -> dict[str, float]:
    tensors = [*model.parameters(), *model.buffers()]
    return {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "model_mib": sum(tensor.nbytes for tensor in tensors) / MIB,
    }


def memory(device: torch.device) -> dict[str, float]:
    """In MiB: this process's memory, as far as the system tells, and its GPU's."""
    sizes = {}
    if sys.platform != "win32":
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        sizes["peak_memory"] = peak * (1 if sys.platform == "darwin" else 1024)
        with suppress(OSError), open("/proc/self/statm", "rb", 0) as file:  # noqa: PTH123
            sizes["memory"] = int(file.read(200).split()[1]) * resource.getpagesize()
    if device.type == "cuda":
        stats = torch.cuda.memory_stats(device)
        for name in ("allocated", "reserved", "active"):
            sizes[f"cuda_{name}"] = stats[f"{name}_bytes.all.current"]
        free, total = torch.cuda.mem_get_info(device)
        sizes |= {"cuda_free": free, "cuda_used": total - free}
    return {f"{name}_mib": round(size / MIB, 1) for name, size in sizes.items()}
