import io
import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import to_hex
from matplotlib.image import imread
from scipy import ndimage

from graphscribe.utils.drawing.layout import layout
from graphscribe.utils.drawing.sheets import Style, draw_sheet, sheet
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.molecules import from_smiles
from tests.helpers import graphs


@pytest.mark.parametrize("sides", [(10, 19), (15, 15), (30, 40)])
def test_a_grid_is_drawn_as_an_upright_grid(sides):
    grid = lattice(*sides)
    grid = grid.subgraph(np.random.default_rng(0).permutation(grid.num_nodes))
    ends = layout(grid)[grid.edges]
    across, along = np.sort(np.abs(ends[:, 0] - ends[:, 1]), axis=1).T
    assert (across < 0.3 * along).all()
    assert along.max() < 1.7 * along.min()


@pytest.mark.parametrize("method", ["stress", "spring"])
@given(graph=graphs(max_nodes=14))
def test_components_do_not_overlap(method, graph):
    positions = layout(graph, method)
    assert np.isfinite(positions).all()
    for a, b in itertools.combinations((positions[nodes] for nodes in graph.components()), 2):
        assert (a.max(0) < b.min(0)).any() or (b.max(0) < a.min(0)).any()


@pytest.mark.parametrize(("hide_isolated", "dots"), [(False, 7), (True, 5)])
def test_every_component_is_drawn(tmp_path, hide_isolated, dots):
    graph = Graph.from_edges(7, [(0, 1), (1, 2), (3, 4)])
    title = r"$\not math$ <b>"  # matplotlib would fail to parse it as a formula.
    draw_sheet(tmp_path / "a.png", {title: [graph]}, Style(hide_isolated=hide_isolated))
    pixels = imread(tmp_path / "a.png")
    assert ndimage.label(pixels[..., 2] - pixels[..., 0] > 0.4)[1] == dots


def test_labels_arrows_and_classes():
    nodes, links = np.array([r"$\not$", "_b", "_b"]), [r"$\x$", "y", "y"]
    graph = Graph.from_edges(3, [(0, 1), (1, 0), (1, 2)], nodes, r"$\z$", links, directed=True)
    figure = sheet({"": [graph]}, Style())
    figure.savefig(io.BytesIO())  # It would fail on any of these as a formula.
    (legend,), (axes,) = figure.legends, figure.axes
    assert [text.get_text() for text in legend.get_texts()] == ["_b", r"$\not$", "y", r"$\x$"]
    assert r"$\z$" in axes.texts[0].get_text()
    dots = [each for each in axes.collections if isinstance(each, PathCollection)]
    keyed = [to_hex(handle.get_color()) for handle in legend.legend_handles[:2]]
    assert {to_hex(d.get_facecolor()): len(d.get_offsets()) for d in dots} == {
        keyed[0]: 2,
        keyed[1]: 1,
    }
    at = layout(graph)
    at -= (at.min(0) + at.max(0)) / 2
    heads = [each for each in axes.collections if isinstance(each, PolyCollection)]
    tips = [path.vertices[0] for each in heads for path in each.get_paths()]
    assert sorted(np.linalg.norm(at - tip, axis=1).argmin() for tip in tips) == [0, 1, 2]


def test_rare_labels_share_a_look():
    figure = sheet({"": [replace(lattice(5, 8), node_labels=np.arange(40))]}, Style())
    assert figure.legends[0].get_texts()[-1].get_text() == "12 others"


def test_valid_molecules_are_formulas_and_others_graphs():
    valid = from_smiles("CC(C)=O")
    figure = sheet({"": [valid, replace(valid, node_labels=np.full(4, "F"))]}, Style())
    assert [len(axes.images) for axes in figure.axes] == [1, 0]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["F", "single", "double"]
