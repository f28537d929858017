"""`graphscribe bench`: the time of each part of a training, measured apart. It writes nothing."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from graphscribe.dataset.loader import iterating
from graphscribe.model.base import Generator
from graphscribe.runner.base import Runner
from graphscribe.utils.meters import memory
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.tables import aligned

REPEATS = 3  # Of evaluation and sampling, which take far longer than a step
SAMPLE_SECONDS = 10  # An untrained model may draw dense graphs, very slowly.


class Stopwatch:
    """Waits for the GPUs at both ends, because their work runs behind Python's."""

    def __init__(self, devices: list[torch.device]) -> None:
        self.gpus = [device for device in devices if device.type == "cuda"]
        self.round: defaultdict[str, float] = defaultdict(float)
        self.times: defaultdict[str, list[float]] = defaultdict(list)

    def now(self) -> float:
        for gpu in self.gpus:
            torch.cuda.synchronize(gpu)
        return time.perf_counter()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = self.now()
        yield
        self.round[name] += self.now() - started

    def rounds(self, warm_up: int, count: int) -> Iterator[int]:
        """Each kept round gives one time to every name that it timed."""
        for number in range(warm_up + count):
            self.round.clear()
            yield number
            for name, seconds in self.round.items() if number >= warm_up else ():
                self.times[name].append(seconds)


def bench(runner: Runner, steps: int, warm_up: int) -> dict[str, Any]:
    model, config = runner.model, runner.config
    watch, notes = Stopwatch(runner.parallel.devices), {}
    if isinstance(model, Generator):  # First, so that it times the weights that it was given
        count, cut = config.test.batch_size, False
        model.eval()
        model.sample(count, stream(config.seed, Stream.SAMPLE), time.monotonic())  # Compiles
        for _ in watch.rounds(min(warm_up, 1), REPEATS):
            deadline = time.monotonic() + SAMPLE_SECONDS
            with watch.timing("sampling"):
                samples = model.sample(count, stream(config.seed, Stream.SAMPLE), deadline)
            cut |= time.monotonic() > deadline
        nodes = sum(graph.num_nodes for graph in samples)
        notes["sampling"] = f"{count} graphs of {nodes} nodes in all{', cut short' * cut}"
        model.train()

    with iterating(runner.loader(runner.data, runner.epochs.onward(0, 0), True)) as batches:
        for number in watch.rounds(warm_up, steps):
            with watch.timing("loading"):
                passes = next(batches)
            weight = 0.0
            for chunks in passes:
                with watch.timing("forward"):
                    loss = runner.parallel(chunks)
                with watch.timing("backward"):
                    runner.optimizer.scaler.scale(loss.total).backward()
                weight += float(loss.weight)
            with watch.timing("update"):
                runner.optimizer.step(weight, number + 1)
            watch.round["step"] = sum(watch.round.values())
    notes["step"] = f"the four above; {runner.epochs.batch_size} graphs"
    if runner.dev_data:
        for _ in watch.rounds(min(warm_up, 1), REPEATS):
            with watch.timing("evaluation"):
                runner.validate()
        notes["evaluation"] = f"{len(runner.dev_data)} dev graphs"

    order = ("loading", "forward", "backward", "update", "step", "evaluation", "sampling")
    seconds = {name: _summary(watch.times[name]) for name in order if name in watch.times}
    where = {"device": str(model.device), "threads": torch.get_num_threads()}
    return {"seconds": seconds, "notes": notes, **where, **runner.size, **memory(model.device)}


def _summary(times: list[float]) -> dict[str, float]:
    return {
        "median": statistics.median(times),
        "mean": statistics.fmean(times),
        "min": min(times),
        "max": max(times),
        "count": len(times),
    }


def as_table(report: dict[str, Any]) -> str:
    columns = ("median", "mean", "min", "max")
    rows = [["milliseconds", *columns, "times"]]
    for name, times in report["seconds"].items():
        rows.append([name, *(f"{1000 * times[key]:.2f}" for key in columns), str(times["count"])])
    notes = [f"{name}: {note}" for name, note in report["notes"].items()]
    where = f"{report['parameters']} parameters on {report['device']}, {report['threads']} threads"
    return "\n".join([aligned(rows), *notes, where])
