"""Each float32 kernel against torch's own operators, which float64 inputs select."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from graphscribe.model.gran.messages import sum_messages
from graphscribe.utils.kernels.elementwise import sigmoid_in_place
from graphscribe.utils.kernels.gather import gather_sum
from graphscribe.utils.kernels.gru import gru
from graphscribe.utils.kernels.linear import linear

rows = st.sampled_from([1, 5, 6, 97, 400])
widths = st.sampled_from([1, 7, 16, 32, 53])


@pytest.fixture(autouse=True, params=[1, 2], scope="module")
def thread_count(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    torch.manual_seed(0)
    yield
    assert torch.get_num_threads() == request.param
    torch.set_num_threads(before)


def assert_agrees(function, module, *inputs):
    """The output and every gradient."""
    results = []
    for dtype in (torch.float32, torch.float64):
        twin = copy.deepcopy(module).to(dtype)
        leaves = [x.to(dtype).requires_grad_() for x in inputs]
        out = function(twin, *leaves)
        direction = torch.arange(out.numel()).sin().view_as(out).to(dtype)
        results.append([out, *torch.autograd.grad(out, [*leaves, *twin.parameters()], direction)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4, check_dtype=False)


@given(rows, widths, widths, st.booleans(), st.booleans())
def test_linear(count, inputs, outputs, bias, relu):
    layer = nn.Linear(inputs, outputs, bias)
    assert_agrees(lambda m, x: linear(x, m.weight, m.bias, relu), layer, torch.randn(count, inputs))


@given(rows, widths)
def test_gru(count, width):
    assert_agrees(gru, nn.GRUCell(width, width), *(3 * torch.randn(2, count, width)))


@given(rows, widths)
def test_gather_sum(count, width):
    source, target = torch.randint(9, (count,)), torch.randint(4, (count,))
    assert_agrees(lambda _, x: gather_sum(x, source, target, 5), nn.Module(), torch.randn(9, width))


@given(st.lists(st.sampled_from([0, 3, 150]), min_size=1, max_size=4), widths, st.none() | widths)
def test_messages(edge_counts, width, gate_width):
    parts = [
        torch.randint(6, (count, 3)) + torch.tensor([6 * i, 6 * i, 0])
        for i, count in enumerate(edge_counts)
    ]
    edges, bounds = torch.cat(parts), torch.tensor([0, *edge_counts]).cumsum(0)
    layers = nn.ModuleList(nn.Linear(each, width) for each in (width, gate_width) if each)
    columns = width + (gate_width or 0)
    assert_agrees(
        lambda m, projected, roles: sum_messages(projected, roles, edges, bounds, *m),
        layers,
        torch.randn(6 * len(parts), columns),
        torch.randn(6, columns),
    )


def test_sigmoid_is_accurate_and_passes_nan_on():
    x = np.concatenate([np.linspace(-120, 120, 100_001), [np.inf, -np.inf, np.nan]], dtype="f4")
    expected = torch.from_numpy(x).double().sigmoid()
    sigmoid_in_place(x)
    np.testing.assert_allclose(x, expected, atol=2e-7, rtol=0)
