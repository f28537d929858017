"""From `dataset.name` and `dataset.data_path` to a list of graphs."""

import itertools
import logging
from pathlib import Path

from easydict import EasyDict

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.dataset.ego import ego_graphs
from graphscribe.dataset.families import FAMILIES
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.utils.formats.options import NO_OPTIONS, ReadOptions, format_by_name
from graphscribe.utils.formats.paths import is_glob
from graphscribe.utils.formats.reader import checked, read_graphs
from graphscribe.utils.formats.tu import is_tu_folder, read_tu
from graphscribe.utils.graph import Graph
from graphscribe.utils.seeding import Stream, stream

log = logging.getLogger(__name__)

TU_ADDRESS = "https://www.chrsmrrs.com/graphkerneldatasets"
# GRAN's benchmarks drop isolated nodes, and then keep the graphs of these sizes.
TU_BENCHMARKS = {"DD": range(100, 501), "FIRSTMM_DB": range(1, 10_001)}


def load_dataset(dataset: EasyDict) -> list[Graph]:
    path = Path(dataset.data_path)
    graphs = load_graphs(
        dataset.name, path, dataset.num_graphs, dataset.data_seed, ReadOptions.of(dataset)
    )
    if dataset.name != "ego" or len(graphs) > 1:  # Several graphs have been cut already.
        return graphs
    least, most = dataset.ego_nodes
    rng = stream(dataset.data_seed, Stream.FAMILY)
    found = ego_graphs(graphs[0], dataset.ego_radius, range(least, most + 1), rng)
    if not (graphs := list(itertools.islice(found, dataset.num_graphs))):
        raise InputError(
            f"{path}: no ego graph of radius {dataset.ego_radius} has {least} to {most} nodes; "
            "change dataset.ego_radius or dataset.ego_nodes"
        )
    return graphs


def load_graphs(
    name: str,
    data_path: Path,
    count: int | None = None,
    seed: int = 0,
    options: ReadOptions = NO_OPTIONS,
) -> list[Graph]:
    """`count` and `seed` are for the random families."""
    if data_path.is_file() or is_glob(data_path):
        return read_graphs(data_path, options)
    for folder in (data_path / name, data_path):
        if is_tu_folder(folder):
            if name not in TU_BENCHMARKS:
                return read_graphs(folder, options)
            graphs = read_tu(folder, drop_isolated_nodes=True, options=options)
            return checked([g for g in graphs if g.num_nodes in TU_BENCHMARKS[name]], folder)
    if not data_path.is_dir() and (
        data_path.suffix in (".gz", ".txt") or format_by_name(data_path)
    ):
        raise InputError(f"dataset.data_path: {data_path}: no such file")
    file = data_path / f"{name}.g6"
    if name in FAMILIES or (name in RANDOM_FAMILIES and not file.is_file()):
        if name in RANDOM_FAMILIES and any(data_path.glob("train.*")):
            raise InputError(f"{data_path}: holds a split; add dataset.split=given to use it")
        if data_path.name != "data":
            log.warning(
                "the built-in %s set is used, and nothing from %s; for graphs of your own, set "
                "dataset.name too",
                *(name, data_path),
            )
        return FAMILIES[name]() if name in FAMILIES else RANDOM_FAMILIES[name].graphs(count, seed)
    if name in TU_BENCHMARKS:
        raise InputError(
            f"{data_path / name}: data set {name} not found. Download {TU_ADDRESS}/{name}.zip and "
            f"unpack it in {data_path}, or set dataset.data_path to the folder that holds {name}"
        )
    if file.is_file():
        return read_graphs(file, options)
    if own := _own_data(name, data_path):
        return read_graphs(own, options)
    if name == "ego":
        raise InputError("dataset.data_path: ego graphs need a network's file to be cut from")
    hint = did_you_mean(name, [*FAMILIES, *RANDOM_FAMILIES, *TU_BENCHMARKS])
    raise InputError(
        f"dataset.name: no data set {name!r} in {data_path}{hint}. Set dataset.data_path to a "
        f"file, folder or glob of graphs; TU data sets are at {TU_ADDRESS}/NAME.zip"
    )


def _own_data(name: str, folder: Path) -> Path | None:
    """The entry of the folder that has this name; failing that, all of its files."""
    if not folder.is_dir():
        return None
    named = [path for path in folder.iterdir() if name in (path.name, path.name.partition(".")[0])]
    if len(named := [path for path in named if path.is_dir() or format_by_name(path)]) == 1:
        return named[0]
    # The default folder holds many data sets, so there a wrong name must not mean all of them.
    return folder if folder.resolve().name != "data" or name == "data_graphs" else None
