"""All scores of one or more sets of samples, as plain data. docs/evaluation.md lists the fields."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.isomorphism import GraphSet, common
from graphscribe.utils.metrics.baseline import erdos_renyi, with_random_traits
from graphscribe.utils.metrics.descriptors import (
    DESCRIPTORS,
    MAX_COMPONENT_NODES,
    Described,
    spectrum_is_estimated,
)
from graphscribe.utils.metrics.figures import (
    MAX_COMPARED,
    SHARES,
    Options,
    distance_figures,
    share_figures,
)
from graphscribe.utils.metrics.labels import figure_names, label_distances, reciprocity
from graphscribe.utils.metrics.mmd import four_mmds, size_distance, size_mmd
from graphscribe.utils.metrics.network import profile_sets, summarise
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
    Graphs are compared on the traits that all sets have.
    """
    options, whole = options or Options(), [*references, *([train] if train else [])]
    references, real = [each.thinned for each in references], (train or references[-1]).thinned
    reference, traits = references[-1], common(*(each.traits for each in (*samples, *whole)))
    molecular = traits.node_labels and traits.edge_labels and reference.molecular
    test = Validity.of(validity or ("molecule" if molecular else None))
    known = train.known if train else None
    count = min(options.count or len(samples[0]), len(samples[0]))

    def row(graphs: Described, role: str, drawn: int) -> Report:
        figures = distance_figures(graphs, reference, drawn, options, traits)
        # The other rows only give a scale, and need not hold up a large evaluation.
        some = graphs if role == "samples" else graphs.some(MAX_COMPARED, options.seed)
        figures |= share_figures(some, None if role == "train" else known, test, traits)
        counts = {"num_graphs": len(graphs), "count": min(drawn, len(graphs))}
        return {"name": graphs.name, "role": role, **counts, "figures": figures}

    rows = [row(each, "samples", options.count or len(each)) for each in samples]
    for each, graphs in zip(rows, samples, strict=True):
        each |= _plain_scores(each, graphs, references) | _trait_scores(graphs, reference, traits)
    report = {key: value for key, value in rows[0].items() if key not in _OF_A_ROW}
    warnings = []
    if options.context:
        rows += [row(real, "train", count)] if train else []
        rng = stream(options.seed, Stream.BASELINE)
        random = erdos_renyi(real.graphs, max(count, min(len(samples[0]), MAX_COMPARED)), rng)
        random = with_random_traits(random, real.graphs, traits, rng)
        rows.append(row(Described("Erdős-Rényi", random), "baseline", count))
        warnings = _warnings(rows, reference, known, traits)
        if len(reference) == 1:
            named = [(each.name, each.graphs) for each in samples]
            report["network"] = summarise(profile_sets(named, reference.graphs[0], options.seed))
    if estimates := _estimates(samples, whole):
        report["estimates"] = estimates
    distances = {name: list(figures) for name, figures in options.protocols.items()}
    return report | {
        "validity_test": test and test.name,
        "reference": reference.name,
        "distances": distances | ({"labels": figure_names(traits)} if any(traits) else {}),
        "rows": rows,
        "warnings": ignored_traits([*samples, *whole]) + warnings,
    }


_OF_A_ROW = ("name", "role", "num_graphs", "count", "figures")


def ignored_traits(sets: Sequence[Described]) -> list[str]:
    """A warning, if some sets have traits that others lack."""
    had = Traits(*map(any, zip(*(each.traits for each in sets), strict=True)))
    if not (lacking := dict.fromkeys(each.name for each in sets if had.beyond(each.traits))):
        return []
    ignored = had.beyond(common(*(each.traits for each in sets)))
    return [f"compared without {', '.join(ignored)}: missing from {', '.join(lacking)}"]


def _estimates(samples: Sequence[Described], real: Sequence[Described]) -> list[str]:
    found = [
        f"distances use a fixed random {len(each.thinned)} of the {len(each)} graphs of {each.name}"
        for each in real
        if len(each.thinned) < len(each)
    ]
    sets = [*samples, *(each.thinned for each in real)]
    if any(spectrum_is_estimated(graph) for each in sets for graph in each.graphs):
        found.append(
            f"the spectra of components of over {MAX_COMPONENT_NODES} nodes are estimated from "
            "Chebyshev moments"
        )
    return found


def _trait_scores(samples: Described, reference: Described, traits: Traits) -> Report:
    """Of all the samples, whatever the row's count."""
    found: Report = {}
    if any(traits):
        found["labels"] = label_distances(samples.graphs, reference.graphs, traits)
    if traits.direction:
        found["reciprocity"] = {
            "samples": reciprocity(samples.graphs),
            "reference": reciprocity(reference.graphs),
        }
    return found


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


def _warnings(
    rows: Sequence[Report], reference: Described, known: GraphSet | None, traits: Traits
) -> list[str]:
    found, samples = [], [row for row in rows if row["role"] == "samples"]
    for row in samples:
        if copies := round(row["num_graphs"] * (1 - (1 if known is None else row["novel"]))):
            found.append(
                f"{copies} of the {row['num_graphs']} graphs in {row['name']} are copies of "
                "training graphs, and distances reward copying"
            )
    if leaked := sum(graph.keeping(traits) in known for graph in reference.graphs) if known else 0:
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
