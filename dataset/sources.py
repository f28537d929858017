"""From `dataset.name` and `dataset.data_path` to a list of graphs."""

import logging
from pathlib import Path

from graphscribe.config.errors import InputError, did_you_mean
from graphscribe.dataset.families import FAMILIES
from graphscribe.utils.formats.reader import checked, read_graphs
from graphscribe.utils.formats.tu import is_tu_folder, read_tu
from graphscribe.utils.graph import Graph

log = logging.getLogger(__name__)

TU_ADDRESS = "https://www.chrsmrrs.com/graphkerneldatasets"
# GRAN's benchmarks drop isolated nodes, and then keep the graphs of these sizes.
TU_BENCHMARKS = {"DD": range(100, 501), "FIRSTMM_DB": range(1, 10_001)}


def load_graphs(name: str, data_path: Path) -> list[Graph]:
    if data_path.is_file():
        return read_graphs(data_path)
    for folder in (data_path / name, data_path):
        if is_tu_folder(folder):
            if name not in TU_BENCHMARKS:
                return read_graphs(folder)
            graphs = read_tu(folder, drop_isolated_nodes=True)
            return checked([g for g in graphs if g.num_nodes in TU_BENCHMARKS[name]], folder)
    if data_path.suffix.lower() in (".g6", ".graph6", ".gz"):
        raise InputError(f"dataset.data_path: {data_path}: no such file")
    if name in FAMILIES:
        if data_path.name != "data":
            log.warning("%s holds no graph data, so the built-in %s set is used", data_path, name)
        return FAMILIES[name]()
    if name in TU_BENCHMARKS:
        raise InputError(
            f"{data_path / name}: data set {name} not found. Download {TU_ADDRESS}/{name}.zip and "
            f"unpack it in {data_path}, or set dataset.data_path to the folder that holds {name}"
        )
    if (file := data_path / f"{name}.g6").is_file():
        return read_graphs(file)
    hint = did_you_mean(name, [*FAMILIES, *TU_BENCHMARKS])
    raise InputError(
        f"dataset.name: no data set {name!r} in {data_path}{hint}. Set dataset.data_path to a "
        f"graph6 file or a TU folder; public ones are at {TU_ADDRESS}/NAME.zip"
    )
