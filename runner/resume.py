"""Where a training writes, and which snapshot it starts from."""

from pathlib import Path
from typing import NamedTuple

from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.loader import flatten
from graphscribe.runner.run_folder import RunFolder
from graphscribe.runner.state import TrainState
from graphscribe.utils.snapshot import Snapshot, is_original, load_snapshot

# Weights can fit and still mean something else once one of these has changed.
_FIXED = ("model.", "dataset.node_order")
_FREE = ("model.temperature", "model.loss", "model.num_canonical_order")


class Start(NamedTuple):
    folder: RunFolder
    path: Path | None = None
    snapshot: Snapshot | None = None


def find_start(config: EasyDict) -> Start:
    train, folder = config.train, RunFolder.named_by(config)
    if train.auto_resume and folder.snapshots():
        path = folder.snapshot("last")
    elif train.is_resume:
        earlier = RunFolder(Path(train.resume_dir or config.run_dir).expanduser())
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
    ours = flatten(config)
    for key, theirs in flatten(snapshot.get("config", {})).items():
        if key.startswith(_FIXED) and key not in _FREE and ours.get(key, theirs) != theirs:
            raise InputError(f"{path}: was trained with {key}={theirs}, not {ours[key]}")


def resumed_state(snapshot: Snapshot, batches_per_epoch: int) -> TrainState:
    if not is_original(snapshot):
        return TrainState(**snapshot["progress"])
    epoch = int(snapshot.get("step", 0))
    return TrainState(epoch=epoch, updates=epoch * batches_per_epoch)
