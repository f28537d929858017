"""What each node order, each feature group and the learned states are worth to EdgeScan.

    python -m benchmarks.scan_ablation

Each cell is one short training: the percentage of 500 samples that are valid, and the dev graphs'
loss in nats. It resumes from exp/benchmarks/ablation.
"""

from pathlib import Path

import numpy as np

from benchmarks.jobs import Result, markdown, run_jobs
from benchmarks.zoo_families import ZOO
from graphscribe.config.loader import make_config
from graphscribe.config.model_keys import FEATURE_GROUPS
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.dataset.splits import Split
from graphscribe.runner.scan_runner import ScanRunner
from graphscribe.utils.metrics.validity import is_planar

STEPS, SAMPLES, TRAIN, DEV = 800, 500, 140, 100
BEST_ORDERS = {"planar": "shell", "honeycomb": "breadth", "cactus": "depth", "three_tree": "dense"}
CHANGES = [
    "",
    "model.num_layers=0",
    *(f"model.without={group}" for group in FEATURE_GROUPS if group != "groups"),
    *(f"dataset.node_order={order}" for order in ("breadth", "shell", "depth", "dense", "peel")),
]


def trained(folder: Path, family: str, change: str) -> Result:
    graphs = (ZOO | RANDOM_FAMILIES)[family].graphs(TRAIN + DEV)
    words = ["model.name=EdgeScan", f"dataset.node_order={BEST_ORDERS[family]}", "device=cpu"]
    words += ["model.closing=false"] * (family == "three_tree")
    words += [f"train.max_steps={STEPS}", "model.truncation=0.004", *change.split()]
    runner = ScanRunner(make_config({}, words), split=Split(graphs[:TRAIN], graphs[TRAIN:], []))
    runner.loop([])
    valid = ZOO[family].valid if family in ZOO else is_planar
    share = np.mean([valid(graph) for graph in runner.sample_now(SAMPLES)[0]])
    return {"valid": float(share), "loss": runner.measure(runner.dev_data)["loss"]}


def main() -> None:
    def job(family: str, change: str) -> tuple[str, str]:
        return family, "" if change.endswith(f"={BEST_ORDERS[family]}") else change

    jobs = list(dict.fromkeys(job(family, change) for change in CHANGES for family in BEST_ORDERS))
    results = run_jobs(trained, jobs, Path("exp/benchmarks/ablation"))
    rows = [["Change", *(f"{family} ({order})" for family, order in BEST_ORDERS.items())]]
    for change in CHANGES:
        cells = (results[job(family, change)] for family in BEST_ORDERS)
        name = f"`{change}`" if change else "none"
        rows.append([name, *(f"{100 * cell['valid']:.0f} ({cell['loss']:.1f})" for cell in cells)])
    print(markdown(rows))


if __name__ == "__main__":
    main()
