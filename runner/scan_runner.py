"""The Runner for EdgeScan: it settles from the data whatever the config leaves open."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from graphscribe.config import rules
from graphscribe.config.errors import InputError
from graphscribe.config.loader import flatten
from graphscribe.dataset.orders import ordered
from graphscribe.dataset.splits import Split, load_split
from graphscribe.model.scan.fitting import fit_batch_size, fit_scan
from graphscribe.model.scan.model import EdgeScan
from graphscribe.model.scan.sampler import Sharpness
from graphscribe.model.scan.tuning import tune
from graphscribe.model.scan.vocabulary import MOST_LABELS, Vocabulary
from graphscribe.runner import resume, trials
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.runner.hooks import Hook
from graphscribe.runner.network_report import report_on_network
from graphscribe.runner.signals import Interrupted
from graphscribe.runner.trained import Located, load_generator, sample, testing
from graphscribe.utils.distributed import World
from graphscribe.utils.formats.options import NO_LABEL
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.misfit import LargeMisfit, Misfit
from graphscribe.utils.metrics.report import Report
from graphscribe.utils.packed import sizes_of
from graphscribe.utils.reports.text import network_table
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.snapshot import Snapshot, load_snapshot, save_snapshot

log = logging.getLogger(__name__)

# The most graphs, and the most nodes and edges in all,
SURVEYED = 200, 50_000, 250_000  # that settings are fitted to
JUDGED = 200, 15_000, 75_000  # that a validation draws
FULL_MINUTES = 2  # A shorter run draws fewer, in proportion.
DRAW_SHARE = 0.02  # Of a run's minutes. Then a draw is cut short.
MOST_GRAPHS = 2000  # That trials train on, and that samples are compared with
LARGE_NODES = 1500  # Past this mean, a validation draws too few graphs for Misfit.
LEAST_NETWORK = 50  # Nodes that a lone graph needs, for some to be held out
NETWORK_NODES = 100_000  # In all of the samples that its test draws
LOSS_WEIGHT = 0.1  # Of the dev loss's logarithm in the criterion, against learning by heart


class ScanRunner(GranRunner):
    model: EdgeScan
    trains = EdgeScan
    criterion = "criterion"

    def fit_to_data(self, snapshot: Snapshot | None) -> None:
        config, self.notes, started = self.config, list[str](), time.monotonic()
        if _is_network(self.split):
            self.split = _with_held_out_nodes(self.split.train[0], config.dataset.split_seed)
            self.notes.append("one graph: the dev loss is of a tenth of its nodes, held out")
        if snapshot:
            resume.take_choices(config, snapshot)
            return
        if config.train.pretrained:  # Its weights answer the questions of its own walk.
            resume.take_choices(config, self.pretrained)
        left_open = rules.left_to_data(config)
        if self.network:  # Its table of features also tells how far a walk has come.
            config.model.far_links = config.model.far_links or "jump"
        if "dataset.node_order" in left_open:
            trial, self.notes = trials.choose(self)
            config.dataset.node_order, config.model.closing = trial
            spent = max(self.world.gather(time.monotonic() - started))
            self.state.seconds = min(spent, 30 * (config.train.max_minutes or 0))
        config.model.update(fit_scan(config, self.surveyed))
        config.train.batch_size = config.train.batch_size or fit_batch_size(config, self.surveyed)
        if left_open:
            settings = (f"{key}={str(flatten(config)[key]).lower()}" for key in left_open)
            self.notes.append(f"chosen from the data: {' '.join(settings)}")

    @cached_property
    def pretrained(self) -> Snapshot:
        path = resume.pretrained_file(Path(self.config.train.pretrained))
        return self.world.from_first(partial(load_snapshot, path))

    @property
    def network(self) -> bool:
        return self.split.train[0].held_out is not None

    @property
    def testable(self) -> bool:
        return self.network or super().testable

    @property
    def validates_now(self) -> bool:
        """A lone graph is soon learned by heart, so its best snapshot can come at any scale."""
        step = self.state.updates
        on_ladder = step >= 32 and step % 2 ** (step.bit_length() - 3) == 0  # Four to a doubling
        return self.network and on_ladder and not self.state.failures

    @cached_property
    def surveyed(self) -> list[Graph]:
        rng, order = stream(self.config.seed, Stream.SURVEY), self.config.dataset.node_order
        some = self.some(self.split.train, _within(SURVEYED, self.excerpt.train))
        return [each for graph in some for each in ordered(graph, order, rng)]

    def some(self, graphs: Sequence[Graph], most: int) -> list[Graph]:
        chosen = stream(self.config.seed, Stream.SURVEY).permutation(len(graphs))
        return [graphs[i] for i in chosen[:most]]

    @cached_property
    def excerpt(self) -> Split:
        """The training and dev graphs, or a random part of very many."""
        train, dev = (
            part if len(part) <= MOST_GRAPHS else self.some(part, MOST_GRAPHS)
            for part in self.split[:2]
        )
        return Split(train, dev, [])

    def survey(self) -> dict[str, Any]:
        largest = max(sizes_of(self.split.train))
        return EdgeScan.constants(self.config, self.surveyed, largest, self.vocabulary())

    def vocabulary(self) -> Vocabulary:
        words, dataset = Vocabulary.of(*self.split), self.config.dataset
        for key, kept in ("node_label", words.node_labels), ("edge_label", words.edge_labels):
            if dataset[key] not in (None, NO_LABEL) and not kept:
                raise InputError(
                    f"dataset.{key}: {dataset[key]!r} cannot be learned: every graph needs it, "
                    f"with at most {MOST_LABELS} kinds in all (arcs: pairs of label and direction)"
                )
        if unseen := [str(label) for label, count in words.classes if not count]:
            self.notes.append(f"classes with no training graph, never drawn: {', '.join(unseen)}")
        if self.config.train.pretrained and any(words.traits):
            earlier = Vocabulary(**self.pretrained.get("labels", {}).get("vocabulary", {}))
            if continued := words.continuing(earlier):
                return continued
            log.warning(
                "train.pretrained had other labels, so what it knows of them does not apply"
            )
        return words

    def loop(self, hooks: list[Hook]) -> None:
        self.model.sharpen(Sharpness())  # What an earlier training chose no longer holds.
        super().loop(hooks)

    def introduce(self) -> None:
        super().introduce()
        for note in self.notes:
            log.info("%s", note)

    @cached_property
    def misfit(self) -> Misfit | LargeMisfit:
        traits = self.model.traits
        train, dev = ([graph.keeping(traits) for graph in part] for part in self.excerpt[:2])
        if self.network or np.mean(sizes_of(train)) > LARGE_NODES:
            return LargeMisfit(train[: _within(SURVEYED, train)])
        return Misfit(train, dev)

    def draw(self, minutes: float | None, times: int = 1) -> list[Graph]:
        """Samples to judge by, as many as a run of so many minutes can afford."""
        share = min(1, (minutes or FULL_MINUTES) / FULL_MINUTES)
        count = _within((JUDGED[0], share * JUDGED[1], share * JUDGED[2]), self.excerpt.train)
        self.model.sample(1, stream(0, Stream.SAMPLE), -math.inf)  # Compiles, off the clock
        return self.sample_now(times * count, minutes and max(0.5, 60 * DRAW_SHARE * minutes))[0]

    def validate(self) -> dict[str, float]:
        values = super().validate()
        misfit = self.misfit(self.draw(self.config.train.max_minutes))
        criterion = misfit + LOSS_WEIGHT * math.log1p(values["loss"])
        return values | {"misfit": misfit, "criterion": criterion}

    def finish(self) -> None:
        """Choose the sharpness of the best snapshot and of the last, which the model keeps."""
        if self.interrupted:  # Resuming will come back here.
            raise Interrupted(self.interrupted, f"stopped before tuning; saved {self.folder.last}")
        if not self.folder.last.exists():
            self.save(self.folder.last)
        started, by_step = time.monotonic(), dict[int, Sharpness]()
        for path in self.folder.best, self.folder.last:
            if snapshot := self.world.from_first(partial(_if_there, path)):
                self.model.load_state_dict(snapshot["model"])
                step = snapshot["progress"]["updates"]
                by_step[step] = by_step.get(step) or self.tune(step)
                self.model.sharpen(by_step[step])
                log.info(
                    "%s: temperature %g, truncation %g, link bias %g", path.name, *by_step[step]
                )
                if self.world.first:
                    save_snapshot(path, snapshot | {"model": self.model.state_dict()})
        self.state.seconds += time.monotonic() - started
        super().finish()

    def tune(self, updates: int) -> Sharpness:
        """Longer runs get more samples."""

        def draw(sharpness: Sharpness) -> list[Graph]:
            self.model.sharpen(sharpness)
            return self.draw(self.config.train.max_minutes, int(np.clip(updates / 500, 1, 10)))

        return tune(draw, self.misfit, self.config.model)

    @staticmethod
    def test(located: Located) -> Report:
        """A model of one graph has no test graphs. Its samples are compared with that graph."""
        config, test = located.config, located.config.test
        alone = located.snapshot and len(located.snapshot["sizes"]) == 1 and not test.is_test_ER
        if not (alone and _is_network(split := load_split(config.dataset))):
            return GranRunner.test(located)
        model, original = load_generator(located), split.train[0]
        count = min(test.num_test_gen, max(2, NETWORK_NODES // original.num_nodes))
        samples = list(sample(model, count, config.seed, test.batch_size))
        if not World().first:
            return {}
        with testing(located, split) as folder:
            about = {"model": str(located.path), **model.sampling_settings()}
            return report_on_network(samples, original, folder, config.seed, test.is_vis, about)

    @staticmethod
    def headline(report: Report) -> dict[str, float]:
        if _has_test_graphs(report):
            return GranRunner.headline(report)
        return {f"{k} distance": v for k, v in report["network"]["rows"][0]["distances"].items()}

    @staticmethod
    def describe(report: Report) -> str:
        if _has_test_graphs(report):
            return GranRunner.describe(report)
        return f"{report['model']}\n{network_table(report)}"


def _has_test_graphs(report: Report) -> bool:
    return "references" in report


def _is_network(split: Split) -> bool:
    return sum(map(len, split)) == 1 and split.train[0].num_nodes >= LEAST_NETWORK


def _with_held_out_nodes(graph: Graph, seed: int) -> Split:
    """Cutting the nodes out would change their neighbours' degrees, so only their questions go."""
    held_out = stream(seed, Stream.SPLIT).permutation(graph.num_nodes) % 10 == 0
    marked = [replace(graph, held_out=held_out)]
    return Split(marked, marked, [])


def _if_there(path: Path) -> Snapshot | None:
    return load_snapshot(path) if path.exists() else None


def _within(limits: tuple[int, float, float], graphs: Sequence[Graph]) -> int:
    """How many graphs like these the limits allow."""
    nodes, edges = np.mean([(graph.num_nodes, graph.num_edges) for graph in graphs], 0)
    return int(np.clip(min(limits[1] / nodes, limits[2] / max(edges, 1)), 2, limits[0]))
