"""Snapshot files: the original's keys, and all that sampling and resuming need besides."""

import io
import logging
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from graphscribe.config.errors import InputError
from graphscribe.utils.files import replacing

log = logging.getLogger(__name__)

FORMAT_VERSION = 1  # The original's snapshots have none, and count as version 0.
_OUR_KEYS = {"config": dict, "sizes": list, "progress": dict, "rng": torch.Tensor}
MOST_LISTED_SIZES = 20_000  # Any more are saved as a tensor: torch pickles a list item by item.

Snapshot = dict[str, Any]


def save_snapshot(path: Path, snapshot: Snapshot) -> None:
    if len(snapshot.get("sizes", ())) > MOST_LISTED_SIZES:
        sizes = np.array(snapshot["sizes"], np.int32)
        snapshot = snapshot | {
            "sizes": torch.from_numpy(sizes.astype(np.uint8) if sizes.max() < 256 else sizes)
        }
    buffer = io.BytesIO()  # torch's own writer would turn a full disk into an internal error.
    torch.save({"format_version": FORMAT_VERSION, **snapshot}, buffer)
    with replacing(path) as file:
        file.write(buffer.getbuffer())


def loadable(state: object, owner: str) -> bool:
    """Whether a snapshot with this in it would still open. If not, the log says so."""
    buffer = io.BytesIO()
    try:
        torch.save(state, buffer)
        torch.load(io.BytesIO(buffer.getvalue()), weights_only=True)
    except Exception:  # Pickling fails in many ways.
        log.warning("%s: its state is not saved, being more than tensors and plain values", owner)
        return False
    return True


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
    if torch.is_tensor(snapshot.get("sizes")):
        snapshot["sizes"] = snapshot["sizes"].tolist()
    for key, kind in _OUR_KEYS.items():
        if version and not isinstance(snapshot.get(key), kind):
            raise InputError(f"{path}: the snapshot is damaged: it has no `{key}`")
    return snapshot


def is_original(snapshot: Snapshot) -> bool:
    return bool(snapshot["format_version"] == 0)


def misfits(model: nn.Module, snapshot: Snapshot) -> dict[str, str]:
    """By name, how each weight that does not fit differs."""
    found, wanted = snapshot["model"], model.state_dict()
    differences = {}
    for name in [*wanted, *found]:
        there, here = (
            str(tuple(weights[name].shape)) if torch.is_tensor(weights.get(name)) else "absent"
            for weights in (found, wanted)
        )
        if there != here:
            differences[name] = f"{name} is {there} in the snapshot and {here} in the model"
    return differences


def load_weights(model: nn.Module, snapshot: Snapshot, path: Path) -> None:
    for difference in misfits(model, snapshot).values():
        raise InputError(f"{path}: does not fit the config's model section: {difference}")
    model.load_state_dict(snapshot["model"])
