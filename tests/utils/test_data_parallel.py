import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.dataset.loader import ChunkedCollate
from graphscribe.utils.batching import add_losses
from graphscribe.utils.data_parallel import ChunkedDataParallel, cut_into_chunks
from tests.helpers import gradients, random_graph, small_gran, visits


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(1, 20))
def test_chunks_hold_every_item_once(sizes, count):
    items = list(range(min(count, sum(sizes))))
    chunks = cut_into_chunks(items, sizes)
    assert [item for chunk in chunks for item in chunk] == items
    assert all(len(chunk) <= size for chunk, size in zip(chunks, sizes, strict=True))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("loss", ["likelihood", "per_pair"])
@pytest.mark.parametrize("chunk_sizes", [[3, 1], [1, 2, 1], [9, 1, 1]], ids=str)
def test_uneven_chunks_give_the_gradient_of_the_whole_batch(device, loss, chunk_sizes):
    rng = np.random.default_rng(0)
    graphs = [random_graph(n, 0.4, rng) for n in (9, 3, 7, 1)]
    _, model = small_gran([9], {"num_fwd_pass": 2}, loss=loss)
    whole = add_losses([model(batch) for batch in model.collate(True)(visits(graphs))])
    expected = gradients(model, whole.total / whole.weight)

    count = torch.cuda.device_count() if device == "cuda" else 0
    devices = [torch.device("cuda", i) for i in range(count)] or [torch.device("cpu")]
    parallel = ChunkedDataParallel(model, devices)
    passes = ChunkedCollate(model.collate(True), chunk_sizes)(visits(graphs))
    cut = add_losses([parallel(chunks) for chunks in passes])
    found = gradients(model, cut.total / cut.weight)
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4, check_device=False)
