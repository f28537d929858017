"""The test of a model that learned from one large graph."""

from collections.abc import Sequence
from pathlib import Path

from graphscribe.utils.drawing.network import plot_network
from graphscribe.utils.drawing.sheets import Style, draw_sheet, save_figure
from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.labels import label_distances
from graphscribe.utils.metrics.network import profile_sets, summarise
from graphscribe.utils.metrics.report import Report, ignored_traits
from graphscribe.utils.reports.files import write_samples

PICTURES = ("network.png", "comparison.png")
INCHES = 6.0  # The side of each graph's picture


def report_on_network(
    samples: Sequence[Graph],
    original: Graph,
    folder: Path,
    seed: int,
    draw: bool,
    about: Report | None = None,
) -> Report:
    """Writes the samples, metrics.json and, if `draw`, PICTURES. The report starts with `about`."""
    write_samples(folder, samples)
    sets = profile_sets([("samples", samples)], original, seed)
    report = (about or {}) | {"seed": seed, "folder": str(folder), "num_samples": len(samples)}
    report["network"] = summarise(sets)
    if any(Traits.shared([*samples, original])):
        report["labels"] = label_distances(samples, [original])
    named = Described("samples", samples), Described("the original", [original])
    report["warnings"] = ignored_traits(named)
    write_text(folder / "metrics.json", to_json(report, indent=1) + "\n")
    for name in PICTURES:  # Those of an earlier test would mislead.
        (folder / name).unlink(missing_ok=True)
    if draw:
        save_figure(plot_network(sets), folder / "network.png")
        panels = {"The original": [original], "A sample": samples[:1]}
        draw_sheet(folder / "comparison.png", panels, Style(cell=INCHES))
    return report
