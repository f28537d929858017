"""Which files a file name, a folder or a glob stands for."""

import glob
import re
from pathlib import Path

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.options import format_by_name, suffix_of
from graphscribe.utils.formats.records import Findings, listed
from graphscribe.utils.formats.tu import is_tu_folder

_ANY_FORMAT = (".txt", ".dat", ".xml")
_PROSE = re.compile(r"readme|licen[cs]e|notes?\.", re.IGNORECASE)


def is_glob(path: Path) -> bool:
    return bool(re.search(r"[*?[]", str(path))) and not path.exists()


def expand(path: Path, findings: Findings, any_name: bool = False) -> list[Path]:
    """Files and TU folders, in the order of their names. `any_name`: their format is known."""
    if is_glob(path):
        base = next(parent for parent in path.parents if parent.exists())  # It may hold a [.
        names = glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True)  # noqa: PTH207
        entries = [base / name for name in names]
        found = [entry for entry in entries if entry.is_file() or is_tu_folder(entry)]
        if not found:
            raise InputError(f"{path}: no such file, and none matches it as a pattern")
    elif path.is_dir() and not is_tu_folder(path):
        entries = _visible(path)
        if not (found := graph_files(path, any_name)):
            raise InputError(
                f"{path}: expected a TU folder, or one with graph files; found "
                f"{listed(sorted(entry.name for entry in entries), 5) or 'nothing'}"
            )
    else:
        return [path]
    if passed := sorted(entry.name for entry in {*entries} - {*found}):
        findings.note(f"passed over {listed(passed, 5)}")
    return sorted(found, key=_natural)


def graph_files(folder: Path, any_name: bool = False) -> list[Path]:
    """Those whose names say so; failing that, those that might be."""
    entries = _visible(folder)
    files = {path for path in entries if path.is_file() and not _PROSE.match(path.name)}
    files = {path for path in files if path.suffix != ".gz" or path.with_suffix("") not in files}
    return (
        [path for path in files if format_by_name(path)]
        or [path for path in files if any_name or suffix_of(path) in _ANY_FORMAT]
        or list(filter(is_tu_folder, entries))
    )


def _visible(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]


def _natural(path: Path) -> tuple[list[str | int], Path]:
    """g2 comes before g10."""
    parts = re.split(r"([0-9]+)", str(path))
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path
