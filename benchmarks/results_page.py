"""The table and the plot of `benchmarks.results`, from its rows."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from benchmarks.jobs import Result, markdown
from benchmarks.published import PAPERS, PUBLISHED
from benchmarks.scan_quality import ROWS, cells, short
from graphscribe.config.errors import InputError
from graphscribe.utils.files import replacing, write_text
from graphscribe.utils.metrics.descriptors import DESCRIPTORS

BEGIN, END = "<!-- results: begin -->", "<!-- results: end -->"
PLOT = "quality.png"
REAL = "real"  # In place of a model: the training graphs themselves
MODELS = {"scan": "EdgeScan", "gran": "GRAN", "transformer": "Transformer"}  # By recipes' prefix
COLOURS = {"EdgeScan": "C0", "GRAN": "C1", "Transformer": "C2"}
MARKERS = dict(zip(ROWS, "os^DvPX", strict=True))
NEGLIGIBLE = 5e-5  # Papers print a smaller MMD as 0, so it stays out of ratios.

NOTES = f"""\
Our rows are means over their seeds, with samples scored as drawn. Each MMD is a mean over draws
of the paper's count, the first number beside the data set. The draws come from the second number
of samples, and the percentages are of those. Minutes are of training, with EdgeScan's choice of its
sampler's settings. Rows in italics are copied from the literature, on these models:
{"; ".join(f"{model} ({paper})" for model, paper in PAPERS.items())}.

What does not compare:

- **a.** A laptop recipe, with a narrow network and a window: not the paper's model.
- **b.** The test graphs are the paper's, but a tenth of its training graphs are held out.
- **c.** SBM validity is by our test. The papers fit blocks with graph-tool.
- **d.** Hours on an A100 GPU.
- Published percentages are of draws of 40 samples, among which it is easier to be unique.
- An MMD at or under that of the training graphs says only that the score is saturated.

![Quality against training time]({PLOT})

The ratio is a mean over those MMDs on which the training graphs score over {short(NEGLIGIBLE)}."""

Groups = dict[tuple[str, str], list[Result]]  # A data set and a model -> a row for each seed


class Point(NamedTuple):
    model: str
    data: str
    minutes: float
    mmds: list[float]
    percent: float  # Of the share that the data set is judged by


def write_page(page: Path, rows: list[Result]) -> None:
    """Only what stands between the markers changes."""
    before, _, rest = (page.read_text("utf-8") if page.is_file() else "").partition(BEGIN)
    if END not in rest:
        raise InputError(f"{page}: needs the lines {BEGIN} and {END}, for the table to go between")
    groups: Groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["seed"] or 0):
        groups[row["data"], row["model"]].append(row)
    setups = list(
        dict.fromkeys(_setup(row) for _, group in sorted(groups.items()) for row in group)
    )
    listed = "\n".join(f"{number}. {setup}" for number, setup in enumerate(setups, 1))
    parts = markdown(_table(groups, setups)), NOTES, "The setups:", listed
    _plot(page.with_name(PLOT), groups)
    write_text(page, "\n\n".join([before + BEGIN, *parts, rest[rest.index(END) :]]))


def _setup(row: Result) -> str:
    versions = ", ".join(" ".join(pair) for pair in row["versions"].items())
    return f"Commit {row['commit']} on {row['hardware']}; {versions}"


def _table(groups: Groups, setups: list[str]) -> list[list[str]]:
    table = [["Data", "Samples of", "Seeds", "Setup", "Minutes", *map(str.title, DESCRIPTORS)]]
    table[0] += ["Valid", "Unique", "Novel", "V.U.N."]
    for name, row in ROWS.items():
        lines = []
        for model, title in MODELS.items():
            if group := groups.get((name, model)):
                seeds = ", ".join(str(each["seed"]) for each in group)
                used = ", ".join(map(str, sorted({setups.index(_setup(x)) + 1 for x in group})))
                marks = ["a"] * (model == "gran") + ["b"] * (row.split == "ordered")
                shown = cells([each["figures"] for each in group])[1]
                lines.append([_marked(title, marks + ["c"] * (name == "sbm")), seeds, used, *shown])
        if not lines:
            continue
        for real in groups.get((name, REAL), []):
            mmds = [short(real["figures"][key]) for key in DESCRIPTORS]
            lines.append(["Training graphs", "", "", "", *mmds, "", "", "", ""])
        for model, values, vun, hours in PUBLISHED[name]:
            time, share = _marked(f"{hours} h", ["d"]) if hours else "", "" if vun is None else vun
            lines.append([f"*{model}*", "", "", time, *map(short, values), "", "", "", str(share)])
        heading = f"{name}, {row.split} ({row.drawn} of {row.pool:,})"
        table += [[heading * (not i), *line] for i, line in enumerate(lines)]
    return table


def _marked(text: str, marks: list[str]) -> str:
    return f"{text}<sup>{','.join(marks)}</sup>" if marks else text


def _points(groups: Groups) -> list[Point]:
    points = []
    for (name, model), group in groups.items():
        if model != REAL:
            means = cells([each["figures"] for each in group])[0]
            mmds, percent = [means[key] for key in DESCRIPTORS], 100 * means[ROWS[name].share]
            points.append(Point(MODELS[model], name, means["minutes"], mmds, percent))
    for name in dict.fromkeys(point.data for point in points):
        for model, values, vun, hours in PUBLISHED[name]:
            if hours and vun is not None:
                points.append(Point(f"{model} (published, GPU)", name, 60 * hours, [*values], vun))
    return points


def _plot(path: Path, groups: Groups) -> None:
    figure = Figure((10, 3.8), layout="constrained")
    shares, ratios = figure.subplots(1, 2, sharex=True)
    shares.set(xscale="log", ylabel="V.U.N., % (grid, lobster: valid)")
    ratios.set(yscale="log", ylabel="MMD over the training graphs' MMD")
    ratios.axhline(1, color="0.8", zorder=0)
    colours, markers = {}, {}  # The keys of the two legends
    for point in _points(groups):
        heights = [] if ROWS[point.data].share == "novel" else [(shares, point.percent)]
        for row in groups.get((point.data, REAL), []):
            real = np.array([row["figures"][key] for key in DESCRIPTORS])
            counted = real > NEGLIGIBLE
            heights.append((ratios, np.mean(np.array(point.mmds)[counted] / real[counted])))
        colour, marker = COLOURS.get(point.model, "0.4"), MARKERS[point.data]
        colours[point.model] = Patch(color=colour)
        markers[point.data] = Line2D([], [], color="black", marker=marker, ls="", mfc="none")
        for axes, height in heights:
            axes.plot(point.minutes, height, color=colour, marker=marker, ms=7, mew=1.5, mfc="none")
    for axes in shares, ratios:
        axes.set_xlabel("minutes of training")
        axes.margins(0.15)
    figure.legend(colours.values(), colours, loc="outside upper center", ncols=4, frameon=False)
    figure.legend(markers.values(), markers, loc="outside right center", frameon=False)
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=100)
