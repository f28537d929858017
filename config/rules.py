"""What no single key can check: defaults that follow other keys, conflicts, and idle keys."""

import os
import re
from collections.abc import Iterator

from easydict import EasyDict

from graphscribe.config import model_rules
from graphscribe.config.launch import launched
from graphscribe.config.period import Period
from graphscribe.config.schema import DRAWN_DATA_SETS, ORIGINAL_DATA_SETS

# Each period, and the original's key that it replaces.
PERIODS = {
    "log_every": ("display_iter", "step"),
    "valid_every": ("valid_epoch", "epoch"),
    "snapshot_every": ("snapshot_epoch", "epoch"),
    "sample_every": ("sample_epoch", "epoch"),
}


def fill_in(config: EasyDict) -> None:
    for section, key in [
        (config, "exp_dir"),
        (config, "run_dir"),
        (config.dataset, "data_path"),
        (config.train, "resume_dir"),
        (config.train, "pretrained"),
        (config.test, "test_model_dir"),
    ]:
        # Path.expanduser would raise for an unknown user. This leaves a path that is not found.
        section[key] = section[key] and os.path.expanduser(section[key])  # noqa: PTH111
    if config.dataset.split is None:
        original = config.dataset.name in ORIGINAL_DATA_SETS
        config.dataset.split = "original" if original else "shuffled"
    if config.train.processes is None and launched().size > 1:
        config.train.processes = launched().size


def even_chunks(config: EasyDict) -> list[int]:
    """The whole batch, as each device's part. A device counts even where another stands in."""
    return [config.train.batch_size] * (config.train.processes or len(config.gpus or [0]))


def left_to_data(config: EasyDict) -> list[str]:
    """The keys that a training will fill in, and that therefore agree with any run's."""
    values = {
        "dataset.node_order": config.dataset.node_order,
        **{
            f"model.{key}": config.model.get(key, 0)
            for key in ("closing", "scan_from", "window", "far_links")
        },
        "train.batch_size": config.train.batch_size,
    }
    scans = config.model.name == "EdgeScan"
    return [key for key, value in values.items() if scans and value in (None, "auto")]


def conflicts(config: EasyDict) -> Iterator[str]:
    train = config.train
    if not re.fullmatch(r"cpu|cuda(:\d+)?", config.device):
        yield f"device must be cpu, cuda or cuda:N, not {config.device!r}"
    if config.gpus and len(set(config.gpus)) < len(config.gpus):
        yield f"gpus lists a GPU twice: {config.gpus}"
    if train.chunk_sizes is not None and not train.batch_size:
        yield "train.chunk_sizes needs train.batch_size"
    elif train.chunk_sizes is not None and sum(train.chunk_sizes) != sum(even_chunks(config)):
        yield (
            f"train.chunk_sizes sums to {sum(train.chunk_sizes)}, but the whole batch "
            "(train.batch_size for each of gpus, or of train.processes) is "
            f"{sum(even_chunks(config))}"
        )
    if train.is_resume and not (train.resume_dir or config.run_dir):
        yield "train.is_resume needs train.resume_dir, the run folder to continue"
    if train.auto_resume and not config.run_dir:
        yield "train.auto_resume needs run_dir, the run folder to look in"
    if not (train.max_epoch or train.max_steps or train.max_minutes):
        yield "train.max_epoch is null, so train.max_steps or train.max_minutes must end the run"
    if len(train.profile_steps) > 2 or train.profile_steps != sorted(train.profile_steps):
        yield f"train.profile_steps must be [first, last], not {train.profile_steps}"
    if len(nodes := config.dataset.ego_nodes) != 2 or nodes[0] > nodes[1]:
        yield f"dataset.ego_nodes must be [least, greatest], not {nodes}"
    if config.dataset.node_order == "auto" and config.model.name != "EdgeScan":
        yield f"dataset.node_order=auto is for EdgeScan; name an order for {config.model.name}"
    yield from model_rules.conflicts(config)


def idle_keys(config: EasyDict) -> Iterator[str]:
    """Keys that the other settings leave without effect."""
    if config.dataset.split != "original":
        yield "dataset.dev_ratio"
    if config.dataset.split in ("shuffled", "given"):
        yield "dataset.train_ratio"
    if config.dataset.split == "original":
        yield "dataset.split_seed"
    if config.dataset.name != "ego":
        yield from ("dataset.ego_radius", "dataset.ego_nodes")
    if config.dataset.name not in DRAWN_DATA_SETS or config.dataset.split == "given":
        yield from ("dataset.num_graphs", "dataset.data_seed")
    yield from model_rules.idle_keys(config)
    yield "train.beta2" if config.train.optimizer == "SGD" else "train.momentum"
    if not config.train.is_resume:
        yield from ("train.resume_dir", "train.resume_model")
    if config.train.lr_schedule == "cosine":
        yield from ("train.lr_decay", "train.lr_decay_epoch")
    for period, (replaced, _) in PERIODS.items():
        if config.train[period]:
            yield f"train.{replaced}"


def period_of(train: EasyDict, key: str) -> Period:
    """For a key of PERIODS. Sample sheets follow the snapshots unless they have their own."""
    replaced, unit = PERIODS[key]
    if train[key]:
        return Period.parse(train[key])
    return Period(train[replaced], unit) if train[replaced] else period_of(train, "snapshot_every")
