"""The cells of a report's table, which every format shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

Report = dict[str, Any]

SHARE_TITLES = {"valid": "valid", "unique": "unique", "novel": "novel", "vun": "V.U.N."}
SECTIONS = {
    "gran": "MMD, GRAN's protocol",
    "emd": "MMD, GraphRNN's protocol",
    "rbf": "MMD, RBF kernel, unbiased",
    "gin": "Random GIN",
    "classifier": "Classifier, from 0 (alike) to 1",
    "labels": "Total variation of frequencies",
}
NETWORK_SECTIONS = {
    "values": "The network",
    "distances": "Distance to the original",
    "copied": "Percent of neighbourhoods that the original has too",
}
SIGNIFICANT = 0.05
ABSENT = "-"


class Cell(NamedTuple):
    value: str
    spread: str = ""
    p_value: float | None = None

    @property
    def differs(self) -> bool:
        return self.p_value is not None and self.p_value <= SIGNIFICANT

    def text(self, plus_minus: str = " ± ", star: str = "*") -> str:
        return self.value + (plus_minus + self.spread if self.spread else "") + star * self.differs


class Section(NamedTuple):
    title: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]  # A row's name, and its cells


def sections(report: Report) -> list[Section]:
    """One small table for each group of figures, so that none is too wide for a page."""
    found = []
    for protocol, keys in report["distances"].items():
        titles = {key: key.removeprefix(f"{protocol}_").replace("mmd", "MMD") for key in keys}
        titles = {key: title.replace("_", " ") for key, title in titles.items()}
        found.append(_section(report, SECTIONS[protocol], titles, _distance))
    test = f" (test: {report['validity_test']})" if report["validity_test"] else ""
    shares = {key: title for key, title in SHARE_TITLES.items() if report[key] is not None}
    found.append(_section(report, f"Percent of the graphs{test}", shares, _percent))
    return found + (network_sections(report["network"]) if "network" in report else [])


def network_sections(network: Report) -> list[Section]:
    found = []
    for part, title in NETWORK_SECTIONS.items():
        show, rows = _percent if part == "copied" else _amount, []
        for row in network["rows"]:
            if part in row:
                texts = [ABSENT if x is None else show(x, 3) for x in row[part].values()]
                rows.append((row["name"], list(map(Cell, [str(row["count"]), *texts]))))
        columns = [key.replace("_", " ") for key in network["rows"][0][part]]
        found.append(Section(title, ["graphs", *columns], rows))
    return found


def estimates(report: Report) -> list[str]:
    """Sentences on what was not computed exactly."""
    notes = [*report.get("estimates", []), *report.get("network", {}).get("estimates", [])]
    return [f"Estimate: {note}." for note in notes]


def _section(
    report: Report, title: str, columns: dict[str, str], show: Callable[[float, int], str]
) -> Section:
    rows = []
    for row in report["rows"]:
        figures = [row["figures"].get(key, {}) for key in columns]
        count = Cell(str(max(figure.get("samples", 0) for figure in figures)))
        rows.append((row["name"], [count, *(_cell(figure, show) for figure in figures)]))
    first = report["rows"][0]["figures"][next(iter(columns))]
    against = f", against {first['reference']} graphs" if "reference" in first else ""
    return Section(title + against, ["graphs", *columns.values()], rows)


def _cell(figure: dict[str, Any], show: Callable[[float, int], str]) -> Cell:
    if figure.get("value") is None:
        return Cell(ABSENT)
    spread = "" if figure["spread"] is None else show(figure["spread"], 2)
    return Cell(show(figure["value"], 3), spread, figure["p_value"])


def _distance(value: float, digits: int) -> str:
    if abs(value) < 1e-12:
        return "0"
    if abs(value) >= 1e-3:
        return f"{value:#.{digits}g}"
    return f"{value:.{digits - 1}e}".replace("e-0", "e-")


def _amount(value: float, digits: int) -> str:
    return f"{value:.0f}" if abs(value) >= 99.95 or value % 1 == 0 else _distance(value, digits)


def _percent(value: float, digits: int) -> str:
    return f"{100 * value:.1f}"


def legend(report: Report) -> str:
    figures = [figure for row in report["rows"] for figure in row["figures"].values()]
    note = "± is one standard deviation over draws of the row's graphs."
    if any(figure["p_value"] is not None for figure in figures):
        note += f" * differs from the reference in a permutation test (p ≤ {SIGNIFICANT})."
    if "truncation" in report:
        note += (
            f" Sampled with temperature {report['temperature']:g}, truncation "
            f"{report['truncation']:g} and link bias {report['link_bias']:g}."
        )
    return " ".join([note, *estimates(report)])


def printable(name: str) -> str:
    """A user's text, with no character that could break a line or steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in name)
