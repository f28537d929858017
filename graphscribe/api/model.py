"""A trained generator, and `graphscribe.load`."""

import secrets
from collections.abc import Mapping
from typing import Any

import networkx as nx

from graphscribe.api.arguments import (
    COUNT,
    OPTIONAL_COUNT,
    SEED,
    PathLike,
    as_overrides,
    as_path,
    by_key,
    checked,
)
from graphscribe.api.graphs import Graphs, give, take
from graphscribe.api.manners import borrowing_torch, quiet
from graphscribe.config.errors import InputError
from graphscribe.config.loader import flatten
from graphscribe.runner import trained
from graphscribe.utils.formats.options import NO_LABEL, ReadOptions
from graphscribe.utils.graph import DEFAULT_NAMES, Graph, Traits
from graphscribe.utils.snapshot import save_snapshot


class Model:
    """A trained generator. `graphscribe.train` and `graphscribe.load` make them."""

    def __init__(self, located: trained.Located) -> None:
        self._config, self._snapshot = located.config, located.snapshot or {}
        self._network = trained.load_generator(located)

    def __repr__(self) -> str:
        learned = ["structure", *self._network.traits.beyond(Traits())]
        count = len(self._network.sizes)
        return f"<{self._config.model.name}: {', '.join(learned)}, from {count} graphs>"

    @property
    def settings(self) -> dict[str, Any]:
        """Every config key's value, with those that were chosen from the data."""
        return flatten(self._config) | {"run_dir": None}

    def sample(self, count: int = 1, *, seed: int | None = None) -> list[nx.Graph]:
        """New graphs. Without a `seed`, they differ each time."""
        count = checked("count", count, COUNT)
        seed = secrets.randbits(63) if seed is None else checked("seed", seed, SEED)
        with quiet(), borrowing_torch():
            found = trained.sample(self._network, count, seed, self._config.test.batch_size)
            return list(map(give, found))

    def log_likelihood(self, graphs: Graphs, *, orders: int | None = None) -> list[float]:
        """For each graph, a lower bound in nats, summed over `orders` draws of the node order."""
        network, order = self._network, self._config.dataset.node_order
        draws = checked("orders", orders, OPTIONAL_COUNT) or network.orders_to_score
        with quiet(), borrowing_torch():
            return [
                trained.log_likelihood(network, g, order, draws) + network.size_log_likelihood(g)
                for g in self._take(graphs, "graphs")
            ]

    def save(self, path: PathLike) -> None:
        """One file, for `graphscribe.load` and for the command line."""
        if (target := as_path("path", path)).is_dir():
            raise InputError(f"{target}: is a folder; name a file, such as model.pth")
        save_snapshot(target, self._snapshot)

    def _take(self, graphs: Graphs, source: str) -> list[Graph]:
        """With what the model has learned, which may go by the names that it had in training."""
        nodes, edges, direction, classes = self._network.traits
        unused = (None if used else NO_LABEL for used in (nodes, edges, classes))
        names = getattr(self._network, "names", DEFAULT_NAMES)
        return take(graphs, source, ReadOptions._make([None, *unused, direction]), names._asdict())


def load(
    path: PathLike, *, config: PathLike | None = None, settings: Mapping[str, Any] | None = None
) -> Model:
    """From a run folder or a snapshot. One of the original GRAN's also needs its `config`.

    `settings` overrides config keys, as in {"model.temperature": 0.9, "device": "cpu"}.
    """
    name = None if config is None else str(as_path("config", config))
    with quiet(), borrowing_torch():
        return Model(trained.locate(as_path("path", path), name, as_overrides(by_key(settings))))
