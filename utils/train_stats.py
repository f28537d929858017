"""`train_stats.p`: the loss of every update, pickled as the original did."""

import logging
import pickle
from collections import defaultdict
from pathlib import Path

from graphscribe.utils.files import replacing

log = logging.getLogger(__name__)

Stats = defaultdict[str, list]  # train_loss with train_step, and val_loss with val_step


class _ListsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        allowed = {"collections.defaultdict": defaultdict, "builtins.list": list}
        if (key := f"{module.replace('__builtin__', 'builtins')}.{name}") not in allowed:
            raise pickle.UnpicklingError(f"it refers to {key}")
        return allowed[key]


def write_stats(path: Path, stats: Stats) -> None:
    with replacing(path) as file:
        pickle.dump(stats, file)


def read_stats(path: Path, last_step: int) -> Stats:
    """The entries up to `last_step`. An unreadable file is kept under another name."""
    stats: Stats = defaultdict(list)
    if not path.exists():
        return stats
    try:
        with path.open("rb") as file:
            stored = _ListsOnly(file).load()
        for split in ("train", "val"):
            for step, loss in zip(stored[f"{split}_step"], stored[f"{split}_loss"], strict=True):
                if step <= last_step:
                    stats[f"{split}_step"].append(int(step))
                    stats[f"{split}_loss"].append(float(loss))
    except Exception as error:  # A damaged pickle fails in many ways.
        kept = path.replace(path.with_suffix(".unreadable"))
        log.warning("%s cannot be read (%s); kept as %s", path, error, kept.name)
        return defaultdict(list)
    return stats
