"""The one training loop. It never asks which model it has."""

import logging
import time
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

import torch
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.config.loader import to_plain
from graphscribe.config.rules import even_chunks
from graphscribe.dataset.loader import (
    ChunkedCollate,
    Epochs,
    GRANData,
    Passes,
    iterating,
    make_loader,
)
from graphscribe.dataset.splits import describe_split, load_split, save_split
from graphscribe.model.registry import MODELS
from graphscribe.runner.hooks import Hook, Progress, Snapshots, Validation
from graphscribe.runner.optimizer import Optimizer
from graphscribe.runner.recorder import Recorder
from graphscribe.runner.resume import (
    find_start,
    keep_later_progress,
    loss_to_beat,
    resumed_state,
    warn_of_other_data,
)
from graphscribe.runner.run_folder import RunFolder, portable
from graphscribe.runner.signals import Interrupted, deferred_signals
from graphscribe.runner.state import TrainState
from graphscribe.utils.batching import Loss, add_losses
from graphscribe.utils.data_parallel import ChunkedDataParallel
from graphscribe.utils.devices import choose_devices
from graphscribe.utils.logs import log_to_folder
from graphscribe.utils.snapshot import Snapshot, is_original, load_weights, save_snapshot

log = logging.getLogger(__name__)


class Runner:
    """Checks its inputs and builds everything at once; writes nothing until `train`."""

    recorder: Recorder

    def __init__(self, config: EasyDict, source: Path | None = None) -> None:
        """`source` is the config's file, by which `--test` can find this run again."""
        self.config, self.source = EasyDict(to_plain(config)), source
        self.folder, self.resumed_from, snapshot = find_start(config)
        self.settle_config(snapshot)
        config, train = self.config, self.config.train

        self.split = load_split(config.dataset)
        sizes = [graph.num_nodes for graph in self.split.train]
        torch.manual_seed(config.seed)
        self.model = MODELS[config.model.name](config, sizes)
        if snapshot and self.resumed_from:
            load_weights(self.model, snapshot, self.resumed_from)
        self.parallel = ChunkedDataParallel(self.model, choose_devices(config))
        self.optimizer = Optimizer(self.model, train)

        self.chunk_sizes = train.chunk_sizes or even_chunks(config)
        self.epochs = Epochs(len(sizes), sum(self.chunk_sizes), train.shuffle, config.seed)
        dev = [graph for graph in self.split.dev if self.model.accepts(graph)]
        self.data = GRANData(self.split.train, config.dataset.node_order, config.seed)
        self.dev_data = GRANData(dev, config.dataset.node_order, config.seed)

        self.state, self.interrupted = TrainState(), 0
        if snapshot:
            self.state = resumed_state(snapshot, self.epochs.batches_per_epoch)
            self.state.batch = min(self.state.batch, self.epochs.batches_per_epoch - 1)
            self.optimizer.resume(snapshot, self.state.epoch)
            self.state.best_loss = loss_to_beat(self.folder, config)
            warn_of_other_data(snapshot, self.split.train)
            if not is_original(snapshot):
                torch.set_rng_state(snapshot["rng"])

    def settle_config(self, snapshot: Snapshot | None) -> None:
        """Fill in the settings that depend on the snapshot being resumed."""

    def hooks(self) -> list[Hook]:
        return [Progress(self), Validation(self), Snapshots(self)]

    @property
    def last_update(self) -> int:
        train, state = self.config.train, self.state
        left = (train.max_epoch - state.epoch) * self.epochs.batches_per_epoch - state.batch
        return int(min(state.updates + left, train.max_steps or float("inf")))

    @property
    def done(self) -> bool:
        minutes = self.config.train.max_minutes or float("inf")
        return self.state.updates >= self.last_update or self.state.seconds >= 60 * minutes

    def train(self) -> RunFolder:
        if self.done:
            log.info(
                "%s has done %d epochs (%d steps), so it is finished; raise train.max_epoch, "
                "max_steps or max_minutes to go on",
                *(self.resumed_from, self.state.epoch, self.state.updates),
            )
            if self.folder.marker() and not self.folder.marker().get("finished"):
                self.folder.finish()
            return self.folder
        self.folder.begin(self.config, self.source)
        earlier = self.resumed_from.parent if self.resumed_from else None
        with ExitStack() as stack:
            stack.enter_context(log_to_folder(self.folder.path))
            self.introduce()
            if self.resumed_from != self.folder.last:
                keep_later_progress(self.folder, self.state)
            recorder = Recorder(self.folder.path, self.state.updates, earlier)
            self.recorder = stack.enter_context(closing(recorder))
            self.loop([stack.enter_context(closing(hook)) for hook in self.hooks()])
            if not self.done:
                message = f"stopped after step {self.state.updates}; saved {self.folder.last}"
                raise Interrupted(self.interrupted, message)
            self.folder.finish()
            log.info("trained for %.0f s; the run is in %s", self.state.seconds, self.folder.path)
        return self.folder

    def loop(self, hooks: list[Hook]) -> None:
        state, signals = self.state, list[int]()
        collate = ChunkedCollate(self.model.collate(training=True), self.chunk_sizes)
        loader = make_loader(
            self.data,
            self.epochs.onward(state.epoch, state.batch),
            collate,
            self.config.train.num_workers,
            pin_memory=self.model.device.type == "cuda",
        )
        started = time.monotonic() - state.seconds
        with deferred_signals(signals.append), iterating(loader) as batches:
            while not (self.done or self.interrupted):
                rate = self.optimizer.rate(state.updates + 1)
                loss = self.step(next(batches))
                state.advance(self.epochs.batches_per_epoch)
                if state.batch == 0:
                    self.optimizer.scheduler.step()
                state.seconds = time.monotonic() - started
                self.interrupted = signals[0] if signals else 0
                for hook in hooks:
                    hook.after_step(loss, rate)

    def step(self, passes: Passes) -> Loss:
        """One update. Its gradient is that of the whole batch, however the batch is cut."""
        losses = []
        for chunks in passes:
            loss = self.parallel(chunks)
            loss.total.backward()
            losses.append(loss.detach())
        loss = add_losses(losses)
        if not self.optimizer.step(float(loss.weight), self.state.updates + 1):
            raise InputError(
                f"training diverged at step {self.state.updates + 1}: the gradient is not finite. "
                "Lower train.lr or set train.clip_grad_norm; earlier snapshots are intact"
            )
        return loss

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """On the same orders and sub-problems every time, so that the losses compare."""
        batches = Epochs(len(self.dev_data), self.epochs.batch_size).batches(epoch=0)
        collate = ChunkedCollate(self.model.collate(training=False), self.chunk_sizes)
        loader = make_loader(self.dev_data, batches, collate)
        self.model.eval()
        losses = [self.parallel(chunks) for passes in loader for chunks in passes]
        self.model.train()
        return add_losses(losses).means()

    def save(self, path: Path) -> None:
        snapshot = {
            "model": self.model.state_dict(),
            **self.optimizer.state_dict(),
            "step": self.state.epoch,  # Epochs, as in the original
            "config": to_plain(portable(self.config)),
            "sizes": self.model.sizes,
            "progress": asdict(self.state),
            "rng": torch.get_rng_state(),
        }
        save_snapshot(path, snapshot)

    def introduce(self) -> None:
        dataset = self.config.dataset
        log.info("run folder: %s", self.folder.path)
        describe_split(self.split, dataset)
        if dataset.is_save_split:
            save_split(self.split, dataset)
        if too_large := len(self.split.dev) - len(self.dev_data):
            log.warning("%d dev graphs are over model.max_num_nodes: not validated on", too_large)
        if not self.dev_data:
            log.warning("no dev graphs, so no validation loss and no best snapshot")
        self.model.review([g for i in range(len(self.data)) for g in self.data[0, i].orderings])
        parameters = sum(p.numel() for p in self.model.parameters())
        log.info("%s: %d parameters on %s", self.config.model.name, parameters, self.model.device)
        if self.resumed_from:
            log.info("resuming %s after %d epochs", self.resumed_from, self.state.epoch)
