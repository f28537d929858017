"""`graphscribe.draw`."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from graphscribe.api.arguments import COUNT, PathLike, as_path, checked, read_options
from graphscribe.api.graphs import Graphs, take, take_sets
from graphscribe.api.manners import quiet
from graphscribe.runner.commands import PICTURE_SUFFIXES
from graphscribe.utils.drawing.sheets import Style, save_figure, sheet


@dataclass(frozen=True)
class Picture:
    """A notebook shows it."""

    png: bytes = field(repr=False)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        width = int.from_bytes(self.png[16:20])  # From its header. Half suits sharp screens.
        return self.png, {"width": width // 2}


def draw(
    graphs: Graphs | Mapping[str, Graphs],
    path: PathLike | None = None,
    *,
    most: int = 12,
    columns: int = 4,
    node_label: str | None = None,
    edge_label: str | None = None,
    graph_label: str | None = None,
    directed: bool | None = None,
) -> Picture:
    """A sheet of the first `most` graphs, or from a dict, titled sheets side by side.

    With a `path` ending in .png, .pdf or .svg, it is also written there.
    """
    target = None if path is None else as_path("path", path, PICTURE_SUFFIXES)
    style, most = Style(checked("columns", columns, COUNT)), checked("most", most, COUNT)
    options = read_options(None, node_label, edge_label, graph_label, directed)
    with quiet(), tempfile.TemporaryDirectory() as scratch:
        if isinstance(graphs, Mapping) and graphs:
            sets = take_sets({str(title): each for title, each in graphs.items()}, options)
        else:
            sets = {"": take(graphs, "graphs", options)}
        panels = {_title(name, most, len(each)): each[:most] for name, each in sets.items()}
        png = target if target and target.suffix.lower() == ".png" else Path(scratch, "sheet.png")
        figure = sheet(panels, style)
        for each in {png, target or png}:
            save_figure(figure, each)
        return Picture(png.read_bytes())


def _title(name: str, most: int, count: int) -> str:
    return f"{name} ({most} of {count})".strip() if most < count else name
