"""EdgeScan with labels, direction and steering, through the command line.

    python -m benchmarks.scan_labels [CHECK ...] [--qm9 FILE] [--tu FOLDER] [--out FOLDER]

Each check runs on one core, and one that has finished is not run again. The exit status is 1 if a
target is missed.
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.jobs import Result, run_jobs
from benchmarks.quality import run
from benchmarks.rewiring import rewired
from graphscribe.config.loader import load_config
from graphscribe.dataset.random_families import planar, tree
from graphscribe.dataset.splits import load_split
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.formats.writer import write_graphs
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.metrics.labels import label_distances
from graphscribe.utils.metrics.validity import is_acyclic, is_grid, is_tree
from graphscribe.utils.molecules import to_smiles

SAMPLES = 1000


def train(folder: Path, *words: str) -> tuple[float, Result]:
    return run("train", *words, f"run_dir={folder / 'run'}", "train.auto_resume=true")


def sample(folder: Path, *flags: str, count: int = SAMPLES) -> list[Graph]:
    run("sample", str(folder / "run"), "-n", str(count), "-o", str(folder / "new.jsonl"), *flags)
    return read_graphs(folder / "new.jsonl")


def written(path: Path, graphs: list[Graph]) -> str:
    write_graphs(path, graphs)
    return str(path)


def share(verdicts: list[bool]) -> float:
    return float(np.mean(verdicts))


def qm9(folder: Path, data: Path) -> Result:
    minutes, _ = train(folder, "-c", "scan_QM9", f"dataset.data_path={data}")
    _, report = run("test", str(folder / "run"))
    smiles = [to_smiles(graph) for graph in read_graphs(folder / "run/test/samples.jsonl")]
    valid = [text for text in smiles if text and "." not in text]
    found = {"minutes": minutes, "valid": report["valid"], "novel": report["novel"]}
    found["valid and unique"] = len(set(valid)) / len(smiles)
    found["charged"] = share(["+" in text or "-]" in text for text in valid])
    found["truncation"] = report["truncation"]
    plain = sample(
        folder, "model.truncation=0", "model.link_bias=0", "model.temperature=1", count=10_000
    )
    found["valid, untuned"] = share(["." not in (to_smiles(graph) or ".") for graph in plain])
    met = minutes <= 30 and found["valid"] >= 0.99 and found["valid and unique"] >= 0.955
    return found | {"met": met}


def labels(folder: Path, data: Path) -> Result:
    minutes, _ = train(folder, str(data))
    real = load_split(load_config(folder / "run/config.yaml", quiet=True).dataset).train
    distances = label_distances(sample(folder), real)
    _, report = run("test", str(folder / "run"), "test.is_vis=false")
    met = max(value for name, value in distances.items() if name != "classes") <= 0.05
    return {"minutes": minutes, **distances, "novel": report["novel"], "met": met}


def steering(folder: Path) -> Result:
    rng = np.random.default_rng(0)
    graphs = [replace(lattice(*rng.integers(4, 11, 2)), label="grid") for _ in range(150)]
    graphs += [replace(tree(rng, int(rng.integers(16, 101))), label="tree") for _ in range(150)]
    shuffled = [graph.subgraph(rng.permutation(graph.num_nodes)) for graph in graphs]
    minutes, _ = train(folder, written(folder / "two.jsonl", shuffled), "train.max_minutes=2")
    found = {"minutes": minutes}
    for name, test in ("grid", is_grid), ("tree", is_tree):
        found[f"--class {name}"] = share(list(map(test, sample(folder, "--class", name))))
    start = tree(rng, 20)
    grown = sample(folder, "--class", "tree", "--from", written(folder / "start.g6", [start]))
    beginnings = (graph.subgraph(np.arange(20)).to_networkx().edges for graph in grown)
    found["--from holds it"] = share([each == start.to_networkx().edges for each in beginnings])
    met = (
        min(found["--class grid"], found["--class tree"]) >= 0.99 and found["--from holds it"] == 1
    )
    found["--from gives a tree"] = share(list(map(is_tree, grown)))
    for name, test in ("grid", is_grid), ("tree", is_tree):
        sized = sample(folder, "--class", name, "--nodes", "48", count=200)
        found[f"--class {name} --nodes 48"] = share([test(g) and g.num_nodes == 48 for g in sized])
    return found | {"met": met}


def dags(folder: Path) -> Result:
    """Each node has arcs from one to three earlier ones, and then the nodes are shuffled."""
    rng = np.random.default_rng(0)

    def dag(nodes: int) -> Graph:
        arcs = [(u, v) for v in range(1, nodes) for u in rng.integers(v, size=rng.integers(1, 4))]
        return Graph.from_edges(nodes, rng.permutation(nodes)[np.array(arcs)], directed=True)

    graphs = [dag(int(rng.integers(20, 61))) for _ in range(300)]
    minutes, _ = train(folder, written(folder / "dags.jsonl", graphs), "train.max_minutes=2")
    acyclic = share(list(map(is_acyclic, sample(folder))))
    turned = [
        Graph.from_edges(g.num_nodes, rng.permuted(g.links, axis=1), directed=True) for g in graphs
    ]
    chance = share([nx.is_directed_acyclic_graph(graph.to_networkx()) for graph in turned])
    return {"minutes": minutes, "acyclic": acyclic, "by chance": chance, "met": acyclic >= 0.95}


def rewiring(folder: Path) -> Result:
    """Both sets are new graphs, and no graph is in both."""
    rng, (minutes, _) = np.random.default_rng(1), train(folder, "-c", "scan_planar")
    graphs = [planar(rng) for _ in range(200)] + [
        rewired(planar(rng), 0.05, rng) for _ in range(200)
    ]
    _, scores = run("score", str(folder / "run"), written(folder / "both.g6", graphs))
    real, damaged = np.reshape(scores["log_likelihood"], (2, -1))
    auroc = float((np.sign(real[:, None] - damaged) + 1).mean() / 2)
    return {"minutes": minutes, "AUROC": auroc, "met": auroc >= 0.95}


def check(folder: Path, name: str, data: Path | None = None) -> Result:
    folder.mkdir(parents=True, exist_ok=True)
    if data:
        return (qm9 if name == "QM9" else labels)(folder, data)
    return {"steering": steering, "dags": dags, "rewiring": rewiring}[name](folder)


def main() -> int:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("checks", nargs="*")
    parser.add_argument("--qm9", type=Path, default=Path("data/qm9.smi.gz"))
    parser.add_argument("--tu", type=Path, default=Path("data"))
    parser.add_argument("--out", type=Path, default=Path("exp/benchmarks/labels"))
    args = parser.parse_args()
    jobs: list[tuple] = [
        ("QM9", args.qm9),
        *((name, args.tu / name) for name in ("MUTAG", "ENZYMES")),
    ]
    jobs += [("steering",), ("dags",), ("rewiring",)]
    if unknown := set(args.checks) - {job[0] for job in jobs}:
        parser.error(f"no check called {unknown.pop()}")
    results = run_jobs(check, [job for job in jobs if job[0] in (args.checks or job)], args.out)
    for (name, *_), result in results.items():
        print(f"{name}:", ", ".join(f"{key} {value:.4g}" for key, value in result.items()))
    return not all(result["met"] for result in results.values())


if __name__ == "__main__":
    raise SystemExit(main())
