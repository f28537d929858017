"""What `inspect` says of a data set."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphscribe.utils.formats.records import Findings, listed
from graphscribe.utils.graph import Graph

_LABELS = ("node_labels", "edge_labels", "classes")


def summarise(graphs: Sequence[Graph], findings: Findings) -> dict[str, Any]:
    """`edges` counts linked pairs of nodes, and `arcs` each direction."""
    nodes, edges = [g.num_nodes for g in graphs], [g.num_edges for g in graphs]
    directed = graphs[0].directed
    return {
        "formats": dict(findings.formats),
        "graphs": len(graphs),
        "nodes": sum(nodes),
        "edges": sum(edges),
        "directed": directed,
        "arcs": sum(len(graph.links) for graph in graphs) if directed else None,
        "nodes_per_graph": _spread(nodes),
        "edges_per_graph": _spread(edges),
        "isolated_nodes": sum(g.num_nodes - int(np.count_nonzero(g.degrees)) for g in graphs),
        "self_loops": findings.self_loops,
        "repeated_edges": findings.repeats,
        **_labels(graphs),
        "ignored_attributes": {kind: list(names) for kind, names in findings.ignored.items()},
        "notes": findings.notes,
    }


def _spread(sizes: list[int]) -> dict[str, float]:
    return {"min": min(sizes), "mean": sum(sizes) / len(sizes), "max": max(sizes)}


def _labels(graphs: Sequence[Graph]) -> dict[str, Any]:
    counts: list[Counter] = [Counter(), Counter(), Counter()]
    for graph in graphs:
        for counter, labels in zip(counts, (graph.node_labels, graph.link_labels), strict=False):
            if labels is not None:
                counter.update(labels.tolist())
        counts[2][graph.label] += 1
    traits = graphs[0].traits
    return {
        key: {"name": name, "counts": {str(label): n for label, n in counter.most_common()}}
        if getattr(traits, key)
        else None
        for key, name, counter in zip(_LABELS, graphs[0].names, counts, strict=True)
    }


def as_text(summary: dict[str, Any]) -> str:
    formats = summary["formats"].items()
    rows = {"format": ", ".join(name + f" ({n:,} files)" * (n > 1) for name, n in formats)}
    rows["graphs"] = f"{summary['graphs']:,}"
    for key in ("nodes", "edges"):
        rows[key] = f"{summary[key]:,}"
        if summary["graphs"] > 1:
            spread = summary[f"{key}_per_graph"]
            rows[key] += " ({min:,} to {max:,} a graph, mean {mean:,.1f})".format(**spread)
    rows["isolated nodes"] = f"{summary['isolated_nodes']:,}"
    rows["directed"] = f"yes, {summary['arcs']:,} arcs" if summary["directed"] else "no"
    for key in _LABELS:
        rows[key.replace("_", " ")] = _in_words(summary[key]) if summary[key] else "none"
    lines = [f"{name:<16}{text}" for name, text in rows.items()]
    return "\n".join([*lines, *(f"note: {note}" for note in summary["notes"])])


def _in_words(labels: dict[str, Any]) -> str:
    counts = [f"{label[:28]} ({count:,})" for label, count in labels["counts"].items()]
    return f"{len(counts):,} in {labels['name']!r}: {listed(counts)}"
