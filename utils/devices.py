"""Where a run computes."""

import logging

import torch
from easydict import EasyDict

from graphscribe.config.errors import InputError

log = logging.getLogger(__name__)


def choose_devices(config: EasyDict, most: int | None = None) -> list[torch.device]:
    """The GPUs that share a batch, `device` first, or else the CPU alone."""
    if not config.use_gpu or config.device == "cpu":
        return [torch.device("cpu")]
    if not torch.cuda.is_available():
        log.info("device is %s, but there is no GPU: running on the CPU", config.device)
        return [torch.device("cpu")]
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
