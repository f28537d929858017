"""Steered and filtered sampling."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.schema import NODE_ORDERS
from graphscribe.dataset.orders import order, prepared
from graphscribe.model.base import Generator
from graphscribe.model.base import Steering as Steering
from graphscribe.model.scan.model import EdgeScan
from graphscribe.model.scan.steering import Steered
from graphscribe.runner.trained import sample
from graphscribe.utils.formats.options import ReadOptions
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.validity import Validity, ValidityTest
from graphscribe.utils.seeding import Stream, stream

log = logging.getLogger(__name__)

MOST_REJECTED = 2000  # In a row
BATCH_NODES = 1_000_000


@dataclass
class Tally:
    rejected: int = 0  # Draws that failed the required test
    forced: int = 0  # Draws that were made to reach their size, where too few had it by chance


def steered(
    model: Generator,
    count: int,
    seed: int,
    batch_size: int,
    steering: Steering | None = None,
    require: ValidityTest = None,
    tally: Tally | None = None,
) -> Iterator[Graph]:
    """With neither steering nor a test, these are the graphs of `trained.sample`.

    Bad arguments are refused at once. `tally` is kept up to date as the graphs are taken.
    """
    steering, test, tally = steering or Steering(), Validity.of(require), tally or Tally()
    if not (steering.given or test):
        return sample(model, count, seed, batch_size)
    guide = _guide(model, steering) if steering.given else None
    batch_size = max(1, min(batch_size, BATCH_NODES // (steering.nodes or 1)))

    def graphs() -> Iterator[Graph]:
        drawn = kept = in_a_row = 0
        while kept < count:
            size = min(batch_size, max(count - kept, min(in_a_row, 100)))
            batch = (guide or model).sample(size, stream(seed, Stream.SAMPLE, drawn))
            drawn, tally.forced = drawn + size, guide.forced if guide else 0
            verdicts = test.verdicts(batch, "samples") if test else [True] * size
            for graph, passed in zip(batch, verdicts, strict=True):
                if kept < count:
                    kept, in_a_row = kept + passed, 0 if passed else in_a_row + 1
                    tally.rejected += not passed
                    yield from [graph] * passed
            if test and in_a_row >= MOST_REJECTED:
                raise InputError(f"{in_a_row} samples in a row failed the test {test.name}")

    return graphs()


def read_start(path: Path, dataset: EasyDict) -> Graph:
    """With those of the training's labels that the file has."""
    options = ReadOptions.of(dataset)._replace(format=None, graph_label=None)
    for tried in options, options._replace(edge_label=None), options._replace(node_label=None):
        with suppress(InputError):  # It has no such attribute.
            graphs = read_graphs(path, tried)
            break
    else:
        graphs = read_graphs(path, options._replace(node_label=None, edge_label=None))
    if len(graphs) > 1:
        raise InputError(f"{path}: expected one graph to grow, found {len(graphs)}")
    return graphs[0]


def _guide(model: Generator, steering: Steering) -> Steered:
    if not isinstance(model, EdgeScan):
        raise InputError(
            f"only EdgeScan can be steered ({', '.join(steering.given)}); "
            "the samples of other models can be filtered by a required test"
        )

    def numbered(graph: Graph, rng: np.random.Generator) -> np.ndarray:
        return order(graph, NODE_ORDERS[model.node_order][0], rng)

    if (start := steering.start) is None:
        return Steered(model, steering, numbered)
    kept = prepared(start.keeping(model.traits), model.node_order)
    graph_class = kept.label if steering.graph_class is None else steering.graph_class
    guide = Steered(model, steering._replace(start=kept, graph_class=graph_class), numbered)
    if lost := start.traits._replace(classes=False).beyond(model.traits):
        log.warning("the model has no %s, so the graph to grow loses its own", " or ".join(lost))
    if drawn := model.vocabulary.lacking(start):
        log.warning("the graph to grow has no %s, so the model adds its own", " or ".join(drawn))
    return guide
