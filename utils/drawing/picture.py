"""One graph on a pair of axes: as dots and lines, or if it is a molecule, as chemists draw it."""

import io
import math
from importlib.util import find_spec
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.image import imread

from graphscribe.utils.drawing.key import Key, Look, by_look
from graphscribe.utils.graph import Graph
from graphscribe.utils.molecules import Mol, is_molecular, to_mol

Array = np.ndarray

GREY = "#555555"
MAX_ATOMS = 300  # A larger formula is not legible, and RDKit takes long to lay it out.
FORMULA_PIXELS = 400
EDGES_PER_PATH = 500  # matplotlib spends more on a path than on its points.


def formula_of(graph: Graph) -> Mol | None:
    drawable = graph.num_nodes <= MAX_ATOMS and is_molecular(graph) and find_spec("rdkit")
    return to_mol(graph) if drawable else None


def draw_formula(axes: Axes, mol: Mol) -> None:
    from rdkit.Chem.Draw import rdMolDraw2D

    canvas = rdMolDraw2D.MolDraw2DCairo(FORMULA_PIXELS, FORMULA_PIXELS)
    options: Any = canvas.drawOptions()  # RDKit's stubs give its fields the wrong types.
    options.fixedBondLength = FORMULA_PIXELS / 7  # At most
    options.bondLineWidth = 2.5
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, mol)
    canvas.FinishDrawing()
    axes.imshow(imread(io.BytesIO(canvas.GetDrawingText())))


def draw_graph(
    axes: Axes, graph: Graph, positions: Array, inches: float, colour: str, key: Key
) -> None:
    """`colour` is for nodes that have no labels."""
    positions = positions - (positions.min(0) + positions.max(0)) / 2
    reach = max(np.abs(positions).max(), 1.5) * 1.06
    unit = 72 * inches / (2 * reach)  # points per edge
    diameter = float(np.clip(min(0.3 * unit, 45 / math.sqrt(graph.num_nodes)), 0.6, 5))
    stroke = float(np.clip(0.25 * diameter, 0.2, 0.8))
    ends = positions[graph.links]
    if graph.arcs is not None:
        ends, heads = _arrows(ends, graph.arcs[graph.twins][graph.arcs], diameter / unit)
    for look, links in _groups(graph.link_labels, key.edges, Look(GREY, "-"), len(ends)):
        lines = LineCollection(_paths(ends[links]), colors=look.colour, linewidths=stroke, zorder=1)
        lines.set_linestyle(look.form)
        axes.add_collection(lines)
        if graph.directed:
            axes.add_collection(PolyCollection(heads[links], facecolors=look.colour, linewidths=0))
    dots = np.where(graph.degrees, diameter, max(diameter, 1.5))  # A lone node must still show.
    for look, nodes in _groups(graph.node_labels, key.nodes, Look(colour, "o"), len(dots)):
        x, y = positions[nodes].T
        axes.scatter(x, y, dots[nodes] ** 2, look.colour, marker=look.form, linewidths=0, zorder=2)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")


def _groups(
    labels: Array | None, looks: dict[str, Look], plain: Look, count: int
) -> list[tuple[Look, Array]]:
    return [(plain, np.arange(count))] if labels is None else list(by_look(labels, looks).items())


def _paths(ends: Array) -> list[Array]:
    """A point that is not a number lifts the pen."""
    points = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    return np.split(points, range(3 * EDGES_PER_PATH, len(points), 3 * EDGES_PER_PATH))


def _arrows(ends: Array, opposed: Array, diameter: float) -> tuple[Array, Array]:
    """[arcs, 2, 2] shafts and [arcs, 3, 2] heads. Opposite arcs step aside for each other."""
    along = ends[:, 1] - ends[:, 0]
    along *= diameter / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
    aside = along @ [[0, 1], [-1, 0]]
    ends = ends + (0.25 * aside * opposed[:, None])[:, None]
    tips = ends[:, 1] - 0.5 * along
    bases = tips - 1.1 * along
    heads = np.stack([tips, bases + 0.35 * aside, bases - 0.35 * aside], 1)
    return np.stack([ends[:, 0], bases], 1), heads
