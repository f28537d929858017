"""All scores of a set of samples, as plain data and as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphscribe.utils.graph import Graph
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.descriptors import DESCRIPTORS, describe
from graphscribe.utils.metrics.mmd import four_mmds, size_distance, size_mmd
from graphscribe.utils.metrics.validity import VALIDITY
from graphscribe.utils.tables import aligned

Report = dict[str, Any]


def evaluate(
    samples: Sequence[Graph],
    references: Mapping[str, Sequence[Graph]],
    train: Sequence[Graph] | None = None,
    validity: str | None = None,
    source: str = "samples",
) -> Report:
    """Distances to each named reference set. The last one's also stand at the top level."""
    described, sizes = describe(samples, source), [graph.num_nodes for graph in samples]
    against = {}
    for name, graphs in references.items():
        mmds = four_mmds(describe(graphs, name), described)
        distance = size_distance([graph.num_nodes for graph in graphs], sizes)
        against[name] = {
            "mmd": mmds,
            "num_nodes_mmd": size_mmd(distance),
            "num_nodes_distance": distance,
            "num_reference": len(graphs),
        }
    return {
        "num_samples": len(samples),
        **list(against.values())[-1],
        "validity_test": validity,
        **_fractions(samples, train, validity),
        "references": against,
    }


def _fractions(
    samples: Sequence[Graph], train: Sequence[Graph] | None, validity: str | None
) -> dict[str, float | None]:
    """Each a fraction of all samples, or None where its test or the training set is missing."""
    seen, known = GraphSet(), GraphSet(train or [])
    valid = [VALIDITY[validity](graph) for graph in samples] if validity else None
    unique = [seen.add(graph) for graph in samples]
    novel = [graph not in known for graph in samples] if train else None
    vun = list(map(all, zip(valid, unique, novel, strict=True))) if valid and novel else None
    flags = {"valid": valid, "unique": unique, "novel": novel, "vun": vun}
    return {name: float(np.mean(each)) if each else None for name, each in flags.items()}


def as_table(report: Report) -> str:
    rows = [["MMD against", "graphs", *DESCRIPTORS, "node count", "size gap"]]
    for name, scores in report["references"].items():
        mmds = (f"{value:.2e}" for value in (*scores["mmd"].values(), scores["num_nodes_mmd"]))
        gap = f"{scores['num_nodes_distance']:.1f} nodes"
        rows.append([name, str(scores["num_reference"]), *mmds, gap])
    labels = {"valid": f"valid ({report['validity_test']})", "vun": "all three"}
    fractions = [
        f"{100 * report[key]:.1f}% {labels.get(key, key)}"
        for key in ("valid", "unique", "novel", "vun")
        if report[key] is not None
    ]
    return "\n".join([aligned(rows), f"{report['num_samples']} samples: {', '.join(fractions)}"])
