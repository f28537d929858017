"""`dataset.node_order: auto`. Short trainings, in the one loop, compete on their samples.

Likelihoods cannot decide: they differ between orders by how much each order leaves to chance.
"""

import logging
import math
from typing import TYPE_CHECKING, NamedTuple

import torch
from easydict import EasyDict

from graphscribe.config.loader import to_plain
from graphscribe.runner.signals import Interrupted
from graphscribe.utils.graph import Graph

if TYPE_CHECKING:
    from graphscribe.runner.scan_runner import ScanRunner

log = logging.getLogger(__name__)


class Trial(NamedTuple):
    order: str
    closing: bool

    def __str__(self) -> str:
        return f"{self.order} {'with' if self.closing else 'without'} closing"


TRIALS = [
    *(Trial(order, True) for order in ("breadth", "shell", "depth", "stored")),
    *(Trial(order, False) for order in ("shell", "depth", "dense", "peel", "groups")),
]
# For each round: the trials that take part, and the share of the run's length that it takes
ROUNDS = ((len(TRIALS), 0.15), (3, 0.12))


def choose(runner: "ScanRunner") -> tuple[Trial, list[str]]:
    """The winner, and each round's scores for the log."""
    closing = runner.config.model.closing
    trials = list(dict.fromkeys(t if closing is None else Trial(t.order, closing) for t in TRIALS))
    log.info("trying %d node orders; dataset.node_order names one and spares that", len(trials))
    runners, notes = {trial: _runner(runner, trial) for trial in trials}, []
    misfit = runners[trials[0]].misfit  # All have the same graphs.
    for most, share in ROUNDS:
        trials = trials[:most]
        scores = {t: misfit(_train_on(runners[t], runner, share / len(trials))) for t in trials}
        trials.sort(key=scores.__getitem__)
        notes.append("misfit in trials: " + ", ".join(f"{t} {scores[t]:.3f}" for t in trials))
    return trials[0], notes


def _runner(main: "ScanRunner", trial: Trial) -> "ScanRunner":
    """It has taken a step, so that no compiling counts against its time. It writes nothing."""
    config = EasyDict(to_plain(main.config))
    config.dataset.node_order, config.model.closing = trial
    config.run_dir = config.train.max_epoch = config.train.max_minutes = None
    config.train.update(max_steps=1, num_workers=0, auto_resume=False, pretrained=None)
    config.train.update(lr_schedule="epochs", lr_decay_epoch=[])  # The average stands in for decay.
    config.use_gpu = bool(config.use_gpu and torch.cuda.is_available())  # Or each would say so
    runner = type(main)(config, split=main.excerpt)
    _loop(runner)
    runner.state.seconds = 0.0
    return runner


def _train_on(runner: "ScanRunner", main: "ScanRunner", share: float) -> list[Graph]:
    """For a further share of the main run's length. Returns samples."""
    whole, own, state = main.config.train, runner.config.train, runner.state
    per_epoch = math.ceil(len(main.split.train) / runner.epochs.batch_size)
    steps = min(whole.max_steps or math.inf, (whole.max_epoch or math.inf) * per_epoch)
    own.max_steps = state.updates + int(share * steps) if steps < math.inf else None
    own.max_minutes = whole.max_minutes and state.seconds / 60 + share * whole.max_minutes
    _loop(runner)
    return runner.draw(whole.max_minutes)


def _loop(runner: "ScanRunner") -> None:
    runner.loop([])
    if runner.interrupted:
        raise Interrupted(runner.interrupted, "stopped in the trials, before the run began")
