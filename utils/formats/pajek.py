"""Pajek networks. networkx would merge nodes that share a label, and miss a second section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.limits import check_nodes
from graphscribe.utils.formats.records import Columns, File, Record, both_ways, shown
from graphscribe.utils.formats.rows import COMMENT, NUMBER

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


@dataclass
class _Network:
    size: int
    first_mode: int  # In a two-mode network, the nodes of the first; otherwise 0
    labels: dict[int, str] = field(default_factory=dict)
    edges: list[tuple[int, int, dict, bool]] = field(default_factory=list)

    def node(self, word: str) -> int:
        if not 1 <= (number := _count(word)) <= self.size:
            raise ValueError(f"node ids must run from 1 to {self.size}, found {number}")
        return number - 1


def read(file: File) -> Iterator[Record]:
    network, section, relation, row = None, "", {}, 0
    for number, line in enumerate(file.text.split("\n"), 1):
        words = [quoted or word for quoted, word in _WORD.findall(line)]
        if not words or words[0].startswith(COMMENT):
            continue
        try:
            if words[0].startswith("*"):
                name = words[0].lower()
                if section == "other" and name == "*vertices":  # As a partition has
                    continue
                section, row = name, 0
                relation = {"relation": words[-1]} if words[1:] and words[1][:1] == ":" else {}
                if section == "*vertices":
                    if network:
                        yield _record(network, file)
                    size = check_nodes(_count("".join(words[1:2])), f"{file}, line {number}")
                    network = _Network(size, _count(words[2]) if words[2:] else 0)
                elif section not in (*_LINKS, "*network"):
                    file.findings.note(f"left out the section {shown(line.strip())}")
                    section = "other"
            elif network and section in ("*vertices", *_LINKS):
                _add(network, section, words, relation, row)
                row += 1
            elif section != "other":
                raise ValueError(f"expected *Vertices and their number, found {shown(line)}")
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{file}, line {number}: {error}") from None
    if network:
        yield _record(network, file)


def _add(network: _Network, section: str, words: list[str], values: dict, row: int) -> None:
    directed = section.startswith("*arcs")
    if section == "*vertices":
        network.labels[network.node(words[0])] = "".join(words[1:2])
    elif section == "*matrix":
        _add_matrix_row(network, words, values, row)
    elif section.endswith("list"):
        tail, *heads = (network.node(word.removeprefix("-")) for word in words)
        network.edges += [(tail, head, values, directed) for head in heads]
    elif len(words) < 2:
        raise ValueError(f"expected two node ids, found {shown(words[0])}")
    else:
        values = values | dict(zip(["weight"], words[2:3], strict=False))
        if "l" in words[2:-1]:
            values["label"] = words[words.index("l") + 1]
        network.edges.append((network.node(words[0]), network.node(words[1]), values, directed))


def _add_matrix_row(network: _Network, words: list[str], values: dict, row: int) -> None:
    width = network.size - network.first_mode
    if len(words) != width or not all(map(NUMBER.fullmatch, words)):
        raise ValueError(f"expected a matrix row of {width} numbers")
    tail = network.node(str(row + 1))
    for head, word in enumerate(words, network.first_mode):
        if float(word):
            weight = {} if float(word) == 1 else {"weight": word}
            network.edges.append((tail, head, values | weight, not network.first_mode))


def _count(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", word):
        raise ValueError(f"expected a whole number, found {shown(word)}")
    return int(word)


def _record(network: _Network, file: File) -> Record:
    directed = any(edge[3] for edge in network.edges)
    edges = both_ways(network.edges, file) if directed else network.edges
    nodes = {}
    if any(network.labels.values()):
        nodes["label"] = list(map(network.labels.get, range(network.size)))
    pairs, columns = [edge[:2] for edge in edges], Columns([edge[2] for edge in edges])
    return Record(str(file), range(1, network.size + 1), pairs, directed, nodes, columns)
