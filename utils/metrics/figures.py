"""One row of a report: each figure of a set of graphs, with its spread and its permutation test."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphscribe.utils.graph import Traits
from graphscribe.utils.isomorphism import GraphSet, common
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.distances import PROTOCOLS, Distance, Vectors
from graphscribe.utils.metrics.labels import Pooled, tallies
from graphscribe.utils.metrics.validity import Validity
from graphscribe.utils.seeding import Stream, stream

Figure = dict[str, Any]  # value, spread, p_value, and the counts `samples` and `reference`

MAX_COMPARED = 1000  # Graphs a side, for all but the values of GRAN's MMDs and the label figures
SHARES = ("valid", "unique", "novel", "vun")
NONE, EVERY = Traits(), Traits(True, True, True, True)


@dataclass(frozen=True)
class Options:
    distances: Sequence[str] = ("gran",)  # Keys of PROTOCOLS. GRAN's are always computed.
    context: bool = True  # Spreads, tests, the training and Erdős-Rényi rows, and warnings
    count: int | None = None  # Each distance is the mean over draws of this many samples.
    seed: int = 0

    @property
    def protocols(self) -> dict[str, dict[str, Distance]]:
        wanted = {"gran", *(PROTOCOLS if "all" in self.distances else self.distances)}
        if unknown := wanted - set(PROTOCOLS):
            raise ValueError(f"no distances called {unknown.pop()!r}; there are {list(PROTOCOLS)}")
        return {name: figures for name, figures in PROTOCOLS.items() if name in wanted}


def distance_figures(
    graphs: Described, reference: Described, count: int, options: Options, traits: Traits = NONE
) -> dict[str, Figure]:
    """As for `count` of these graphs, with the figures of these traits."""
    protocols = options.protocols
    names = dict.fromkeys(n for p in protocols.values() for d in p.values() for n in d.descriptors)
    counted = tallies(reference.graphs, graphs.graphs, traits)
    protocols["labels"] = {name: Pooled(name) for name in counted[0]}
    whole = reference.vectors(names) | counted[0], graphs.vectors(names) | counted[1]
    rng = stream(options.seed, Stream.EVALUATE)
    thinned = _thinned(whole[0], rng), _thinned(whole[1], rng)
    tested_on = thinned[0], _thinned(thinned[1], rng, count)
    figures = {}
    for protocol, distances in protocols.items():
        for name, distance in distances.items():
            # A stream of its own, so that a figure does not depend on which others were asked for
            rng = stream(options.seed, Stream.EVALUATE, zlib.crc32(name.encode()))
            x, y = whole if protocol in ("gran", "labels") else thinned
            figure = figures[name] = _figure(distance, x, y, count, options.context, rng)
            if options.context and figure["value"] is not None and min(map(_length, tested_on)) > 1:
                figure["p_value"] = distance.p_value(*tested_on, rng)
    return figures


def _length(vectors: Vectors) -> int:
    return len(vectors["degree"])


def _thinned(vectors: Vectors, rng: np.random.Generator, most: int = MAX_COMPARED) -> Vectors:
    kept = np.sort(rng.permutation(_length(vectors))[:most])
    return {name: rows[kept] for name, rows in vectors.items()}


def _figure(
    distance: Distance, x: Vectors, y: Vectors, count: int, spread: bool, rng: np.random.Generator
) -> Figure:
    """With graphs to spare, the mean and deviation of draws. Otherwise the value on all of them.

    Its spread is then that of random halves, which vary about the whole as fresh sets of the whole
    size would vary (the delete-half jackknife). Unlike a bootstrap, they hold no graph twice.
    """
    have = _length(y)
    count = min(count, have)
    figure: Figure = dict.fromkeys(("value", "spread", "p_value"))
    figure |= {"samples": count, "reference": _length(x)}
    if min(count, _length(x)) < distance.fewest:
        return figure
    size = count if count < have else have // 2
    drawn = count < have or (spread and size >= distance.fewest)
    draws = [rng.permutation(have)[:size] for _ in range(distance.draws * drawn)]
    whole, *values = distance.values(x, y, [np.arange(have), *draws]).tolist()
    figure["value"] = float(np.mean(values)) if count < have else whole
    if values:
        figure["spread"] = float(np.std(values, ddof=1))
    return figure


def share_figures(
    graphs: Described, known: GraphSet | None, validity: Validity | None, traits: Traits = EVERY
) -> dict[str, Figure]:
    """Valid, unique, novel and all three, where they apply. Each is a share of all the graphs.

    Only `traits` tell graphs apart, but the validity test sees each graph whole.
    """
    traits, flags = common(traits, graphs.traits), {}
    kept = [graph.keeping(traits) for graph in graphs.graphs]
    seen = GraphSet((), graphs.canonical)
    if validity:
        flags["valid"] = validity.verdicts(graphs.graphs, graphs.name)
    flags["unique"] = [seen.add(graph) for graph in kept]
    if known is not None:
        flags["novel"] = [graph not in known for graph in kept]
    if len(flags) == 3:
        flags["vun"] = list(map(all, zip(*flags.values(), strict=True)))
    return {name: _share(sum(each), len(each)) for name, each in flags.items()}


def _share(passed: int, count: int) -> Figure:
    """The spread is half of Wilson's interval of one standard error, so it is never zero."""
    spread = math.sqrt(passed * (count - passed) / count + 0.25) / (count + 1)
    return {"value": passed / count, "spread": spread, "p_value": None, "samples": count}
