"""What no single key can check: defaults that follow other keys, conflicts, and idle keys."""

import os
import re
from collections.abc import Iterator

from easydict import EasyDict

from graphscribe.config.schema import NODE_ORDERS, ORIGINAL_DATA_SETS


def fill_in(config: EasyDict) -> None:
    for section, key in [
        (config, "exp_dir"),
        (config, "run_dir"),
        (config.dataset, "data_path"),
        (config.train, "resume_dir"),
        (config.test, "test_model_dir"),
    ]:
        # Path.expanduser would raise for an unknown user. This leaves a path that is not found.
        section[key] = section[key] and os.path.expanduser(section[key])  # noqa: PTH111
    if config.dataset.split is None:
        original = config.dataset.name in ORIGINAL_DATA_SETS
        config.dataset.split = "original" if original else "shuffled"


def even_chunks(config: EasyDict) -> list[int]:
    """The whole batch, as each device's part. Listed GPUs count even when the CPU stands in."""
    return [config.train.batch_size] * len(config.gpus or [0])


def conflicts(config: EasyDict) -> Iterator[str]:
    model, train = config.model, config.train
    if not re.fullmatch(r"cpu|cuda(:\d+)?", config.device):
        yield f"device must be cpu, cuda or cuda:N, not {config.device!r}"
    if config.gpus and len(set(config.gpus)) < len(config.gpus):
        yield f"gpus lists a GPU twice: {config.gpus}"
    whole_batch = sum(even_chunks(config))
    if train.chunk_sizes is not None and sum(train.chunk_sizes) != whole_batch:
        yield (
            f"train.chunk_sizes sums to {sum(train.chunk_sizes)}, but the whole batch "
            f"(train.batch_size for each of gpus) is {whole_batch}"
        )
    if train.is_resume and not (train.resume_dir or config.run_dir):
        yield "train.is_resume needs train.resume_dir, the run folder to continue"
    if train.auto_resume and not config.run_dir:
        yield "train.auto_resume needs run_dir, the run folder to look in"
    orders = len(NODE_ORDERS[config.dataset.node_order])
    if model.num_canonical_order not in (None, orders):
        fitting = [name for name, o in NODE_ORDERS.items() if len(o) == model.num_canonical_order]
        yield (
            f"model.num_canonical_order is {model.num_canonical_order}, but dataset.node_order "
            f"{config.dataset.node_order} names {orders}"
            + (f" (dataset.node_order={fitting[0]} would fit)" if fitting else "")
        )
    if model.sample_stride > model.block_size:
        yield (
            f"model.sample_stride {model.sample_stride} is over model.block_size "
            f"{model.block_size}, which would skip nodes"
        )
    if model.learned_stop and model.loss == "per_pair":
        yield "model.learned_stop needs model.loss=likelihood: the per_pair loss has no stop term"


def idle_keys(config: EasyDict) -> Iterator[str]:
    """Keys that the other settings leave without effect."""
    if config.dataset.split != "original":
        yield "dataset.dev_ratio"
    if config.dataset.split in ("shuffled", "given"):
        yield "dataset.train_ratio"
    if config.dataset.split in ("original", "given"):
        yield "dataset.split_seed"
    if not config.dataset.is_sample_subgraph:
        yield "dataset.num_subgraph_batch"
    if config.model.loss != "per_pair" and config.model.edge_weight != 1:
        yield "model.edge_weight"
    if not config.model.has_attention:
        yield "model.attention_dim"
    if not config.model.dimension_reduce:
        yield "model.embedding_dim"
    if not config.model.is_sym:
        yield "model.is_sym"
    yield "train.beta2" if config.train.optimizer == "SGD" else "train.momentum"
    if not config.train.is_resume:
        yield from ("train.resume_dir", "train.resume_model")
