"""How often a draw of 100 samples from a grid run meets its model's MMD thresholds.

python -m benchmarks.draws RUN_FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.quality import GRID_MMD, TRANSFORMER_MMD
from graphscribe.dataset.splits import load_split
from graphscribe.runner import trained
from graphscribe.utils.metrics.descriptors import describe
from graphscribe.utils.metrics.mmd import four_mmds

POOL, DRAW, REPEATS = 1000, 100, 500


def main(run: Path) -> None:
    located = trained.locate(run, None, [])
    split, model = load_split(located.config.dataset), trained.load_generator(located)
    pools = {"samples": list(trained.sample(model, POOL, 0, DRAW)), "training graphs": split.train}
    test, rng = describe(split.test, "test"), np.random.default_rng(0)
    limits = TRANSFORMER_MMD if located.config.model.name == "RowTransformer" else GRID_MMD
    for name, graphs in pools.items():
        pool, met = describe(graphs, name), 0
        for chosen in rng.integers(len(graphs), size=(REPEATS, DRAW)):
            scores = four_mmds(test, {key: rows[chosen] for key, rows in pool.items()})
            met += all(scores[key] <= limit for key, limit in limits.items())
        print(f"{name}: {met / REPEATS:.0%} of {REPEATS} draws meet {limits}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
