"""Runs in the environment of polygraph-benchmark, for benchmarks/evaluation.py. It prints JSON."""

import json
import sys
import time
from typing import Any

import networkx as nx
import numpy as np
from polygraph.metrics import VUN, GaussianTVMMD2Benchmark
from polygraph.metrics.base import MaxDescriptorMMD2
from polygraph.utils import descriptors
from polygraph.utils.kernels import AdaptiveRBFKernel

WIDTHS = np.array([0.01, 0.1, 0.25, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0])


def four_mmds(reference: list[nx.Graph], samples: list[nx.Graph]) -> dict[str, Any]:
    GaussianTVMMD2Benchmark(reference[:3]).compute(samples[:3])  # Compiles its kernels
    started = time.perf_counter()
    values = GaussianTVMMD2Benchmark(reference).compute(samples)
    return {"values": values, "seconds": time.perf_counter() - started}


def everything(reference: list[nx.Graph], samples: list[nx.Graph]) -> dict[str, Any]:
    gin = descriptors.RandomGIN(seed=0)
    kinds = {
        "rbf_degree": descriptors.SparseDegreeHistogram(),
        "rbf_clustering": descriptors.ClusteringHistogram(bins=100),
        "rbf_orbit": descriptors.OrbitCounts(),
        "rbf_spectral": descriptors.EigenvalueHistogram(),
        "gin_mmd": descriptors.NormalizedDescriptor(gin, reference),
    }
    values = four_mmds(reference, samples)["values"]
    for name, descriptor in kinds.items():
        kernel = AdaptiveRBFKernel(descriptor, WIDTHS)
        values[name] = MaxDescriptorMMD2(reference, kernel, variant="umve").compute(samples)
    shares = VUN(reference).compute(samples)
    values |= {name: shares[name] for name in ("unique", "novel")}
    weights = [
        [part.T.tolist() if part.ndim > 1 else part.tolist() for part in layers.parameters()]
        for layers in (layer.apply_func.mlp.linears for layer in gin.model.ginlayers)
    ]
    return {"values": values, "gin_weights": weights}


if __name__ == "__main__":
    job, *paths = sys.argv[1:]
    work = {"speed": four_mmds, "parity": everything}[job]
    print(json.dumps(work(*(nx.read_graph6(path) for path in paths)), default=float))
