"""The training loop's own overhead, and what the transformer's key-value cache saves.

    python -m benchmarks.engine [overhead] [cache]

Use a quiet machine. The exit status is 1 if a target is missed.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor

from graphscribe.config.loader import load_config, make_config
from graphscribe.dataset.loader import ChunkedCollate, GRANData
from graphscribe.model.transformer.attention import Cache
from graphscribe.model.transformer.batch import RowBatch
from graphscribe.model.transformer.model import RowTransformer
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.runner.hooks import Hook
from graphscribe.utils.logs import log_to_console

WARM_UP, STEPS = 20, 400
NODES, GRAPHS = 361, 20


def overhead() -> bool:
    """All of the loop's time that is not spent making a batch, in the model or in the optimizer."""
    met = True
    for recipe, every, steps in [
        ("gran_grid", 10, STEPS),
        ("gran_grid", 1, STEPS),
        ("paper/gran_grid", 10, 20),
    ]:
        whole, work = _time_loop(recipe, every, steps)
        print(
            f"{recipe}, logging every {every} steps: a step's work is {1000 * work:.1f} ms, and "
            f"the loop adds {1000 * (whole - work):.2f} ms ({whole / work - 1:.1%})",
            flush=True,
        )
        met &= every == 1 or whole / work < 1.03  # The default is every 10.
    return met


def _time_loop(recipe: str, every: int, steps: int) -> tuple[float, float]:
    work, marks = [0.0], []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            started = time.perf_counter()
            result = function(*args, **kwargs)
            work[0] += time.perf_counter() - started
            return result

        return call

    class Marks(Hook):
        def before_step(self) -> None:
            marks.append((time.perf_counter(), work[0]))

    class Timed(GranRunner):
        def hooks(self) -> list[Hook]:
            return [Marks(self), *super().hooks()]

    with ExitStack() as stack:
        words = [f"run_dir={stack.enter_context(tempfile.TemporaryDirectory())}", "device=cpu"]
        words += [f"train.max_steps={WARM_UP + steps + 1}", f"train.display_iter={every}"]
        words += ["train.num_samples=0", "train.num_workers=0", "dataset.num_valid_subgraph=1"]
        runner = Timed(load_config(recipe, words))
        for owner, name in [
            (GRANData, "__getitem__"),
            (ChunkedCollate, "__call__"),
            (type(runner.model), "forward"),
            (Tensor, "backward"),
            (type(runner.optimizer), "step"),
        ]:
            stack.enter_context(mock.patch.object(owner, name, timed(getattr(owner, name))))
        stack.enter_context(log_to_console("ERROR"))  # The log file still gets every line.
        runner.train()
    whole, spent = np.subtract(marks[-1], marks[WARM_UP]) / steps
    return whole, spent


class Uncached(RowTransformer):
    """Runs the whole of every graph so far through the layers for each new row."""

    def next_states(self, rows: Tensor, columns: Tensor, caches: Sequence[Cache]) -> Tensor:
        node, count = caches[0].length, len(rows)
        caches[0].length += 1
        graphs, slots = rows.nonzero(as_tuple=True)
        new = torch.stack([graphs, torch.full_like(graphs, node), columns[slots], slots])
        self.seen: Tensor = torch.cat([self.seen, new], 1) if node else new
        graphs, later, earlier, slots = self.seen
        firsts, positions = graphs * (node + 1), torch.arange(node + 1).repeat(count)
        batch = RowBatch(
            [node + 1] * count,
            positions,
            positions == node,
            firsts + later,
            firsts + earlier,
            slots,
        )
        return self.states(batch)[node :: node + 1]


def cache() -> bool:
    """With untrained weights and the same seed, so both sides must draw the same graphs."""
    met = True
    models = {"defaults": make_config({"model": {"name": "RowTransformer"}})}
    for name, config in (models | {"transformer_grid": load_config("transformer_grid")}).items():
        config.model.learned_stop, seconds, drawn = False, [], []
        for kind in (RowTransformer, Uncached):
            torch.manual_seed(0)
            model = kind(config, [NODES]).eval()
            model.sample(GRAPHS, np.random.default_rng(0), deadline=time.monotonic() + 0.5)
            started = time.perf_counter()
            drawn.append(model.sample(GRAPHS, np.random.default_rng(0)))
            seconds.append(time.perf_counter() - started)
        same = sum(np.array_equal(a.edges, b.edges) for a, b in zip(*drawn, strict=True))
        print(
            f"{name}: {GRAPHS} graphs of {NODES} nodes take {seconds[0]:.2f} s with the cache and "
            f"{seconds[1]:.1f} s without ({seconds[1] / seconds[0]:.1f}x); {same} are the same",
            flush=True,
        )
        met &= seconds[1] >= 5 * seconds[0]
    return met


def main() -> int:
    parts = {"overhead": overhead, "cache": cache}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    missed = [name for name in sys.argv[1:] or parts if not parts[name]()]
    print(f"targets missed: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
