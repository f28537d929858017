"""What the runner asks of a model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from easydict import EasyDict
from torch import nn

from graphscribe.utils.batching import Loss, Visit
from graphscribe.utils.graph import Graph, Label, Traits
from graphscribe.utils.packed import by_outline


class Model(nn.Module, ABC):
    """Built from the config and the sizes of the training graphs, both of which a snapshot has."""

    traits = Traits()  # What it uses of a graph besides the structure

    def __init__(self, config: EasyDict, sizes: Sequence[int]) -> None:
        super().__init__()
        self.sizes = list(sizes)

    @classmethod
    def survey(cls, config: EasyDict, *parts: Sequence[Graph]) -> dict[str, Any]:
        """More arguments for the constructor, from the train, dev and test graphs: label names.

        Snapshots keep them, so they must be plain values.
        """
        return {}

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def collate(self, training: bool) -> Callable[[Sequence[Visit]], Sequence[Any]]:
        """A picklable function from visits to batches: one NamedTuple per forward pass."""

    @abstractmethod
    def forward(self, batch: Any) -> Loss: ...

    @by_outline
    def accepts(self, graph: Graph) -> bool:
        """Whether the graph can go into a batch."""
        return True

    def review(self, graphs: Sequence[Graph]) -> None:
        """Warn of anything in these ordered training graphs that the model cannot learn."""

    def after_update(self, updates: int) -> None:
        """Called once the optimizer has changed the weights."""


class Steering(NamedTuple):
    """What every sample must be. Only EdgeScan follows it."""

    graph_class: Label | None = None
    nodes: int | None = None
    start: Graph | None = None  # Its nodes come first, joined just as they are in it.
    max_degree: int | None = None  # Neighbours, whatever the direction
    connected: bool = False
    acyclic: bool = False  # A forest, or a directed graph with no directed cycle

    @property
    def given(self) -> list[str]:
        return [
            k for k, value in self._asdict().items() if value is not None and value is not False
        ]


class Generator(Model):
    orders_to_score = 1  # Draws of a random node order that `score` sums over, unless told

    @abstractmethod
    def sample(
        self, count: int, rng: np.random.Generator, deadline: float = math.inf
    ) -> list[Graph]:
        """New graphs, drawn together. Once `time.monotonic()` passes `deadline`, as they stand."""

    @abstractmethod
    def log_likelihood(self, graph: Graph) -> float:
        """The log-probability of the graph in its own node order, less the size term."""

    def size_log_likelihood(self, graph: Graph) -> float:
        """The size term, if the model draws a size before it draws the graph."""
        return 0.0

    def sampling_settings(self) -> dict[str, float]:
        """Settings of `sample` that the model has chosen itself, for reports."""
        return {}
