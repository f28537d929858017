"""A trained generator, and `graphscribe.load`."""

import secrets
from collections.abc import Callable, Mapping
from typing import Any

import networkx as nx

from graphscribe.api.arguments import (
    COUNT,
    FLAG,
    OPTIONAL_COUNT,
    SEED,
    PathLike,
    as_overrides,
    as_path,
    as_test,
    by_key,
    checked,
    plain,
)
from graphscribe.api.graphs import Graphs, give, take
from graphscribe.api.manners import borrowing_torch, quiet
from graphscribe.config.errors import InputError
from graphscribe.config.loader import flatten
from graphscribe.model.scan.model import EdgeScan
from graphscribe.runner import trained
from graphscribe.runner.steering import Steering, Tally, steered
from graphscribe.utils.formats.options import NO_LABEL, ReadOptions
from graphscribe.utils.formats.records import KINDS
from graphscribe.utils.graph import DEFAULT_NAMES, Graph, Traits
from graphscribe.utils.snapshot import save_snapshot


class Samples(list[nx.Graph]):
    """A list of new graphs, which also says what it took to get them."""

    rejected = 0  # Draws that failed `require`
    forced = 0  # Draws that were made to reach `nodes`, where too few had that size by chance


class Model:
    """A trained generator. `graphscribe.train` and `graphscribe.load` make them."""

    def __init__(self, located: trained.Located) -> None:
        self._config, self._snapshot = located.config, located.snapshot or {}
        self._network = trained.load_generator(located)

    def __repr__(self) -> str:
        learned = ["structure", *self._network.traits.beyond(Traits())]
        return f"<{self._config.model.name} of {', '.join(learned)}>"

    @property
    def settings(self) -> dict[str, Any]:
        """Every config key's value, with those that were chosen from the data."""
        return flatten(self._config) | {"run_dir": None}

    def sample(
        self,
        count: int = 1,
        *,
        seed: int | None = None,
        graph_class: int | str | None = None,
        nodes: int | None = None,
        start: Graphs | None = None,
        max_degree: int | None = None,
        connected: bool = False,
        acyclic: bool = False,
        require: str | Callable[[nx.Graph], bool] | None = None,
    ) -> Samples:
        """New graphs. Without a `seed`, they differ each time.

        EdgeScan can be held to a class, a number of nodes, a graph to `start` from and three
        constraints. For any model, `require` is a validity test that every sample must pass.
        """
        count, test = checked("count", count, COUNT), as_test("require", require)
        seed = secrets.randbits(63) if seed is None else checked("seed", seed, SEED)
        with quiet(), borrowing_torch():
            steering = Steering(
                plain(graph_class),
                checked("nodes", nodes, OPTIONAL_COUNT),
                None if start is None else self._start(start),
                checked("max_degree", max_degree, OPTIONAL_COUNT),
                checked("connected", connected, FLAG),
                checked("acyclic", acyclic, FLAG),
            )
            size, tally = self._config.test.batch_size, Tally()
            drawn = steered(self._network, count, seed, size, steering, test, tally)
            samples = Samples(map(give, drawn))
        samples.rejected, samples.forced = tally.rejected, tally.forced
        return samples

    def log_likelihood(self, graphs: Graphs, *, orders: int | None = None) -> list[float]:
        """For each graph, a lower bound in nats, summed over `orders` draws of the node order."""
        network, order = self._network, self._config.dataset.node_order
        draws = checked("orders", orders, OPTIONAL_COUNT) or network.orders_to_score
        with quiet(), borrowing_torch():
            return [
                trained.log_likelihood(network, g, order, draws) + network.size_log_likelihood(g)
                for g in self._take(graphs, "graphs", None if network.traits.direction else False)
            ]

    def save(self, path: PathLike) -> None:
        """One file, for `graphscribe.load` and for the command line."""
        if (target := as_path("path", path)).is_dir():
            raise InputError(f"{target}: is a folder; name a file, such as model.pth")
        save_snapshot(target, self._snapshot)

    def _start(self, start: Graphs) -> Graph:
        if len(graphs := self._take(start, "start")) > 1:
            raise InputError(f"start: expected one graph to grow, not {len(graphs)}")
        return graphs[0]

    def _take(self, graphs: Graphs, source: str, directed: bool | None = None) -> list[Graph]:
        """With the labels that the model has learned, under their own names or the model's."""
        network = self._network
        nodes, edges, _, classes = network.traits
        unused = (None if used else NO_LABEL for used in (nodes, edges, classes))
        names = network.vocabulary.names if isinstance(network, EdgeScan) else DEFAULT_NAMES
        usual = dict(zip(KINDS, names, strict=True))
        return take(graphs, source, ReadOptions._make([None, *unused, directed]), usual)


def load(
    path: PathLike, *, config: PathLike | None = None, settings: Mapping[str, Any] | None = None
) -> Model:
    """From a run folder or a snapshot. One of the original GRAN's also needs its `config`.

    `settings` overrides config keys, as in {"model.temperature": 0.9, "device": "cpu"}.
    """
    name = None if config is None else str(as_path("config", config))
    with quiet(), borrowing_torch():
        return Model(trained.locate(as_path("path", path), name, as_overrides(by_key(settings))))
