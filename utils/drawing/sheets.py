"""Sheets of graphs."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from easydict import EasyDict
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphscribe.utils.drawing.key import Key, shortened
from graphscribe.utils.drawing.layout import is_estimated, layout
from graphscribe.utils.drawing.picture import GREY, draw_formula, draw_graph, formula_of
from graphscribe.utils.files import replacing
from graphscribe.utils.graph import Graph
from graphscribe.utils.molecules import Mol

BLUE, ORANGE = "#0b62a4", "#c8500a"  # Distinct to colour-blind readers too
CELL, HEADING, GUTTER = 1.9, 0.4, 0.3  # inches
MAX_PIXELS = 8000  # on the longer side


class Style(NamedTuple):
    columns: int = 4
    layout: str = "stress"
    hide_isolated: bool = False
    cell: float = CELL  # The side of each graph's picture

    @classmethod
    def from_config(cls, test: EasyDict) -> "Style":
        return cls(test.vis_num_row, test.layout, test.better_vis)


def draw_sheet(
    path: Path, panels: Mapping[str, Sequence[Graph]], style: Style, real: int = 0
) -> None:
    """Titled panels side by side. All is orange but the last panel after its first `real`."""
    save_figure(sheet(panels, style, real), path)


def sheet(
    panels: Mapping[str, Sequence[Graph]], style: Style, real: int = 0, key: Key | None = None
) -> Figure:
    """Sheets that share a `key` give each label the same look."""
    formulas = [list(map(formula_of, graphs)) for graphs in panels.values()]
    key = key or key_for([graph for graphs in panels.values() for graph in graphs])
    most, cell = max(map(len, panels.values())), style.cell
    columns = min(style.columns, most)
    panel_width = columns * cell + GUTTER
    width = len(panels) * panel_width - GUTTER
    height = math.ceil(most / columns) * cell + HEADING + key.height(width)
    figure = Figure((width, height))
    for index, (title, graphs) in enumerate(panels.items()):
        left = index * panel_width
        figure.text(
            (left + columns * cell / 2) / width,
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
            x, y = left + column * cell, height - HEADING - (row + 1) * cell
            below = 0.25 + 0.06 * (cell - CELL) / CELL
            box = x + 0.06, y + below, cell - 0.12, cell - 0.04 - below
            axes = figure.add_axes(tuple(box / np.tile([width, height], 2)))
            _draw_cell(axes, graph, formulas[index][place], colour, style, key)
    key.draw(figure)
    return figure


def key_for(graphs: Sequence[Graph]) -> Key:
    """A molecule's formula needs none."""
    return Key([graph for graph in graphs if formula_of(graph) is None])


def evenly(graphs: Sequence[Graph], count: int) -> list[Graph]:
    """Through the whole list, whose first few may all be alike."""
    return [graphs[i] for i in np.linspace(0, len(graphs) - 1, min(count, len(graphs)), dtype=int)]


def save_figure(figure: Figure, path: Path) -> None:
    dpi = min(200, MAX_PIXELS / figure.get_size_inches().max())
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=dpi, facecolor="white")


def _caption(graph: Graph, shown: Graph, formula: Mol | None, style: Style) -> str:
    notes = [] if graph.label is None else [f"class {shortened(graph.label)}"]
    if formula is not None:
        pieces = len(graph.components())
        notes += [f"{pieces} pieces"] * (pieces > 1)
        return ", ".join([f"{graph.num_nodes} atoms, {graph.num_edges} bonds", *notes])
    caption = f"{graph.num_nodes} nodes, {graph.num_edges} edges"
    if hidden := graph.num_nodes - shown.num_nodes:
        caption += f" ({hidden} not drawn)"
    notes += ["estimated layout"] * is_estimated(graph, style.layout)
    return "\n".join([caption, ", ".join(notes)]).strip()


def _draw_cell(
    axes: Axes, graph: Graph, formula: Mol | None, colour: str, style: Style, key: Key
) -> None:
    shown = graph.without_isolated_nodes() if style.hide_isolated else graph
    axes.set_axis_off()
    axes.text(
        0.5,
        -0.02,
        _caption(graph, shown, formula, style),
        transform=axes.transAxes,
        parse_math=False,
        ha="center",
        va="top",
        size=7,
        c=GREY if graph.node_labels is None else colour,  # The nodes' colours are taken.
    )
    if formula is not None:
        draw_formula(axes, formula)
    elif shown.num_nodes:
        draw_graph(axes, shown, layout(shown, style.layout), style.cell, colour, key)
