"""GML, through networkx."""

import re

import networkx as nx

from graphscribe.utils.formats.attributes import networkx_record
from graphscribe.utils.formats.records import File, Record, parsing

_OPENING = re.compile(r'"[^"]*"|#.*|(\bgraph\s*\[)')


def read(file: File) -> list[Record]:
    # networkx refuses a repeated edge unless the file calls itself a multigraph, and few do.
    text = _OPENING.sub(lambda match: match[0] + " multigraph 1 " * bool(match[1]), file.text)
    with parsing(file, "GML"):
        graph = nx.parse_gml(text, label=None)
    return [networkx_record(graph, str(file))]
