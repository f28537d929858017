"""Grow a batch of graphs a row at a time, with a key-value cache."""

import time

import numpy as np
import torch
from scipy.special import expit

from graphscribe.model import mixture
from graphscribe.model.transformer.attention import Cache
from graphscribe.model.transformer.batch import columns_of_slots
from graphscribe.model.transformer.network import Network
from graphscribe.utils.graph import Graph

KEEP_SHARE = 0.75  # Dropping finished graphs copies the caches, so it waits until this many remain.


def grow(
    network: Network, max_sizes: np.ndarray, rng: np.random.Generator, deadline: float
) -> list[Graph]:
    """One graph per entry of `max_sizes`. A learned stop or the deadline ends it sooner."""
    device, temperature = network.device, network.temperature
    sizes, cached = max_sizes.copy(), np.arange(len(max_sizes))
    caches = [Cache() for _ in network.layers]
    rows, columns = np.zeros((len(sizes), network.slots), bool), torch.zeros(network.slots).long()
    links = [np.zeros((0, 3), np.int64)]  # graph, later node, earlier node
    for node in range(1, sizes.max()):
        if time.monotonic() > deadline:
            sizes = np.minimum(sizes, node)
        live = np.flatnonzero(sizes[cached] > node)
        if not len(live):
            break
        if node > 1 and len(live) <= KEEP_SHARE * len(cached):
            for cache in caches:
                cache.keep(torch.from_numpy(live).to(device))
            cached, rows, live = cached[live], rows[live], np.arange(len(live))
        states = network.next_states(torch.from_numpy(rows).to(device), columns.to(device), caches)
        logits = network.logits(states.index_select(0, torch.from_numpy(live).to(device)))
        if logits.stop is not None:
            stops = rng.random(len(live)) < expit(mixture.tempered(logits.stop, temperature))
            sizes[cached[live[stops]]] = node

        [columns], [allowed] = columns_of_slots(network.plan, torch.tensor([node]))
        edge = mixture.tempered(logits.edge.flatten(0, 1), temperature)
        group = np.repeat(np.arange(len(live)), network.slots)
        drawn = mixture.draw(edge, mixture.tempered(logits.mixture, temperature), group, rng)
        rows[live] = drawn.reshape(len(live), -1)
        rows &= allowed.numpy() & (sizes[cached] > node)[:, None]
        graph, slot = rows.nonzero()
        links.append(np.stack([cached[graph], np.full(len(slot), node), columns.numpy()[slot]], 1))
    every = np.concatenate(links)
    return [Graph.from_edges(size, every[every[:, 0] == i, 1:]) for i, size in enumerate(sizes)]
