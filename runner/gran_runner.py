"""The Runner for generators: it draws samples while it trains, and scores them afterwards."""

import logging
import re
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.schema import DEFAULT_LOSS
from graphscribe.dataset.splits import describe_split, load_split
from graphscribe.model.base import Generator
from graphscribe.runner.base import Runner
from graphscribe.runner.hooks import Hook
from graphscribe.runner.resume import warn_of_other_data
from graphscribe.runner.run_folder import RunFolder
from graphscribe.runner.trained import Located, load_generator, sample
from graphscribe.utils.batching import Loss
from graphscribe.utils.drawing.sheets import Style, draw_sheet
from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.graph import Graph
from graphscribe.utils.logs import log_to_folder
from graphscribe.utils.metrics.baseline import erdos_renyi
from graphscribe.utils.metrics.report import Report, evaluate
from graphscribe.utils.metrics.validity import VALIDITY
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.snapshot import Snapshot, is_original

log = logging.getLogger(__name__)

MIN_SHEET_SECONDS = 10


class GranRunner(Runner):
    model: Generator

    def settle_config(self, snapshot: Snapshot | None) -> None:
        model = self.config.model
        if model.loss is None:  # A resumed run keeps the loss that its optimizer state belongs to.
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
        split = load_split(config.dataset)
        if not split.test:
            raise InputError(f"dataset.split: the {config.dataset.split} split has no test graphs")
        model = None if test.is_test_ER else load_generator(located)
        folder = _test_folder(located)
        folder.mkdir(parents=True, exist_ok=True)
        with log_to_folder(folder):
            describe_split(split, config.dataset)
            if located.snapshot:
                warn_of_other_data(located.snapshot, split.train)
            if model:
                samples = list(sample(model, test.num_test_gen, config.seed, test.batch_size))
            else:
                rng = stream(config.seed, Stream.BASELINE)
                samples = erdos_renyi(split.train, test.num_test_gen, rng)
            write_graph6(folder / "samples.g6", samples)
            references = {"dev": split.dev, "test": split.test}
            name = config.dataset.name
            report = {
                "model": str(located.path) if model else "Erdős-Rényi baseline",
                "seed": config.seed,
                "temperature": config.model.temperature if model else None,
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


class SampleSheets(Hook):
    runner: GranRunner

    def after_step(self, loss: Loss, rate: float) -> None:
        runner, config, count = self.runner, self.runner.config, self.train.num_samples
        if not count or not self.due(self.train.sample_epoch or self.train.snapshot_epoch):
            return
        runner.model.eval()
        # A barely trained model draws dense graphs, which at a thousand nodes takes hours.
        deadline = time.monotonic() + max(MIN_SHEET_SECONDS, self.state.seconds / 10)
        samples = runner.model.sample(count, stream(config.seed, Stream.SAMPLE), deadline)
        unfinished = " (cut short)" if time.monotonic() > deadline else ""
        runner.model.train()
        panels = {
            "Training graphs": _spread(runner.split.train, count),
            f"Samples at step {self.state.updates}{unfinished}": samples,
        }
        path = runner.folder.path / "samples" / f"step_{self.state.updates:08d}.png"
        draw_sheet(path, panels, Style.from_config(config.test))


def _test_folder(located: Located) -> Path:
    """Inside the snapshot's run. A stray snapshot's folder is not ours to write in."""
    run = RunFolder(located.path.parent) if located.path else None
    if run is None or not run.marker():
        run = RunFolder.named_by(located.config)
    beside_a_model = located.config.test.is_test_ER and run.snapshots()
    return run.path / ("test_ER" if beside_a_model else "test")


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
