"""The Runner for generators: it draws samples while it trains, and scores them afterwards."""

import logging
import re
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from easydict import EasyDict

from graphscribe.config.schema import DEFAULT_LOSS
from graphscribe.model.base import Generator
from graphscribe.runner.base import Runner
from graphscribe.runner.hooks import Hook, Timer
from graphscribe.runner.trained import Located, load_generator, sample, split_to_test, testing
from graphscribe.utils.batching import Loss
from graphscribe.utils.distributed import World
from graphscribe.utils.drawing.sheets import Style, draw_sheet
from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.baseline import erdos_renyi
from graphscribe.utils.metrics.report import Report, as_table, evaluate
from graphscribe.utils.metrics.validity import VALIDITY
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.snapshot import Snapshot, is_original

log = logging.getLogger(__name__)

MIN_SHEET_SECONDS = 10


class GranRunner(Runner):
    model: Generator
    trains = Generator

    def settle_config(self, snapshot: Snapshot | None) -> None:
        model = self.config.model
        if model.get("loss", "") is None:  # A resumed run keeps the loss of its optimizer state.
            if snapshot is None:
                model.loss = DEFAULT_LOSS
            elif is_original(snapshot):
                model.loss = "per_pair"
            else:
                model.loss = snapshot["config"]["model"]["loss"]

    def hooks(self) -> list[Hook]:
        return [*super().hooks(), SampleSheets(self)]

    @staticmethod
    def test(located: Located) -> Report:
        """Sample, score against dev and test, and draw."""
        config, test = located.config, located.config.test
        split = split_to_test(located)
        if test.is_test_ER:
            samples = erdos_renyi(
                split.train, test.num_test_gen, stream(config.seed, Stream.BASELINE)
            )
        else:
            model = load_generator(located)
            samples = list(sample(model, test.num_test_gen, config.seed, test.batch_size))
        if not World().first:
            return {}
        with testing(located, split) as folder:
            write_graph6(folder / "samples.g6", samples)
            references = {"dev": split.dev, "test": split.test}
            name = config.dataset.name
            report = {
                "model": "Erdős-Rényi baseline" if test.is_test_ER else str(located.path),
                "seed": config.seed,
                "temperature": None if test.is_test_ER else config.model.get("temperature"),
                "split": config.dataset.split,
                "folder": str(folder),
            } | evaluate(
                samples,
                {part: graphs for part, graphs in references.items() if graphs},
                split.train,
                test.validity or (name if name in VALIDITY else None),
            )
            write_text(folder / "metrics.json", to_json(report, indent=1) + "\n")
            for path in folder.iterdir():  # Pictures of an earlier test would mislead.
                if re.fullmatch(r"(comparison|samples|train_graphs)(_\d+)?\.png", path.name):
                    path.unlink()
            if test.is_vis:
                _draw(folder, samples, split.train, test)
            log.info("scores, samples and pictures of %s are in %s", report["model"], folder)
        return report

    @staticmethod
    def headline(report: Report) -> dict[str, float]:
        shares = {name: report[name] for name in ("valid", "unique", "novel", "vun")}
        return shares | {
            f"{part} {name} MMD": value
            for part, scores in report["references"].items()
            for name, value in scores["mmd"].items()
        }

    @staticmethod
    def describe(report: Report) -> str:
        return f"{report['model']}\n{as_table(report)}"


class SampleSheets(Hook):
    runner: GranRunner

    def __init__(self, runner: GranRunner) -> None:
        super().__init__(runner)
        self.timer = Timer(runner, "sample_every")

    def after_step(self, loss: Loss, rate: float) -> None:
        runner, count, world = self.runner, self.train.num_samples, self.runner.world
        if not count or not (self.timer.due() or runner.done):
            return
        runner.model.eval()
        # A barely trained model draws dense graphs, which at a thousand nodes takes hours.
        deadline = time.monotonic() + max(MIN_SHEET_SECONDS, self.state.seconds / 10)
        own, rng = len(range(world.rank, count, world.size)), self.rng()
        parts = world.gather(runner.model.sample(own, rng, deadline) if own else [])
        unfinished = " (cut short)" if time.monotonic() > deadline else ""
        runner.model.train()
        if world.first:
            self.draw([graph for part in parts for graph in part], unfinished)

    def rng(self) -> np.random.Generator:
        """The same at every period, so that the sheets differ by the weights alone."""
        return stream(self.runner.config.seed, Stream.SAMPLE, self.runner.world.rank)

    def draw(self, samples: list[Graph], note: str) -> None:
        runner, real = self.runner, self.train.num_real
        title = f"Samples at step {self.state.updates}{note}"
        path = runner.folder.path / "samples" / f"step_{self.state.updates:08d}.png"
        style = Style.from_config(runner.config.test)
        if real is None:
            panels = {"Training graphs": _spread(runner.split.train, len(samples)), title: samples}
            draw_sheet(path, panels, style)
        else:
            shown = _spread(runner.split.train, real)
            title += ", after real graphs in orange" if real > 1 else ", after a real graph" * real
            draw_sheet(path, {title: shown + samples}, style, real=len(shown))


def _spread(graphs: Sequence[Graph], count: int) -> list[Graph]:
    """Evenly through the list, whose first few may all be alike."""
    return [graphs[i] for i in np.linspace(0, len(graphs) - 1, min(count, len(graphs)), dtype=int)]


def _draw(folder: Path, samples: list[Graph], train: list[Graph], test: EasyDict) -> None:
    style = Style.from_config(test)
    panels = {"Training graphs": _spread(train, test.num_vis), "Samples": samples[: test.num_vis]}
    draw_sheet(folder / "comparison.png", panels, style)
    for stem, (title, graphs) in zip(("train_graphs", "samples"), panels.items(), strict=True):
        draw_sheet(folder / f"{stem}.png", {title: graphs}, style)
        for index, graph in enumerate([] if test.is_single_plot else graphs):
            draw_sheet(folder / f"{stem}_{index:03d}.png", {"": [graph]}, style)
