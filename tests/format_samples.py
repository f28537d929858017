"""A small file in each format. All hold the path a - b - c - d, as arcs if they are directed."""

import io
import pickle

import networkx as nx
import numpy as np
from scipy import sparse

PATH = nx.to_numpy_array(nx.path_graph(4), dtype=int)

TEXTS = {
    "a.g6": "Ch\n",
    "a.s6": ":Cdv\n",
    "a.edges": "# a path\nw x\nx y 0.5\ny z\n",
    "snap.txt": "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t4\n",
    "a.csv": (
        "graph,source,target,source_label,target_label,edge_label,class,weight\n"
        'one,Ann Lee,José,s,t,"x, y",p,1.5\none,José,Cy,t,s,z,p,2\none,Cy,Di,s,s,z,p,3\n'
    ),
    "a.tsv": "Title\nprotein1\tprotein2\nP\tQ\nQ\tR\nR\tS\n",
    "matrix.csv": ",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0\n",
    "matrix.txt": "0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n",
    "digress.txt": "N=4\nX: \n0 1 0 0 \nE: \n0 1 0 0 \n1 0 2 0 \n0 2 0 1 \n0 0 1 0 \n\n",
    "a.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% c\n4 4 3\n2 1 1\n3 2 .5\n4 3 1\n",
    "dense.mtx": "%%MatrixMarket matrix array integer symmetric\n4 4\n" + "\n".join("0100010010\n"),
    "a.net": '*Vertices 4\n1 "A é"\n2 "A é"\n*Edges\n1 2 1 l "x"\n*Edgeslist\n3 2 4\n',
    "matrix.net": "*vertices 4\n*matrix\n0 1 0 0\n0 0 1 0\n0 0 0 2\n0 0 0 0\n",
    "a.dot": 'digraph { node [k=s]; a:n -> "b é" [k=x]; subgraph { "b é" -> {c} } c -> d }\n',
    "a.gml": (
        'Creator "graph ["\ngraph [\n'
        + "".join(f' node [ id {i} label "é" ]\n' for i in range(4))
        + "".join(f" edge [ source {i} target {i + 1} ]\n" for i in (0, 1, 2, 2))
        + "]\n"
    ),
    "a.graphml": (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="urn:x">\n'
        '<key id="k" for="node" attr.name="Kind"><default>é</default></key>\n'
        '<graph edgedefault="undirected"><node id="a"><data key="k">t</data></node>\n'
        '<node id="b"><graph><node id="c"/><edge source="b" target="c"/></graph></node>\n'
        '<node id="d"/><edge source="a" target="b"/><edge source="c" target="d"/></graph>\n'
        "</graphml>\n"
    ),
    "a.gexf": (
        '<gexf xmlns="urn:x"><graph defaultedgetype="directed"><attributes class="node">\n'
        '<attribute id="0" title="Kind"><default>é</default></attribute></attributes><nodes>\n'
        '<node id="a"><attvalues><attvalue for="0" value="t"/></attvalues></node>\n'
        '<node id="b"/><node id="c"/><node id="d"/></nodes><edges><edge source="a" target="b"/>\n'
        '<edge source="b" target="c"/><edge source="c" target="d"/></edges></graph></gexf>\n'
    ),
    "d3.json": (
        '{"nodes": [{"name": "é"}, {"name": "b"}, {"name": "c"}, {"name": "d"}],\n"links": ['
        '{"source": 0, "target": 1}, {"source": 1, "target": 2}, {"source": 2, "target": 3}]}\n'
    ),
    "a.smi": "CCC=O propanal\n",
    "molecules.csv": "name,SMILES,class\nx,[NH3+]CC=O,1\n",
}


def saved(save, *arguments, **more):
    save(stream := io.BytesIO(), *arguments, **more)
    return stream.getvalue()


def numpy_path():
    graph = nx.path_graph(np.arange(4))
    nx.set_node_attributes(graph, {i: np.str_("st"[i % 2]) for i in range(4)}, "Kind")
    nx.set_node_attributes(graph, np.ones(2), "features")
    list(graph.edges), graph.degree, graph.adj  # networkx keeps these views, and pickles them.
    return graph


FILES = {name: text.encode() for name, text in TEXTS.items()} | {
    "a.npy": saved(np.save, PATH[None].astype(np.float32)),
    "a.npz": saved(np.savez, PATH),
    "sparse.npz": saved(sparse.save_npz, sparse.csr_matrix(PATH), compressed=False),
    "view.p": pickle.dumps([nx.path_graph(6).subgraph(range(4))]),
    **{f"{protocol}.pkl": pickle.dumps([numpy_path()], protocol) for protocol in (0, 2, 5)},
}
DIRECTED = ("snap.txt", "matrix.net", "a.dot", "a.gexf")
