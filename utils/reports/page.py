"""A report as one HTML page that needs no other file: table, distributions and galleries."""

import base64
import html
import io
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from graphscribe.utils.drawing.distributions import PALETTE, plot_distributions
from graphscribe.utils.drawing.layout import is_estimated, layout
from graphscribe.utils.drawing.sheets import Style, evenly, key_for, sheet
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.reports.table import Cell, Report, Section, legend, printable, sections

GALLERY = 12
MAX_DRAWN_NODES = 300_000  # In a gallery, beyond its first graph
MAX_SVG_EDGES = 20_000

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2329; background: #fff;
       max-width: 1080px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: 0 }
h2 { font-size: 1.2rem; margin-top: 2.2rem; border-bottom: 1px solid #ccd2d8 }
h3, caption { font-size: 1rem; font-weight: 600; text-align: left; margin: 1.2rem 0 .2rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap; font-weight: 400 }
th:first-child { text-align: left; white-space: normal; width: 14rem; min-width: 8rem }
td { width: 9.5rem }
td:nth-child(2) { width: 4rem }
thead th { border-bottom: 1px solid #1d2329 }
tbody tr { border-bottom: 1px solid #e6e9ec }
tr.context { background: #f4f6f8 }
small, .note, figcaption { color: #566069 }
td small { display: block; font-size: .78rem; line-height: 1.1 }
.warning { background: #fff4e0; border-left: 4px solid #c8500a;
           padding: .4rem .8rem; margin: .4rem 0 }
.key { display: inline-block; width: 1.4rem; height: .3rem;
       vertical-align: middle; margin-right: .4rem }
.keys > span { margin-right: 1.4rem }
img { width: 100% }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(150px, 1fr)); gap: .8rem }
figure { margin: 0; text-align: center; font-size: .78rem }
"""


def as_html(report: Report, reference: Described, samples: Sequence[Described]) -> str:
    sets = [reference.thinned, *samples]
    colours = [PALETTE[0], *(PALETTE[1 + i % (len(PALETTE) - 1)] for i in range(len(samples)))]
    names = [f"{reference.name} (reference)", *(each.name for each in samples)]
    keys = [
        f'<span class="key" style="background: {colour}"></span>{_text(name)}'
        for name, colour in zip(names, colours, strict=True)
    ]
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Evaluation of {_text(', '.join(names[1:]))}</title>",
        f'<link rel="icon" href="data:,"><style>{STYLE}</style></head><body><h1>Evaluation</h1>',
        f'<p class="note">Against the {len(sets[0])} graphs of {_text(reference.name)}.</p>',
        *(f'<p class="warning">Warning: {_text(text)}.</p>' for text in report["warnings"]),
        "<h2>Scores</h2>",
        *(_table(section, len(samples)) for section in sections(report)),
        f'<p class="note">{_text(legend(report))} Lower distances are better, and higher '
        "precision, recall and percentages.</p>",
        "<h2>Distributions</h2>",
        f'<p class="keys">{"".join(f"<span>{key}</span>" for key in keys)}</p>',
        _image(plot_distributions(sets, colours), "Distributions of the real and generated graphs"),
        "<h2>Graphs</h2>",
    ]
    for key, gallery in zip(keys, _galleries(sets, colours), strict=True):
        parts.append(f"<h3>{key}</h3>{gallery}")
    return "\n".join([*parts, "</body></html>", ""])


def _galleries(sets: Sequence[Described], colours: Sequence[str]) -> list[str]:
    """Small plain graphs are line drawings. Any others need a sheet, with its legend."""
    shown = [evenly(each.graphs, GALLERY) for each in sets]
    shown = [
        evenly(some, max(1, MAX_DRAWN_NODES // max(g.num_nodes for g in some))) for some in shown
    ]
    everyone = [graph for some in shown for graph in some]
    if not any(any(graph.traits) or graph.num_edges > MAX_SVG_EDGES for graph in everyone):
        return [
            f'<div class="gallery">{"".join(_drawing(graph, colour) for graph in some)}</div>'
            for some, colour in zip(shown, colours, strict=True)
        ]
    key, style = key_for(everyone), Style(GALLERY // 2)
    sheets = [sheet({"": some}, style, 0 if i else GALLERY, key) for i, some in enumerate(shown)]
    return [_image(figure, "Some of the graphs", "png") for figure in sheets]


def _text(text: str) -> str:
    return html.escape(printable(text))


def _table(section: Section, sample_rows: int) -> str:
    head = "".join(f'<th scope="col">{column}</th>' for column in ["", *section.columns])
    rows = [
        f'<tr class="{"samples" if i < sample_rows else "context"}">'
        f'<th scope="row">{_text(name)}</th>{"".join(map(_cell, cells))}</tr>'
        for i, (name, cells) in enumerate(section.rows)
    ]
    return (
        f'<div class="scroll"><table><caption>{_text(section.title)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _cell(cell: Cell) -> str:
    test = "" if cell.p_value is None else f"<small>p = {cell.p_value:.3f}</small>"
    return f"<td>{cell.text()}{test}</td>"


def _image(figure: Figure, description: str, format: str = "svg") -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format=format, dpi=150, metadata={"Date": None})
    encoded = base64.b64encode(picture.getvalue()).decode()
    kind = "svg+xml" if format == "svg" else format
    return f'<img alt="{description}" src="data:image/{kind};base64,{encoded}">'


def _drawing(graph: Graph, colour: str) -> str:
    caption = f"{graph.num_nodes} nodes, {graph.num_edges} edges"
    caption += ", estimated layout" * is_estimated(graph, "stress")
    positions = layout(graph, "stress")
    positions -= (positions.min(0) + positions.max(0)) / 2
    points = [f"{x:.0f} {y:.0f}" for x, y in positions * 470 / max(np.abs(positions).max(), 1.5)]
    dot = float(np.clip(260 / graph.num_nodes**0.5, 4, 40))
    edges = "".join(f"M{points[u]}L{points[v]}" for u, v in graph.edges)
    return (
        f'<figure><svg viewBox="-500 -500 1000 1000" role="img" aria-label="{caption}">'
        f'<path d="{edges}" stroke="#777" stroke-width="{np.clip(dot / 7, 1, 5):.1f}"/>'
        f'<path d="{"".join(f"M{point}h0" for point in points)}" stroke="{colour}" '
        f'stroke-width="{dot:.0f}" stroke-linecap="round"/></svg>'
        f"<figcaption>{caption}</figcaption></figure>"
    )
