"""The colours that stand for labels, and their legend."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graphscribe.utils.graph import Graph
from graphscribe.utils.reports.table import printable

# Okabe and Ito's, which colour-blind readers can tell apart. They repeat in further forms.
NODE_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
EDGE_COLOURS = ("#555555", "#d55e00", "#56b4e9", "#009e73", "#cc79a7", "#e69f00", "#0072b2")
MARKERS, DASHES = "os^D", ("-", ":")
MAX_LETTERS = 24
LETTER, HANDLE, LINE = 0.075, 0.55, 0.2  # inches


class Look(NamedTuple):
    colour: str
    form: Any  # A marker, or a line style


OTHER_NODES, OTHER_EDGES = Look("#bbbbbb", "o"), Look("#cccccc", "-")


def shortened(label: object) -> str:
    text = printable(str(label))
    return text if len(text) <= MAX_LETTERS else f"{text[: MAX_LETTERS - 1]}…"


class Key:
    """The commonest labels get a look each. The rest share one."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.nodes = _looks((g.node_labels for g in graphs), NODE_COLOURS, MARKERS, OTHER_NODES)
        self.edges = _looks((g.link_labels for g in graphs), EDGE_COLOURS, DASHES, OTHER_EDGES)

    def height(self, width: float) -> float:
        """In inches, of the legend under a figure of this width."""
        entries = self._entries()
        return LINE * (-(-len(entries) // self._columns(width)) + 0.5) if entries else 0

    def draw(self, figure: Figure) -> None:
        if not (entries := self._entries()):
            return
        legend = figure.legend(
            [handle for handle, _ in entries],
            ["?"] * len(entries),  # Given here, a label that starts with "_" would be left out.
            loc="lower center",
            ncols=self._columns(figure.get_figwidth()),
            fontsize=8,
            frameon=False,
            columnspacing=1,
            borderaxespad=0,
        )
        for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
            text.set(text=label, parse_math=False, usetex=False)

    def _columns(self, width: float) -> int:
        longest = max(len(label) for _, label in self._entries())
        return max(1, int(width / (HANDLE + LETTER * longest)))

    def _entries(self) -> list[tuple[Line2D, str]]:
        return [
            (Line2D([], [], c=look.colour, marker=look.form, ms=5, mew=0, ls=""), name)
            for look, name in _names(self.nodes).items()
        ] + [
            (Line2D([], [], c=look.colour, ls=look.form), name)
            for look, name in _names(self.edges).items()
        ]


def by_look(labels: np.ndarray, looks: dict[str, Look]) -> dict[Look, np.ndarray]:
    """The places in `labels` that have each look."""
    places: dict[Look, list[int]] = {}
    for place, label in enumerate(labels.tolist()):
        places.setdefault(looks[str(label)], []).append(place)
    return {look: np.array(each) for look, each in places.items()}


def _looks(
    labels: Iterable[np.ndarray | None], colours: Sequence[str], forms: Sequence[str], other: Look
) -> dict[str, Look]:
    counts = Counter(str(x) for each in labels if each is not None for x in each.tolist())
    own = (Look(colour, form) for form in forms for colour in colours)
    looks = itertools.chain(own, itertools.repeat(other))
    return dict(zip(sorted(counts, key=lambda x: (-counts[x], x)), looks, strict=False))


def _names(looks: dict[str, Look]) -> dict[Look, str]:
    sharing = Counter(looks.values())
    return {
        look: shortened(label) if sharing[look] == 1 else f"{sharing[look]} others"
        for label, look in looks.items()
    }
