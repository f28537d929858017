"""CPU time for reading very many small graphs, and optionally files of your own.

python -m benchmarks.reading [--graphs 1000000] [FILE ...]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from graphscribe.utils.formats.graph6 import encode
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.graph import Graph


def timed_read(path: Path) -> list[Graph]:
    began = time.process_time()
    graphs = read_graphs(path)
    report(f"reading {path.name}", len(graphs), began)
    return graphs


def report(work: str, count: int, began: float) -> None:
    seconds = time.process_time() - began
    print(f"{work}: {count:,} graphs in {seconds:.1f} s, {1e6 * seconds / count:.1f} µs each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=1_000_000)
    parser.add_argument("files", type=Path, nargs="*")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    sizes = rng.integers(10, 21, 1000).tolist()
    lines = [encode(Graph.from_edges(n, rng.integers(n, size=(2 * n, 2)))) + b"\n" for n in sizes]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "small.g6"
        path.write_bytes(b"".join(lines[i % len(lines)] for i in range(args.graphs)))
        graphs = timed_read(path)
    began = time.process_time()
    copies = [Graph(graph.indptr, graph.indices) for graph in graphs]
    report("building the Graph objects alone", len(copies), began)
    del graphs, copies
    for path in args.files:
        timed_read(path)


if __name__ == "__main__":
    main()
