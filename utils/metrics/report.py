"""All scores of one or more sets of samples, as plain data. docs/evaluation.md lists the fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphscribe.utils.graph import Graph
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.baseline import erdos_renyi
from graphscribe.utils.metrics.descriptors import DESCRIPTORS, Described
from graphscribe.utils.metrics.figures import (
    MAX_COMPARED,
    SHARES,
    Options,
    distance_figures,
    share_figures,
)
from graphscribe.utils.metrics.mmd import four_mmds, size_distance, size_mmd
from graphscribe.utils.metrics.validity import Validity, ValidityTest
from graphscribe.utils.reports.text import as_table
from graphscribe.utils.seeding import Stream, stream

__all__ = ["Options", "Report", "as_table", "compare", "evaluate"]

Report = dict[str, Any]

ENOUGH_GRAPHS = 100  # With fewer, a distance's noise is as large as the gaps between good models.


def evaluate(
    samples: Sequence[Graph],
    references: Mapping[str, Sequence[Graph]],
    train: Sequence[Graph] | None = None,
    validity: ValidityTest = None,
    source: str = "samples",
) -> Report:
    """`compare` for one set of samples, with GRAN's four MMDs and without context."""
    sets = [Described(name, graphs) for name, graphs in references.items()]
    known = Described("training graphs", train) if train else None
    return compare([Described(source, samples)], sets, known, validity, Options(context=False))


def compare(
    samples: Sequence[Described],
    references: Sequence[Described],
    train: Described | None = None,
    validity: ValidityTest = None,
    options: Options | None = None,
) -> Report:
    """A row for each set of samples, against the last reference set.

    The first set's plain scores also stand at the top level, with its MMDs to every reference.
    """
    options, reference = options or Options(), references[-1]
    test, known = Validity.of(validity), train.known if train else None
    count = min(options.count or len(samples[0]), len(samples[0]))

    def row(graphs: Described, role: str, drawn: int) -> Report:
        figures = distance_figures(graphs, reference, drawn, options)
        # The other rows only give a scale, and need not hold up a large evaluation.
        some = graphs if role == "samples" else _some(graphs, options.seed)
        figures |= share_figures(some, None if role == "train" else known, test)
        counts = {"num_graphs": len(graphs), "count": min(drawn, len(graphs))}
        return {"name": graphs.name, "role": role, **counts, "figures": figures}

    rows = [row(each, "samples", options.count or len(each)) for each in samples]
    for each, graphs in zip(rows, samples, strict=True):
        each |= _plain_scores(each, graphs, references)
    first = {key: value for key, value in rows[0].items() if key not in _OF_A_ROW}
    if options.context:
        rows += [row(train, "train", count)] if train else []
        rng = stream(options.seed, Stream.BASELINE)
        random = erdos_renyi(
            (train or reference).graphs, max(count, min(len(samples[0]), MAX_COMPARED)), rng
        )
        rows.append(row(Described("Erdős-Rényi", random), "baseline", count))
    return first | {
        "validity_test": test and test.name,
        "reference": reference.name,
        "distances": {name: list(figures) for name, figures in options.protocols.items()},
        "rows": rows,
        "warnings": _warnings(rows, reference, known) if options.context else [],
    }


_OF_A_ROW = ("name", "role", "num_graphs", "count", "figures")


def _some(graphs: Described, seed: int) -> Described:
    kept = stream(seed, Stream.EVALUATE).permutation(len(graphs))[:MAX_COMPARED]
    return Described(graphs.name, [graphs.graphs[i] for i in sorted(kept)])


def _plain_scores(row: Report, samples: Described, references: Sequence[Described]) -> Report:
    """Of all the samples, whatever the row's count."""
    figures, against = row["figures"], {}
    for reference in references:
        if reference is references[-1] and row["count"] == len(samples):
            mmds = {name: figures[name]["value"] for name in DESCRIPTORS}
        else:
            mmds = four_mmds(reference.vectors(), samples.vectors())
        distance = size_distance(reference.sizes, samples.sizes)
        against[reference.name] = {
            "mmd": mmds,
            "num_nodes_mmd": size_mmd(distance),
            "num_nodes_distance": distance,
            "num_reference": len(reference),
        }
    shares = {name: figures[name]["value"] if name in figures else None for name in SHARES}
    last = against[references[-1].name]
    return {"num_samples": len(samples), **last, **shares, "references": against}


def _warnings(rows: Sequence[Report], reference: Described, known: GraphSet | None) -> list[str]:
    found, samples = [], [row for row in rows if row["role"] == "samples"]
    for row in samples:
        if copies := round(row["num_graphs"] * (1 - (1 if known is None else row["novel"]))):
            found.append(
                f"{copies} of the {row['num_graphs']} graphs in {row['name']} are copies of "
                "training graphs, and distances reward copying"
            )
    if leaked := sum(graph in known for graph in reference.graphs) if known else 0:
        found.append(
            f"the reference leaks: {leaked} of its {len(reference)} graphs are also training graphs"
        )
    fewest = min(row["count"] for row in samples)
    if min(fewest, len(reference)) < ENOUGH_GRAPHS:
        found.append(
            f"too few graphs to tell good models apart: {fewest} against {len(reference)} in the "
            f"reference, where {ENOUGH_GRAPHS} a side is the least"
        )
    if len({row["count"] for row in rows}) > 1:
        found.append(
            "the rows have different counts, and a biased MMD falls as the count grows; a count of "
            f"{min(row['count'] for row in rows)} (--count, or test.count) would make them equal"
        )
    return found
