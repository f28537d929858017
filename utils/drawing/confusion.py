"""The confusion matrix."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from graphscribe.utils.drawing.sheets import save_figure

MAX_LABELLED = 25  # With more classes, the cells have no numbers and the axes no names.


def draw_confusion(path: Path, counts: np.ndarray, names: Sequence[str], title: str) -> None:
    """`counts[i, j]` graphs of class i were taken for class j. Colour is the share of the row."""
    side = float(np.clip(2.4 + 0.42 * len(names), 3.4, 11))
    figure = Figure((side + 0.9, side), layout="constrained")
    axes = figure.add_subplot(xlabel="predicted class", ylabel="true class")
    axes.set_title(title, parse_math=False, size=10)
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, label="share of the true class", shrink=0.8)
    if len(names) <= MAX_LABELLED:
        axes.set_xticks(range(len(names)), names, parse_math=False)
        axes.set_yticks(range(len(names)), names, parse_math=False)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", c=colour)
    save_figure(figure, path)
