"""Values that the original implementation produced."""

import json
import pickle
import shutil
from collections import defaultdict

import numpy as np
import pytest
import torch

from benchmarks.plain_gran import PlainGran
from graphscribe.config.loader import load_config, make_config
from graphscribe.dataset.orders import ordered
from graphscribe.model.gran.collate import Part
from graphscribe.model.gran.model import GRANMixtureBernoulli
from graphscribe.runner.gran_runner import GranRunner
from graphscribe.utils.batching import Visit
from graphscribe.utils.formats.graph6 import read_graph6
from tests.helpers import dense, from_dense, visits

CASES = [
    "block1",
    "block3_stride1",
    "block3_stride3",
    "no_attention",
    "prop2_orders2",
    "block3_stride2_weight2",
]


def close(actual, expected):
    np.testing.assert_allclose(torch.as_tensor(actual).detach(), expected, atol=1e-5, rtol=0)


class Case:
    def __init__(self, shared, name):
        self.values = dict(np.load(shared / "reference/model" / f"{name}.npz"))
        settings = {name: value.item() for name, value in self.under("config/").items()}
        dataset = {"node_order": settings.pop("node_order"), "is_sample_subgraph": False}
        self.config = make_config({"model": settings | {"loss": "per_pair"}, "dataset": dataset})
        self.model = GRANMixtureBernoulli(self.config, [12])
        self.weights = {name: torch.from_numpy(w) for name, w in self.under("weights/").items()}
        self.model.load_state_dict(self.weights)
        self.graphs = [
            ordered(from_dense(self.values[f"graph{g}/input_adj"]), dataset["node_order"])
            for g in (0, 1)
        ]

    def under(self, prefix):
        return {k.removeprefix(prefix): v for k, v in self.values.items() if k.startswith(prefix)}

    def loss(self, *numbers):
        chosen = [Visit(self.graphs[g], np.random.default_rng(0)) for g in numbers]
        [batch] = self.model.collate(training=True)(chosen)
        loss = self.model(batch)
        return loss.total / loss.weight

    def logits(self, graph, t):
        batch = self.model.collate(training=True).batch([Part([graph], np.array([t]))])
        return self.model.logits(batch.prefixes)


@pytest.fixture(params=CASES)
def case(shared, request):
    return Case(shared, request.param)


def test_weights_have_the_originals_names_and_order(case):
    assert list(case.model.state_dict()) == list(case.weights)


def test_logits(case):
    for g, orderings in enumerate(case.graphs):
        steps = case.values[f"graph{g}/prefix_sizes"]
        assert case.model.plan.whole_blocks(orderings[0].num_nodes).tolist() == steps.tolist()
        for c, graph in enumerate(orderings):
            assert (dense(graph).numpy() == case.values[f"graph{g}/adj"][c]).all()
            for t in steps:
                expected, logits = case.under(f"graph{g}/order{c}/t{t}/"), case.logits(graph, t)
                close(logits.edge, expected["log_theta"].reshape(-1, 3))
                close(logits.vote, expected["log_alpha"].reshape(-1, 3))
                close(logits.mixture[0], expected["mix_logits"])


def test_logits_of_the_originals_sampler(case):
    for t in case.values["sampler/prefix_sizes"]:
        expected, logits = case.under(f"sampler/t{t}/"), case.logits(case.graphs[0][0], t)
        close(logits.edge, expected["log_theta"].reshape(-1, 3))
        close(logits.mixture[0].softmax(0), expected["mix_probs"])


def test_losses(case):
    close(case.loss(0, 1), case.values["loss"])
    plain = PlainGran(case.weights, case.config.model)
    for g, orderings in enumerate(case.graphs):
        close(case.loss(g), case.values[f"graph{g}/loss"])
        steps = case.values[f"graph{g}/prefix_sizes"].tolist()
        close(
            plain.per_pair_loss(list(map(dense, orderings)), steps), case.values[f"graph{g}/loss"]
        )


def test_log_likelihoods(case):
    for g, orderings in enumerate(case.graphs):
        scores = [case.model.log_likelihood(graph) for graph in orderings]
        if f"graph{g}/log_likelihood" in case.values:
            np.testing.assert_allclose(scores, case.values[f"graph{g}/log_likelihood"], rtol=1e-5)
        else:  # The original's sampler never reaches this graph's last row. Ours does.
            assert np.isfinite(scores).all()


def test_gradients(shared):
    case = Case(shared, "block1")
    case.loss(0, 1).backward()
    for name, parameter in case.model.named_parameters():
        close(parameter.grad, case.values[f"grad/{name}"])


@pytest.fixture
def original(shared):
    return shared / "reference/model/snapshot"


def test_the_originals_snapshot_scores_samples_and_tests(command, original, tmp_path):
    expected = json.loads((original / "expected.json").read_text())
    snapshot, config = original / "model_snapshot_0000002.pth", original / "config.yaml"
    scores = command(
        "score", snapshot, original / "graphs.g6", "-c", config, "--order", "given", "--json"
    ).json
    np.testing.assert_allclose(scores["log_likelihood"], expected["log_likelihood"], rtol=1e-5)

    assert command("sample", snapshot, "-c", config, "-n", 3, "-o", "new.g6").status == 0
    assert [10 <= g.num_nodes <= 100 for g in read_graph6(tmp_path / "new.g6")] == [True] * 3
    command("sample", snapshot, "-n", 3, "-o", "new.g6").assert_error(snapshot, "-c CONFIG")

    report = command("-c", config, "--test", "--json").json
    assert (report["model"], report["num_samples"]) == (str(snapshot), 4)
    assert (tmp_path / report["folder"] / "metrics.json").is_file()


def test_the_originals_optimizer_state_resumes(original, tmp_path):
    expected = json.loads((original / "expected.json").read_text())
    overrides = ["train.is_resume=true", f"train.resume_dir={original}", f"run_dir={tmp_path}"]
    overrides += ["dataset.is_sample_subgraph=false", "use_gpu=false"]
    runner = GranRunner(load_config(original / "config.yaml", overrides))
    assert runner.optimizer.rate(9) == pytest.approx(0.0015)
    [batch] = runner.model.collate(training=True)(visits(read_graph6(original / "graphs.g6")))
    before = runner.step([[batch]]).means()["loss"]
    close(before, expected["batch_loss"])
    close(
        runner.model(batch).detach().means()["loss"],
        expected["batch_loss_after_one_more_adam_step"],
    )


def test_the_originals_run_folder_resumes_in_place(command, original, tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    for name in ("config.yaml", "model_snapshot_0000002.pth"):
        shutil.copyfile(original / name, run / name)
    history = defaultdict(list, train_loss=[0.5] * 8, train_step=list(range(1, 9)))
    (run / "train_stats.p").write_bytes(pickle.dumps(history, protocol=2))
    result = command(
        "train", "-c", run / "config.yaml", "--json", "train.is_resume=true",
        f"train.resume_dir={run}", "train.max_epoch=3", "train.num_samples=0",
    ).json  # fmt: skip
    assert (result["epochs"], result["steps"]) == (3, 12)
    stats = pickle.loads((run / "train_stats.p").read_bytes())
    assert stats["train_step"] == list(range(1, 13))
    assert stats["train_loss"][:8] == [0.5] * 8
    assert (run / "config.yaml").read_bytes() == (original / "config.yaml").read_bytes()
