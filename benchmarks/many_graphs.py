"""Memory, and the time to the first step, of a training on very many small graphs. Linux only.

    python -m benchmarks.many_graphs [--graphs N] [KEY=VALUE ...]

The data is read once. EdgeScan then trains on it with 2 forked workers, and with 2 spawned ones.
PSS divides each shared page among its processes. The exit status is 1 if a worker's own memory
grows by over 20 MiB as it visits graphs, as a forked one's does over a list.
"""

import logging
import multiprocessing
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from graphscribe.config.loader import make_config
from graphscribe.dataset.splits import Split, load_split
from graphscribe.runner.base import Runner
from graphscribe.runner.hooks import Hook
from graphscribe.runner.registry import RUNNERS
from graphscribe.utils.batching import Loss
from graphscribe.utils.formats.graph6 import encode
from graphscribe.utils.graph import Graph, lattice
from graphscribe.utils.meters import memory

DISTINCT = 10_000  # The file repeats them, which spares its reader nothing.
SETTLED = 20  # Steps, after which the workers have loaded their kernels
MOST_GROWTH = 20
SETTINGS = [
    *("model.name=EdgeScan", "dataset.name=many", "dataset.node_order=breadth", "device=cpu"),
    *("train.batch_size=128", "train.max_steps=200", "train.num_workers=2"),
]


def write_graphs(path: Path, count: int) -> None:
    """Trees of 6 to 12 nodes with up to two more edges, much like QM9's molecules."""
    rng, lines = np.random.default_rng(0), []
    for n in rng.integers(6, 13, DISTINCT):
        tree = np.stack([rng.integers(np.arange(1, n)), np.arange(1, n)], 1)
        lines.append(encode(Graph.from_edges(n, [*tree, *rng.integers(n, size=(2, 2))])) + b"\n")
    with path.open("wb") as file:
        file.writelines(lines[i % DISTINCT] for i in range(count))


def warm_up(words: list[str]) -> None:
    """So that no figure includes compiling."""
    config = make_config({}, [*words, "train.max_steps=1", "train.num_workers=0"])
    graphs = [lattice(2, 3), lattice(3, 3)]
    runner = RUNNERS[config.runner](config, split=Split(graphs, graphs, []))
    runner.loop([])
    runner.validate()


def mib(process: str, *names: str) -> float:
    rows = map(str.split, Path(f"/proc/{process}/smaps_rollup").read_text().splitlines())
    return sum(int(row[1]) for row in rows if row[0][:-1] in names) / 1024


class Watch(Hook):
    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self.first_step, self.pss, self.own = 0.0, 0.0, list[list[float]]()

    def after_step(self, loss: Loss, rate: float) -> None:
        self.first_step = self.first_step or time.perf_counter()
        if self.state.updates == SETTLED or self.runner.done:
            workers = sorted(str(child.pid) for child in multiprocessing.active_children())
            self.own.append([mib(pid, "Private_Dirty") for pid in workers])
            self.pss = sum(mib(pid, "Pss") for pid in ["self", *workers])


def main() -> int:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--graphs", type=int, default=1_000_000)
    args, growths, cpu = parser.parse_args(), [], torch.device("cpu")
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as folder:
        write_graphs(path := Path(folder) / "many.g6", args.graphs)
        words = [*SETTINGS, f"dataset.data_path={path}", f"exp_dir={folder}", *args.overrides]
        config = make_config({}, words)
        warm_up(words)
        before = memory(cpu)["memory_mib"]
        started, spent = time.perf_counter(), time.process_time()
        split, after = load_split(config.dataset), memory(cpu)
        print(
            f"reading and packing {args.graphs:,} graphs: {time.perf_counter() - started:.0f} s "
            f"({time.process_time() - spent:.0f} s of CPU); memory {before:.0f} MiB before, "
            f"{after['peak_memory_mib']:.0f} at the peak, {after['memory_mib']:.0f} after"
        )
        for method in ("fork", "spawn"):
            multiprocessing.set_start_method(method, force=True)
            started = time.perf_counter()
            runner = RUNNERS[config.runner](config, split=split)
            runner.introduce()
            runner.loop([watch := Watch(runner)])
            growths.append(np.diff(watch.own, axis=0).max())
            print(
                f"{method}: first step after {watch.first_step - started:.1f} s more; PSS of all "
                f"processes {watch.pss:.0f} MiB; a worker's own memory {max(watch.own[-1]):.0f} "
                f"MiB, of which {growths[-1]:.1f} came after step {SETTLED}"
            )
        for name, work in ("validation", runner.validate), ("snapshot", lambda: runner.save(path)):
            started = time.process_time()
            work()
            print(f"{name}: {time.process_time() - started:.2f} s of CPU")
    return int(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    raise SystemExit(main())
