"""Every config key. docs/configuration.md is written from these tables by `make docs`."""

import re
from collections.abc import Collection
from dataclasses import replace

from graphscribe.config.errors import did_you_mean
from graphscribe.config.field import Field
from graphscribe.config.model_keys import CLASSIFIER as CLASSIFIER
from graphscribe.config.model_keys import GIVES_WAY, MODEL_DEFAULTS, MODELS
from graphscribe.config.model_keys import GRAN as GRAN
from graphscribe.config.model_keys import TRANSFORMER as TRANSFORMER
from graphscribe.config.period import Period

ORIGINAL_DATA_SETS = ("grid", "lobster", "DD", "FIRSTMM_DB")
DRAWN_DATA_SETS = ("planar", "sbm", "tree", "community", "community_small", "ego")
VALIDITY_TESTS = ("grid", "lobster", "tree", "planar", "connected", "sbm", "acyclic", "molecule")
DISTANCES = ("gran", "emd", "rbf", "gin", "classifier", "all")
DEFAULT_LOSS = "likelihood"  # What `model.loss: null` means for a new run
MAX_SEED = 2**63 - 1

# What each value of `dataset.node_order` stands for.
NODE_ORDERS: dict[str, tuple[str, ...]] = {
    name: tuple(name.split("+"))
    for name in (
        "DFS",
        "BFS",
        "k_core",
        "degree_decent",
        "degree_accent",
        "stored",
        "cuthill_mckee",
        "breadth",
        "shell",
        "depth",
        "dense",
        "peel",
        "groups",
        "DFS+BFS",
        "DFS+BFS+k_core",
        "DFS+BFS+k_core+degree_decent",
    )
} | {"all": ("DFS", "BFS", "k_core", "degree_decent", "stored")}


def check_validity(test: str) -> str:
    if test not in VALIDITY_TESTS and not re.fullmatch(r".+\.py:\w+", test):
        raise ValueError(
            f"must be one of {', '.join(VALIDITY_TESTS)}, or FILE.py:FUNCTION, not {test!r}"
            + did_you_mean(test, VALIDITY_TESTS)
        )
    return test


# Plugins add to this, and to MODELS.
RUNNER_NAMES = ["GranRunner", "ScanRunner", "ClassifierRunner"]

TOP = {
    "plugins": Field(str, [], "Python files to run first: see [Plugins](plugins.md)", many=True),
    "runner": Field(str, "GranRunner", "The Runner class", choices=RUNNER_NAMES),
    "seed": Field(int, 1234, "Seeds weights, batches and samples", least=0, most=MAX_SEED),
    "exp_dir": Field(str, "exp/GRAN", "Parent of the run folders"),
    "run_dir": Field(str, None, "Names the run folder exactly"),
    "use_gpu": Field(bool, True, "false forces the CPU"),
    "device": Field(str, "cuda:0", "`cpu`, `cuda` or `cuda:N`; the CPU if there is no GPU"),
    "gpus": Field(int, None, "GPUs that share each batch; null: `device`", least=0, many=True),
    "exp_name": Field(str, None, "", unused=True),
    "use_horovod": Field(bool, None, "", unused=True),
    "run_id": Field(str, None, "", unused=True),
    "save_dir": Field(str, None, "", unused=True),
}

DATASET = {
    "name": Field(str, "grid", "A [built-in set](data.md#sources), or the name of your data"),
    "data_path": Field(str, "data/", "A file, folder or glob, or the folder that holds `name`"),
    "format": Field(str, None, "Its [format](formats.md); null: by its name and content"),
    "node_label": Field(str, None, "The attribute or column to learn; `none`; null: the format's"),
    "edge_label": Field(str, None, "The same for edges"),
    "graph_label": Field(str, None, "The same for each graph's class"),
    "directed": Field(bool, None, "Whether edges have a direction; null: as the file says"),
    "num_graphs": Field(
        int,
        None,
        "Graphs to draw of a random family, or `ego`; null: as published",
        least=1,
        most=10**7,
    ),
    "data_seed": Field(int, 0, "Seeds those graphs", least=0, most=MAX_SEED),
    "ego_radius": Field(
        int, 3, "An `ego` graph reaches this far from its centre", least=1, most=10**6
    ),
    "ego_nodes": Field(int, [50, 400], "Its least and greatest size", least=1, many=True),
    "loader_name": Field(str, "GRANData", "The Dataset class", choices=("GRANData",)),
    "split": Field(
        str,
        None,
        "null: `original` for GRAN's four data sets, else `shuffled`",
        choices=("shuffled", "ordered", "original", "given"),
    ),
    "split_seed": Field(int, 0, "Seeds which graphs are held out", least=0),
    "train_ratio": Field(float, 0.8, "Training share in `original` and `ordered`", above=0, most=1),
    "dev_ratio": Field(float, 0.2, "Dev share in `original`", least=0, most=1),
    "node_order": Field(
        str, "DFS", "[How nodes are numbered](data.md#node-orders)", choices=(*NODE_ORDERS, "auto")
    ),
    "is_sample_subgraph": Field(bool, True, "GRAN: train on some sub-problems of each graph"),
    "num_subgraph_batch": Field(int, 50, "How many, per graph", least=1),
    "num_valid_subgraph": Field(int, None, "The same in validation; null: as above", least=1),
    "num_fwd_pass": Field(int, 1, "Passes per update; more need less memory", least=1),
    "is_save_split": Field(bool, False, "Pickle the split to `<data_path>/save_split/`"),
    "has_node_feat": Field(bool, None, "", unused=True),
    "is_overwrite_precompute": Field(bool, None, "", unused=True),
}

MODEL_NAME = Field(str, "GRANMixtureBernoulli", "The model", choices=MODELS.keys())


def _period(replaced: str) -> Field:
    meaning = f"As in `3 epochs`, `500 steps` or `2.5 minutes`; replaces `{replaced}`"
    return Field(str, None, meaning, form=Period.parse)


TRAIN = {
    "max_epoch": Field(int, 100, "Epochs to train; null: no limit", least=1, nullable=True),
    "max_steps": Field(int, None, "Stop sooner, after this many updates", least=1),
    "max_minutes": Field(float, None, "Stop sooner, after this much training", above=0),
    "max_steps_per_epoch": Field(int, None, "Cuts each epoch short", least=1),
    "patience": Field(int, None, "Stop after this many validations without a gain", least=1),
    "processes": Field(
        int, None, "Processes that share each batch; null: torchrun's", least=1, most=2**16
    ),
    "batch_size": Field(int, 1, "Graphs per update on each device", least=1),
    "chunk_sizes": Field(int, None, "Cuts the whole batch; null: evenly", least=1, many=True),
    "shuffle": Field(bool, True, "Reshuffle the graphs each epoch"),
    "num_workers": Field(int, 0, "Loader processes, at most one per core", least=0),
    "optimizer": Field(str, "Adam", "The optimizer", choices=("SGD", "Adam", "AdamW")),
    "lr": Field(float, 1e-4, "Learning rate", above=0, most=1e9),
    "wd": Field(float, 0.0, "Weight decay: L2, or decoupled for AdamW", least=0),
    "momentum": Field(float, 0.9, "SGD's momentum", least=0, most=1),
    "beta2": Field(float, 0.999, "Adam's second decay rate", least=0, most=0.999999),
    "lr_schedule": Field(
        str,
        "epochs",
        "[How the rate falls](training.md#the-rate)",
        choices=("epochs", "fitted", "cosine"),
    ),
    "lr_decay": Field(float, 0.1, "MultiStepLR's factor", above=0),
    "lr_decay_epoch": Field(int, [], "The rate falls after these epochs", least=1, many=True),
    "warmup_steps": Field(int, 0, "Updates over which the rate rises from zero", least=0),
    "clip_grad_norm": Field(float, None, "Largest gradient norm", above=0),
    "precision": Field(
        str, "float32", "16 bits: mixed precision", choices=("float32", "bfloat16", "float16")
    ),
    "max_skipped_steps": Field(int, 20, "Non-finite steps in a row that end the run", least=1),
    "detect_anomaly": Field(bool, False, "Stop at the operation whose gradient is NaN; slow"),
    "display_iter": Field(int, 10, "Updates between log entries", least=1),
    "valid_epoch": Field(int, 50, "Epochs between validations", least=1),
    "snapshot_epoch": Field(int, 100, "Epochs between snapshots", least=1),
    "sample_epoch": Field(int, None, "Epochs between sheets; null: as snapshots", least=1),
    "log_every": _period("display_iter"),
    "valid_every": _period("valid_epoch"),
    "snapshot_every": _period("snapshot_epoch"),
    "sample_every": _period("sample_epoch"),
    "num_samples": Field(int, 8, "Samples on each sheet; 0 draws none", least=0),
    "num_real": Field(
        int,
        None,
        "Real graphs before them; null: as many beside them",
        least=0,
    ),
    "valid_samples": Field(int, 0, "Samples to draw and score at each validation", least=0),
    "log_test": Field(bool, False, "Log the test graphs at each validation; they select nothing"),
    "keep_snapshots": Field(int, None, "Keep only this many last numbered snapshots", least=0),
    "clean_up": Field(bool, False, "Delete the numbered snapshots when the run finishes"),
    "profile_steps": Field(
        int, [], "Profile from one step to another, as in [10, 12]", least=1, many=True
    ),
    "hooks": Field(str, [], "Hooks that plugins have registered", many=True),
    "pretrained": Field(
        str, None, "A run or snapshot whose weights a new run takes, where they fit"
    ),
    "auto_resume": Field(bool, False, "Continue the run in `run_dir`, if there is one"),
    "is_resume": Field(bool, False, "Continue from `resume_dir`/`resume_model`"),
    "resume_dir": Field(str, None, "The run to continue; null: `run_dir`"),
    "resume_model": Field(str, None, "Its snapshot; null: `model_last.pth`"),
    "resume_epoch": Field(int, None, "", unused=True),
}

TEST = {
    "snapshot": Field(str, "best", "Which snapshot of a run to use", choices=("best", "last")),
    "test_model_dir": Field(str, None, "Folder of a snapshot to test instead of the newest run"),
    "test_model_name": Field(str, None, "That snapshot's file name"),
    "num_test_gen": Field(int, 100, "Samples to score", least=1),
    "batch_size": Field(int, 20, "Samples drawn together", least=1),
    "validity": Field(
        str,
        None,
        "A [validity test](evaluation.md#valid-unique-novel); null: the one named like the data",
        form=check_validity,
    ),
    "distances": Field(
        str, ["gran"], "What to compute besides GRAN's", choices=DISTANCES, many=True
    ),
    "count": Field(int, None, "Average each distance over draws of this many samples", least=1),
    "is_test_ER": Field(bool, False, "Score the Erdős-Rényi baseline instead of a model"),
    "is_vis": Field(bool, True, "Draw pictures"),
    "is_single_plot": Field(bool, True, "false also writes a file for each graph"),
    "num_vis": Field(int, 12, "Samples to draw, and training graphs", least=1),
    "vis_num_row": Field(int, 4, "Graphs in each row of a sheet", least=1),
    "better_vis": Field(bool, False, "Leave isolated nodes out of pictures, with their count"),
    "layout": Field(str, "stress", "How nodes are placed", choices=("stress", "spring")),
    "num_workers": Field(int, None, "", unused=True),
}


def fields(model_name: str, given: Collection[str] = ()) -> dict[str, Field]:
    """All keys for one model, by dotted name. Some defaults depend on which keys are `given`."""
    model = {"name": MODEL_NAME} | MODELS[model_name]
    sections = {"dataset": DATASET, "model": model, "train": TRAIN, "test": TEST}
    every = TOP | {
        f"{section}.{key}": field
        for section, table in sections.items()
        for key, field in table.items()
    }
    for key, default in MODEL_DEFAULTS.get(model_name, {}).items():
        if not any(other in given for other in GIVES_WAY.get(key, ())):
            every[key] = replace(every[key], default=default, nullable=every[key].default is None)
    return every
