"""The distributions of one large graph, of its look-alikes and of its configuration model."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

from graphscribe.utils.drawing.distributions import PALETTE
from graphscribe.utils.drawing.key import shortened
from graphscribe.utils.metrics.descriptors import stack
from graphscribe.utils.metrics.network import Profile, Profiled

Curve = tuple[np.ndarray, np.ndarray]

LOOKS = {"samples": (PALETTE[1], "-"), "original": (PALETTE[0], "-"), "baseline": ("#555555", ":")}


def plot_network(sets: Sequence[Profiled]) -> Figure:
    """Each curve pools the graphs of a set."""
    figure = Figure((11, 7), layout="constrained")
    estimated = " (estimated)" * any(each.sampled for one in sets for each in one.profiles)
    panels: list[tuple[Callable[[list[Profile]], Curve], str, str, str, str]] = [
        (_degrees, "degree", "share of nodes with this or more", "symlog", "log"),
        (_clustering, "degree", "mean clustering coefficient", "symlog", "linear"),
        (_components, "nodes in a component", "share of nodes in this or less", "log", "linear"),
        (_paths, f"shortest path{estimated}", "share of connected pairs", "linear", "linear"),
    ]
    for axes, (curve, x, y, x_scale, y_scale) in zip(
        figure.subplots(2, 2).flat, panels, strict=True
    ):
        steps = "steps-post" if curve is _components else "default"
        for name, role, profiles in sets:
            colour, dashes = LOOKS[role]
            axes.plot(*curve(profiles), c=colour, ls=dashes, drawstyle=steps, label=shortened(name))
        axes.set(xlabel=x, ylabel=y, xscale=x_scale, yscale=y_scale)
        axes.set_xlim(left=1 if x_scale == "log" else 0)
        axes.spines[["top", "right"]].set_visible(False)
    for text in figure.axes[0].legend(frameon=False).get_texts():
        text.set_parse_math(False)
    return figure


def _degrees(profiles: list[Profile]) -> Curve:
    degrees, counts = np.unique(np.concatenate([p.degrees for p in profiles]), return_counts=True)
    return degrees, counts[::-1].cumsum()[::-1] / counts.sum()


def _clustering(profiles: list[Profile]) -> Curve:
    """Degrees are binned by half octaves, since high ones are rare."""
    degrees = np.concatenate([p.degrees for p in profiles])
    values = np.concatenate([p.clustering for p in profiles])[degrees > 1]
    degrees = degrees[degrees > 1]
    bins = np.unique(np.round(2 * np.log2(degrees)), return_inverse=True)[1]
    counts = np.bincount(bins)
    return np.bincount(bins, degrees) / counts, np.bincount(bins, values) / counts


def _components(profiles: list[Profile]) -> Curve:
    sizes = np.sort(np.concatenate([[0], *(p.components for p in profiles)]))
    return np.maximum(sizes, 1), sizes.cumsum() / sizes.sum()


def _paths(profiles: list[Profile]) -> Curve:
    shares = stack([p.paths[None] / max(p.paths.sum(), 1) for p in profiles]).mean(0)
    return np.arange(len(shares)), shares
