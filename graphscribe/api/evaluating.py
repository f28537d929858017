"""`graphscribe.evaluate`."""

from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx

from graphscribe.api.arguments import (
    OPTIONAL_COUNT,
    SEED,
    PathLike,
    as_path,
    as_test,
    checked,
    read_options,
)
from graphscribe.api.graphs import Graphs, take_sets
from graphscribe.api.manners import quiet
from graphscribe.config.schema import TEST
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.report import Options, as_table, compare
from graphscribe.utils.reports.files import SUFFIXES, write_report


class Report(dict[str, Any]):
    """The fields of `graphscribe evaluate --json`. It prints as a table."""

    def __repr__(self) -> str:
        return as_table(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def evaluate(
    samples: Graphs,
    reference: Graphs,
    *,
    train: Graphs | None = None,
    valid: str | Callable[[nx.Graph], bool] | None = None,
    distances: str | Sequence[str] = "gran",
    count: int | None = None,
    seed: int = 0,
    bare: bool = False,
    path: PathLike | None = None,
    node_label: str | None = None,
    edge_label: str | None = None,
    graph_label: str | None = None,
    directed: bool | None = None,
) -> Report:
    """Score anyone's samples against real graphs. `train` adds novelty, and a row for scale.

    With a `path` ending in .html, .json, .csv, .md or .tex, the report is also written there.
    """
    target = None if path is None else as_path("path", path, SUFFIXES)
    test = as_test("valid", valid)
    options = Options(
        checked("distances", distances, TEST["distances"]),
        not bare,
        checked("count", count, OPTIONAL_COUNT),
        checked("seed", seed, SEED),
    )
    given = {"samples": samples, "reference": reference}
    given |= {} if train is None else {"training graphs": train}
    with quiet():
        found = take_sets(given, read_options(None, node_label, edge_label, graph_label, directed))
        drawn, real, *known = (Described(name, graphs) for name, graphs in found.items())
        report = compare([drawn], [real], known[0] if known else None, test, options)
        if target:
            write_report(target, report, real, [drawn])
    return Report(report)
