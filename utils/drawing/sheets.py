"""Sheets of graphs."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from easydict import EasyDict
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from graphscribe.utils.drawing.layout import layout
from graphscribe.utils.files import replacing
from graphscribe.utils.graph import Graph

BLUE, ORANGE, GREY = "#0b62a4", "#c8500a", "#555555"  # Distinct to colour-blind readers too
CELL, HEADING, GUTTER = 1.9, 0.4, 0.3  # inches
MAX_PIXELS = 8000  # on the longer side


class Style(NamedTuple):
    columns: int = 4
    layout: str = "stress"
    hide_isolated: bool = False

    @classmethod
    def from_config(cls, test: EasyDict) -> "Style":
        return cls(test.vis_num_row, test.layout, test.better_vis)


def draw_sheet(
    path: Path, panels: Mapping[str, Sequence[Graph]], style: Style, real: int = 0
) -> None:
    """Titled panels side by side. All is orange but the last panel after its first `real`."""
    most = max(map(len, panels.values()))
    columns = min(style.columns, most)
    panel_width = columns * CELL + GUTTER
    width, height = len(panels) * panel_width - GUTTER, math.ceil(most / columns) * CELL + HEADING
    figure = Figure((width, height))
    for index, (title, graphs) in enumerate(panels.items()):
        left = index * panel_width
        figure.text(
            (left + columns * CELL / 2) / width,
            1 - HEADING / 2 / height,
            title,
            parse_math=False,
            size=13,
            ha="center",
            va="center",
        )
        for place, graph in enumerate(graphs):
            colour = BLUE if index == len(panels) - 1 and place >= real else ORANGE
            row, column = divmod(place, columns)
            x, y = left + column * CELL, height - HEADING - (row + 1) * CELL
            box = (x + 0.06, y + 0.25, CELL - 0.12, CELL - 0.29) / np.tile([width, height], 2)
            _draw_graph(figure.add_axes(tuple(box)), graph, colour, style)
    save_figure(figure, path)


def evenly(graphs: Sequence[Graph], count: int) -> list[Graph]:
    """Through the whole list, whose first few may all be alike."""
    return [graphs[i] for i in np.linspace(0, len(graphs) - 1, min(count, len(graphs)), dtype=int)]


def save_figure(figure: Figure, path: Path) -> None:
    dpi = min(200, MAX_PIXELS / figure.get_size_inches().max())
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=dpi, facecolor="white")


def _draw_graph(axes: Axes, graph: Graph, colour: str, style: Style) -> None:
    caption = f"{graph.num_nodes} nodes, {graph.num_edges} edges"
    shown = graph.without_isolated_nodes() if style.hide_isolated else graph
    if hidden := graph.num_nodes - shown.num_nodes:
        caption += f" ({hidden} not drawn)"
    axes.set_axis_off()
    axes.text(0.5, -0.02, caption, transform=axes.transAxes, ha="center", va="top", size=7, c=GREY)
    if not shown.num_nodes:
        return
    positions = layout(shown, style.layout)
    positions -= (positions.min(0) + positions.max(0)) / 2
    reach = max(np.abs(positions).max(), 1.5) * 1.06
    unit = 72 * CELL / (2 * reach)  # points per edge
    diameter = np.clip(min(0.3 * unit, 45 / math.sqrt(shown.num_nodes)), 0.6, 5)
    stroke = float(np.clip(0.25 * diameter, 0.2, 0.8))
    segments = list(positions[shown.edges])
    axes.add_collection(LineCollection(segments, colors=GREY, linewidths=stroke, zorder=1))
    dots = np.where(shown.degrees, diameter, max(diameter, 1.5))  # A lone node must still show.
    axes.scatter(positions[:, 0], positions[:, 1], dots**2, colour, linewidths=0, zorder=2)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
