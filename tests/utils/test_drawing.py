import itertools

import numpy as np
import pytest
from hypothesis import given
from matplotlib.image import imread
from scipy import ndimage

from graphscribe.utils.drawing.layout import layout
from graphscribe.utils.drawing.sheets import Style, draw_sheet
from graphscribe.utils.graph import Graph, lattice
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
