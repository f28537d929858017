import contextlib
import logging

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from graphscribe.config import schema
from graphscribe.config.errors import InputError
from graphscribe.config.loader import RECIPES, load_config, make_config, to_yaml

SHIPPED = sorted(str(p.relative_to(RECIPES).with_suffix("")) for p in RECIPES.rglob("*.yaml"))


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides, encoding="utf-8"):
        (tmp_path / "my.yaml").write_text(text, encoding)
        return load_config(tmp_path / "my.yaml", overrides)

    return load


def test_defaults_overrides_and_number_forms(load):
    config = load(
        "train:\n  lr: 1e-3\n  max_epoch: 1e3\ntest:\n",
        "train.wd=1e-2",
        "gpus=[0,1]",
        "run_dir=007",
        "model.relative_rows=true",
        "exp_dir=a: b=#c",
        encoding="utf-16",
    )
    assert (config.train.lr, config.train.max_epoch, config.train.wd) == (1e-3, 1000, 1e-2)
    assert (config.gpus, config.run_dir, config.exp_dir) == ([0, 1], "007", "a: b=#c")
    assert (config.model.relative_rows, config.model.hidden_dim) == (True, 128)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train: {learning_rate: 1}", r"unknown key train.learning_rate \(did you mean train.lr\?"),
        ("model: {hiden_dim: 1}", r"did you mean model.hidden_dim\?"),
        ("max_epoch: 1", r"did you mean train.max_epoch\?"),
        ("train: {lr: fast}", "train.lr must be a number, not 'fast'"),
        ("train: {lr: .nan}", "train.lr must be a number"),
        ("train: {lr: 0}", "train.lr must be above 0"),
        ("train: {max_epoch: 2.5}", "must be a whole number, not 2.5"),
        ("train: {max_epoch: true}", "must be a whole number, not True"),
        ("train: {batch_size: }", "must be a whole number, not empty"),
        ("train: {max_epoch: }", "max_steps or train.max_minutes must end the run"),
        ("train: {valid_every: 5}", "train.valid_every must be like '3 epochs'"),
        ("train: {valid_every: 0 steps}", "must be like"),
        ("train: {snapshot_every: 1.5 epochs}", "must be like"),
        ("train: {profile_steps: [5, 2]}", r"must be \[first, last\]"),
        ("model: {name: RowTransformer, num_heads: 64}", "multiple of twice model.num_heads"),
        ("model: {name: RowTransformer, block_size: 2}", "unknown key model.block_size"),
        ("model: {name: GraphClassifier, layer: GAT, num_heads: 5}", "multiple of model.num_heads"),
        ("train: {shuffle: 1}", "must be true or false"),
        ("train: 3", "train must be a section"),
        ("gpus: 0", "gpus must be a list"),
        ("seed: {a: 1}", "unknown key seed.a"),
        ("device: gpu", "device must be cpu, cuda or cuda:N"),
        ("dataset: {node_order: degree_descent}", r"did you mean degree_decent\?"),
        ("runner: print('x')", "runner must be one of"),
        ("model: {num_canonical_order: 5}", "node_order=all would fit"),
        ("model: {sample_stride: 2}", "would skip nodes"),
        ("model: {learned_stop: true, loss: per_pair}", "no stop term"),
        ("train: {batch_size: 4, chunk_sizes: [1, 2]}", "sums to 3, .* is 4"),
        ("seed: 1\nseed: 2", "line 2: .* seed is given twice"),
        ("seed: 1\ntrain:\n\tlr: 1", "line 3: not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []", "line 1: not valid YAML"),
        ("", "expected `key: value` lines"),
    ],
)
def test_bad_configs(load, text, message):
    with pytest.raises(InputError, match=rf"my\.yaml.*{message}"):
        load(text)


@given(
    st.sampled_from([(name, key) for name in schema.MODELS for key in schema.fields(name)]),
    st.text(max_size=8),
)
def test_any_override_is_refused_or_survives_saving(model_and_key, text):
    name, key = model_and_key
    with contextlib.suppress(InputError):
        config = make_config({"model": {"name": name}}, [f"{key}={text}"])
        assert make_config(yaml.safe_load(to_yaml(config))) == config


def test_idle_keys_are_named_once(load, caplog):
    caplog.set_level(logging.INFO)
    load("use_horovod: false\nmodel: {edge_weight: 2, is_sym: true}\ntrain: {momentum: 0.5}")
    [record] = caplog.records
    assert record.message.endswith("no effect: use_horovod, model.edge_weight, train.momentum")


def test_the_originals_tagged_config_loads(load):
    tag = "!!python/object/new:easydict.EasyDict"
    config = load(
        f"{tag}\ndictitems:\n  run_id: '42'\n  train: &id001 {tag}\n    dictitems:\n      lr: 0.5\n"
        "    state:\n      lr: 0.5\nstate:\n  run_id: '42'\n  train: *id001\n"
    )
    assert config.train.lr == 0.5


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_recipes_load_by_name_and_have_no_idle_keys(name, caplog):
    caplog.set_level(logging.INFO)
    config = load_config(name)
    assert not caplog.records
    if name.startswith("paper"):
        assert (config.model.loss, config.model.context_window) == ("per_pair", None)
    else:
        assert config.dataset.split == "shuffled"
        train = config.train
        assert train.max_minutes is None  # A run bounded by minutes cannot repeat exactly.
        assert train.lr_schedule == "cosine" or 0 < max(train.lr_decay_epoch) < train.max_epoch


def test_a_missing_recipe_suggests_one():
    with pytest.raises(InputError, match=r"did you mean gran_grid\?"):
        load_config("config/gran_gird.yaml")
