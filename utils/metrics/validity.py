"""Whether a graph belongs to a family. Graphs are judged as they are, isolated nodes included."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.sparse import csgraph

from graphscribe.config.errors import InputError
from graphscribe.config.plugins import plugin_function
from graphscribe.config.schema import check_validity
from graphscribe.utils.communities import communities
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.isomorphism import is_isomorphic
from graphscribe.utils.metrics.planarity import is_planar
from graphscribe.utils.molecules import rdkit, to_mol


def is_connected(graph: Graph) -> bool:
    return len(graph.components()) == 1


def is_tree(graph: Graph) -> bool:
    return graph.num_edges == graph.num_nodes - 1 and is_connected(graph)


def is_lobster(graph: Graph) -> bool:
    """A tree that leaves at most a path when its leaves are removed twice."""
    if not is_tree(graph):
        return False
    for _ in range(2):
        graph = graph.subgraph(np.flatnonzero(graph.degrees != 1))
    return bool((graph.degrees <= 2).all())


def is_grid(graph: Graph) -> bool:
    """Isomorphic to an a x b lattice with a, b >= 2."""
    n = graph.num_nodes
    sides = 2 * n - graph.num_edges  # a + b, and n is a * b
    short = (sides - math.isqrt(max(sides**2 - 4 * n, 0))) // 2
    fits = short >= 2 and short * (sides - short) == n
    return fits and is_isomorphic(graph, lattice(short, sides - short))


def is_sbm(graph: Graph) -> bool:
    """The test of Martinkus et al. (2022), on blocks that `communities` recovers."""
    from scipy.special import chdtrc  # It is slow to import.

    if not 2 * 20 <= graph.num_nodes <= 5 * 40:
        return False
    blocks = communities(graph)
    sizes = np.bincount(blocks)
    if not (2 <= len(sizes) <= 5 and sizes.min() >= 20 and sizes.max() <= 40):
        return False
    ends = np.zeros((len(sizes), len(sizes)))
    np.add.at(ends, (blocks[graph.tails], blocks[graph.indices]), 1)
    density = ends / (np.outer(sizes, sizes) - np.diag(sizes))
    expected = np.where(np.eye(len(sizes)), 0.3, 0.005)
    wald = (density - expected) ** 2 / (density * (1 - density) + 1e-6)
    return bool(chdtrc(1, wald).mean() > 0.9)


def is_acyclic(graph: Graph) -> bool:
    """A forest, or if it is directed, one with no directed cycle."""
    if graph.arcs is None or not graph.num_edges:
        return graph.num_edges == graph.num_nodes - len(graph.components())
    arcs = graph.to_sparse()
    arcs.data *= graph.arcs
    arcs.eliminate_zeros()
    return bool(csgraph.connected_components(arcs, connection="strong")[0] == graph.num_nodes)


def is_molecule(graph: Graph) -> bool:
    """One piece, which RDKit sanitises as it is."""
    mol = to_mol(graph)
    return mol is not None and len(rdkit().Chem.GetMolFrags(mol)) == 1


VALIDITY: dict[str, Callable[[Graph], bool]] = {
    "grid": is_grid,
    "lobster": is_lobster,
    "tree": is_tree,
    "planar": is_planar,
    "connected": is_connected,
    "sbm": is_sbm,
    "acyclic": is_acyclic,
    "molecule": is_molecule,
}


class Validity(NamedTuple):
    name: str
    accepts: Callable[[Graph], object]

    @classmethod
    def of(cls, test: "ValidityTest") -> "Validity | None":
        """From a key of VALIDITY, a function of a networkx graph, or `FILE.py:FUNCTION`."""
        if test is None or isinstance(test, Validity):
            return test
        if not isinstance(test, str):
            return cls(getattr(test, "__name__", "function"), lambda g: test(g.to_networkx()))
        if check_validity(test) in VALIDITY:
            return cls(test, VALIDITY[test])
        file, _, name = test.rpartition(":")
        function = plugin_function(file, name)
        return cls(name, lambda graph: function(graph.to_networkx()))

    def verdicts(self, graphs: Sequence[Graph], source: str) -> list[bool]:
        found = []
        for number, graph in enumerate(graphs, 1):
            place = f"{source}, graph {number}: the validity test {self.name}"
            try:
                verdict = self.accepts(graph)
            except Exception as error:  # A user's function may fail in any way.
                raise InputError(f"{place} raised {type(error).__name__}: {error}") from error
            if not isinstance(verdict, bool | np.bool_):  # A tuple, say, would always pass.
                raise InputError(f"{place} gave a {type(verdict).__name__}, not True or False")
            found.append(bool(verdict))
        return found


ValidityTest = Validity | str | Callable[[nx.Graph], bool] | None
