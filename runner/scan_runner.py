"""The Runner for EdgeScan: it settles from the data whatever the config leaves open."""

import logging
import math
import time
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from graphscribe.config import rules
from graphscribe.config.loader import flatten
from graphscribe.dataset.orders import ordered
from graphscribe.model.scan.fitting import fit_batch_size, fit_scan
from graphscribe.model.scan.model import EdgeScan
from graphscribe.model.scan.sampler import Sharpness
from graphscribe.model.scan.tuning import tune
from graphscribe.runner import trials
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.misfit import Misfit
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.snapshot import Snapshot, load_snapshot, save_snapshot

log = logging.getLogger(__name__)

SURVEYED = 200, 50_000  # Graphs, and nodes in all, that settings are fitted to at most
JUDGED = 200, 15_000  # The same for the samples of a validation
LOSS_WEIGHT = 0.1  # Of the dev loss's logarithm in the criterion, against learning by heart


class ScanRunner(GranRunner):
    model: EdgeScan
    trains = EdgeScan
    criterion = "criterion"

    def fit_to_data(self, snapshot: Snapshot | None) -> None:
        config, self.notes, started = self.config, list[str](), time.monotonic()
        left_open = rules.left_to_data(config)
        if snapshot:
            chosen = flatten(snapshot["config"])
            for section, _, key in (name.partition(".") for name in left_open):
                config[section][key] = chosen[f"{section}.{key}"]
            return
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
    def surveyed(self) -> list[Graph]:
        rng, order = stream(self.config.seed, Stream.SURVEY), self.config.dataset.node_order
        return [g for graph in self.some(self.split.train) for g in ordered(graph, order, rng)]

    def some(self, graphs: Sequence[Graph]) -> list[Graph]:
        chosen = stream(self.config.seed, Stream.SURVEY).permutation(len(graphs))
        return [graphs[i] for i in chosen[: _within(SURVEYED, graphs)]]

    def survey(self) -> dict[str, Any]:
        return EdgeScan.survey(self.config, self.surveyed, self.split.train)

    def introduce(self) -> None:
        super().introduce()
        for note in self.notes:
            log.info("%s", note)

    @cached_property
    def misfit(self) -> Misfit:
        return Misfit(self.split.train[: trials.MOST_GRAPHS], self.split.dev[: trials.MOST_GRAPHS])

    @cached_property
    def judged(self) -> int:
        return _within(JUDGED, self.split.train)

    def judge(self) -> float:
        """The misfit of the samples that the model draws now."""
        return self.misfit(self.sample_now(self.judged)[0])

    def validate(self) -> dict[str, float]:
        values, misfit = super().validate(), self.judge()
        criterion = misfit + LOSS_WEIGHT * math.log1p(values["loss"])
        return values | {"misfit": misfit, "criterion": criterion}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self.model.sharpen(Sharpness())  # As in a run that had gone on

    def finish(self) -> None:
        """Choose the sharpness of the best snapshot and of the last, which the model keeps."""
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
            return self.sample_now(int(np.clip(updates / 500, 1, 10)) * self.judged)[0]

        return tune(draw, self.misfit, self.config.model)


def _if_there(path: Path) -> Snapshot | None:
    return load_snapshot(path) if path.exists() else None


def _within(limits: tuple[int, int], graphs: Sequence[Graph]) -> int:
    """How many graphs like these the limits allow."""
    mean_size = np.mean([graph.num_nodes for graph in graphs[:1000]])
    return int(np.clip(limits[1] / mean_size, 2, limits[0]))
