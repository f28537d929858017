"""`graphscribe.train`."""

import signal
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from easydict import EasyDict

from graphscribe.api.arguments import PathLike, as_overrides, as_path, by_key
from graphscribe.api.graphs import Graphs, take
from graphscribe.api.manners import borrowing_torch, quiet
from graphscribe.api.model import Model
from graphscribe.config.errors import InputError
from graphscribe.config.loader import load_config, make_config
from graphscribe.dataset.splits import Split, split_indices
from graphscribe.model.base import Generator
from graphscribe.model.registry import MODELS
from graphscribe.runner.registry import RUNNERS
from graphscribe.runner.run_folder import RunFolder
from graphscribe.runner.signals import Interrupted
from graphscribe.runner.trained import Located
from graphscribe.utils import packed
from graphscribe.utils.formats.options import ReadOptions
from graphscribe.utils.graph import Graph
from graphscribe.utils.snapshot import load_snapshot

DATA_FILE = "training_graphs.jsonl"  # In the run folder, so that its config runs again as it is
# No test graphs, since nothing here tests. A tenth is held out for validation.
DEFAULTS = {"dataset.name": "graphs", "dataset.split": "ordered", "dataset.train_ratio": 1.0}
OWN_KEYS = ("dataset.data_path", "dataset.format")


def train(
    graphs: Graphs,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    run_dir: PathLike | None = None,
    node_label: str | None = None,
    edge_label: str | None = None,
    graph_label: str | None = None,
    directed: bool | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    verbose: bool = False,
) -> Model:
    """Train a generator: EdgeScan for 5 minutes, unless told otherwise.

    `config` is a YAML file or a shipped recipe, and `settings` overrides any of its keys, as in
    {"model.hidden_dim": 128}. Nothing stays on disk unless `run_dir` names a folder for the run.
    """
    named = {
        "train.max_minutes": minutes,
        "train.max_steps": steps,
        "seed": seed,
        "run_dir": None if run_dir is None else as_path("run_dir", run_dir),
        "dataset.node_label": node_label,
        "dataset.edge_label": edge_label,
        "dataset.graph_label": graph_label,
        "dataset.directed": directed,
    }
    given = by_key(settings) | {key: value for key, value in named.items() if value is not None}
    try:
        with borrowing_torch(), quiet(verbose):
            resolved = _resolve(config, given)
            taken = take(graphs, "graphs", ReadOptions.of(resolved.dataset))
            return _train(resolved, taken, verbose)
    except Interrupted as stop:
        interruption = stop
    # The run has been saved. Now the caller's own handler has its turn.
    signal.raise_signal(interruption.number)
    raise interruption


def _resolve(name: PathLike | None, given: dict[str, Any]) -> EasyDict:
    for key in given.keys() & OWN_KEYS:
        raise InputError(f"settings: {key} has no place here, since the graphs are given")
    fixed = {"run_dir": None, "dataset.format": None}
    words = as_overrides(DEFAULTS | fixed | given)
    if name is not None:
        config = load_config(as_path("config", name), words)
    else:
        config = make_config({"model": {"name": "EdgeScan"}}, words, "settings")
    if not issubclass(MODELS[config.model.name], Generator):
        raise InputError(f"model.name: {config.model.name} does not generate graphs")
    if config.dataset.split == "given":
        raise InputError("dataset.split=given is for a folder of files; pass the training graphs")
    return config


def _train(config: EasyDict, graphs: list[Graph], verbose: bool) -> Model:
    kept = config.run_dir is not None
    with ExitStack() as stack:
        if not kept:
            config.run_dir = stack.enter_context(tempfile.TemporaryDirectory())
            config.train.num_samples = 0  # Nobody would see the sheets.
        data = Path(config.run_dir, DATA_FILE)
        if data.exists() and not RunFolder(data.parent).marker():
            raise InputError(f"{data}: would be overwritten; choose another run_dir")
        config.dataset.data_path = str(data) if kept else config.dataset.data_path
        runner = RUNNERS[config.runner](config, split=_split(graphs, config.dataset))
        runner.progress_bar, runner.graphs_to_keep = verbose, graphs if kept else ()
        path = runner.train().snapshot(config.test.snapshot)
        if runner.interrupted:
            raise Interrupted(runner.interrupted, "stopped as the training ended")
        return Model(Located(runner.config, path, load_snapshot(path)))


def _split(graphs: list[Graph], dataset: EasyDict) -> Split:
    whole, parts = packed.compact(graphs), split_indices(len(graphs), dataset)
    split = Split(*(packed.take(whole, part) for part in parts))
    if not split.train:
        raise InputError(f"dataset.train_ratio leaves no training graph out of {len(graphs)}")
    return split
