"""What ends a training whose numbers are no longer finite."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from easydict import EasyDict

from graphscribe.config.errors import Diverged
from graphscribe.runner.state import TrainState

log = logging.getLogger(__name__)

# A run that ends in a streak this long saves nothing, because its weights are probably bad.
MAX_STREAK_AT_THE_END = 3


def check_streak(state: TrainState, train: EasyDict, stopping: object) -> None:
    """Call after a step that was skipped."""
    if state.failures >= train.max_skipped_steps or (
        stopping and state.failures >= MAX_STREAK_AT_THE_END
    ):
        raise Diverged(
            f"training diverged: the loss or its gradient has not been finite since step "
            f"{state.updates - state.failures + 1}. Lower train.lr, set train.clip_grad_norm, or "
            "find the cause with train.detect_anomaly=true; earlier snapshots are intact"
        )
    if state.failures == 1:
        log.warning("skipped step %d: the loss or its gradient is not finite", state.updates)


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
