"""Write a report in the format that a file's name asks for, and the samples that it is about."""

from collections.abc import Sequence
from pathlib import Path

from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.formats.writer import write_graphs
from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.molecules import is_molecular
from graphscribe.utils.reports import text
from graphscribe.utils.reports.table import Report

_FORMATS = {
    ".json": lambda report: to_json(report, indent=1) + "\n",
    ".csv": text.as_csv,
    ".md": text.as_markdown,
    ".tex": text.as_latex,
}
SUFFIXES = (*_FORMATS, ".html")
MAX_GRAPH6_NODES = 30_000  # graph6 has a bit for every pair of nodes: 75 MB at this size.


def write_report(
    path: Path, report: Report, reference: Described, samples: Sequence[Described]
) -> None:
    if path.suffix.lower() == ".html":
        from graphscribe.utils.reports.page import as_html  # matplotlib takes a second to import.

        write_text(path, as_html(report, reference, samples))
    else:
        write_text(path, _FORMATS[path.suffix.lower()](report))


def write_samples(folder: Path, samples: Sequence[Graph]) -> None:
    """Their structure as samples.g6, and beside it the formats that hold the rest."""
    small = max(graph.num_nodes for graph in samples) <= MAX_GRAPH6_NODES
    wanted = {
        "samples.g6": small,
        "samples.jsonl": not small or any(Traits.shared(samples)),
        "samples.smi": all(map(is_molecular, samples)),
    }
    for name, needed in wanted.items():
        if not needed:
            (folder / name).unlink(missing_ok=True)  # An earlier test's would mislead.
        elif name == "samples.g6":
            write_graphs(folder / name, (graph.keeping(Traits()) for graph in samples))
        else:
            write_graphs(folder / name, samples)
