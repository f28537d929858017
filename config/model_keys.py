"""Each model's section of the config, and its own defaults for other sections."""

from dataclasses import replace

from graphscribe.config.field import Field

GRAN = {
    "max_num_nodes": Field(int, None, "Largest graph; null: from the data", least=1, most=10**6),
    "hidden_dim": Field(int, 128, "Width of a node's state", least=1, most=2**14),
    "embedding_dim": Field(
        int, None, "Width of the row embedding; null: `hidden_dim`", least=1, most=2**14
    ),
    "attention_dim": Field(int, 128, "Width of the gate network", least=1, most=2**14),
    "num_GNN_layers": Field(int, 7, "Layers", least=1),
    "num_GNN_prop": Field(int, 1, "Times that each layer is applied", least=1),
    "num_mix_component": Field(int, 20, "Components of the Bernoulli mixture", least=1),
    "block_size": Field(int, 1, "Nodes predicted together", least=1),
    "sample_stride": Field(int, 1, "Nodes kept per step, up to `block_size`", least=1),
    "num_canonical_order": Field(int, None, "If set, must agree with `node_order`", least=1),
    "has_attention": Field(bool, True, "Gate the messages"),
    "dimension_reduce": Field(bool, True, "Embed adjacency rows; false uses them raw"),
    "is_sym": Field(bool, True, "Samples are undirected whatever this says"),
    "loss": Field(
        str,
        None,
        "null: `likelihood`, or `per_pair` when resuming a snapshot of the original",
        choices=("likelihood", "per_pair"),
    ),
    "edge_weight": Field(float, 1.0, "Weight of present edges in the `per_pair` loss", above=0),
    "context_window": Field(int, None, "A sub-problem holds only this many last nodes", least=1),
    "relative_rows": Field(bool, False, "Describe a node's links by offset, not by index"),
    "learned_stop": Field(bool, False, "The model ends each graph; false draws a training size"),
    "temperature": Field(float, 1.0, "Divides the logits in sampling", above=0),
}

TRANSFORMER = {
    "max_num_nodes": GRAN["max_num_nodes"],
    "num_layers": Field(int, 7, "Layers", least=1),
    "hidden_dim": replace(GRAN["hidden_dim"], default=64),
    "feedforward_dim": Field(int, 64, "Width of the feed-forward networks", least=1, most=2**16),
    "num_heads": Field(
        int, 4, "Attention heads; `hidden_dim` must give each an even width", least=1
    ),
    "dropout": Field(
        float, 0.4, "On the output of each attention and feed-forward", least=0, most=0.99
    ),
    "num_mix_component": GRAN["num_mix_component"],
    "attention": Field(
        str, "all", "Which earlier nodes a node sees", choices=("all", "neighbours")
    ),
    "self_loop": Field(bool, True, "A node also attends to itself"),
    "context_window": Field(int, None, "An edge reaches at most this many nodes back", least=1),
    "relative_rows": replace(GRAN["relative_rows"], default=True),
    "learned_stop": replace(GRAN["learned_stop"], default=True),
    "temperature": GRAN["temperature"],
}

FEATURE_GROUPS = (
    "degrees", "surroundings", "triangles", "paths", "rings", "offsets", "progress",
    "rim", "rivals", "levels", "sizes", "groups",
)  # fmt: skip

SCAN = {
    "max_num_nodes": replace(
        GRAN["max_num_nodes"], help="Samples are cut off here; null: twice the largest graph"
    ),
    "hidden_dim": Field(int, 64, "Width of every layer; a multiple of 16", least=16, most=1024),
    "num_layers": Field(int, 1, "Recurrent layers of the nodes' states", least=0, most=16),
    "dropout": Field(float, 0.1, "On the nodes' states", least=0, most=0.99),
    "window": Field(
        int,
        None,
        "Refusals in a row before one question covers the rest; null: from the data",
        least=1,
        most=10**6,
    ),
    "scan_from": Field(
        str, None, "Which open nodes come first; null: from the data", choices=("oldest", "newest")
    ),
    "far_links": Field(
        str,
        None,
        "How a link past the window is found; null: from the data",
        choices=("scan", "jump"),
    ),
    "closing": Field(bool, None, "Ask when a node has all its links; null: as suits the order"),
    "without": Field(str, [], "Feature groups to leave out", choices=FEATURE_GROUPS, many=True),
    "temperature": Field(float, None, "Divides the logits; null: chosen after training", above=0),
    "truncation": Field(
        float,
        None,
        "No less likely answer is drawn; null: likewise",
        least=0,
        most=0.5,
    ),
    "link_bias": Field(
        float, None, "Added to the logit of each further link; null: likewise", least=-20, most=20
    ),
}

CLASSIFIER = {
    "task": Field(
        str,
        "complete_graph_label",
        "Tell whole graphs from prefixes, or predict the data's own classes",
        choices=("complete_graph_label", "graph_label"),
    ),
    "layer": Field(str, "GraphSAGE", "The kind of layer", choices=("GCN", "GraphSAGE", "GAT")),
    "num_layers": Field(int, 3, "Layers", least=1),
    "hidden_dim": replace(GRAN["hidden_dim"], default=64),
    "num_heads": Field(int, 4, "GAT's heads; they must divide `hidden_dim`", least=1),
    "dropout": Field(float, 0.0, "After each layer", least=0, most=0.99),
    "use_node_labels": Field(bool, True, "Read node labels, where the data has them"),
    "num_valid_prefixes": Field(int, 20, "Prefixes of each dev and test graph", least=1),
}

MODELS = {
    "GRANMixtureBernoulli": GRAN,
    "RowTransformer": TRANSFORMER,
    "EdgeScan": SCAN,
    "GraphClassifier": CLASSIFIER,
}

# Keys outside the model section for which a model has another default.
MODEL_DEFAULTS: dict[str, dict[str, object]] = {
    "RowTransformer": {"train.num_samples": 19, "train.num_real": 1},
    "EdgeScan": {
        "runner": "ScanRunner",
        "exp_dir": "exp/EdgeScan",
        "dataset.node_order": "auto",
        "train.max_epoch": None,
        "train.max_minutes": 5.0,
        "train.batch_size": None,
        "train.optimizer": "AdamW",
        "train.lr": 1e-2,
        "train.wd": 0.3,
        "train.beta2": 0.98,
        "train.lr_schedule": "cosine",
        "train.warmup_steps": 30,
        "train.clip_grad_norm": 1.0,
        "train.log_every": "500 steps",
        "train.valid_every": "500 steps",
        "train.snapshot_every": "2 minutes",
        "test.num_test_gen": 200,
        "test.batch_size": 1000,
    },
    "GraphClassifier": {"runner": "ClassifierRunner"},
}

# A model's own default for the first key gives way if any of the others is set.
GIVES_WAY = {
    "train.max_minutes": ("train.max_epoch", "train.max_steps"),
    "train.lr_schedule": ("train.lr_decay_epoch",),
    "train.log_every": ("train.display_iter",),
    "train.valid_every": ("train.valid_epoch",),
    "train.snapshot_every": ("train.snapshot_epoch",),
}

SAMPLING_KEYS = ("temperature", "truncation", "link_bias")  # The model's; training ignores them.
