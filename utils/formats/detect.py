"""A file's format, by its name or else by how it begins."""

import re

from graphscribe.config.errors import InputError
from graphscribe.utils.formats import graph6
from graphscribe.utils.formats.options import format_by_name, suffix_of
from graphscribe.utils.formats.records import File

_SPREADSHEETS = (".xlsx", ".xls", ".ods")
_MAGIC = {"npy": rb"\x93NUMPY", "npz": rb"PK\x03\x04", "pickle": rb"\x80[\x02-\x05]"}
_OPENINGS = {
    "sparse6": r"(>>sparse6<<)?:[?-~]+$",
    "mtx": r"%+ *MatrixMarket",
    "graphml": r"(?=<)(?s:.*)<(\w+:)?graphml",
    "gexf": r"(?=<)(?s:.*)<(\w+:)?gexf",
    "json": r'[\[\s]*\{\s*"',
    "pajek": r"(%.*\n\s*)*\*(vertices|network)\b",
    "gml": r"((creator|version) .*\n\s*)*graph\s*\[",
    "dot": r"(?s:/[/*].*?)?(strict\s+)?(di)?graph\b[^\n{,;]*\s*\{",
    "digress": r"N=[0-9]+\s+X:",
}
_SMILES = re.compile(r"(?=[BCNOPSFI\[bcnops*])(\[[^\]]+\]|Br|Cl|[BCNOPSFIbcnops\d()=#/\\%.:*-])+")


def detect(file: File) -> str:
    if name := format_by_name(file.path):
        return name
    if suffix_of(file.path) in _SPREADSHEETS:
        raise InputError(f"{file}: spreadsheets are not read; save the sheet as CSV")
    for name, magic in _MAGIC.items():
        if re.match(magic, file.data):
            return name
    lines = [line.strip("\ufeff \t") for line in file.text[: 1 << 20].split("\n", 300)[:300]]
    lines = [line for line in lines if line and not line.startswith("#")]
    if all(map(_is_graph6, lines[:20])):
        return "graph6"
    opening = "\n".join(lines)[:4096]
    for name, pattern in _OPENINGS.items():
        if re.match(pattern, opening, re.IGNORECASE | re.MULTILINE):
            return name
    if all(map(_SMILES.fullmatch, lines)):
        return "smiles"
    if all(re.fullmatch(r"(>>graph6<<)?[:&]?[?-~]+", line) for line in lines[:20]):
        return "smiles" if lines[0].lower() == "smiles" else "graph6"
    return "edgelist"


def _is_graph6(line: str) -> bool:
    try:
        graph6.decode(line.removeprefix(">>graph6<<") or "?")
    except ValueError:
        return False
    return True
