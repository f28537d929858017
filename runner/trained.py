"""Find a trained model, load it, and draw samples or likelihoods from it."""

import json
import logging
import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from easydict import EasyDict
from scipy.special import logsumexp

from graphscribe.config.errors import InputError
from graphscribe.config.loader import find_config, load_config, make_config, split_overrides
from graphscribe.config.model_keys import SAMPLING_KEYS
from graphscribe.dataset.orders import is_random, ordered, prepared
from graphscribe.dataset.splits import STRUCTURE, Split, describe_split, load_split
from graphscribe.model.base import Generator
from graphscribe.model.registry import MODELS
from graphscribe.runner.resume import require_same_model, take_choices, warn_of_other_data
from graphscribe.runner.run_folder import RunFolder, newest_run, training_settings
from graphscribe.utils.devices import choose_devices
from graphscribe.utils.distributed import World
from graphscribe.utils.formats.paths import is_glob
from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.logs import log_to_folder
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
    path, snapshot = World().from_first(lambda: _find(model, config_name, given, overrides))
    if path is None or snapshot is None or is_original(snapshot):
        if given is None:
            raise InputError(f"{path}: the original's snapshots hold no config; add -c CONFIG")
        return Located(given, path, snapshot)
    # A snapshot may come from anyone, so the code that it names is never run.
    tree = snapshot["config"] | {"plugins": given.plugins if given else []}
    if not given and ":" in (function := tree["test"]["validity"] or ""):
        if "test.validity" not in split_overrides(overrides):
            log.warning("the snapshot names code, which is not run; add test.validity=%s", function)
        tree["test"] = tree["test"] | {"validity": None}
    tree["train"] = tree["train"] | {"chunk_sizes": None}  # They may not fit today's processes.
    if given:
        tree |= {key: given[key] for key in ("test", "use_gpu", "device", "exp_dir", "run_dir")}
        shared = [key for key in SAMPLING_KEYS if key in tree["model"] and key in given.model]
        if given.model.name != tree["model"]["name"]:  # Only EdgeScan's may be null.
            shared = [key for key in shared if given.model[key] is not None]
        tree["model"] = tree["model"] | {key: given.model[key] for key in shared}
        data = Path(tree["dataset"]["data_path"])
        if not (data.exists() or is_glob(data)):  # The data has moved.
            tree["dataset"] = tree["dataset"] | {"data_path": given.dataset.data_path}
    with _naming_plugins(snapshot):
        config = make_config(tree, overrides, str(path), quiet=True)
    require_same_model(config, snapshot, path)
    take_choices(config, snapshot)
    return Located(config, path, snapshot)


@contextmanager
def _naming_plugins(snapshot: Snapshot | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not (plugins := (snapshot or {}).get("config", {}).get("plugins")):
            raise
        raise InputError(
            f"{error}. It was trained with plugins, which a snapshot may not run by itself; if you "
            f"trust them, add 'plugins={json.dumps(plugins)}'"
        ) from None


def _find(
    model: Path | None, config_name: str | None, given: EasyDict | None, overrides: Sequence[str]
) -> tuple[Path | None, Snapshot | None]:
    if model is None:
        if given is None or config_name is None:
            raise InputError("name a run folder or snapshot, or a config with -c")
        model = _named_by(given, find_config(config_name), split_overrides(overrides))
        if model is None:
            return None, None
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
    return path, load_snapshot(path)


def _named_by(config: EasyDict, source: Path, overridden: Collection[str]) -> Path | None:
    """The snapshot or run that a config stands for, by the rules of docs/running.md in turn."""
    test, named = config.test, _named_snapshot(config, source)
    there = named if named and named.exists() else None
    if named and {"test.test_model_dir", "test.test_model_name"}.intersection(overridden):
        return named
    if config.run_dir and RunFolder.named_by(config).snapshots():
        return Path(config.run_dir)
    if there and (config.run_dir or test.test_model_dir != PRETRAINED):
        log.info("test.test_model_dir and test.test_model_name name %s", there)
        return there
    if config.run_dir:  # It has no snapshot, and no other run may stand in for it.
        return None if test.is_test_ER else Path(config.run_dir)
    if run := _run_of(config, source, overridden):
        if named:
            log.info("testing that run, and not the config's %s", named)
        return run.path
    if there or test.is_test_ER:
        return there
    also = f", and no snapshot {named}" if named else ""
    raise InputError(
        f"{source}: no finished run with these settings in {config.exp_dir}{also}; train "
        "first, or name a run with run_dir=FOLDER"
    )


def _named_snapshot(config: EasyDict, source: Path) -> Path | None:
    """By the original's two keys, from the working directory or else from the config's folder."""
    folder, name = config.test.test_model_dir, config.test.test_model_name
    if not (folder or name):
        return None
    named = Path(folder or config.run_dir or ".") / (name or "")
    beside = source.parent / named
    return beside if not named.exists() and beside.exists() else named


def _run_of(config: EasyDict, source: Path, overridden: Collection[str]) -> RunFolder | None:
    """The run that the config lies in, unless overrides ask for another; or else the newest."""
    beside = RunFolder(source.parent)
    run = beside if beside.marker() else None
    if run and not training_settings(config).keys() & set(overridden) - {"seed"}:
        return run
    return newest_run(config, source, overridden) or run


def load_model(located: Located, kind: type[Any], job: str) -> Any:
    """The model, ready for use, if it is of the `kind` that can do the `job`."""
    config, path, snapshot = located
    if path is None or snapshot is None:
        raise InputError("test.is_test_ER is set, so there is no model to load")
    if not issubclass(MODELS[config.model.name], kind):
        raise InputError(f"{path}: {config.model.name} does not {job}")
    # The original's snapshots hold no sizes, so those come from its training data.
    sizes = snapshot.get("sizes") or [g.num_nodes for g in load_split(config.dataset).train]
    model = MODELS[config.model.name](config, sizes, **snapshot.get("labels", {}))
    load_weights(model, snapshot, path)
    log.info("model: %s (%s epochs)", path, snapshot.get("step", "unknown"))
    return model.to(choose_devices(config, most=1)[0]).eval()


def load_generator(located: Located) -> Generator:
    return load_model(located, Generator, "generate graphs")


def split_to_test(located: Located) -> Split:
    dataset = located.config.dataset
    with _naming_plugins(located.snapshot):
        split = load_split(dataset)
    if not split.test:
        raise InputError(f"dataset.split: the {dataset.split} split has no test graphs")
    return split


@contextmanager
def testing(located: Located, split: Split, traits: Traits = STRUCTURE) -> Iterator[Path]:
    """The folder for a test's results and log: inside the snapshot's run, if that is ours."""
    run = RunFolder(located.path.parent) if located.path else None
    if run is None or not run.marker():
        run = RunFolder.named_by(located.config)
    beside_a_model = located.config.test.is_test_ER and run.snapshots()
    folder = run.path / ("test_ER" if beside_a_model else "test")
    folder.mkdir(parents=True, exist_ok=True)
    with log_to_folder(folder):
        describe_split(split, located.config.dataset, traits)
        if located.snapshot:
            warn_of_other_data(located.snapshot, split.train)
        yield folder


def sample(model: Generator, count: int, seed: int, batch_size: int) -> Iterator[Graph]:
    """torchrun's processes share out the batches. Each gets all, as a lone process would."""
    world = World()
    for turn in range(0, count, batch_size * world.size):
        first = turn + batch_size * world.rank
        size, rng = min(batch_size, count - first), stream(seed, Stream.SAMPLE, first)
        for graphs in world.gather(model.sample(size, rng) if size > 0 else []):
            yield from graphs


def log_likelihood(model: Generator, graph: Graph, node_order: str, draws: int = 1) -> float:
    """Summed over the distinct adjacency matrices that the orders give.

    Distinct matrices are disjoint ways to draw this graph, so the sum bounds its probability. A
    random order is drawn `draws` times: first with ties as stored, and then with a fixed seed.
    """
    graph, rng = prepared(graph, node_order), stream(0, Stream.VISIT)
    chances = [None, *[rng] * (draws - 1) * is_random(node_order)]
    orderings = (each for chance in chances for each in ordered(graph, node_order, chance))
    distinct = {_matrix(g.keeping(model.traits)): g for g in orderings}
    scores = [model.log_likelihood(ordering) for ordering in distinct.values()]
    return -math.inf if max(scores) == -math.inf else float(logsumexp(scores))


def _matrix(graph: Graph) -> bytes:
    """Equal for equal adjacency matrices and labels."""
    by_pair = np.lexsort(graph.links.T)
    labels = graph.link_labels if graph.link_labels is None else graph.link_labels[by_pair]
    parts = graph.links[by_pair], labels, graph.node_labels
    return b"".join(part.tobytes() for part in parts if part is not None)
