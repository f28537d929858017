"""The one training loop. It never asks which model it has."""

import logging
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import torch
from easydict import EasyDict

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.config.loader import to_plain
from graphscribe.config.rules import even_chunks
from graphscribe.dataset.loader import (
    ChunkedCollate,
    Epochs,
    GRANData,
    Key,
    Passes,
    iterating,
    make_loader,
    share_of,
)
from graphscribe.dataset.splits import Split, load_split
from graphscribe.model.base import Model
from graphscribe.model.registry import MODELS
from graphscribe.runner import faults, resume
from graphscribe.runner.hooks import HOOKS, Hook, Progress, Snapshots, Validation
from graphscribe.runner.introduction import introduce_data, introduce_model
from graphscribe.runner.length import Length
from graphscribe.runner.optimizer import Optimizer
from graphscribe.runner.profiler import Profiler
from graphscribe.runner.recorder import Recorder, SilentRecorder
from graphscribe.runner.run_folder import RunFolder
from graphscribe.runner.signals import Interrupted, deferred_signals
from graphscribe.runner.state import TrainState
from graphscribe.runner.trained import Located
from graphscribe.utils.batching import Loss, add_losses
from graphscribe.utils.data_parallel import ChunkedDataParallel, Gradients, over_processes
from graphscribe.utils.devices import choose_devices
from graphscribe.utils.distributed import World
from graphscribe.utils.formats.writer import write_graphs
from graphscribe.utils.graph import Graph
from graphscribe.utils.logs import log_to_folder
from graphscribe.utils.meters import Meter, memory, model_size
from graphscribe.utils.packed import at_most, compact, passing, sizes_of
from graphscribe.utils.profiling import named
from graphscribe.utils.seeding import Stream, seed_step, stream
from graphscribe.utils.snapshot import Snapshot, load_weights, save_snapshot

log = logging.getLogger(__name__)

MOST_CHECKED = 2000  # Graphs that a validation measures


class Timing(NamedTuple):
    """Seconds of one step."""

    data_time: float = 0.0  # Waiting for the batch
    net_time: float = 0.0  # Forward, backward and update


class Runner:
    """Checks its inputs and builds everything at once; writes nothing until `train`."""

    recorder: Recorder
    trains: type[Any] = Model  # The kind of model that it can train
    criterion = "loss"  # The validation score whose lowest value marks the best snapshot
    progress_bar = True  # On a terminal
    graphs_to_keep: Sequence[Graph] = ()  # From no file: `begin` writes them to dataset.data_path.

    def __init__(
        self, config: EasyDict, source: Path | None = None, split: Split | None = None
    ) -> None:
        """`source` is the config's file, by which `--test` can find this run again.

        A `split` stands in for the config's data.
        """
        self.config, self.source = EasyDict(to_plain(config)), source
        self.world = world = World()
        if not issubclass(kind := MODELS[config.model.name], self.trains):
            raise InputError(f"runner: {type(self).__name__} cannot train {config.model.name}")
        for name in config.train.hooks:
            if name not in HOOKS:
                hint = did_you_mean(name, HOOKS)
                raise InputError(f"train.hooks: no file in plugins registers {name!r}{hint}")
        start = world.from_first(lambda: resume.find_start(config))
        self.folder, self.resumed_from, snapshot = start
        self.settle_config(snapshot)
        config, train = self.config, self.config.train

        self.split = Split(*map(compact, split)) if split else load_split(config.dataset)
        self.state, self.interrupted, self.timing = TrainState(), 0, Timing()
        self.fit_to_data(snapshot)
        split = self.split
        self.labels = (snapshot or {}).get("labels") or self.survey()
        torch.manual_seed(config.seed)
        self.model = kind(config, sizes_of(split.train), **self.labels)
        if snapshot and self.resumed_from:
            load_weights(self.model, snapshot, self.resumed_from)
        elif train.pretrained:  # DistributedDataParallel hands the weights on to the others.
            world.from_first(lambda: resume.load_pretrained(self.model, Path(train.pretrained)))
        self.parallel = ChunkedDataParallel(self.model, choose_devices(config), train.precision)
        self.gradients = Gradients(self.parallel, world)
        self.optimizer = Optimizer(self.model, train)

        self.chunk_sizes = train.chunk_sizes or even_chunks(config)
        if len(self.chunk_sizes) < world.size:
            key = "train.chunk_sizes" if train.chunk_sizes else "train.processes"
            raise InputError(f"{key}: fewer chunks than the {world.size} processes of torchrun")
        whole_batch, cap = sum(self.chunk_sizes), train.max_steps_per_epoch
        self.epochs = Epochs(len(split.train), whole_batch, train.shuffle, config.seed, cap)
        self.length = Length(train, self.epochs.batches_per_epoch)
        self.data, self.dev_data = self.dataset(split.train), self.dataset(self.checked(split.dev))
        if unfit := len(split.train) - len(self.data):
            raise InputError(
                f"{config.dataset.name}: the model cannot take {unfit} training graphs"
            )
        self.test_data = self.dataset(self.checked(split.test) if train.log_test else [])

        self.health = faults.Health(self)
        self.active_hooks: list[Hook] = []
        self.hook_states: dict[str, dict[str, Any]] = {}
        self.eval_meters: dict[str, float] = {}
        self.size = model_size(self.model)
        if snapshot:
            self.restore(snapshot)

    def settle_config(self, snapshot: Snapshot | None) -> None:
        """Fill in the settings that depend on the snapshot being resumed."""

    def fit_to_data(self, snapshot: Snapshot | None) -> None:
        """Fill in the settings that depend on `self.split`, which it may also change."""

    def survey(self) -> dict[str, Any]:
        return MODELS[self.config.model.name].survey(self.config, *self.split)

    def restore(self, snapshot: Snapshot) -> None:
        state = self.state = resume.resumed_state(snapshot, self.epochs.batches_per_epoch)
        state.batch = resume.batches_done(snapshot, state.batch, self.epochs.batch_size)
        state.batch = min(state.batch, self.epochs.batches_per_epoch - 1)
        self.optimizer.resume(snapshot, state.epoch)
        self.optimizer.follow(state.epoch, self.length.share(state))
        best = self.world.from_first(lambda: resume.loss_to_beat(self.folder, self.config))
        state.best_loss, self.hook_states = best, snapshot.get("hooks", {})
        resume.warn_of_other_data(snapshot, self.split.train)

    def hooks(self) -> list[Hook]:
        profiler = [Profiler(self)] if self.config.train.profile_steps and self.world.first else []
        # Before those that save, so that a snapshot has their state of the same step
        plugged = [HOOKS[name](self) for name in self.config.train.hooks]
        return [Progress(self), *profiler, *plugged, Validation(self), Snapshots(self)]

    @property
    def last_update(self) -> int:
        return self.length.last_update(self.state)

    @property
    def testable(self) -> bool:
        return bool(self.split.test)

    @property
    def validates_now(self) -> bool:
        """Besides at `train.valid_every`. Such a validation uses up no patience."""
        return False

    @property
    def done(self) -> bool:
        return self.length.done(self.state)

    def train(self) -> RunFolder:
        if self.done:
            log.info(
                "%s has done %d epochs (%d steps), so it is finished; raise train.%s to go on",
                *(self.resumed_from, self.state.epoch, self.state.updates),
                "patience"
                if self.length.out_of_patience(self.state)
                else "max_epoch, max_steps or max_minutes",
            )
            if self.folder.marker() and not self.folder.marker().get("finished"):
                self.finish()  # It was killed just before its end.
            return self.folder
        with ExitStack() as stack:
            self.recorder = SilentRecorder()
            self.world.from_first(lambda: self.begin(stack))
            self.active_hooks = [stack.enter_context(closing(hook)) for hook in self.hooks()]
            for hook in self.active_hooks:
                if saved := self.hook_states.get(type(hook).__name__):
                    hook.load_state_dict(saved)
            self.loop(self.active_hooks)
            if not self.done:
                message = f"stopped after step {self.state.updates}; saved {self.folder.last}"
                raise Interrupted(self.interrupted, message)
            self.finish()
            log.info("trained for %.0f s; the run is in %s", self.state.seconds, self.folder.path)
        return self.folder

    def loop(self, hooks: list[Hook]) -> None:
        state, signals = self.state, list[int]()
        loader = self.loader(self.data, self.epochs.onward(state.epoch, state.batch), training=True)
        started = time.monotonic() - state.seconds
        with deferred_signals(signals.append), iterating(loader) as batches:
            while not (self.done or self.interrupted):
                for hook in hooks:
                    hook.before_step()
                rate, asked = self.optimizer.rate(state.updates + 1), time.perf_counter()
                with named("load"):
                    passes = next(batches)
                loaded = time.perf_counter()
                loss = self.step(passes)
                self.timing = Timing(loaded - asked, time.perf_counter() - loaded)

                # All processes go by one clock, and stop if any of them has had a signal.
                reports = self.world.gather((time.monotonic() - started, max(signals, default=0)))
                state.seconds, self.interrupted = map(max, zip(*reports, strict=True))
                state.advance(self.epochs.batches_per_epoch)
                self.optimizer.follow(state.epoch, self.length.share(state))
                self.health.note(passes, stopping=bool(self.done or self.interrupted))
                with named("hooks"):
                    for hook in hooks:
                        hook.after_step(loss, rate)
        self.interrupted = max(self.world.gather(max(signals, default=0)))  # One in the last hooks

    def step(self, passes: Passes) -> Loss:
        """One update. Its gradient is that of the whole batch, however the batch is cut."""
        update = self.state.updates + 1
        seed_step(self.config.seed, update, self.world.rank, self.parallel.devices)
        with faults.anomalies(self.config.train.detect_anomaly, update):
            loss = self.gradients.accumulate(passes, self.optimizer.scaler.scale)
        with named("update"):
            # DistributedDataParallel has divided the gradients by the number of processes.
            weight, finite = float(loss.weight) / self.world.size, loss.is_finite()
            applied = self.optimizer.step(weight, update, finite)
            if applied:
                self.model.after_update(update)
        self.state.note_step(applied, expected=finite and self.optimizer.finding_scale)
        return loss

    def checked(self, graphs: Sequence[Graph]) -> Sequence[Graph]:
        """Of very many, the same part in every run on this split."""
        return at_most(
            MOST_CHECKED, graphs, stream(self.config.dataset.split_seed, Stream.SPLIT, 1)
        )

    def dataset(self, graphs: Iterable[Graph]) -> GRANData:
        accepted = passing(
            self.model.accepts, graphs if isinstance(graphs, Sequence) else [*graphs]
        )
        return GRANData(accepted, self.config.dataset.node_order, self.config.seed)

    def loader(self, data: GRANData, batches: Iterable[list[Key]], training: bool) -> Any:
        """Of this process's chunks."""
        rank, size = self.world.rank, self.world.size
        return make_loader(
            data,
            (share_of(keys, self.chunk_sizes, rank, size) for keys in batches),
            ChunkedCollate(self.model.collate(training), self.chunk_sizes[rank::size]),
            self.config.train.num_workers if training else 0,
            pin_memory=self.model.device.type == "cuda",
        )

    def validate(self) -> dict[str, float]:
        return self.measure(self.dev_data)

    @torch.no_grad()
    def measure(self, data: GRANData) -> dict[str, float]:
        """On the same orders and sub-problems every time, so that the losses compare."""
        batches = Epochs(len(data), self.epochs.batch_size).batches(epoch=0)
        losses, meter, asked = [], Meter(), time.perf_counter()
        self.model.eval()
        for passes in self.loader(data, batches, training=False):
            loaded = time.perf_counter()
            losses.append(over_processes([self.parallel(chunks) for chunks in passes], self.world))
            sums, waited, asked = losses[-1].sums(), loaded - asked, time.perf_counter()
            meter.add(sums | {"data_time": (waited, 1), "net_time": (asked - loaded, 1)})
        self.model.train()
        self.eval_meters = meter.take()
        return add_losses(losses).means()

    def gauges(self) -> dict[str, float]:
        """What every entry of the records has."""
        state = self.state
        best = {} if state.best_loss is None else {f"best_{self.criterion}": state.best_loss}
        return {"skipped": state.skipped, **best, **self.size, **memory(self.model.device)}

    def save(self, path: Path) -> None:
        if self.world.first:
            save_snapshot(path, resume.snapshot_of(self))

    def begin(self, stack: ExitStack) -> None:
        """Open the run folder and its records, which `stack` closes."""
        self.folder.begin(self.config, self.source)
        stack.enter_context(log_to_folder(self.folder.path))
        self.introduce()
        if self.graphs_to_keep:
            write_graphs(Path(self.config.dataset.data_path), self.graphs_to_keep)
        if self.resumed_from != self.folder.last:
            resume.keep_later_progress(self.folder, self.state)
        earlier = self.resumed_from.parent if self.resumed_from else None
        recorder = Recorder(self.folder.path, self.state.updates, earlier)
        self.recorder = stack.enter_context(closing(recorder))

    def finish(self) -> None:
        if self.world.first:
            if not self.folder.last.exists():
                self.save(self.folder.last)
            if self.config.train.clean_up:
                self.folder.prune(0)
            self.folder.finish()

    def introduce(self) -> None:
        log.info("run folder: %s", self.folder.path)
        introduce_data(self)
        introduce_model(self)

    @staticmethod
    def test(located: Located) -> dict[str, Any]:
        """Score a trained model. The report must be fit for JSON."""
        raise InputError(f"runner: {located.config.runner} has no `test` method")

    @staticmethod
    def headline(report: dict[str, Any]) -> dict[str, float]:
        """The figures of a test's report that `sweep` compares."""
        return {name: value for name, value in report.items() if isinstance(value, float)}

    @staticmethod
    def describe(report: dict[str, Any]) -> str:
        """A test's report for the terminal."""
        return "\n".join(f"{name}: {value}" for name, value in report.items())
