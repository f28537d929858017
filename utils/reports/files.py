"""Write a report in the format that a file's name asks for."""

from collections.abc import Sequence
from pathlib import Path

from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.reports import text
from graphscribe.utils.reports.table import Report

_FORMATS = {
    ".json": lambda report: to_json(report, indent=1) + "\n",
    ".csv": text.as_csv,
    ".md": text.as_markdown,
    ".tex": text.as_latex,
}
SUFFIXES = (*_FORMATS, ".html")


def write_report(
    path: Path, report: Report, reference: Described, samples: Sequence[Described]
) -> None:
    if path.suffix.lower() == ".html":
        from graphscribe.utils.reports.page import as_html  # matplotlib takes a second to import.

        write_text(path, as_html(report, reference, samples))
    else:
        write_text(path, _FORMATS[path.suffix.lower()](report))
