"""The hook behind `train.profile_steps`."""

import logging
from typing import TYPE_CHECKING

from torch import profiler

from graphscribe.runner.hooks import Hook
from graphscribe.utils.batching import Loss
from graphscribe.utils.files import write_text

if TYPE_CHECKING:
    from graphscribe.runner.base import Runner

log = logging.getLogger(__name__)

ROWS = 30


class Profiler(Hook):
    """Writes a trace of the chosen steps, and a table of their costliest operations."""

    def __init__(self, runner: "Runner") -> None:
        super().__init__(runner)
        self.first, self.last = self.train.profile_steps[0], self.train.profile_steps[-1]
        self.on_gpu = runner.model.device.type == "cuda"
        self.profile: profiler.profile | None = None
        if not self.state.updates < self.last or self.first > runner.last_update:
            log.warning("train.profile_steps: this run takes none of those steps")

    def before_step(self) -> None:
        if self.profile is None and self.first <= self.state.updates + 1 <= self.last:
            kinds = [profiler.ProfilerActivity.CPU, profiler.ProfilerActivity.CUDA]
            self.profile = profiler.profile(activities=kinds[: 1 + self.on_gpu], acc_events=True)
            self.profile.start()

    def after_step(self, loss: Loss, rate: float) -> None:
        if self.state.updates >= self.last or self.runner.done:
            self.close()

    def close(self) -> None:
        profile, self.profile = self.profile, None
        if profile is None:
            return
        profile.stop()
        folder = self.runner.folder.path / "profile"
        cost = "self_device_time_total" if self.on_gpu else "self_cpu_time_total"
        table = profile.key_averages().table(sort_by=cost, row_limit=ROWS)
        write_text(folder / "operations.txt", table)
        profile.export_chrome_trace(str(folder / "trace.json"))
        log.info("the profile of steps %d to %d is in %s", self.first, self.state.updates, folder)
