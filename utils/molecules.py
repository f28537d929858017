"""Molecules as graphs of heavy atoms and kekulised bonds. RDKit is an extra, imported on first use.

A node's label is its element and formal charge ("C", "N+", "Fe+2"). Hydrogens are implied by the
usual valences, so a graph holds no radicals, nor stereochemistry, isotopes or atom maps.
"""

import re
from functools import cache
from typing import Any

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.graph import Graph, LabelNames

MOLECULE = LabelNames(node="atom", edge="bond")
BONDS = ("single", "double", "triple")

Mol = Any  # RDKit's

_ATOM = re.compile(r"([A-Z][a-z]?|\*)(?:([+-])([2-9]|1[0-5])?)?")
_BOND_OF_ORDER = np.array(["", *BONDS])
_MARKS = {
    "stereochemistry": re.compile(r"[@/\\]"),
    "isotopes": re.compile(r"\[\d"),
    "atom maps": re.compile(r":\d+\]"),
}


@cache
def rdkit() -> Any:
    """The package, with Chem and rdBase loaded."""
    try:
        import rdkit.Chem
    except ImportError:
        raise InputError("molecules need RDKit: pip install 'graphscribe[molecules]'") from None
    return rdkit


def is_molecular(graph: Graph) -> bool:
    """Whether it is labelled as `from_smiles` labels. It need not be a valid molecule."""
    if graph.node_labels is None or graph.edge_labels is None or graph.directed:
        return False
    return (
        graph.names[:2] == MOLECULE[:2]
        and set(graph.edge_labels.tolist()) <= set(BONDS)
        and all(_ATOM.fullmatch(str(label)) for label in set(graph.node_labels.tolist()))
    )


def from_smiles(text: str) -> Graph:
    """Raises a ValueError with the cause. `losses` says what the graph leaves out."""
    return _graph(_parse(text))


def losses(text: str) -> list[str]:
    """What `from_smiles` drops from this valid SMILES. Only bracket atoms cost a second parse."""
    found = [name for name, mark in _MARKS.items() if mark.search(text)]
    if "[" in text.replace("[nH]", ""):
        mol = _parse(text)
        implied = to_mol(_graph(mol))
        if implied is None or _hydrogens(implied) != _hydrogens(mol):
            found.append("radicals or unusual hydrogen counts")
    return found


def to_smiles(graph: Graph) -> str | None:
    """Canonical, with dots between pieces. None if RDKit rejects the graph as it is."""
    mol = to_mol(graph)
    return None if mol is None else str(rdkit().Chem.MolToSmiles(mol))


def to_mol(graph: Graph) -> Mol | None:
    """Sanitised, with no repair of any kind."""
    bonds = graph.link_labels
    if graph.node_labels is None or bonds is None or graph.directed or not graph.num_nodes:
        return None
    atoms, types = [_atom(str(label)) for label in graph.node_labels.tolist()], _bond_types()
    if None in atoms or not set(bonds.tolist()) <= types.keys():
        return None
    if graph.degrees.max() > 40:  # RDKit keeps a valence in one byte, and a larger would wrap.
        return None
    chem = rdkit().Chem
    mol = chem.RWMol()
    for atom in atoms:
        mol.AddAtom(atom)
    for (first, second), bond in zip(graph.links.tolist(), bonds.tolist(), strict=True):
        mol.AddBond(first, second, types[bond])
    # These two steps would rewrite a five-valent nitrogen, or a bond to a metal, to make it pass.
    steps = chem.SANITIZE_ALL ^ chem.SANITIZE_CLEANUP ^ chem.SANITIZE_CLEANUP_ORGANOMETALLICS
    with rdkit().rdBase.BlockLogs():
        try:
            mol.UpdatePropertyCache()  # Before rings are sought, which is slow in a dense graph
            chem.SanitizeMol(mol, steps)
        except (ValueError, RuntimeError):
            return None
    return mol


def _parse(text: str) -> Mol:
    chem = rdkit().Chem
    with rdkit().rdBase.BlockLogs():
        # RDKit would read "CC O" as ethane, and drop a strange character at either end.
        mol = chem.MolFromSmiles(text, sanitize=False) if re.fullmatch(r"[!-~]+", text) else None
        if mol is None:
            raise ValueError("not valid SMILES")
        try:
            chem.SanitizeMol(mol)
            chem.Kekulize(mol, clearAromaticFlags=True)
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"not a valid molecule: {' '.join(str(error).split())}") from None
    return mol


def _graph(mol: Mol) -> Graph:
    size = mol.GetNumAtoms()
    atoms = list(map(mol.GetAtomWithIdx, range(size)))
    labels = np.array([_label(atom.GetSymbol(), atom.GetFormalCharge()) for atom in atoms])
    rows: list[list[int]] = [[] for _ in atoms]
    orders: list[list[int]] = [[] for _ in atoms]
    for bond in map(mol.GetBondWithIdx, range(mol.GetNumBonds())):
        first, second, order = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), int(bond.GetBondType())
        if not 1 <= order <= len(BONDS):
            kind = str(bond.GetBondType()).lower()
            raise ValueError(f"has a bond of type {kind}; a graph holds only {', '.join(BONDS)}")
        for end, other in ((first, second), (second, first)):
            rows[end].append(other)
            orders[end].append(order)
    graph = Graph(
        np.cumsum([0, *map(len, rows)]),
        np.array([other for row in rows for other in row]),
        labels,
        edge_labels=_BOND_OF_ORDER[[order for row in orders for order in row]],
        names=MOLECULE,
    )
    if mol.GetNumHeavyAtoms() == size:
        return graph
    heavy = np.flatnonzero([atom.GetAtomicNum() != 1 for atom in atoms])
    if not len(heavy):
        raise ValueError("has no atom but hydrogen")
    return graph.subgraph(heavy)


def _hydrogens(mol: Mol) -> int:
    return sum(atom.GetTotalNumHs() + (atom.GetAtomicNum() == 1) for atom in mol.GetAtoms())


@cache
def _label(symbol: str, charge: int) -> str:
    return symbol + ("" if not charge else f"{charge:+}"[: 1 if abs(charge) == 1 else None])


@cache
def _atom(label: str) -> Any:
    """None if the label names no element."""
    chem, match = rdkit().Chem, _ATOM.fullmatch(label)
    numbers = {chem.GetPeriodicTable().GetElementSymbol(number): number for number in range(119)}
    if not match or match[1] not in numbers:
        return None
    atom = chem.Atom(numbers[match[1]])
    atom.SetFormalCharge(int(match[2] + (match[3] or "1")) if match[2] else 0)
    return atom


@cache
def _bond_types() -> dict[str, Any]:
    return {name: rdkit().Chem.BondType.names[name.upper()] for name in BONDS}
