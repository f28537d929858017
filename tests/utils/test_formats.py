import gzip

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.config.errors import InputError
from graphscribe.config.text import read_text
from graphscribe.utils.files import replacing
from graphscribe.utils.formats.graph6 import decode, encode
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.graph import Graph
from tests.helpers import graphs, key

SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "comment": lambda text: ("# données\n" + text).encode("cp1252"),
    "no final newline": lambda text: text.rstrip().encode(),
}
TU = {
    "A": "1, 3\n3, 1\n1, 2\n2, 1\n5, 5\n6, 7\n7, 6\n",
    "graph_indicator": "1\n1\n1\n1\n2\n2\n2\n",
    "graph_labels": "-1\n1\n",
    "node_labels": "0\n1\n2\n3\n4\n5\n6\n",
}


def write_tu(folder, save=str.encode, **changes):
    for part, text in (TU | changes).items():
        if text is not None:
            (folder / f"X_{part}.txt").write_bytes(save(text))
    return folder


@given(graphs(min_nodes=0, max_nodes=80))
def test_graph6_agrees_with_networkx(graph):
    expected = nx.to_graph6_bytes(graph.to_networkx(), header=False).strip()
    assert encode(graph) == expected
    decoded = decode(expected.decode())
    assert key(decoded) == key(graph)
    assert all(sorted(n := decoded.neighbours(v).tolist()) == n for v in range(graph.num_nodes))


@given(st.text(st.characters(min_codepoint=58, max_codepoint=128), min_size=1, max_size=4))
def test_any_line_is_refused_or_read_as_networkx_reads_it(line):
    try:
        graph = decode(line)
    except ValueError:
        return
    assert key(graph) == key(Graph.from_networkx(nx.from_graph6_bytes(line.encode())))


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_read_the_same_however_they_were_saved(tmp_path, save):
    (tmp_path / "a.g6").write_bytes(save(">>graph6<<A_\nBW\n"))
    assert list(map(key, read_graphs(tmp_path / "a.g6"))) == [(2, ((0, 1),)), (3, ((0, 2), (1, 2)))]
    first, second = read_graphs(write_tu(tmp_path, save))
    assert (key(first), key(second)) == ((4, ((0, 1), (0, 2))), (3, ((1, 2),)))
    assert first.neighbours(0).tolist() == [2, 1]
    assert (first.label, second.label, second.node_labels.tolist()) == (-1, 1, [4, 5, 6])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no graphs"),
        ("A_\n\nBWW\n", "line 3: graph6 for 3 nodes has 2 characters, found 3"),
        ("1 2\n", "line 1: not graph6: found '1'"),
        ("&DI?AO?\n", "line 1: this is digraph6"),
        ("A~\n", "line 1: not graph6: the last character"),
        ("~~~~~~~~\n", "line 1: graph6 for 68719476735 nodes"),
        ("A_\n?\n", "graph 2 has no nodes"),
    ],
)
def test_bad_graph6(tmp_path, text, message):
    (tmp_path / "a.g6").write_text(text)
    with pytest.raises(InputError, match=rf"a\.g6.*{message}"):
        read_graphs(tmp_path / "a.g6")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 2\n\n3\n"}, r"X_A.txt, line 3: expected two node ids, found '3'"),
        ({"A": "1, 2\n1.5, 2\n"}, r"X_A.txt, line 2: expected two node ids"),
        ({"A": "\n0, 1\n"}, r"X_A.txt, line 2: node ids must run from 1 to 7"),
        ({"A": "1, 2\n1, 7\n"}, r"X_A.txt, line 2: this edge joins two graphs"),
        ({"graph_indicator": None}, r"needs one NAME_graph_indicator.txt, found none"),
        ({"graph_labels": "1\n"}, r"X_graph_labels.txt: expected 2 labels, found 1"),
        ({"A": "1, 2\nnan, 2\n"}, r"X_A.txt, line 2: expected two node ids"),
        ({"A": ""}, r"X_A.txt: holds no edges"),
        (dict.fromkeys(TU, ""), r"holds no graphs"),
    ],
)
def test_bad_tu_folder(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_graphs(write_tu(tmp_path, **changes))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"x" * 101, "larger than the limit"),
        (gzip.compress(b"x" * 101), "larger than the limit"),
        (gzip.compress(b"abc")[:-6], "damaged or cut off"),
    ],
    ids=["large", "large once unpacked", "cut off"],
)
def test_unreadable_text(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a", 100)


def test_tu_ids_may_be_written_as_floats(tmp_path):
    first, _ = read_graphs(write_tu(tmp_path, A="1.0e+00;3.0\n"))
    assert key(first) == (4, ((0, 2),))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(OSError, match="No space"), replacing(path) as file:
        file.write(b"ne")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a", "old")]
