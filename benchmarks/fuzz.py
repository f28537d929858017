"""Mutate small files of every format, and check that reading gives graphs or one clean message.

python -m benchmarks.fuzz --minutes 10
"""

import argparse
import contextlib
import faulthandler
import io
import logging
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.options import SUFFIXES, WRITABLE, ReadOptions
from graphscribe.utils.formats.reader import read_graphs, survey
from graphscribe.utils.formats.summary import as_text, summarise
from graphscribe.utils.formats.writer import write_graphs
from graphscribe.utils.graph import Graph

SLOW = 10  # CPU seconds for one case
WORDS = [
    *(bytes([byte]) for byte in b"\0\n\r\t ,;|\"'#%*:<>[]{}()=-~\\\xff\x80"),
    *b"0 -1 1.5 1e999 nan null true [] {} 99999999999999999999 4294967296 100000 &x; id".split(),
    *b"source target graph class smiles type label edge_label source_label:x *arcs".split(),
    *(text.encode() for text in ("é", "²", "\u2028", "\ufeff", "\\ud800", "9" * 5000, "[" * 2000)),
]
NAMES = [None] * 8 + ["none", "label", "Kind", "weight", "k", "class", "features"]


def mutated(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        cut = rng.choice([rb"(?s).", rb"\w+|\W", rb"[^\n]*\n?"])  # Bytes, words or lines
        parts = re.findall(cut, data) or [b""]
        at, part = rng.randrange(len(parts)), rng.choice(parts)
        new = rng.choice([b"", part, rng.choice(WORDS), rng.choice(WORDS), rng.randbytes(1)])
        parts[at : len(parts) if rng.random() < 0.03 else at + rng.randrange(2)] = [new]
        data = b"".join(parts)
    return data


def mutated_member(data: bytes, rng: random.Random) -> bytes:
    """A change to the archive itself would seldom get past its checksums."""
    source, changed = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    chosen = rng.choice(source.namelist())
    with zipfile.ZipFile(changed, "w") as archive:
        for name in source.namelist():
            member = source.read(name)
            archive.writestr(name, mutated(member, rng) if name == chosen else member)
    return changed.getvalue()


def write_seeds(folder: Path) -> list[Path]:
    for name, data in import_module("tests.format_samples").FILES.items():
        (folder / name).write_bytes(data)
    graphs = read_graphs(folder / "a.csv", ReadOptions(directed=True)) * 2
    for suffix in (SUFFIXES[name][0] for name in WRITABLE if name != "smiles"):
        write_graphs(folder / f"written{suffix}", graphs)
    write_graphs(folder / "written.jsonl.gz", graphs)
    return sorted(folder.iterdir())


def make_case(seed: Path, folder: Path, rng: random.Random) -> tuple[Path, ReadOptions]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    if seed.is_dir():
        path = shutil.copytree(seed, folder / seed.name)
        file = rng.choice(sorted(path.iterdir()))
        file.write_bytes(mutated(file.read_bytes(), rng))
    else:
        path = folder / (seed.name if rng.random() < 0.8 else "unnamed")
        mutate = mutated_member if seed.suffix == ".npz" and rng.random() < 0.8 else mutated
        path.write_bytes(mutate(seed.read_bytes(), rng))
    format = rng.choice(list(SUFFIXES)) if rng.random() < 0.1 else None
    nodes, edges, classes = rng.choices(NAMES, k=3) if rng.random() < 0.4 else [None] * 3
    return path, ReadOptions(format, nodes, edges, classes, rng.choice([None, None, True, False]))


def check(graph: Graph) -> None:
    assert (graph.tails != graph.indices).all(), "a self-loop"
    assert np.array_equal(graph.indices[graph.twins], graph.tails), "an edge lacks its other half"
    assert graph.node_labels is None or graph.node_labels.shape == (graph.num_nodes,)
    assert graph.edge_labels is None or graph.edge_labels.shape == graph.indices.shape


def outcome(path: Path, options: ReadOptions) -> str:
    """Raises on anything but graphs or a message of one line, with nothing printed."""
    began = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            graphs, findings = survey(path, options)
            as_text(summarise(graphs, findings))
            for graph in graphs:
                check(graph)
            result = "read"
        except InputError as error:
            message, result = str(error), "refused"
            assert path.name in message and "\n" not in message and len(message) < 1000, message
    assert not printed.getvalue(), "it printed something"
    assert time.process_time() - began < SLOW, "too slow"
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    faulthandler.enable()
    logging.disable()
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", RuntimeWarning)
    root, counts, faults = Path(tempfile.mkdtemp(prefix="fuzz")), Counter[str](), set()
    (root / "seeds").mkdir()
    seeds, end = write_seeds(root / "seeds"), time.monotonic() + 60 * args.minutes
    while time.monotonic() < end:
        rng = random.Random(f"{args.seed} {counts.total()}")
        path, options = make_case(rng.choice(seeds), root / "case", rng)
        try:
            counts[outcome(path, options)] += 1
        except Exception as error:
            counts["failed"] += 1
            if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in faults:
                faults.add(place)
                kept = shutil.copytree(root / "case", root / f"fault{len(faults)}")
                print(f"{kept / path.name} with {options}\n{traceback.format_exc(-3)[-1500:]}")
    totals = ", ".join(f"{counts[key]:,} {key}" for key in ("read", "refused", "failed"))
    print(f"{counts.total():,} cases from {len(seeds)} files: {totals}")
    if not faults:
        shutil.rmtree(root)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
