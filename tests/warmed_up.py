"""For a fork server to import: the slow start of a training, but nothing that starts threads."""

import torch._dynamo  # noqa: F401

import graphscribe.runner.registry  # noqa: F401
from graphscribe.dataset.orders import ordered
from graphscribe.runner.recorder import Recorder
from graphscribe.utils.graph import lattice
from graphscribe.utils.isomorphism import GraphSet

GraphSet(ordered(lattice(2, 2), "DFS", None) * 2)
Recorder.draw = lambda self: None  # Most of a short run's time, and nothing resumes from loss.png
