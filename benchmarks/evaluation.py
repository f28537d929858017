"""Whether the evaluation is right, can fail, and is quick.

    python -m benchmarks.evaluation [PART ...] [--peer PYTHON] [--tu FOLDER]

The parts are parity, speed, dd, memory, large, rewiring and alarms. The first two need --peer, the
Python of an environment with polygraph-benchmark; dd needs --tu, the folder that holds DD. Use a
quiet machine. The exit status is 1 if a target is missed.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay

from benchmarks.rewiring import rewired
from graphscribe.dataset.families import grids, lobsters
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.dataset.sources import load_graphs
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics import descriptors, paths
from graphscribe.utils.metrics.descriptors import Described, describe
from graphscribe.utils.metrics.distances import PROTOCOLS
from graphscribe.utils.metrics.mmd import four_mmds
from graphscribe.utils.metrics.report import Options, compare
from graphscribe.utils.reports.files import write_report
from graphscribe.utils.tables import aligned

PLANAR, SBM = RANDOM_FAMILIES["planar"], RANDOM_FAMILIES["sbm"]
Graphs = Sequence[Graph]


def _values(reference: Graphs, samples: Graphs, distances: Sequence[str]) -> dict[str, float]:
    real, options = Described("real", reference), Options(distances, context=False)
    [row] = compare([Described("samples", samples)], [real], real, None, options)["rows"]
    return {name: figure["value"] for name, figure in row["figures"].items()}


def _run_on_files(words: Sequence[object], reference: Graphs, samples: Graphs) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "reference.g6"), Path(folder, "samples.g6")
        write_graph6(paths[0], reference)
        write_graph6(paths[1], samples)
        done = subprocess.run([*map(str, words), *paths], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def _peer(args: Namespace, job: str, reference: Graphs, samples: Graphs) -> Any:
    script = Path(__file__).with_name("polygraph_side.py")
    return _run_on_files([args.peer, script, job], reference, samples)


def parity(args: Namespace) -> bool:
    """The GIN gets the peer's random weights. Its input is twice the degree, hence the factor."""
    rng, met = np.random.default_rng(0), True
    pairs = {
        "planar": (PLANAR.graphs(60), [rewired(g, 0.01, rng) for g in PLANAR.graphs(50, 1)]),
        "sbm": (SBM.graphs(40), [*SBM.graphs(3), *SBM.graphs(30, 1), *SBM.graphs(2, 1)]),
        "lobster": (lobsters()[:50], lobsters()[50:]),
        "grid": (grids()[:30:2], grids()[20:50:2]),
    }
    gaps: dict[str, list[str]] = {}
    for name, pair in pairs.items():
        theirs = _peer(args, "parity", *pair)
        weights = [[np.array(part) for part in layer] for layer in theirs["gin_weights"]]
        weights[0][0] *= 2
        with mock.patch.object(descriptors, "_gin_weights", return_value=weights):
            ours = _values(*pair, ["rbf", "gin"])
        for key, value in theirs["values"].items():
            gap = abs(ours[key] - value)
            gaps.setdefault(key, []).append(f"{gap:.0e} of {value:.3g}")
            bipartite = "spectral" in key and name in ("lobster", "grid")
            met &= bipartite or gap < (1e-6 if key == "gin_mmd" else 1e-9)
    print(aligned([["difference", *pairs], *([key, *cells] for key, cells in gaps.items())]))
    return met


def _time_four(reference: Graphs, samples: Graphs) -> tuple[float, dict[str, float]]:
    four_mmds(describe(reference[:3], "a"), describe(samples[:3], "b"))  # Loads the kernels
    started = time.perf_counter()
    values = four_mmds(describe(reference, "a"), describe(samples, "b"))
    return time.perf_counter() - started, values


def speed(args: Namespace) -> bool:
    pair = PLANAR.graphs(1000), PLANAR.graphs(1000, 1)
    (ours, values), theirs = _time_four(*pair), _peer(args, "speed", *pair)
    gap = max(abs(values[name] - value) for name, value in theirs["values"].items())
    print(
        f"four MMDs, 1,000 against 1,000 planar graphs: {ours:.2f} s, and polygraph-benchmark "
        f"{theirs['seconds']:.1f} s ({theirs['seconds'] / ours:.1f}x); they differ by {gap:.0e}"
    )
    return bool(theirs["seconds"] >= 5 * ours)


def _command(reference: Graphs, samples: Graphs, *flags: str) -> float:
    started = time.perf_counter()
    words = [sys.executable, "-m", "graphscribe", "evaluate", "--json", *flags, "--reference"]
    _run_on_files(words, reference, samples)
    return time.perf_counter() - started


def dd(args: Namespace) -> bool:
    graphs = load_graphs("DD", args.tu)
    chosen = [graphs[i] for i in np.random.default_rng(0).permutation(len(graphs))]
    pair = chosen[:184], chosen[184:368]
    seconds = _time_four(*pair)[0]
    print(
        f"four MMDs, 184 against 184 DD graphs: {seconds:.2f} s; the whole command takes "
        f"{_command(*pair, '--bare'):.1f} s with --bare and {_command(*pair):.1f} s with context"
    )
    return seconds < 5


def memory(args: Namespace) -> bool:
    seconds = _command(PLANAR.graphs(10_000), PLANAR.graphs(10_000, 1), "--distances=all")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20  # Linux counts KiB.
    print(f"everything, 10,000 against 10,000 planar graphs: {seconds:.0f} s and {peak:.2f} GiB")
    return peak < 1.5


def _mesh(nodes: int, seed: int) -> Graph:
    triangles = Delaunay(np.random.default_rng(seed).random((nodes, 2))).simplices
    return Graph.from_edges(nodes, triangles[:, [0, 1, 1, 2, 2, 0]])


def large(args: Namespace) -> bool:
    """The estimates against exact values at 5,000 nodes, and then a whole report at 100,000."""
    graphs, met = {"mesh": _mesh(5000, 0)}, True
    for name, links in (("scale-free tree", 1), ("scale-free", 3)):
        graphs[name] = Graph.from_networkx(nx.powerlaw_cluster_graph(5000, links, 0.5, 0))
    for name, graph in graphs.items():
        exact = descriptors.spectral(graph)
        with mock.patch.object(descriptors, "MAX_COMPONENT_NODES", 0):
            gap = np.abs(descriptors.spectral(graph) - exact).sum() / 2
        sources = np.random.default_rng(0).permutation(graph.num_nodes)
        counts = [paths.path_lengths(graph, sources[:most]) for most in (None, paths.MIN_SOURCES)]
        whole, sampled = (np.average(np.arange(len(each)), weights=each) for each in counts)
        error = abs(sampled / whole - 1)
        print(f"{name}: spectrum off by {gap:.3f} in total variation, mean path by {error:.1%}")
        met &= gap < 0.05 and error < 0.05
    sample, real = (Described(f"mesh {seed}", [_mesh(100_000, seed)]) for seed in (0, 1))
    started = time.process_time()
    report = compare([sample], [real], validity="planar")
    scored = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        write_report(Path(folder, "report.html"), report, real, [sample])
    print(
        f"two meshes of 100,000 nodes: {scored - started:.0f} CPU seconds to score, and "
        f"{time.process_time() - scored:.0f} to draw"
    )
    return met and report["valid"] == 1


def rewiring(args: Namespace) -> bool:
    reference, fresh, rng = PLANAR.graphs(200), PLANAR.graphs(200, 1), np.random.default_rng(0)
    shares = (0, 0.01, 0.05, 0.2)
    rows = [_values(reference, [rewired(g, s, rng) for g in fresh], ["all"]) for s in shares]
    names = [name for figures in PROTOCOLS.values() for name in figures]
    table = [[name, *(f"{row[name]:.3g}" for row in rows)] for name in names]
    print(aligned([["rewired", *(f"{share:.0%}" for share in shares)], *table]))
    rises = {name: np.diff([row[name] for row in rows[1:]]) for name in names}
    bounded = ("gin_precision", "gin_recall", "classifier")  # These level off at 0 or 1.
    return all((steps > 0).all() for name, steps in rises.items() if name not in bounded)


def alarms(args: Namespace) -> bool:
    """Each figure's permutation test, between random halves of 80 graphs."""
    trials, rng, table, met = 400, np.random.default_rng(0), [], True
    pool = describe(PLANAR.graphs(80), "planar", PROTOCOLS["classifier"]["classifier"].descriptors)
    for name, distance in (item for figures in PROTOCOLS.values() for item in figures.items()):
        raised = 0
        for _ in range(trials):
            x, y = (
                {k: v[half] for k, v in pool.items()} for half in rng.permutation(80).reshape(2, -1)
            )
            raised += distance.p_value(x, y, rng) <= 0.05
        table.append([name, f"{raised / trials:.1%}"])
        met &= raised / trials < 0.085  # Three standard errors above 5%
    print(aligned([["false alarms", f"of {trials}"], *table]))
    return met


def main() -> int:
    parts = {part.__name__: part for part in (memory, parity, speed, dd, large, rewiring, alarms)}
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--peer")
    parser.add_argument("--tu", type=Path, default=Path("data"))
    args = parser.parse_args()
    chosen = [name for name in parts if name in (args.parts or parts)]
    if set(args.parts) - set(parts) or ({"parity", "speed"} & set(chosen) and not args.peer):
        parser.error("an unknown part, or one that needs --peer")
    missed = [name for name in chosen if not parts[name](args)]
    print(f"targets missed: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
