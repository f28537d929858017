"""The loss curve."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from graphscribe.utils.drawing.sheets import BLUE, ORANGE, save_figure
from graphscribe.utils.train_stats import Stats

POINTS = 200  # The training loss is averaged down to this many.


def draw_losses(path: Path, stats: Stats) -> None:
    figure = Figure((5.5, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="update", ylabel="loss")
    steps, losses = (
        [part.mean() for part in np.array_split(stats[key], POINTS) if len(part)]
        for key in ("train_step", "train_loss")
    )
    axes.plot(steps, losses, ".-" if len(steps) < 20 else "-", c=BLUE, lw=1.2, label="training")
    if stats["val_step"]:
        axes.plot(stats["val_step"], stats["val_loss"], ".-", c=ORANGE, lw=1.2, label="validation")
    values = losses + stats["val_loss"]
    if values and 0 < 10 * min(values) < max(values):
        axes.set_yscale("log")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    save_figure(figure, path)
