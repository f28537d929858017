"""A run's folder: its names, its marker file, and finding the run that a config made."""

import json
import logging
import os
import re
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.loader import flatten, to_plain, to_yaml
from graphscribe.config.model_keys import SAMPLING_KEYS
from graphscribe.config.rules import left_to_data
from graphscribe.config.schema import DEFAULT_LOSS
from graphscribe.utils.files import remove_leftovers, to_json, write_text

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


def portable(config: EasyDict) -> EasyDict:
    """The config as it is stored: it starts a new run, and finds its data from anywhere."""
    stored = EasyDict(to_plain(config))
    stored.run_dir = stored.train.resume_dir = stored.train.resume_model = None
    stored.test.test_model_dir = stored.test.test_model_name = None
    stored.train.is_resume = stored.train.auto_resume = False
    stored.dataset.data_path = str(Path(config.dataset.data_path).resolve())
    stored.train.pretrained = config.train.pretrained and str(
        Path(config.train.pretrained).resolve()
    )
    return stored


def training_settings(config: EasyDict) -> dict[str, Any]:
    flat = flatten(portable(config))
    for key in SAMPLING_KEYS:
        flat.pop(f"model.{key}", None)
    if "model.loss" in flat:
        flat["model.loss"] = config.model.loss or DEFAULT_LOSS
    flat["dataset.data_path"] = str(Path(config.dataset.data_path))  # So that a project can move
    return {k: v for k, v in flat.items() if k.startswith(("seed", "dataset.", "model.", "train."))}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def named_by(cls, config: EasyDict) -> "RunFolder":
        """`run_dir`, or a new name in `exp_dir`. Nothing is created yet."""
        if config.run_dir:
            return cls(Path(config.run_dir))
        data = re.sub(r"[^\w.-]+", "_", config.dataset.name)
        name = f"{config.model.name}_{data}_{time.strftime('%Y-%b-%d-%H-%M-%S')}_{os.getpid()}"
        path = Path(config.exp_dir) / name
        while path.exists():
            path = path.with_name(f"{path.name}+")
        return cls(path)

    @property
    def last(self) -> Path:
        return self.path / "model_last.pth"

    @property
    def best(self) -> Path:
        return self.path / "model_best.pth"

    def numbered(self, epoch: int, update: int | None = None) -> Path:
        """After this many epochs, or at an update within the next."""
        within = "" if update is None else f"_step_{update:09d}"
        return self.path / f"model_snapshot_{epoch:07d}{within}.pth"

    def _all_numbered(self) -> list[Path]:
        ours = re.compile(r"model_snapshot_\d+(_step_\d+)?\.pth")
        found = self.path.glob("model_snapshot_*.pth")
        return sorted((path for path in found if ours.fullmatch(path.name)), reverse=True)

    def snapshots(self) -> list[Path]:
        """All that exist, the latest first."""
        numbered = sorted(self.path.glob("model_snapshot_*.pth"), reverse=True)
        return [path for path in (self.last, *numbered, self.best) if path.is_file()]

    def prune(self, keep: int, up_to: Path | None = None) -> None:
        """Delete all but the last `keep` numbered snapshots. Any after `up_to` are left alone."""
        for path in [p for p in self._all_numbered() if not up_to or p <= up_to][keep:]:
            path.unlink()

    def snapshot(self, which: str) -> Path:
        """The `best` or `last` snapshot. A run without dev graphs has no best: then the last."""
        if not (found := self.snapshots()):
            raise InputError(f"{self.path}: no snapshot here (looked for {self.last.name})")
        return self.best if which == "best" and self.best in found else found[0]

    def marker(self) -> dict[str, Any]:
        """The content of run.json; empty if this is not a run folder of ours."""
        try:
            marker = json.loads((self.path / "run.json").read_bytes())
        except (OSError, ValueError):
            return {}
        return marker if isinstance(marker, dict) and "settings" in marker else {}

    def route_to(self, path: Path) -> str:
        """Relative, so that it still holds when the project's folder is moved or renamed."""
        try:
            return os.path.relpath(path.resolve(), self.path.resolve())
        except ValueError:  # Another drive
            return str(path.resolve())

    def begin(self, config: EasyDict, source: Path | None) -> None:
        """Write the config and mark the run unfinished. A resumed run keeps its first config."""
        path = self.path / "config.yaml"
        if self.snapshots() and path.exists():
            path = self.path / f"config_resume_{os.getpid()}.yaml"
        elif path.exists() and not self.marker():
            raise InputError(f"{path}: would be overwritten; choose another run_dir")
        first = self.marker().get("source") if self.snapshots() else None
        marker = {
            "format_version": FORMAT_VERSION,
            "source": first or (source and self.route_to(source)),
            "settings": training_settings(config),
            "snapshot": config.test.snapshot,
            "finished": None,
        }
        # The marker first: without it, a config.yaml would look like somebody else's.
        write_text(self.path / "run.json", to_json(marker, indent=1))
        write_text(path, to_yaml(portable(config)))
        remove_leftovers(self.path)

    def finish(self) -> None:
        marker = self.marker() | {"finished": time.time()}
        write_text(self.path / "run.json", to_json(marker, indent=1))


def newest_run(config: EasyDict, source: Path, overridden: Collection[str]) -> RunFolder | None:
    """The newest finished run with these settings; failing that, one made from the same file.

    The latter must agree with every key that the command line sets, except the seed of the samples.
    """
    wanted = {k: v for k, v in training_settings(config).items() if k not in left_to_data(config)}
    required = {"dataset.name", "model.name", *overridden} - {"seed"}
    candidates = []
    for path in Path(config.exp_dir).glob("*/run.json"):
        marker = RunFolder(path.parent).marker()
        if not marker.get("finished"):
            continue
        theirs = marker["settings"]
        differing = [key for key, value in wanted.items() if theirs.get(key, value) != value]
        same_file = marker.get("source") == RunFolder(path.parent).route_to(source)
        if not differing or (same_file and required.isdisjoint(differing)):
            changes = ", ".join(f"{key}={theirs[key]}" for key in differing)
            candidates.append((not differing, marker["finished"], path.parent, changes))
    if not candidates:
        return None
    *_, folder, changes = max(candidates)
    log.info("newest finished run: %s%s", folder, f" (trained with {changes})" if changes else "")
    return RunFolder(folder)
