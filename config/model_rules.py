"""The conflicts and idle keys of each built-in model."""

from collections.abc import Callable, Iterator

from easydict import EasyDict

from graphscribe.config.schema import NODE_ORDERS

Rule = Callable[[EasyDict], Iterator[str]]

_SUBPROBLEMS = ("is_sample_subgraph", "num_subgraph_batch", "num_valid_subgraph")
_SHEETS = ("sample_epoch", "sample_every", "num_samples", "num_real", "valid_samples")


def _gran_conflicts(config: EasyDict) -> Iterator[str]:
    model = config.model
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


def _gran_idle(config: EasyDict) -> Iterator[str]:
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


def _transformer_conflicts(config: EasyDict) -> Iterator[str]:
    width, heads = config.model.hidden_dim, config.model.num_heads
    if width % (2 * heads):
        yield f"model.hidden_dim {width} must be a multiple of twice model.num_heads {heads}"


def _whole_graphs_idle(config: EasyDict) -> Iterator[str]:
    yield from (f"dataset.{key}" for key in _SUBPROBLEMS)


def _scan_conflicts(config: EasyDict) -> Iterator[str]:
    if config.model.hidden_dim % 16:
        yield f"model.hidden_dim {config.model.hidden_dim} must be a multiple of 16"
    if len(NODE_ORDERS.get(order := config.dataset.node_order, ())) > 1:
        yield f"dataset.node_order {order} names several orders, and EdgeScan takes one"
    if config.runner in ("GranRunner", "ClassifierRunner"):
        yield f"runner: EdgeScan needs ScanRunner, not {config.runner}"


def _classifier_conflicts(config: EasyDict) -> Iterator[str]:
    width, heads = config.model.hidden_dim, config.model.num_heads
    if config.model.layer == "GAT" and width % heads:
        yield f"model.hidden_dim {width} must be a multiple of model.num_heads {heads}"


def _classifier_idle(config: EasyDict) -> Iterator[str]:
    yield from (f"dataset.{key}" for key in _SUBPROBLEMS)
    yield from (f"train.{key}" for key in _SHEETS)
    choosing = ("snapshot", "test_model_dir", "test_model_name", "is_vis")
    yield from (f"test.{key}" for key in config.test if key not in choosing)
    if config.model.layer != "GAT":
        yield "model.num_heads"
    if config.model.task == "graph_label":
        yield "model.num_valid_prefixes"


_RULES: dict[str, tuple[Rule, Rule]] = {
    "GRANMixtureBernoulli": (_gran_conflicts, _gran_idle),
    "RowTransformer": (_transformer_conflicts, _whole_graphs_idle),
    "EdgeScan": (_scan_conflicts, _whole_graphs_idle),
    "GraphClassifier": (_classifier_conflicts, _classifier_idle),
}


def conflicts(config: EasyDict) -> Iterator[str]:
    if config.model.name in _RULES:
        yield from _RULES[config.model.name][0](config)


def idle_keys(config: EasyDict) -> Iterator[str]:
    if config.model.name in _RULES:
        yield from _RULES[config.model.name][1](config)
