"""Training, dev (validation) and test graphs."""

import ctypes
import logging
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from easydict import EasyDict

from graphscribe.config.errors import InputError
from graphscribe.dataset.sources import load_dataset
from graphscribe.utils.files import replacing
from graphscribe.utils.formats.options import ReadOptions
from graphscribe.utils.formats.paths import is_glob
from graphscribe.utils.formats.reader import read_graphs
from graphscribe.utils.graph import Graph, Traits
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.packed import MOST_LISTED, compact, take
from graphscribe.utils.seeding import Stream, stream

log = logging.getLogger(__name__)

STRUCTURE = Traits()


class Split(NamedTuple):
    """A part is a list, unless it has very many graphs."""

    train: Sequence[Graph]
    dev: Sequence[Graph]
    test: Sequence[Graph]


def load_split(dataset: EasyDict) -> Split:
    if dataset.split == "given":
        return _given(Path(dataset.data_path), ReadOptions.of(dataset), dataset.split_seed)
    graphs = _compacted(load_dataset(dataset))
    split = Split(*(take(graphs, part) for part in split_indices(len(graphs), dataset)))
    if not split.train:
        raise InputError(
            f"dataset.split: the {dataset.split} split leaves no training graph out of "
            f"{len(graphs)}; add graphs or raise dataset.train_ratio"
        )
    return split


def _compacted(graphs: Sequence[Graph]) -> Sequence[Graph]:
    """The caller must not keep the list. glibc holds on to its many small arrays until told."""
    graphs = compact(graphs)
    if sys.platform == "linux" and len(graphs) > MOST_LISTED:
        with suppress(AttributeError):  # Another C library
            ctypes.CDLL(None).malloc_trim(0)
    return graphs


def split_indices(count: int, dataset: EasyDict) -> list[np.ndarray]:
    rng = stream(dataset.split_seed, Stream.SPLIT)
    if dataset.split == "shuffled":
        test, dev = _share(count, 0.2), _share(count, 0.1)
        return np.split(rng.permutation(count), [count - dev - test, count - test])
    train, test_part = np.split(np.arange(count), [int(count * dataset.train_ratio)])
    if dataset.split == "original":
        return [train, np.arange(int(count * dataset.dev_ratio)), test_part]
    return [*_hold_out(len(train), rng), test_part]


def _hold_out(count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The training graphs that stay, and the tenth that becomes dev."""
    held_out = np.sort(rng.permutation(count)[: _share(count, 0.1)])
    return [np.setdiff1d(np.arange(count), held_out), held_out]


def _share(count: int, fraction: float) -> int:
    """At least one graph, once there are enough for all three parts."""
    return max(1, round(count * fraction)) if count >= 3 else 0


def _given(folder: Path, options: ReadOptions, seed: int) -> Split:
    train, test = _read_part(folder, options, "train"), _read_part(folder, options, "test")
    if dev := _read_part(folder, options, "val", "valid", "validation", "dev", needed=False):
        return Split(train, dev, test)
    log.info("%s has no val file, so a tenth of its training graphs are held out", folder)
    kept, held_out = _hold_out(len(train), stream(seed, Stream.SPLIT))
    return Split(take(train, kept), take(train, held_out), test)


def _read_part(
    folder: Path, options: ReadOptions, *names: str, needed: bool = True
) -> Sequence[Graph]:
    if not folder.is_dir():
        raise InputError(f"{folder}: dataset.split=given needs a folder of train, val, test files")
    found = sorted(p for p in folder.iterdir() if p.name.lower().partition(".")[0] in names)
    if not found and not needed:
        return []
    if len(found) != 1:
        listed = ", ".join(path.name for path in found) or "none"
        raise InputError(
            f"{folder}: dataset.split=given needs one {names[0]}.g6, found {listed}; a file of "
            "that name in another format will do too"
        )
    return _compacted(read_graphs(found[0], options))


def describe_split(split: Split, dataset: EasyDict, traits: Traits = STRUCTURE) -> None:
    """Graphs that differ only in what `traits` lacks count as isomorphic."""
    if len(split.train) + len(split.test) > MOST_LISTED:
        leaks = "too many to check whether test graphs are"
    else:
        leaks = f"{_leaked(split, traits)} of {len(split.test)} test graphs are"
    log.info(
        "%s, %s split: %d train, %d dev, %d test graphs; %s isomorphic to a training graph",
        *(dataset.name, dataset.split, *map(len, split), leaks),
    )
    if dataset.split == "original":
        log.warning(
            "the original split takes its dev graphs from the training set, so dev scores flatter "
            "the model; dataset.split=ordered keeps the same test set and holds dev out"
        )


def _leaked(split: Split, traits: Traits) -> int:
    """Only graphs whose degrees occur on both sides are worth colouring."""
    parts = split.train, split.test
    keyed = [[(np.sort(g.degrees).tobytes(), g) for g in part] for part in parts]
    common = set.intersection(*({key for key, _ in part} for part in keyed))
    train, test = ([g.keeping(traits) for key, g in part if key in common] for part in keyed)
    known = GraphSet(train)
    return sum(graph in known for graph in test)


def save_split(split: Split, dataset: EasyDict) -> None:
    """Pickled lists of networkx graphs, where the original put them."""
    path = Path(dataset.data_path)
    while path.is_file() or is_glob(path):
        path = path.parent
    folder = path / "save_split"
    for part, graphs in split._asdict().items():
        with replacing(folder / f"{Path(dataset.name).name}_{part}.p") as file:
            pickle.dump([graph.to_networkx() for graph in graphs], file)
    log.info("saved the split in %s", folder)
