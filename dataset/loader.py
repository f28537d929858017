"""The torch Dataset, the batch order and the DataLoader."""

import itertools
import math
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from graphscribe.dataset.orders import is_random, ordered, prepared
from graphscribe.utils.batching import Visit
from graphscribe.utils.data_parallel import cut_into_chunks
from graphscribe.utils.graph import Graph
from graphscribe.utils.packed import PackedGraphs
from graphscribe.utils.seeding import Stream, stream

Key = tuple[int, int]  # (epoch, index of the graph)
Collate = Callable[[Sequence[Visit]], Sequence[Any]]  # A model's: one batch per forward pass
Passes = list[list[Any]]  # [forward pass][chunk] a model's batch, or None


class GRANData(Dataset[Visit]):
    """Ordered graphs. An item depends on its key alone, never on which worker made it."""

    def __init__(self, graphs: Sequence[Graph], node_order: str, seed: int) -> None:
        self.graphs, self.node_order, self.seed = graphs, node_order, seed
        self.fixed: list[list[Graph]] | None = None
        if not isinstance(graphs, PackedGraphs):  # Few enough to keep what no visit changes
            self.graphs = [prepared(graph, node_order) for graph in graphs]
            if not is_random(node_order):
                self.fixed = [ordered(graph, node_order) for graph in graphs]

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, key: Key) -> Visit:
        rng = stream(self.seed, Stream.VISIT, *key)
        if self.fixed:
            return Visit(self.fixed[key[1]], rng)
        return Visit(ordered(self.graphs[key[1]], self.node_order, rng), rng)


@dataclass(frozen=True)
class Epochs:
    """Which graphs make up each batch. An epoch's short last batch is kept."""

    size: int
    batch_size: int
    shuffle: bool = False
    seed: int = 0
    most_batches: int | None = None  # Per epoch

    @property
    def batches_per_epoch(self) -> int:
        return min(math.ceil(self.size / self.batch_size), self.most_batches or self.size)

    def batches(self, epoch: int, skipped: int = 0) -> Iterator[list[Key]]:
        indices = np.arange(self.size)
        if self.shuffle:
            stream(self.seed, Stream.SHUFFLE, epoch).shuffle(indices)
        for first in range(0, self.size, self.batch_size)[skipped : self.most_batches]:
            yield [(epoch, index) for index in indices[first : first + self.batch_size].tolist()]

    def onward(self, epoch: int, batch: int) -> Iterator[list[Key]]:
        """All batches from that position, without end, so that workers never restart."""
        passed, batch = divmod(batch, self.batches_per_epoch)
        yield from self.batches(epoch + passed, batch)
        for later in itertools.count(epoch + passed + 1):
            yield from self.batches(later)


def share_of(keys: list[Key], chunk_sizes: Sequence[int], rank: int, processes: int) -> list[Key]:
    """One process's graphs of a batch. The chunks are dealt to the processes in turn."""
    if processes == 1:
        return keys
    return [key for chunk in cut_into_chunks(keys, chunk_sizes)[rank::processes] for key in chunk]


@dataclass(frozen=True)
class ChunkedCollate:
    """Cuts the list of graphs by `chunk_sizes`, and has the model collate each chunk."""

    collate: Collate
    chunk_sizes: Sequence[int]

    def __call__(self, visits: list[Visit]) -> Passes:
        chunks = cut_into_chunks(visits, self.chunk_sizes)
        collated = [self.collate(chunk) if chunk else [] for chunk in chunks]
        return [list(batches) for batches in itertools.zip_longest(*collated)]


def make_loader(
    data: GRANData,
    batches: Iterable[list[Key]],
    collate: ChunkedCollate,
    num_workers: int = 0,
    pin_memory: bool = False,
) -> DataLoader:
    return DataLoader(
        data,
        batch_sampler=batches,
        collate_fn=collate,
        num_workers=min(num_workers, os.cpu_count() or 1),
        pin_memory=pin_memory,
        worker_init_fn=_leave_signals_to_parent,
        generator=torch.Generator(),  # Otherwise each start would advance the global generator.
    )


@contextmanager
def iterating(loader: DataLoader) -> Iterator[Iterator[Passes]]:
    """Workers ignore SIGTERM, so Python could not end them at exit. This ends them in time."""
    batches = iter(loader)
    try:
        yield batches
    finally:
        if loader.num_workers:
            batches._shutdown_workers()  # type: ignore[attr-defined]


def _leave_signals_to_parent(worker: int) -> None:
    """Terminals and job schedulers signal every process. The parent needs time to save."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
