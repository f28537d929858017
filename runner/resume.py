"""Where a training writes, which snapshot it starts from, and what it needs to go on."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import torch
from easydict import EasyDict
from torch import nn

from graphscribe.config.errors import InputError
from graphscribe.config.loader import flatten, to_plain
from graphscribe.config.model_keys import SAMPLING_KEYS
from graphscribe.config.rules import left_to_data
from graphscribe.runner.run_folder import RunFolder, portable
from graphscribe.runner.state import TrainState
from graphscribe.utils.graph import Graph
from graphscribe.utils.packed import sizes_of
from graphscribe.utils.snapshot import Snapshot, is_original, load_snapshot, loadable, misfits

if TYPE_CHECKING:
    from graphscribe.runner.base import Runner

log = logging.getLogger(__name__)

# Weights can fit and still mean something else once one of these has changed.
_FIXED = ("model.", "dataset.node_order")
_FREE = (
    *(f"model.{key}" for key in SAMPLING_KEYS),
    "model.loss",
    "model.num_canonical_order",
    "model.dropout",
    "model.num_valid_prefixes",
)


class Start(NamedTuple):
    folder: RunFolder
    path: Path | None = None
    snapshot: Snapshot | None = None


def find_start(config: EasyDict) -> Start:
    train, folder = config.train, RunFolder.named_by(config)
    if train.auto_resume and folder.snapshots():
        path = folder.snapshot("last")
    elif train.is_resume:
        earlier = RunFolder(Path(train.resume_dir or config.run_dir))
        path = earlier.path / train.resume_model if train.resume_model else earlier.snapshot("last")
        if not config.run_dir or folder.path.resolve() == earlier.path.resolve():
            folder = earlier
        else:
            _require_unused(folder)
    else:
        _require_unused(folder)
        return Start(folder)
    snapshot = load_snapshot(path)
    require_same_model(config, snapshot, path)
    return Start(folder, path, snapshot)


def _require_unused(folder: RunFolder) -> None:
    if folder.snapshots():
        raise InputError(
            f"{folder.path}: already holds a run; choose another run_dir, or continue this one "
            "with train.auto_resume=true"
        )


def require_same_model(config: EasyDict, snapshot: Snapshot, path: Path) -> None:
    ours, free = flatten(config), {*_FREE, *left_to_data(config)}
    for key, theirs in flatten(snapshot.get("config", {})).items():
        if key.startswith(_FIXED) and key not in free and ours.get(key, theirs) != theirs:
            raise InputError(f"{path}: was trained with {key}={theirs}, not {ours[key]}")


def take_choices(config: EasyDict, snapshot: Snapshot) -> None:
    """Fill in what the config leaves to the data, as the snapshot's training did."""
    theirs = snapshot.get("config", {})
    if theirs.get("model", {}).get("name") == config.model.name:
        for section, _, key in (name.partition(".") for name in left_to_data(config)):
            config[section][key] = theirs[section].get(key)


def pretrained_file(path: Path) -> Path:
    folder = RunFolder(path)
    return folder.snapshot(folder.marker().get("snapshot", "best")) if path.is_dir() else path


def load_pretrained(model: nn.Module, path: Path) -> None:
    """Take the weights whose names and shapes fit, and list the others."""
    snapshot = load_snapshot(path := pretrained_file(path))
    differences, wanted = misfits(model, snapshot), model.state_dict()
    fitting = {name: snapshot["model"][name] for name in wanted if name not in differences}
    if not fitting:
        raise InputError(f"train.pretrained: {path}: none of its weights fits this model")
    model.load_state_dict(fitting, strict=False)
    log.info("took %d of %d weights from %s", len(fitting), len(wanted), path)
    if differences:
        log.warning("these did not fit:\n  %s", "\n  ".join(differences.values()))


def snapshot_of(runner: "Runner") -> Snapshot:
    states = {type(hook).__name__: hook.state_dict() for hook in runner.active_hooks}
    kept = {name: state for name, state in states.items() if state and loadable(state, name)}
    return {
        "model": runner.model.state_dict(),
        **runner.optimizer.state_dict(),
        "step": runner.state.epoch,  # Epochs, as in the original
        "config": to_plain(portable(runner.config)),
        "sizes": runner.model.sizes,
        "labels": runner.labels,
        "progress": asdict(runner.state),
        "hooks": runner.hook_states | kept,
        "rng": torch.get_rng_state(),
    }


def resumed_state(snapshot: Snapshot, batches_per_epoch: int) -> TrainState:
    if not is_original(snapshot):
        return TrainState(**snapshot["progress"])
    epoch = int(snapshot.get("step", 0))
    return TrainState(epoch=epoch, updates=epoch * batches_per_epoch)


def batches_done(snapshot: Snapshot, batches: int, whole_batch: int) -> int:
    """The place in the epoch, counted in batches of today's size."""
    if is_original(snapshot):
        return batches
    config = snapshot["config"]
    devices = config["train"].get("processes") or len(config["gpus"] or [0])
    if (before := devices * config["train"]["batch_size"]) != whole_batch:
        log.warning(
            "the whole batch was %d graphs (train.batch_size for each of %d devices) and is now %d",
            *(before, devices, whole_batch),
        )
    return batches * before // whole_batch


def warn_of_other_data(snapshot: Snapshot, train: Sequence[Graph]) -> None:
    if not is_original(snapshot) and snapshot["sizes"] != sizes_of(train):
        log.warning(
            "the data or its split has changed since this model was trained, so it may have seen "
            "graphs that are now dev or test graphs"
        )


def loss_to_beat(folder: RunFolder, config: EasyDict) -> float | None:
    """That of the best snapshot on disk, if it is the same loss on the same data."""
    best = load_snapshot(folder.best) if folder.best.exists() else None
    if best is None or is_original(best):
        return None
    ours, theirs = flatten(config), flatten(best["config"])
    keys = ["model.loss", "dataset.name", "dataset.split", "dataset.split_seed"]
    same = all(ours.get(key) == theirs.get(key) for key in keys)
    return best["progress"]["best_loss"] if same else None


def keep_later_progress(folder: RunFolder, state: TrainState) -> None:
    """Resuming an earlier snapshot must not cost the run its latest one."""
    if folder.last.exists():
        updates = load_snapshot(folder.last).get("progress", {}).get("updates", 0)
        if updates > state.updates:
            kept = folder.last.replace(folder.path / f"model_abandoned_at_step_{updates}.pth")
            log.warning("going back from step %d; its snapshot is now %s", updates, kept.name)
