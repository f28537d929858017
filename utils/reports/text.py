"""A report as text: for the terminal, and in CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Mapping

from graphscribe.utils.reports.table import (
    ABSENT,
    NETWORK_SECTIONS,
    Cell,
    Report,
    Section,
    estimates,
    legend,
    network_sections,
    printable,
    sections,
)
from graphscribe.utils.tables import aligned

STAR = "\\*"  # In Markdown


def as_table(report: Report) -> str:
    notes = [_summary(report), printable(legend(report)), *_warnings(report)]
    return "\n\n".join([*map(_block, sections(report)), "\n".join(notes)])


def network_table(report: Report) -> str:
    """Of a report that has only a network's sections."""
    notes = [_listed("total variation", report["labels"])] if "labels" in report else []
    notes += [*estimates(report), *_warnings(report)]
    blocks = map(_block, network_sections(report["network"]))
    return "\n\n".join([*blocks, "\n".join(notes)]).rstrip()


def _block(section: Section) -> str:
    rows = [["", *(f"{column} " for column in section.columns)]]
    for name, cells in section.rows:
        rows.append([printable(name), *(c.text() + " " * (not c.differs) for c in cells)])
    return f"{printable(section.title)}\n{aligned(rows)}"


def _warnings(report: Report) -> list[str]:
    return [f"warning: {printable(text)}" for text in report["warnings"]]


def _listed(title: str, values: Mapping[str, float | None]) -> str:
    shown = {
        key.replace("_", " "): ABSENT if v is None else f"{v:.3f}" for key, v in values.items()
    }
    return f"{title}: {', '.join(map(' '.join, shown.items()))}"


def _summary(report: Report) -> str:
    """Of the first set of samples: its shares, its sizes, and its MMDs to the other references."""
    labels = {"valid": f"valid ({report['validity_test']})", "vun": "all three"}
    fractions = [
        f"{100 * report[key]:.1f}% {labels.get(key, key)}"
        for key in ("valid", "unique", "novel", "vun")
        if report[key] is not None
    ]
    gap = f"their sizes are {report['num_nodes_distance']:.1f} nodes from the reference's"
    lines = [f"{report['num_samples']} samples: {', '.join(fractions)}; {gap}"]
    if "reciprocity" in report:
        lines.append(_listed("share of arcs that have an opposite", report["reciprocity"]))
    if sum(row["role"] == "samples" for row in report["rows"]) > 1:
        lines = []
    for name, scores in list(report["references"].items())[:-1]:
        mmds = ", ".join(f"{key} {value:.2e}" for key, value in scores["mmd"].items())
        lines.append(f"MMD against the {scores['num_reference']} {name} graphs: {mmds}")
    return "\n".join(map(printable, lines or [f"reference: {report['reference']}"]))


def as_csv(report: Report) -> str:
    """One line for each figure of each row, at full precision."""
    fields = ("value", "spread", "p_value", "samples", "reference")
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["name", "role", "figure", *fields])
    for row in [*report["rows"], *map(_network_row, report.get("network", {}).get("rows", []))]:
        name = printable(row["name"])
        if name.lstrip().startswith(("=", "+", "-", "@")):  # A spreadsheet would run it.
            name = f"'{name}"
        for key, figure in row["figures"].items():
            writer.writerow([name, row["role"], key, *(figure.get(field) for field in fields)])
    return "\ufeff" + out.getvalue()  # Without the mark, Excel does not read UTF-8.


def _network_row(row: Report) -> Report:
    return row | {
        "figures": {
            f"network_{part}_{key}": {"value": value, "samples": row["count"]}
            for part in NETWORK_SECTIONS
            for key, value in row.get(part, {}).items()
        }
    }


def as_markdown(report: Report) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>&|~$#!])", r"\\\1", printable(text))

    lines = []
    for section in sections(report):
        lines += [f"**{escaped(section.title)}**", "", f"| | {' | '.join(section.columns)} |"]
        lines.append("|---" + "|--:" * len(section.columns) + "|")
        for name, cells in section.rows:
            lines.append(f"| {' | '.join([escaped(name), *(c.text(star=STAR) for c in cells)])} |")
        lines.append("")
    lines += [escaped(legend(report)), ""]
    return "\n".join([*lines, *(f"- Warning: {escaped(text)}" for text in report["warnings"]), ""])


_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[*"},  # After \\, either would be read as its argument.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "ő": r"\H{o}",
    "é": r"\'{e}",
    "±": r"$\pm$",
    "≤": r"$\le$",
}


def as_latex(report: Report) -> str:
    """One tabular for each section. They need the booktabs package."""

    def escaped(text: str) -> str:
        return "".join(_LATEX.get(c, c) for c in printable(text))

    def number(cell: Cell) -> str:
        text = cell.text(r" \pm ", r"{}^{*}")
        return "$" + re.sub(r"e(-\d+)", r"{\\cdot}10^{\1}", text) + "$"

    lines = [r"% Needs \usepackage{booktabs}"]
    for section in sections(report):
        width = len(section.columns)
        lines += [rf"\begin{{tabular}}{{l{'r' * width}}}", r"\toprule"]
        lines.append(rf"\multicolumn{{{width + 1}}}{{l}}{{{escaped(section.title)}}} \\")
        lines += [" & ".join(["", *section.columns]) + r" \\", r"\midrule"]
        for name, cells in section.rows:
            lines.append(" & ".join([escaped(name), *map(number, cells)]) + r" \\")
        lines += [r"\bottomrule", r"\end{tabular}", "", r"\medskip"]
    notes = [legend(report), *(f"Warning: {text}." for text in report["warnings"])]
    return "\n".join([*lines, "\n\n".join(map(escaped, notes)), ""])
