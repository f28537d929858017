"""For a fork server to import: the slow first calls of a training, but none that starts threads."""

import tempfile
from pathlib import Path

import torch._dynamo  # noqa: F401

import graphscribe.runner.registry  # noqa: F401
from graphscribe.dataset.orders import ordered
from graphscribe.utils.drawing.curves import draw_losses
from graphscribe.utils.graph import lattice
from graphscribe.utils.isomorphism import GraphSet

GraphSet(ordered(lattice(2, 2), "DFS", None) * 2)
with tempfile.TemporaryDirectory() as folder:
    stats = {"train_step": [1], "train_loss": [1.0], "val_step": [], "val_loss": []}
    draw_losses(Path(folder, "loss.png"), stats)
