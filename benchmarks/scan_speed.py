"""How fast EdgeScan trains and samples.

    python -m benchmarks.scan_speed PLANAR_RUN [--sketch FILE]

PLANAR_RUN is a finished run of scan_planar. --sketch is the prototype that the design came from; it
trains on one core for as long, with layers as wide and batches as large. Use a quiet machine. The
exit status is 1 if a target is missed.
"""

import re
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

import torch

from benchmarks.quality import run
from benchmarks.speed import matmul_rate, useful_flops
from graphscribe.runner import trained
from graphscribe.runner.scan_runner import ScanRunner
from graphscribe.utils.threads import cores

SECONDS, SAMPLES = 20, 10_000


def sampling(located: trained.Located) -> bool:
    model = trained.load_generator(located)
    list(trained.sample(model, 2, 0, 2))  # Loads the kernels
    started = time.perf_counter()
    count = len(list(trained.sample(model, SAMPLES, 0, located.config.test.batch_size)))
    rate = count / (time.perf_counter() - started)
    print(f"sampling on {cores()} cores: {rate:.0f} planar graphs a second")
    return rate >= 2000


def training(located: trained.Located, sketch: Path | None) -> bool:
    torch.set_num_threads(1)
    runner = ScanRunner(located.config)
    train, state = runner.config.train, runner.state
    train.max_steps = 20
    runner.loop([])
    train.max_steps, train.max_minutes, state.seconds = None, SECONDS / 60, 0.0
    runner.loop([])
    ours = (state.updates - 20) / runner.epochs.batches_per_epoch * len(runner.data) / state.seconds
    print(f"training on 1 core: {ours:.0f} graphs a second, {runner.size['parameters']} parameters")
    batch = runner.model.walker.batch([runner.data[0, i].orderings[0] for i in range(40)]).tensors()
    rate, peak = useful_flops(runner.model, batch) / 40 * ours, matmul_rate()
    print(f"its matrix products: {rate / 1e9:.1f} GFLOP/s, {rate / peak:.0%} of {peak / 1e9:.0f}")
    if not sketch:
        return True
    width, batch = runner.config.model.hidden_dim, train.batch_size
    flags = f"planar --order 4 --secs {SECONDS} --bs {batch} --H {width} --K {width} --ns 2"
    said = subprocess.check_output([sys.executable, sketch, *flags.split()], text=True)
    parameters, steps = re.findall(r"params (\d+) steps (\d+)", said)[0]
    theirs = int(steps) * batch / SECONDS
    print(
        f"the sketch: {theirs:.0f} graphs a second, {parameters} parameters; {ours / theirs:.1f}x"
    )
    return bool(ours >= 2 * theirs)


def grids() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        minutes, _ = run("train", "-c", "scan_grid", f"run_dir={folder}", "train.max_steps=800")
        _, report = run("test", folder, "test.num_test_gen=1000", "test.is_vis=false")
    print(
        f"grids: {report['valid']:.1%} valid after a whole `train` command of {60 * minutes:.0f} s"
    )
    return bool(minutes <= 0.5 and report["valid"] >= 0.95)


def main() -> int:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--sketch", type=Path)
    args = parser.parse_args()
    located = trained.locate(args.run, None, ["device=cpu"])
    return not all([sampling(located), training(located, args.sketch), grids()])


if __name__ == "__main__":
    raise SystemExit(main())
