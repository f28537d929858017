"""Choose the sampler's settings, one after another, by how well its samples fit the data."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from graphscribe.model.scan.sampler import Sharpness
from graphscribe.utils.graph import Graph
from graphscribe.utils.metrics.misfit import LargeMisfit, Misfit

log = logging.getLogger(__name__)

TRUNCATIONS = (0.0, 0.001, 0.004, 0.015, 0.04)
TEMPERATURES = (1.0, 0.95, 0.9)
PROBE, MOST_BIAS = 0.15, 0.3
CLEARLY = 0.005  # A difference in misfit that is not just noise


class Outcome(NamedTuple):
    misfit: float
    edges_per_node: float


def tune(
    draw: Callable[[Sharpness], Sequence[Graph]],
    misfit: Misfit | LargeMisfit,
    given: Mapping[str, float | None],
) -> Sharpness:
    """`draw` must use the same seed each time. The `given` settings stay as they are."""
    fixed = {key: value for key in Sharpness._fields if (value := given[key]) is not None}

    @cache
    def outcome(sharpness: Sharpness) -> Outcome:
        samples = draw(sharpness)
        density = np.mean([graph.num_edges / graph.num_nodes for graph in samples])
        log.debug("%s: misfit %.4f", sharpness, found := misfit(samples))
        return Outcome(found, float(density))

    def varied(base: Sharpness, key: str, values: Sequence[float]) -> dict[Sharpness, float]:
        options = (base._replace(**{key: value} | fixed) for value in values)
        return {option: outcome(option).misfit for option in options}

    # No count sees every flaw, so truncate as far as does no clear harm.
    scores = varied(Sharpness(), "truncation", TRUNCATIONS)
    chosen = max(each for each in scores if scores[each] <= min(scores.values()) + CLEARLY)

    # A sample's own small errors make it drift, mostly to fewer links. Meet the real density.
    here, there = map(outcome, (chosen, chosen._replace(**{"link_bias": PROBE} | fixed)))
    if slope := (there.edges_per_node - here.edges_per_node) / PROBE:
        bias = np.clip((misfit.edges_per_node - here.edges_per_node) / slope, -MOST_BIAS, MOST_BIAS)
        scores = varied(
            chosen, "link_bias", [0.0, round(float(bias) / 2, 3), round(float(bias), 3)]
        )
        chosen = min(scores, key=scores.__getitem__)

    scores = varied(chosen, "temperature", TEMPERATURES)
    best = min(scores, key=scores.__getitem__)
    return best if scores[best] < scores[chosen] - CLEARLY else chosen
