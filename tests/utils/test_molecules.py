import gzip
import sys

import numpy as np
import pytest
from rdkit import Chem

from graphscribe.config.errors import InputError
from graphscribe.utils import molecules
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.metrics.validity import is_molecule
from graphscribe.utils.molecules import MOLECULE, from_smiles, is_molecular, losses, to_smiles


def star(centre, *arms):
    """Each arm is a bond and an atom."""
    atoms = np.array([centre, *(atom for _, atom in arms)])
    edges, bonds = [(0, i + 1) for i in range(len(arms))], [bond for bond, _ in arms]
    return Graph.from_edges(len(atoms), edges, atoms, edge_labels=bonds, names=MOLECULE)


def test_labels():
    graph = from_smiles("[H]c1ccccc1[N+](=O)[O-].[Fe+2]")
    assert graph.node_labels.tolist() == [*"CCCCCC", "N+", "O", "O-", "Fe+2"]
    assert sorted(graph.link_labels.tolist()) == ["double"] * 4 + ["single"] * 5
    assert is_molecular(graph)
    assert not is_molecular(lattice(2, 2))
    assert not is_molecular(star("carbon", ("single", "C")))


def test_qm9_comes_back_in_any_atom_order(shared):
    lines = gzip.decompress((shared / "data/molecules/qm9.smi.gz").read_bytes()).decode().split()
    rng = np.random.default_rng(0)
    for text in lines[::500]:
        graph = from_smiles(text)
        graph = graph.subgraph(rng.permutation(graph.num_nodes))
        assert (to_smiles(graph), losses(text)) == (Chem.CanonSmiles(text), [])


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("C[C@H](N)O", "stereochemistry"),
        ("F/C=C/F", "stereochemistry"),
        ("[2H]C", "isotopes"),
        ("[CH3:1]C", "atom maps"),
        ("[CH2]C", "radicals"),
        ("[PH5]", "hydrogen counts"),
    ],
)
def test_losses_are_named(text, lost):
    (found,) = losses(text)
    assert lost in found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "not valid SMILES") for text in ("", "C1", "CC O", "CCé")),
        ("c1cccc1", "kekulize"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("N->[Cu]", "dative"),
        ("[H][H]", "hydrogen"),
    ],
)
def test_bad_smiles_are_refused_quietly(text, cause, capfd):
    with pytest.raises(ValueError, match=cause):
        from_smiles(text)
    assert not capfd.readouterr().err
    Chem.MolFromSmiles("C1")
    assert "unclosed ring" in capfd.readouterr().err  # RDKit's own logging is as it was.


def test_nothing_is_repaired():
    carbon = ("single", "C")
    assert to_smiles(star("N+", *[carbon] * 4)) == "C[N+](C)(C)C"
    for graph in (
        star("N", *[carbon] * 4),
        star("N", carbon, ("double", "O"), ("double", "O")),
        star("N", *[carbon] * 3, ("single", "Cu")),
        star("C", *[carbon] * 257),
        star("Xx", carbon),
        star("C", ("aromatic", "C")),
        lattice(2, 2),
    ):
        assert to_smiles(graph) is None
        assert not is_molecule(graph)


def test_a_valid_molecule_is_one_piece():
    assert is_molecule(from_smiles("C"))
    assert to_smiles(from_smiles("O.C")) == "C.O"
    assert not is_molecule(from_smiles("O.C"))


def test_without_rdkit_the_extra_is_named(monkeypatch):
    molecules.rdkit.cache_clear()
    monkeypatch.setitem(sys.modules, "rdkit.Chem", None)
    with pytest.raises(InputError, match=r"graphscribe\[molecules\]"):
        from_smiles("C")
