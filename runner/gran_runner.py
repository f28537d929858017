"""The Runner for generators: it draws samples while it trains, and scores them afterwards."""

import logging
import re
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from easydict import EasyDict

from graphscribe.config.schema import DEFAULT_LOSS
from graphscribe.dataset.splits import Split
from graphscribe.model.base import Generator
from graphscribe.runner.base import Runner
from graphscribe.runner.hooks import Hook, Timer
from graphscribe.runner.trained import Located, load_generator, sample, split_to_test, testing
from graphscribe.utils.batching import Loss
from graphscribe.utils.distributed import World
from graphscribe.utils.drawing.sheets import Style, draw_sheet, evenly
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.baseline import erdos_renyi
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.figures import SHARES
from graphscribe.utils.metrics.report import Options, Report, as_table, compare
from graphscribe.utils.metrics.validity import VALIDITY, Validity
from graphscribe.utils.reports.files import write_report, write_samples
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.snapshot import Snapshot, is_original

log = logging.getLogger(__name__)

MIN_SHEET_SECONDS = 10
PICTURES = r"(comparison|samples|train_graphs)(_\d+)?\.png|report\.html"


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

    def validate(self) -> dict[str, float]:
        """With `train.valid_samples`, also `test`'s scores of so many samples, against dev."""
        values, count = super().validate(), self.config.train.valid_samples
        if not count:
            return values
        samples = Described("validation samples", self.sample_now(count)[0])
        dev, train, validity = self.yardsticks
        report = compare([samples], [dev], train, validity, Options(context=False))
        shares = {name: report[name] for name in SHARES if report[name] is not None}
        return values | {f"mmd_{name}": value for name, value in report["mmd"].items()} | shares

    @cached_property
    def yardsticks(self) -> tuple[Described, Described, Validity | None]:
        """The dev graphs of the loss, but all training graphs, or copies would pass as novel."""
        dev = Described("dev", self.checked(self.split.dev))
        return dev, _training(self.split), _validity(self.config)

    def sample_now(self, count: int, seconds: float | None = None) -> tuple[list[Graph], bool]:
        """Samples in mid-training, and whether time ran out. The seed is the same each time."""
        world = self.world
        # A barely trained model draws dense graphs, which at a thousand nodes takes hours.
        deadline = time.monotonic() + (seconds or max(MIN_SHEET_SECONDS, self.state.seconds / 10))
        own = len(range(world.rank, count, world.size))
        rng = stream(self.config.seed, Stream.SAMPLE, world.rank)
        self.model.eval()
        parts = world.gather(self.model.sample(own, rng, deadline) if own else [])
        self.model.train()
        return [graph for part in parts for graph in part], time.monotonic() > deadline

    @staticmethod
    def test(located: Located) -> Report:
        """Sample, score against dev and test, and draw."""
        config, test = located.config, located.config.test
        split, validity = split_to_test(located), _validity(config)
        sampling: dict[str, float | None] = {"temperature": None}
        if test.is_test_ER:
            samples = erdos_renyi(
                split.train, test.num_test_gen, stream(config.seed, Stream.BASELINE)
            )
        else:
            model = load_generator(located)
            sampling = {"temperature": config.model.get("temperature")} | model.sampling_settings()
            samples = list(sample(model, test.num_test_gen, config.seed, test.batch_size))
        if not World().first:
            return {}
        with testing(located, split, samples[0].traits) as folder:
            write_samples(folder, samples)
            drawn, references = Described("samples", samples), _references(split)
            options = Options(test.distances, count=test.count, seed=config.seed)
            report = {
                "model": "Erdős-Rényi baseline" if test.is_test_ER else str(located.path),
                "seed": config.seed,
                **sampling,
                "split": config.dataset.split,
                "folder": str(folder),
            } | compare([drawn], references, _training(split), validity, options)
            for path in folder.iterdir():  # Pictures of an earlier test would mislead.
                if re.fullmatch(PICTURES, path.name):
                    path.unlink()
            names = ["metrics.json", "report.csv", "report.md", "report.tex"]
            for name in names + ["report.html"] * test.is_vis:
                write_report(folder / name, report, references[-1], [drawn])
            if test.is_vis:
                _draw(folder, samples, split.train, test)
            log.info("scores, samples and pictures of %s are in %s", report["model"], folder)
        return report

    @staticmethod
    def headline(report: Report) -> dict[str, float]:
        shares = {name: report[name] for name in SHARES}
        labels = {f"{name} TV": value for name, value in report.get("labels", {}).items()}
        return (
            shares
            | labels
            | {
                f"{part} {name} MMD": value
                for part, scores in report["references"].items()
                for name, value in scores["mmd"].items()
            }
        )

    @staticmethod
    def describe(report: Report) -> str:
        return f"{report['model']}\n{as_table(report)}"


class SampleSheets(Hook):
    runner: GranRunner

    def __init__(self, runner: GranRunner) -> None:
        super().__init__(runner)
        self.timer = Timer(runner, "sample_every")

    def after_step(self, loss: Loss, rate: float) -> None:
        runner, count = self.runner, self.train.num_samples
        if count and (self.timer.due() or runner.done):
            samples, late = runner.sample_now(count)
            if runner.world.first:
                self.draw(samples, " (cut short)" * late)

    def draw(self, samples: list[Graph], note: str) -> None:
        runner, real = self.runner, self.train.num_real
        title = f"Samples at step {self.state.updates}{note}"
        path = runner.folder.path / "samples" / f"step_{self.state.updates:08d}.png"
        style = Style.from_config(runner.config.test)
        if real is None:
            panels = {"Training graphs": evenly(runner.split.train, len(samples)), title: samples}
            draw_sheet(path, panels, style)
        else:
            shown = evenly(runner.split.train, real)
            title += ", after real graphs in orange" if real > 1 else ", after a real graph" * real
            draw_sheet(path, {title: shown + samples}, style, real=len(shown))


def _validity(config: EasyDict) -> Validity | None:
    name = config.dataset.name
    return Validity.of(config.test.validity or (name if name in VALIDITY else None))


def _training(split: Split) -> Described:
    return Described("training graphs", split.train)


def _references(split: Split) -> list[Described]:
    parts = {"dev": split.dev, "test": split.test}
    return [Described(name, graphs) for name, graphs in parts.items() if graphs]


def _draw(folder: Path, samples: list[Graph], train: Sequence[Graph], test: EasyDict) -> None:
    style = Style.from_config(test)
    panels = {"Training graphs": evenly(train, test.num_vis), "Samples": samples[: test.num_vis]}
    draw_sheet(folder / "comparison.png", panels, style)
    for stem, (title, graphs) in zip(("train_graphs", "samples"), panels.items(), strict=True):
        draw_sheet(folder / f"{stem}.png", {title: graphs}, style)
        for index, graph in enumerate([] if test.is_single_plot else graphs):
            draw_sheet(folder / f"{stem}_{index:03d}.png", {"": [graph]}, style)
