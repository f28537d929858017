import gzip
import json
import pickle
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import fuzz
from graphscribe.config.errors import InputError
from graphscribe.utils.formats import graph6
from graphscribe.utils.formats.attributes import graphs_from_networkx
from graphscribe.utils.formats.options import SUFFIXES, ReadOptions
from graphscribe.utils.formats.reader import READERS, read_graphs, survey
from graphscribe.utils.formats.summary import summarise
from graphscribe.utils.graph import Graph
from tests.format_samples import DIRECTED, FILES, PATH, TEXTS, numpy_path, saved
from tests.helpers import graphs, key

THE_PATH = (4, ((0, 1), (1, 2), (2, 3)))
SAVED_AS = [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.rstrip().encode("cp1252"),
    lambda text: gzip.compress(f"\n{text}\n\n".encode()),
]


@pytest.fixture
def read(tmp_path):
    def read(name, data=None, **options):
        data = FILES[name] if data is None else data
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        found, read.findings = survey(tmp_path / name, ReadOptions(**options))
        return found

    return read


def test_every_format_has_a_reader():
    assert list(READERS) == list(SUFFIXES)


@pytest.mark.parametrize("name", FILES)
def test_each_format_reads_however_it_was_saved_or_named(read, name):
    files = [(name.upper(), save(TEXTS[name])) for save in SAVED_AS if name in TEXTS]
    nameless = [] if name in ("0.pkl", "a.smi") else [("nameless", FILES[name])]
    for file in [
        (name, FILES[name]),
        (f"{name}.gz", gzip.compress(FILES[name])),
        *files,
        *nameless,
    ]:
        [graph] = read(*file)
        assert key(graph) == THE_PATH, file
        assert graph.directed == (name in DIRECTED)
        assert graph.links.tolist() == [[0, 1], [1, 2], [2, 3]]


def test_real_files_have_the_expected_counts(shared):
    folder = shared / "data/formats"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        found, count = summarise(*survey(folder / name)), expected["graphs"]
        links = found["arcs"] if found["directed"] else found["edges"]
        assert (found["graphs"], found["directed"]) == (count, expected["directed"]), name
        assert found["nodes"] == count * expected["nodes"], name
        assert found["edges"] == count * expected["simple_undirected_edges"], name
        assert found["self_loops"] == expected["self_loops"], name
        assert found["repeated_edges"] == expected["parallel_edges"], name
        assert links + found["self_loops"] + found["repeated_edges"] == count * expected["edges"]


@pytest.mark.parametrize("name", ["digress_planar.npz", "digress_sbm.txt"])
def test_digress_samples_equal_their_graph6(shared, name):
    path = shared / "data/samples" / name
    found, expected = read_graphs(path), read_graphs(path.with_suffix(".g6"))
    assert [(key(g), g.traits) for g in found] == [(key(g), g.traits) for g in expected]


@given(st.lists(graphs(max_nodes=20), min_size=1, max_size=6))
def test_graph6_in_bulk_and_sparse6_agree_with_the_plain_decoder(tmp_path_factory, originals):
    lines = [graph6.encode(graph) + b"\n" for graph in originals * 2]
    sparse = [nx.to_sparse6_bytes(graph.to_networkx()) for graph in originals * 2]
    path = tmp_path_factory.getbasetemp() / "mixed.g6"
    path.write_bytes(b"".join(lines + sparse))
    for found, line in zip(read_graphs(path), lines * 2, strict=True):
        plain = graph6.decode(line.decode().strip())
        assert found.indptr.tolist() == plain.indptr.tolist()
        assert found.indices.tolist() == plain.indices.tolist()


@pytest.mark.parametrize(
    ("name", "options", "nodes", "edges", "label"),
    [
        ("a.csv", {}, list("stss"), ["x, y", "z", "z"], "p"),
        ("a.csv", {"node_label": "none", "edge_label": "Weight"}, None, ["1.5", "2", "3"], "p"),
        ("a.csv", {"edge_label": "none", "graph_label": "none"}, list("stss"), None, None),
        ("a.graphml", {}, None, None, None),
        ("a.graphml", {"node_label": "kind"}, list("tééé"), None, None),
        ("a.gexf", {"node_label": "Kind"}, list("tééé"), None, None),
        ("a.dot", {"node_label": "k"}, list("ssss"), None, None),
        ("a.gml", {"node_label": "label"}, list("éééé"), None, None),
        ("2.pkl", {"node_label": "Kind"}, list("stst"), None, None),
        ("digress.txt", {}, [0, 1, 0, 0], [1, 2, 1], None),
        ("matrix.net", {}, None, None, None),
        ("molecules.csv", {}, ["N+", "C", "C", "O"], ["single", "single", "double"], 1),
        ("a.smi", {"edge_label": "none", "graph_label": "column2"}, list("CCCO"), None, "propanal"),
    ],
)
def test_labels(read, name, options, nodes, edges, label):
    [graph] = read(name, **options)
    found = [None if x is None else x.tolist() for x in (graph.node_labels, graph.link_labels)]
    assert [*found, graph.label] == [nodes, edges, label]


@pytest.mark.parametrize(("last", "labels"), [("-3", [[1], [-3]]), ("03", [["1"], ["03"]])])
def test_labels_are_integers_only_if_all_in_the_data_set_are(read, last, labels):
    found = read("a.csv", f"graph,source,target,edge_label\n1,a,b,1\n2,a,b,{last}\n")
    assert [graph.link_labels.tolist() for graph in found] == labels


@pytest.mark.parametrize(
    "text",
    [
        "My network\n\nSOURCE; Target ;Weight\n0;1;0,5\n;;\n1;2;1,5\n2;3;1\n",
        "sep=,\nid,to,from\n7,2,1\n8,3,2\n9,4,3\n",
        "employee,manager\n1.0,2.0\n2.0,3.0\n3,4\n",
        "New York,Oslo\nOslo,San José\nSan Jose\u0301,Rome\n",
        "source,target\n#a,#b\n#b,c\nsource,target\nc,d\n",
        "# source,target\n1,2\n2,3\n3,4\n",
        "0,1,2,3\n0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n",
        "FALSE,TRUE,,\nTRUE,,TRUE,\n,TRUE,,TRUE\n,,TRUE,FALSE\n",
        '"a b" c\nc "d e"\n"d e" f\n',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_tables_as_people_keep_them(read, name, text):
    assert list(map(key, read(name, text))) == [THE_PATH]


@pytest.mark.parametrize(
    ("text", "remedy", "edges"),
    [
        ("0,2,3\n2,0,1\n3,1,0\n", "matrix", 3),
        ("0,2,3\n2,0,1\n3,1,0\n", "edgelist", 2),
        ("gene,disease\na,b\n", "csv", 1),
        ("gene,disease\na,b\n", "edgelist", 2),
        ("7,0,1\n7,0,2\n8,1,2\n8,0,1\n", "edgelist", 3),
    ],
)
def test_an_ambiguous_table_names_the_option_that_settles_it(read, text, remedy, edges):
    with pytest.raises(InputError, match=rf"--format {remedy} \(dataset.format={remedy}\)"):
        read("a.csv", text)
    assert read("a.csv", text, format=remedy)[0].num_edges == edges


@pytest.mark.parametrize("more", [" {'a': 1, 'b': 2}", " 0,5", "\t0.5", ", 3 4", " {}"])
@pytest.mark.parametrize("names", ["0123", "abcd"])
def test_an_edge_list_may_have_more_after_the_names(read, names, more):
    text = "".join(f"{names[i]} {names[i + 1]}{more}\n" for i in range(3))
    assert list(map(key, read("a.edges", text))) == [THE_PATH]


def test_what_is_left_out_is_counted(read):
    text = "source,target,edge_label,w\na,b,x,1\nb,a,y,1\nb,b,x,1\nA,b,x,1\nc,,,\n"
    assert read("a.csv", text)[0].link_labels.tolist() == ["x", "x"]
    notes = "\n".join(read.findings.notes)
    for words in ("1 self-loop", "1 repeated", "several labels", "'a' and 'A'", "--edge-label w"):
        assert words in notes
    [graph] = read("a.csv", text, directed=True)
    assert (graph.num_nodes, len(graph.links), read.findings.repeats) == (4, 3, 0)


def test_a_column_that_may_tell_graphs_apart_is_pointed_out(read):
    assert len(read("a.csv", "site,source,target\nx,0,1\nx,1,2\ny,0,2\n")) == 1
    assert "if 'site' tells graphs apart" in read.findings.notes[0]


def test_undirected_edges_among_arcs_run_both_ways(read):
    text = "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n"
    assert read("a.net", text)[0].links.tolist() == [[0, 1], [1, 2], [2, 1]]
    assert (read("a.net", text, directed=False)[0].directed, read.findings.notes) == (False, [])


def npy(shape):
    return saved(
        np.lib.format.write_array_header_1_0,
        {"descr": "|b1", "fortran_order": False, "shape": shape},
    )


BAD = [
    ("a.net", "*Vertices 1000000000\n", "1,000,000,000 nodes are more than the limit"),
    ("a.s6", ":~~?zekg?\n", "nodes are more than the limit"),
    ("a.mtx", TEXTS["a.mtx"].replace("4 4 3", "1000000000 1000000000 3"), "more than the limit"),
    ("a.mtx", TEXTS["a.mtx"].replace("4 4 3", "4 4 3000000000"), "too short"),
    ("a.mtx", TEXTS["a.mtx"].replace(".5", "0,5"), "line 5: expected numbers"),
    ("a.txt", "N=1000000000\nX:\n0\nE:\n0\n", "more than the limit"),
    ("a.npy", npy((10**9, 10**9)), "too short"),
    ("a.npy", saved(np.save, np.array([PATH, None], object)), "pickled objects"),
    ("a.npy", saved(np.save, PATH[:2]), "expected a square matrix"),
    ("a.graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml>&a;</graphml>', "entities"),
    ("a.gexf", "<gexf>" + "<a>" * 101, "nested deeper"),
    ("a.json", "[" * 100_000, "nested deeper"),
    ("a.gml", "graph [" + " a [" * 2000, "nested deeper"),
    ("a.dot", "graph " + "{" * 50, "nested deeper"),
    ("a.dot", "graph {a} graph {a -- }", "graph 2 has an error"),
    ("a.p", b"\x80\x02)" + b"\x85" * 1000 + b".", "nested deeper"),
    ("a.p", pickle.dumps([1]), "holds int where a graph should be"),
    ("a.json", '{"nodes": [1, 1], "edges": []}', "two nodes have the id '1'"),
    ("a.json", '{"nodes": [1], "edges": [[1, 2]]}', "edge 1 names an unlisted node, '2'"),
    ("a.csv", "source,target\na,b\nc\n", "line 3: expected two node names"),
    ("a.csv", "source,target\na,b,c\n", "line 2: 3 cells"),
    ("a.csv", 'source,target,note\na,b,"c\nd,e,f\n', "line 2: a quote is never closed"),
    ("a.csv", "source,target,w\na,b,1\nTotal,,1\n", "line 3: expected two node names"),
    ("a.csv", "source,target,source_label,target_label\na,b,x,\n", "node 'b' has no 'label'"),
    ("a.csv", TEXTS["a.csv"].replace("Cy,t", "Cy,u"), "node 'José' has 'label'"),
    ("a.csv", "0,1,0\n1,0,1\n0,1,0\n0,0,1\n", "expected a matrix row of 4"),
    ("a.txt", "New York Oslo\nOslo Rome\nOslo York\n", "put quotes"),
    ("a.smi", "CC\nC1C\n", "line 2: 'C1C': not valid SMILES"),
    ("a.xlsx", "PK", "save the sheet as CSV"),
]


@pytest.mark.parametrize(("name", "data", "message"), BAD, ids=[case[2] for case in BAD])
def test_bad_files(read, name, data, message):
    with pytest.raises(InputError, match=rf"{name}.*{message}"):
        read(name, data)


def test_a_wrong_option_lists_the_right_ones(read):
    with pytest.raises(InputError, match=r"no node attribute 'knd' \(did you mean Kind\?\)"):
        read("a.graphml", node_label="knd")
    with pytest.raises(InputError, match="no edge attribute 'x'; found none"):
        read("a.g6", edge_label="x")
    with pytest.raises(InputError, match="did you mean graphml"):
        read("a.g6", format="grapml")


def test_a_pickle_can_call_nothing_and_change_nothing(read, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "touched",)

    graph = nx.path_graph(2)
    graph.graph["x"] = Touch()
    with pytest.raises(InputError, match="not admitted"):
        read("a.p", pickle.dumps([graph]))
    with pytest.raises(InputError):
        read("a.p", b"cnetworkx.classes.graph\nGraph\n(N(Vx\nI1\ndtb.")
    assert not (tmp_path / "touched").exists() and not hasattr(nx.Graph, "x")


def test_a_pickle_of_networkx_1_from_python_2(read):
    text = (
        "(ccopy_reg\n_reconstructor\n(cnetworkx.classes.graph\nGraph\nc__builtin__\nobject\nNtR"
        "(S'node'\n(I5\n(S'label'\nS'x'\ndI3\n(S'label'\nS'y'\ndd"
        "S'adj'\n(I5\n(I3\n(dp0\ndI3\n(I5\ng0\nddp1\nS'edge'\ng1\nS'graph'\n(d"
        "S'node_dict_factory'\nc__builtin__\ndict\ndbl."
    )
    [graph] = read("a.p", text, node_label="label")
    assert (key(graph), graph.node_labels.tolist()) == ((2, ((0, 1),)), ["x", "y"])


def test_networkx_graphs_keep_the_order_of_nodes_and_neighbours(read):
    whole = nx.Graph(random.Random(0).sample(list(nx.complete_graph(12).edges), 40))
    nx.set_edge_attributes(whole, {edge: sum(edge) for edge in whole.edges}, "sum")
    views = [whole.subgraph(range(3, 11)), whole.subgraph([9, 2, 4, 7])]
    originals = [whole, nx.MultiGraph(whole), *views]
    direct = graphs_from_networkx(originals, ReadOptions(edge_label="sum"), "graphs")
    pickled = read("a.p", pickle.dumps(originals), edge_label="sum")
    for original, *found in zip(originals, direct, pickled, strict=True):
        names, expected = np.array(original), Graph.from_networkx(original)
        for graph in found:
            assert graph.indices.tolist() == expected.indices.tolist()
            assert (
                graph.edge_labels.tolist() == (names[graph.tails] + names[graph.indices]).tolist()
            )
    assert read.findings.repeats == 0


def test_a_label_is_one_value():
    with pytest.raises(InputError, match="node '0' has no single number or text as its 'features'"):
        graphs_from_networkx([numpy_path()], ReadOptions(node_label="features"), "graphs")


def test_folders_and_globs(tmp_path):
    (folder := tmp_path / "set [1]").mkdir()
    for size in (10, 2, 3):
        nx.write_graphml(nx.path_graph(size), folder / f"g{size}.graphml")
    (folder / "g4.edges").write_text("1 2\n3 4\n")
    (folder / "README.txt").write_text("Some graphs\n")
    found, findings = survey(folder)
    assert [g.num_nodes for g in found] == [2, 3, 4, 10]
    assert findings.notes == ["passed over README.txt"]
    assert [g.num_nodes for g in read_graphs(folder / "g?.graphml")] == [2, 3]
    with pytest.raises(InputError, match="none matches"):
        read_graphs(folder / "*.gml")
    with pytest.raises(InputError, match="expected a TU folder, or one with graph files"):
        read_graphs(tmp_path)
    (folder / "g5.smi").write_text("CC\n")
    with pytest.raises(InputError, match="graph 1 has no node labels, but others do"):
        read_graphs(folder)


def test_mutated_files_give_graphs_or_a_message(tmp_path):
    (tmp_path / "seeds").mkdir()
    rng, seeds = random.Random(0), fuzz.write_seeds(tmp_path / "seeds")
    cases = (fuzz.make_case(seed, tmp_path / "case", rng) for seed in seeds * 5)
    assert {fuzz.outcome(*case) for case in cases} == {"read", "refused"}
