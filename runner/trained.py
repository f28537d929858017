"""Find a trained model, load it, and draw samples or likelihoods from it."""

import logging
import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from easydict import EasyDict
from scipy.special import logsumexp

from graphscribe.config.errors import InputError
from graphscribe.config.loader import find_config, load_config, make_config, split_overrides
from graphscribe.dataset.orders import ordered
from graphscribe.dataset.splits import load_split
from graphscribe.model.base import Generator
from graphscribe.model.registry import MODELS
from graphscribe.runner.resume import require_same_model
from graphscribe.runner.run_folder import RunFolder, newest_run, training_settings
from graphscribe.utils.devices import choose_devices
from graphscribe.utils.graph import Graph
from graphscribe.utils.seeding import Stream, stream
from graphscribe.utils.snapshot import Snapshot, is_original, load_snapshot, load_weights

log = logging.getLogger(__name__)

# Every config of the original names a download in this folder. A user's own run comes first.
PRETRAINED = "snapshot_model"


class Located(NamedTuple):
    config: EasyDict
    path: Path | None = None  # None: the Erdős-Rényi baseline, with no run to go with it
    snapshot: Snapshot | None = None


def locate(model: Path | None, config_name: str | None, overrides: Sequence[str]) -> Located:
    """From a run folder or snapshot, a config, or both.

    A snapshot's own config says what was trained. A config file adds how to test it and on which
    device, and the command line overrides both.
    """
    given = load_config(config_name, overrides) if config_name else None
    if model is None:
        if given is None or config_name is None:
            raise InputError("name a run folder or snapshot, or a config with -c")
        model = _named_by(given, find_config(config_name), split_overrides(overrides))
        if model is None:
            return Located(given)
    if not model.exists():
        raise InputError(f"{model}: no such run folder or snapshot")
    path = model
    if model.is_dir():
        recorded = RunFolder(model).marker().get("snapshot", "best")
        which = given.test.snapshot if given else split_overrides(overrides).get("test.snapshot")
        name = split_overrides(overrides).get("test.test_model_name", "")
        path = (
            model / name if name.endswith(".pth") else RunFolder(model).snapshot(which or recorded)
        )
    snapshot = load_snapshot(path)
    if is_original(snapshot):
        if given is None:
            raise InputError(f"{path}: the original's snapshots hold no config; add -c CONFIG")
        return Located(given, path, snapshot)
    tree = dict(snapshot["config"])
    if given:
        tree |= {key: given[key] for key in ("test", "use_gpu", "device", "exp_dir", "run_dir")}
        tree["model"] = tree["model"] | {"temperature": given.model.temperature}
        if not Path(tree["dataset"]["data_path"]).exists():  # The data has moved.
            tree["dataset"] = tree["dataset"] | {"data_path": given.dataset.data_path}
    config = make_config(tree, overrides, str(path), quiet=True)
    require_same_model(config, snapshot, path)
    return Located(config, path, snapshot)


def _named_by(config: EasyDict, source: Path, overridden: Collection[str]) -> Path | None:
    """The snapshot or run that a config stands for. docs/running.md lists the rules."""
    test, named = config.test, None
    if test.test_model_dir or test.test_model_name:
        named = Path(test.test_model_dir or config.run_dir or ".") / (test.test_model_name or "")
        if not named.exists() and (source.parent / named).exists():
            named = source.parent / named
    if {"test.test_model_dir", "test.test_model_name"}.intersection(overridden) and named:
        return named
    if config.run_dir and RunFolder.named_by(config).snapshots():
        return Path(config.run_dir)
    there = named if named and named.exists() else None
    if there and (config.run_dir or test.test_model_dir != PRETRAINED):
        log.info("test.test_model_dir and test.test_model_name name %s", there)
        return there
    if config.run_dir:
        return None if test.is_test_ER else Path(config.run_dir)

    beside = RunFolder(source.parent)
    run = beside if beside.marker() else None
    if not run or training_settings(config).keys() & set(overridden) - {"seed"}:
        run = newest_run(config, source, overridden) or run
    if not (run or there or test.is_test_ER):
        also = f", and no snapshot {named}" if named else ""
        raise InputError(
            f"{source}: no finished run with these settings in {config.exp_dir}{also}; train "
            "first, or name a run with run_dir=FOLDER"
        )
    if run and named:
        log.info("testing that run, and not the config's %s", named)
    return run.path if run else there


def load_generator(located: Located) -> Generator:
    config, path, snapshot = located
    if path is None or snapshot is None:
        raise InputError("test.is_test_ER is set, so there is no model to load")
    # The original's snapshots hold no sizes, so those come from its training data.
    sizes = snapshot.get("sizes") or [g.num_nodes for g in load_split(config.dataset).train]
    model = MODELS[config.model.name](config, sizes)
    if not isinstance(model, Generator):
        raise InputError(f"{path}: {config.model.name} does not generate graphs")
    load_weights(model, snapshot, path)
    log.info("model: %s (%s epochs)", path, snapshot.get("step", "unknown"))
    return model.to(choose_devices(config, most=1)[0]).eval()


def sample(model: Generator, count: int, seed: int, batch_size: int) -> Iterator[Graph]:
    for first in range(0, count, batch_size):
        yield from model.sample(min(batch_size, count - first), stream(seed, Stream.SAMPLE, first))


def log_likelihood(model: Generator, graph: Graph, node_order: str) -> float:
    """Summed over the distinct adjacency matrices that the orders give.

    Distinct matrices are disjoint ways to draw this graph, so the sum bounds its probability.
    """
    distinct = {np.unique(g.edges, axis=0).tobytes(): g for g in ordered(graph, node_order)}
    scores = [model.log_likelihood(ordering) for ordering in distinct.values()]
    return -math.inf if max(scores) == -math.inf else float(logsumexp(scores))
