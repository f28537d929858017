"""Snapshot files: the original's keys, and all that sampling and resuming need besides."""

import pickle
from pathlib import Path
from typing import Any

import torch
from torch import nn

from graphscribe.config.errors import InputError
from graphscribe.utils.files import replacing

FORMAT_VERSION = 1  # The original's snapshots have none, and count as version 0.
_OUR_KEYS = {"config": dict, "sizes": list, "progress": dict, "rng": torch.Tensor}

Snapshot = dict[str, Any]


def save_snapshot(path: Path, snapshot: Snapshot) -> None:
    with replacing(path) as file:
        torch.save({"format_version": FORMAT_VERSION, **snapshot}, file)


def load_snapshot(path: Path) -> Snapshot:
    if not path.is_file():
        raise InputError(f"{path}: no such snapshot")
    with path.open("rb") as file:
        try:
            snapshot = torch.load(file, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError:
            raise InputError(
                f"{path}: not a snapshot, or one that holds more than tensors and plain values"
            ) from None
        except Exception:  # A damaged archive fails in many ways, depending on where.
            raise InputError(f"{path}: the snapshot is cut off or damaged") from None
    if not isinstance(snapshot, dict) or not isinstance(snapshot.get("model"), dict):
        raise InputError(f"{path}: not a snapshot: it has no `model` weights")
    version = snapshot.setdefault("format_version", 0)
    if version not in range(FORMAT_VERSION + 1):
        raise InputError(f"{path}: snapshot format {version} needs a newer graphscribe")
    for key, kind in _OUR_KEYS.items():
        if version and not isinstance(snapshot.get(key), kind):
            raise InputError(f"{path}: the snapshot is damaged: it has no `{key}`")
    return snapshot


def is_original(snapshot: Snapshot) -> bool:
    return bool(snapshot["format_version"] == 0)


def load_weights(model: nn.Module, snapshot: Snapshot, path: Path) -> None:
    found, wanted = snapshot["model"], model.state_dict()
    for name in [*wanted, *found]:
        there, here = (
            str(tuple(weights[name].shape)) if torch.is_tensor(weights.get(name)) else "absent"
            for weights in (found, wanted)
        )
        if there != here:
            raise InputError(
                f"{path}: does not fit the config's model section: {name} is {there} in the "
                f"snapshot and {here} in the model"
            )
    model.load_state_dict(found)
