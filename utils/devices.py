"""Where a run computes."""

import logging
from collections.abc import Sequence

import torch
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.launch import launched

log = logging.getLogger(__name__)


def choose_devices(config: EasyDict, most: int | None = None) -> list[torch.device]:
    """The GPUs that share a batch, `device` first, or else the CPU alone.

    Under torchrun each process of a machine takes one GPU: from `gpus`, or else counting from 0.
    """
    if not config.use_gpu or config.device == "cpu":
        return [torch.device("cpu")]
    if not torch.cuda.is_available():
        log.info("found no GPU: running on the CPU")
        return [torch.device("cpu")]
    if launched().size > 1:
        return [_own_gpu(config.gpus or range(torch.cuda.device_count()))]
    first = torch.device(config.device).index or 0
    indices = sorted(config.gpus or [first], key=lambda index: index != first)[:most]
    if config.device != "cuda" and first not in indices:
        log.warning(
            "device %s is not among gpus %s, which is what counts", config.device, config.gpus
        )
    if max(indices) >= (count := torch.cuda.device_count()):
        key = "gpus" if config.gpus else "device"
        raise InputError(f"{key}: there is no GPU {max(indices)}; this machine has {count}")
    return [torch.device("cuda", index) for index in indices]


def _own_gpu(gpus: Sequence[int]) -> torch.device:
    rank = launched().local_rank
    if rank >= len(gpus) or gpus[rank] >= torch.cuda.device_count():
        raise InputError(
            f"gpus: torchrun's process {rank} has no GPU of its own among {list(gpus)}; start "
            "fewer processes, or set device=cpu"
        )
    torch.cuda.set_device(gpus[rank])
    return torch.device("cuda", gpus[rank])
