"""Time graphscribe against the plain versions, in one run. Use a quiet machine.

    python -m benchmarks.speed [train] [sample] [metrics] [matmul] [efficiency]

The exit status is 1 if a target is missed.
"""

import argparse
import copy
import itertools
import multiprocessing
import platform
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import plain_metrics
from benchmarks.plain_gran import PlainGran
from graphscribe.config.loader import load_config
from graphscribe.dataset.families import grids
from graphscribe.dataset.loader import ChunkedCollate, Key
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.utils.kernels.linear import linear
from graphscribe.utils.metrics.descriptors import describe
from graphscribe.utils.metrics.mmd import four_mmds

STEPS = 20
SAMPLES = 20


def timed(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - started, result


def paper_runner() -> GranRunner:
    return GranRunner(load_config("paper/gran_grid", ["use_gpu=false"]))


class Training:
    """Updates on the paper's grid recipe, batch-making included. Both sides get the same data."""

    def __init__(self) -> None:
        self.runner = paper_runner()
        self.plain = PlainGran(self.runner.model.state_dict(), self.runner.config.model)
        self.optimizer = torch.optim.Adam(self.plain.w.values(), 1e-4, fused=True)
        self.keys = [batch[0] for batch in self.runner.epochs.batches(epoch=0)][: STEPS + 1]

    def our_step(self, key: Key) -> float:
        runner = self.runner
        collate = ChunkedCollate(runner.model.collate(training=True), runner.chunk_sizes)
        return runner.step(collate([runner.data[key]])).means()["loss"]

    def plain_step(self, key: Key) -> float:
        (graph,), rng = self.runner.data[key]
        steps = rng.permutation(graph.num_nodes)[: self.runner.config.dataset.num_subgraph_batch]
        adjacency = torch.from_numpy(graph.to_sparse().toarray()).float()
        loss = self.plain.per_pair_loss([adjacency], steps.tolist())
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()

    def level(self) -> None:
        """Give both sides the same weights. Adam would amplify their rounding differences."""
        for name, value in self.runner.model.state_dict().items():
            self.plain.w[name].data.copy_(value)


def peak_gigabytes(plain: bool) -> float:
    """Of this whole process, over the steps that `train` times."""
    training = Training()
    for key in training.keys:
        (training.plain_step if plain else training.our_step)(key)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def train() -> bool:
    # Children inherit the parent's peak, so measure memory before the parent has grown.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        plain_memory, memory = pool.map(peak_gigabytes, (True, False))
    training, pairs = Training(), []
    for key in training.keys:  # They take turns, so a change in the machine's pace hits both.
        training.level()
        pairs.append([timed(training.plain_step, key), timed(training.our_step, key)])
    seconds, losses = np.array(pairs).T
    plain, ours = seconds[:, 1:].mean(1)  # The first step is a warm-up.
    gap = np.ptp(losses, axis=0).max()
    print(
        f"training step: plain {plain:.2f} s and {plain_memory:.2f} GB, graphscribe {ours:.3f} s "
        f"and {memory:.2f} GB: {plain / ours:.1f}x. Largest gap between their losses: {gap:.1e}"
    )
    return bool(plain / ours >= 4 and memory < 1.5 and gap < 1e-5)


def sample() -> bool:
    runner = paper_runner()
    model, config = runner.model.eval(), runner.config
    # Cost follows the number of edges. An untrained model links half of all pairs, so set its
    # bias to give rows about as many links as a grid's.
    torch.nn.init.constant_(model.get_parameter("output_theta.4.bias"), -3.9)
    reference = PlainGran(model.state_dict(), config.model)
    model.sample(1, np.random.default_rng(0))
    ours, graphs = timed(model.sample, SAMPLES, np.random.default_rng(1))
    # Small batches suit the plain version best: its per-edge tensors then stay nearer the cache.
    rng = np.random.default_rng(1)
    runs = [timed(reference.sample, 2, model.sizes, rng) for _ in range(SAMPLES // 2)]
    plain, matrices = sum(run[0] for run in runs), [matrix for run in runs for matrix in run[1]]
    print(
        f"{SAMPLES} samples: plain {plain:.0f} s, graphscribe {ours:.1f} s: {plain / ours:.1f}x. "
        f"Mean nodes {np.mean([len(m) for m in matrices]):.0f} and "
        f"{np.mean([g.num_nodes for g in graphs]):.0f}, mean degree "
        f"{np.mean([m.sum() / len(m) for m in matrices]):.1f} and "
        f"{np.mean([g.degrees.mean() for g in graphs]):.1f}"
    )
    return plain / ours >= 10


def metrics() -> bool:
    graphs = grids()
    describe(graphs[:1], "warm-up")
    ours, scores = timed(lambda: four_mmds(describe(graphs[:80], "a"), describe(graphs[80:], "b")))
    converted = [graph.to_networkx() for graph in graphs]
    plain, expected = timed(plain_metrics.four_mmds, converted[:80], converted[80:])
    gap = max(abs(scores[name] - expected[name]) for name in expected)
    print(
        f"four MMDs, 80 against 20 grids: plain {plain:.1f} s, graphscribe {ours:.2f} s: "
        f"{plain / ours:.0f}x. Largest gap between their scores: {gap:.1e}"
    )
    return ours < 1 and gap < 1e-9


def matmul() -> bool:
    """Why the package has its own product: a linear layer, forward and backward. No target."""
    layers: list[Callable[..., torch.Tensor]] = [torch.nn.functional.linear, linear]
    for rows, width in ((3000, 32), (5000, 128), (5000, 512)):
        x, weight = (torch.randn(n, width, requires_grad=True) for n in (rows, width))
        seconds = np.zeros((50, 2))
        for repeat, (side, layer) in itertools.product(range(50), enumerate(layers)):
            started = time.perf_counter()
            torch.autograd.grad(layer(x, weight), (x, weight), x)
            seconds[repeat, side] = time.perf_counter() - started
        theirs, ours = 6e-9 * rows * width**2 / np.median(seconds, 0)
        print(f"{rows} x {width} x {width}: torch {theirs:.0f}, graphscribe {ours:.0f} GFLOP/s")
    return True


@torch.no_grad()
def matmul_rate() -> float:
    """This machine's float32 FLOP/s on torch's threads: the best of torch.mm and our product."""
    rates = []
    for rows, width in ((960, 64), (960, 128), (512, 512), (1536, 1536)):
        x, weight, flops = torch.randn(rows, width), torch.randn(width, width), 2 * rows * width**2
        for product in (torch.mm, linear):
            repeats = int(np.clip(1e10 / flops, 4, 300))
            rates.append(flops / min(timed(product, x, weight)[0] for _ in range(repeats)))
    return max(rates)


def useful_flops(model: torch.nn.Module, batch: Any) -> int:
    """Of the matrix products in a forward and a backward pass, by their shapes.

    In float64 torch's own operators run, so the kernels' padding and recomputing do not count.
    """
    with FlopCounterMode(display=False) as counter:
        copy.deepcopy(model).double()(batch).total.backward()
    return counter.get_total_flops()


def efficiency() -> bool:
    """How near `gran_grid`'s step, update included, comes to `matmul_rate`. No target."""
    runner = GranRunner(load_config("gran_grid", ["use_gpu=false"]))
    batches = list(runner.loader(runner.data, runner.epochs.batches(epoch=0), training=True))
    flops = sum(useful_flops(runner.model, batch) for [[batch]] in batches)
    # Each batch's best time, as the rate is a best too
    seconds = np.min([[timed(runner.step, each)[0] for each in batches] for _ in range(5)], 0).sum()
    rate = matmul_rate()
    print(
        f"gran_grid step: {flops / len(batches) / 1e9:.2f} GFLOP in "
        f"{1000 * seconds / len(batches):.1f} ms, or {flops / seconds / 1e9:.0f} GFLOP/s: "
        f"{flops / seconds / rate:.0%} of this machine's {rate / 1e9:.0f}"
    )
    return True


def main() -> int:
    benchmarks = {each.__name__: each for each in (train, sample, metrics, matmul, efficiency)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(benchmarks)}; default: all")
    names = parser.parse_args().names or list(benchmarks)
    if unknown := set(names) - set(benchmarks):
        parser.error(f"no benchmark {unknown.pop()}")
    print(f"{platform.machine()}, {torch.get_num_threads()} threads, torch {torch.__version__}")
    missed = [name for name, run in benchmarks.items() if name in names and not run()]
    print(f"targets missed: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
