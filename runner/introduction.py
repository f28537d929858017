"""What the log says of the data and the model before the first step."""

import logging
from typing import TYPE_CHECKING

import numpy as np

from graphscribe.dataset.splits import describe_split, save_split
from graphscribe.model.base import Model
from graphscribe.utils.packed import traits_of

if TYPE_CHECKING:
    from graphscribe.runner.base import Runner

log = logging.getLogger(__name__)

MOST_REVIEWED = 2000  # Training graphs


def introduce_data(runner: "Runner") -> None:
    split, dataset, traits = runner.split, runner.config.dataset, runner.model.traits
    describe_split(split, dataset, traits)
    if unused := traits_of(split.train, any).beyond(traits):
        log.warning(
            "%s has %s, which this %s does not use",
            *(dataset.name, " and ".join(unused), runner.config.model.name),
        )
    if dataset.is_save_split:
        save_split(split, dataset)
    if (checked := len(runner.checked(split.dev))) < len(split.dev):
        log.info("validating on %d of the dev graphs, drawn by dataset.split_seed", checked)
    if too_large := checked - len(runner.dev_data):
        log.warning("%d dev graphs are over model.max_num_nodes: not validated on", too_large)
    if not runner.dev_data:
        log.warning("no dev graphs, so no validation loss, best snapshot or early stopping")


def introduce_model(runner: "Runner") -> None:
    model, data, processes = runner.model, runner.data, runner.world.size
    if type(model).review is not Model.review:  # Ordering the graphs takes time.
        spread = np.linspace(0, len(data) - 1, min(len(data), MOST_REVIEWED)).round().astype(int)
        model.review([graph for i in spread.tolist() for graph in data[0, i].orderings])
    log.info(
        "%s: %d parameters on %s%s",
        *(runner.config.model.name, runner.size["parameters"], model.device),
        f", in {processes} processes" if processes > 1 else "",
    )
    if runner.resumed_from:
        log.info("resuming %s after %d epochs", runner.resumed_from, runner.state.epoch)
