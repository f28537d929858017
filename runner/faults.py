"""What ends a training whose numbers are no longer finite."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import torch

from graphscribe.config.errors import Diverged
from graphscribe.dataset.loader import Passes

if TYPE_CHECKING:
    from graphscribe.runner.base import Runner

log = logging.getLogger(__name__)

# A run that ends in a streak this long saves nothing, because its weights are probably bad.
MAX_STREAK_AT_THE_END = 3


class Health:
    """Whether the weights may replace those of a snapshot."""

    def __init__(self, runner: "Runner") -> None:
        self.runner = runner
        self.good_batch: Passes | None = None  # The last one whose loss was finite
        self.verdict: bool | None = None

    def note(self, passes: Passes, stopping: bool) -> None:
        """Call after each step. It ends a run that has diverged."""
        state, self.verdict = self.runner.state, None
        if not state.skipped_last:
            self.good_batch = passes
        limit = min(
            self.runner.config.train.max_skipped_steps,
            MAX_STREAK_AT_THE_END if stopping else math.inf,
        )
        if state.failures >= limit or (stopping and not self.weights_work()):
            raise Diverged(
                "training diverged: the loss or its gradient has not been finite since step "
                f"{state.updates - state.failures + 1}. Lower train.lr, set train.clip_grad_norm, "
                "or find the cause with train.detect_anomaly=true; earlier snapshots are intact"
            )
        if state.failures == 1 and state.skipped_last:
            log.warning("skipped step %d: the loss or its gradient is not finite", state.updates)

    @torch.no_grad()
    def weights_work(self) -> bool:
        """The update that ruins the weights has a finite loss itself, so try them on a batch."""
        runner = self.runner
        if self.verdict is None:
            runner.model.eval()
            finite = all(runner.parallel(chunks).is_finite() for chunks in self.good_batch or [])
            runner.model.train()
            self.verdict = all(runner.world.gather(finite))
        return self.verdict


@contextmanager
def anomalies(detect: bool, update: int) -> Iterator[None]:
    """If `detect`, stop at the first NaN of a backward pass. torch prints where it came from."""
    if not detect:
        yield
        return
    try:
        with torch.autograd.set_detect_anomaly(True):
            yield
    except RuntimeError as error:
        if "nan values" not in str(error):
            raise
        raise Diverged(f"train.detect_anomaly: at step {update}: {error}") from None
