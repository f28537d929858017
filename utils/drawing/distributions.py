"""The distributions of several sets of graphs, one over another."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from graphscribe.utils.drawing.sheets import BLUE, ORANGE
from graphscribe.utils.metrics.descriptors import Described, spectrum_is_estimated, stack

PALETTE = (ORANGE, BLUE, "#00876c", "#a3478f", "#222222", "#56b4e9", "#b8a100")
BINS = 25


def plot_distributions(sets: Sequence[Described], colours: Sequence[str]) -> Figure:
    """The first set, which is the reference, is shaded. The others are lines."""
    figure = Figure((11, 5.6), layout="constrained")
    nodes, edges, degree, clustering, spectral, orbit = figure.subplots(2, 3).flat

    def means(name: str) -> np.ndarray:
        return stack([each.vectors([name])[name].mean(0, keepdims=True) for each in sets])

    def overlay(axes: Axes, rows: Sequence[np.ndarray], bounds: np.ndarray, x: str, y: str) -> None:
        axes.stairs(rows[0], bounds, fill=True, color=colours[0], alpha=0.25)
        for row, colour in zip(rows, colours, strict=True):
            axes.stairs(row, bounds, color=colour, lw=1.4)
        axes.set(xlabel=x, ylabel=f"share of {y}")

    for axes, name in ((nodes, "nodes"), (edges, "edges")):
        counts = [[getattr(graph, f"num_{name}") for graph in each.graphs] for each in sets]
        low, high = min(map(min, counts)), max(map(max, counts))
        step = (high - low) // BINS + 1
        bounds = np.arange(low - step, high + 2 * step + 1, step) - 0.5
        shares = [np.histogram(each, bounds)[0] / len(each) for each in counts]
        overlay(axes, shares, bounds, f"{name} in a graph", "graphs")
    about = "estimated " * any(spectrum_is_estimated(g) for each in sets for g in each.graphs)
    degrees = means("degree")
    overlay(degree, list(degrees), np.arange(degrees.shape[1] + 1) - 0.5, "degree", "nodes")
    for axes, name, top, x, y in (
        (clustering, "clustering", 1, "clustering coefficient", "nodes"),
        (spectral, "spectral", 2, f"{about}eigenvalue of the normalised Laplacian", "eigenvalues"),
    ):
        merged = means(name).reshape(len(sets), -1, 4).sum(2)
        overlay(axes, list(merged), np.linspace(0, top, merged.shape[1] + 1), x, y)
    for place, (row, colour) in enumerate(zip(means("orbit"), colours, strict=True)):
        shift = 0.6 * (place / (len(sets) - 1) - 0.5) / (1 + (len(sets) == 2))
        orbit.plot(np.arange(len(row)) + shift, row, "o", c=colour, ms=4, clip_on=False)
    orbit.set(xlabel="orbit", ylabel="mean count per node")
    orbit.set_yscale("symlog", linthresh=0.01, linscale=0.5)
    orbit.set_ylim(0, max(1, 2 * means("orbit").max()))
    for axes in (nodes, edges, degree, orbit):
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure
