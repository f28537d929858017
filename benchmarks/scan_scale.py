"""EdgeScan on large graphs and large data sets, and how soon the commands answer.

    python -m benchmarks.scan_scale [mesh] [epochs] [network] [startup] [--network FILE]

Trainings are kept in --out, and only the network's, which is timed, is repeated. Use a quiet
machine. The exit status is 1 if a target is missed.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.quality import run
from graphscribe.config.loader import make_config
from graphscribe.dataset.random_families import planar
from graphscribe.dataset.splits import Split
from graphscribe.runner import trained
from graphscribe.runner.scan_runner import ScanRunner
from graphscribe.runner.steering import Steering, steered
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.formats.writer import write_graphs
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.network import compare_network
from graphscribe.utils.reports.text import network_table


def command(*words: object) -> tuple[float, float]:
    """Its seconds, and its peak memory in GB."""
    started, line = time.perf_counter(), [sys.executable, "-m", "graphscribe", *map(str, words)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, line)
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def mesh(args: Namespace) -> bool:
    folder, data, rng = args.out / "mesh", args.out / "meshes.csv", np.random.default_rng(0)
    if not data.exists():
        write_graphs(data, [planar(rng, int(rng.integers(500, 5001))) for _ in range(80)])
    words = [f"dataset.data_path={data}", f"run_dir={folder}", "train.auto_resume=true"]
    trainings = run("train", "-c", "scan_mesh", *words)[1]
    print(f"trained for {trainings['seconds'] / 60:.1f} minutes")
    model = trained.load_generator(trained.locate(folder, None, []))
    output, met = args.out / "large.csv", True
    list(steered(model, 1, 0, 1, Steering(nodes=100)))  # Loads the kernels
    real = planar(np.random.default_rng(1), 100_000)
    for seed in range(3):
        drawing, whole = [], []
        for nodes in 10_000, 100_000:
            started = time.perf_counter()
            list(steered(model, 1, seed, 1, Steering(nodes=nodes)))
            drawing.append(time.perf_counter() - started)
            whole.append(
                command("sample", folder, "-n", 1, "--nodes", nodes, "--seed", seed, "-o", output)
            )
        ours, theirs, _ = (
            row["values"] for row in compare_network(read_graphs(output), real)["rows"]
        )
        (seconds, gigabytes), ratio = whole[1], drawing[1] / drawing[0]
        print(
            f"seed {seed}: {seconds:.1f} s and {gigabytes:.2f} GB, {seconds / whole[0][0]:.1f}x "
            f"the command for 10,000 nodes; drawing alone {drawing[1]:.2f} s, {ratio:.1f}x"
        )
        keys = "nodes", "degree", "clustering", "largest_component", "path_length"
        print("  " + ", ".join(f"{key} {ours[key]:.6g} (real {theirs[key]:.6g})" for key in keys))
        close = all(abs(ours[key] / theirs[key] - 1) <= 0.05 for key in ("degree", "clustering"))
        met &= seconds < 30 and gigabytes < 2 and ratio <= 15 and close
        met &= ours["nodes"] == 100_000 and ours["largest_component"] >= 0.99
    return met


def attached(rng: np.random.Generator, nodes: int) -> Graph:
    """Preferential attachment. Most of its links are far ones, in any order."""
    return Graph.from_networkx(nx.barabasi_albert_graph(nodes, 2, int(rng.integers(2**31))))


def epoch_seconds(family: Callable[..., Graph], count: int, nodes: int, *words: str) -> float:
    """The least of three epochs, with the batch size that it chooses."""
    rng = np.random.default_rng(0)
    config = make_config(
        {"model": {"name": "EdgeScan"}}, ["device=cpu", "train.max_epoch=1", *words]
    )
    runner = ScanRunner(config, split=Split([family(rng, nodes) for _ in range(count)], [], []))
    seconds = []
    for epoch in range(1, 5):
        runner.config.train.max_epoch, runner.state.seconds = epoch, 0.0
        runner.loop([])
        seconds.append(runner.state.seconds)
    return min(seconds[1:])


def epochs(args: Namespace) -> bool:
    met = True
    for family, order in (planar, "shell"), (attached, "breadth"):
        shapes = (32, 500), (320, 500), (32, 5000)
        base, more, larger = (
            epoch_seconds(family, *each, f"dataset.node_order={order}") for each in shapes
        )
        print(
            f"{family.__name__}: an epoch of 32 graphs of 500 nodes takes {base:.2f} s; of 10x the "
            f"graphs {more / base:.1f}x; of graphs 10x the size {larger / base:.1f}x"
        )
        met &= max(more, larger) <= 13 * base
    return met


def network(args: Namespace) -> bool:
    minutes, result = run("train", str(args.network), f"exp_dir={args.out}", "train.max_minutes=8")
    print(f"the whole command took {minutes:.1f} minutes\n{network_table(result['test'])}")
    ours, _, random = (row.get("distances") for row in result["test"]["network"]["rows"])
    return minutes <= 10 and all(ours[key] < random[key] for key in ("clustering", "path_length"))


def startup(args: Namespace) -> bool:
    folder = args.out / "planar"
    run(
        "train",
        "-c",
        "scan_planar",
        f"run_dir={folder}",
        "train.auto_resume=true",
        "train.max_steps=500",
    )
    lines: list[list] = [["--help"], ["sample", folder, "-n", 100, "-o", args.out / "new.g6"]]
    helping, sampling = (
        float(np.median([command(*words)[0] for _ in range(5)])) for words in lines
    )
    print(f"--help: {helping:.2f} s; sample -n 100: {sampling:.2f} s (medians of 5)")
    return helping < 0.3 and sampling < 4


def main() -> int:
    parts = {part.__name__: part for part in (mesh, epochs, network, startup)}
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--network", type=Path, default=Path("data/citeseer.edges"))
    parser.add_argument("--out", type=Path, default=Path("exp/benchmarks/scale"))
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no part called {unknown.pop()}")
    missed = [name for name in args.parts or parts if not parts[name](args)]
    print(f"targets missed: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
