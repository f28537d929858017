"""Everything that a run records about its losses."""

import json
from contextlib import suppress
from pathlib import Path

from graphscribe.runner.state import TrainState
from graphscribe.utils.board import Board
from graphscribe.utils.drawing.curves import draw_losses
from graphscribe.utils.files import naming, to_json, write_text
from graphscribe.utils.train_stats import read_stats, write_stats

FLUSH_SECONDS = 5  # Between writes of TensorBoard's file


class Recorder:
    """Writes metrics.jsonl, TensorBoard events, train_stats.p and loss.png.

    It carries on from update `updates`, and forgets what an interrupted run recorded after that.
    """

    def __init__(self, folder: Path, updates: int, earlier: Path | None = None) -> None:
        self.folder, self.flushed = folder, 0.0
        self.stats = read_stats((earlier or folder) / "train_stats.p", updates)
        kept = _lines_up_to((earlier or folder) / "metrics.jsonl", updates)
        write_text(folder / "metrics.jsonl", "".join(kept))
        with naming(folder):
            self.board = Board(folder, updates)
            self.lines = (folder / "metrics.jsonl").open("ab")

    def add_loss(self, split: str, state: TrainState, loss: float) -> None:
        self.stats[f"{split}_step"].append(state.updates)
        self.stats[f"{split}_loss"].append(loss)

    def write(self, split: str, state: TrainState, values: dict[str, float]) -> None:
        entry = {"split": split, "step": state.updates, "epoch": state.epoch, **values}
        with naming(self.folder):
            self.lines.write(to_json(entry | {"seconds": round(state.seconds, 2)}).encode() + b"\n")
            self.lines.flush()
            self.board.add_values({f"{split}_{k}": v for k, v in values.items()}, state.updates)
            if state.seconds > self.flushed + FLUSH_SECONDS:
                self.board.flush()
                self.flushed = state.seconds

    def save(self) -> None:
        write_stats(self.folder / "train_stats.p", self.stats)
        with naming(self.folder):
            self.board.flush()

    def draw(self) -> None:
        draw_losses(self.folder / "loss.png", self.stats)

    def close(self) -> None:
        for file in (self.lines, self.board):
            with suppress(OSError):  # `save` has flushed them, or has already complained.
                file.close()


class SilentRecorder(Recorder):
    """For the processes that do not write."""

    def __init__(self) -> None:
        pass

    def _ignore(self, *args: object, **kwargs: object) -> None:
        pass

    add_loss = write = save = draw = close = _ignore


def _lines_up_to(path: Path, updates: int) -> list[str]:
    kept = []
    for line in path.read_text("utf-8", "replace").splitlines() if path.exists() else []:
        try:
            if json.loads(line)["step"] <= updates:
                kept.append(line + "\n")
        except (ValueError, KeyError, TypeError):  # Half a line, from a run that was killed
            continue
    return kept
