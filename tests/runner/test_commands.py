import json
import shutil
from pathlib import Path

import pytest
import torch

from graphscribe.utils.drawing import sheets
from graphscribe.utils.formats.graph6 import read_graph6, write_graph6
from graphscribe.utils.graph import lattice


@pytest.fixture
def run(command, tiny):
    return Path(command("-c", tiny, "--json").json["run_dir"])


def test_train_then_test(command, tiny):
    trained = command("-c", tiny, "-m", "my note", "-l", "warning")
    assert (trained.status, trained.err) == (0, "")
    run = Path(trained.out.strip())
    assert "my note" in next(run.glob("log_exp_*.txt")).read_text()

    pictures = ["test.is_vis=true", "test.is_single_plot=false"]
    tested = command("-c", tiny, "--test", *pictures, "test.validity=grid")
    assert str(run) in tested.err and "valid (grid)" in tested.out
    report = json.loads((run / "test/metrics.json").read_text())
    assert list(report["mmd"]) == ["degree", "clustering", "orbit", "spectral"]
    assert (
        report["mmd"] == report["references"]["test"]["mmd"] != report["references"]["dev"]["mmd"]
    )
    assert len(read_graph6(run / "test/samples.g6")) == 5  # Not rounded up to whole batches
    assert {path.stem for path in run.glob("test/*.png")} == {"comparison"} | {
        f"{stem}{number}" for stem in ("samples", "train_graphs") for number in ("", "_000", "_001")
    }


def test_test_finds_the_newest_finished_run_of_its_config(command, tiny, tmp_path):
    def train(*words):
        return command("-c", *words, "train.max_epoch=1", "--json").json["run_dir"]

    def tested(*words):
        return str(Path(command("-c", *words, "-t", "--json").json["model"]).parent)

    command("-c", tiny, "-t").assert_error("no finished run", "train first")
    older, newer = train(tiny, "train.lr=0.5"), train(tiny)
    unfinished = Path(train(tiny)) / "run.json"
    unfinished.write_text(json.dumps(json.loads(unfinished.read_text()) | {"finished": None}))
    other = tmp_path / "other.yaml"
    other.write_text(tiny.read_text().replace("hidden_dim: 16", "hidden_dim: 8"))
    others = train(other)
    assert tested(tiny) == newer
    assert tested(other) == others
    assert tested(tiny, "train.lr=0.5") == older
    assert tested(tiny, f"run_dir={older}") == older
    assert tested(Path(older) / "config.yaml") == older
    assert tested(tiny, "test.test_model_dir=.", "test.test_model_name=" + older) == older
    command("-c", tiny, "-t", "train.lr=0.3").assert_error("no finished run")


def test_an_exact_match_beats_a_newer_trial_and_survives_a_move(
    command, tiny, tmp_path, monkeypatch
):
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    shutil.move(tmp_path / "small.g6", project)
    Path("my.yaml").write_text(tiny.read_text().replace(f"{tmp_path}/", ""))
    full, trial = (command("-c", "my.yaml", *more).out.strip() for more in ([], ["seed=1"]))
    monkeypatch.chdir(project.rename(tmp_path / "renamed"))
    assert command("-c", "my.yaml", "-t", "--json").json["folder"] == f"{full}/test"
    shutil.rmtree(full)
    assert command("-c", "my.yaml", "-t", "--json").json["folder"] == f"{trial}/test"


def test_a_users_run_comes_before_the_originals_download(command, run, tiny):
    shutil.copytree(run, "snapshot_model")
    named = "test: {test_model_dir: snapshot_model, test_model_name: model_last.pth, "
    tiny.write_text(tiny.read_text().replace("test: {", named))
    assert command("-c", tiny, "-t", "--json").json["model"] == str(run / "model_best.pth")
    shutil.rmtree(run)
    assert command("-c", tiny, "-t", "--json").json["model"] == "snapshot_model/model_last.pth"


def test_testing_again_with_other_settings(command, run):
    assert "has changed" not in command("test", run, "test.is_vis=true").err
    again = command("test", run, "dataset.split_seed=3", "test.test_model_name=model_last.pth")
    assert "split has changed" in again.err
    assert again.out.startswith(str(run / "model_last.pth"))
    assert not list(run.glob("test/*.png"))


def test_the_baseline_needs_no_model_and_overwrites_no_scores(command, tiny):
    alone = command("test", "-c", tiny, "test.is_test_ER=true", "--json").json
    assert alone["model"] == "Erdős-Rényi baseline"
    run = Path(command("train", "-c", tiny).out.strip())
    scores = command("test", run, "--json").json
    assert command("test", run, "test.is_test_ER=true", "--json").json["mmd"] == alone["mmd"]
    assert json.loads((run / "test/metrics.json").read_text()) == scores


def test_a_snapshot_samples_alone_and_follows_its_seed(command, run, tmp_path):
    shutil.move(run / "model_last.pth", "alone.pth")
    (tmp_path / "small.g6").unlink()
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        words = ["-n", 7, "-o", f"{name}.g6", "--seed", seed, "--draw", "new/a.png"]
        assert command("sample", "alone.pth", *words).status == 0
    a, b, c = (Path(f"{name}.g6").read_text() for name in "abc")
    assert a == b != c and len(a.split()) == 7
    assert Path("new/a.png").read_bytes().startswith(b"\x89PNG")


def test_score(command, run):
    write_graph6(Path("some.g6"), [lattice(3, 4), lattice(1, 29), lattice(9, 9)])
    result = command("score", run, "some.g6", "--json")
    scores, sizes = result.json["log_likelihood"], result.json["size_log_likelihood"]
    assert scores[0] < 0 and scores[1] < 0 and scores[2] is None
    assert sizes[0] < 0 and sizes[1:] == [None, None]
    assert "1 of 3 graphs score -inf" in result.err
    given = command("score", run, "some.g6", "--order", "given", "--json").json
    assert given["log_likelihood"][0] != scores[0]


def test_evaluate(command, tiny):
    words = ["evaluate", "small.g6", "--reference", "small.g6"]
    report = command(*words, "--train", "small.g6", "--valid", "grid", "--json").json
    assert report["mmd"] == dict.fromkeys(["degree", "clustering", "orbit", "spectral"], 0)
    assert [report[name] for name in ("valid", "unique", "novel", "vun")] == [1, 0.7, 0, 0]
    assert "20 samples: 70.0% unique" in command(*words).out


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("train.max_epochs=1", ["train.max_epochs", "did you mean train.max_epoch?"]),
        ("train.lr=fast", ["train.lr", "must be a number"]),
        ("dataset.data_path=empty.g6", ["empty.g6", "no graphs"]),
        ("model.max_num_nodes=10", ["model.max_num_nodes is 10", "nodes"]),
        ("run_dir=empty.g6/run", ["empty.g6"]),
        ("dataset.data_path=~nobody-at-all/a.g6", ["~nobody-at-all", "no such file"]),
        ("stray", ["stray", "KEY=VALUE"]),
    ],
)
def test_bad_training_input(command, tiny, tmp_path, override, words):
    (tmp_path / "empty.g6").touch()
    command("-c", tiny, override).assert_error(*words)
    assert not (tmp_path / "exp").exists()


def test_bad_snapshots(command, run, tiny):
    whole = (run / "model_last.pth").read_bytes()
    Path("cut.pth").write_bytes(whole[: len(whole) // 2])
    Path("empty.pth").touch()
    torch.save({"model": {}, "extra": Path()}, "objects.pth")
    torch.save({"model": {}, "format_version": 99}, "future.pth")
    torch.save([1], "list.pth")
    causes = {
        "missing.pth": "no such",
        "cut.pth": "cut off",
        "empty.pth": "cut off",
        "objects.pth": "more than tensors",
        "future.pth": "newer graphscribe",
        "list.pth": "not a snapshot",
    }
    for name, cause in causes.items():
        command("sample", name, "-n", 1, "-o", "a.g6").assert_error(name, cause)
        command("-c", tiny, "-t", f"test.test_model_name={name}").assert_error(name, cause)
        resume = ["train.is_resume=true", "train.resume_dir=.", f"train.resume_model={name}"]
        command("-c", tiny, *resume).assert_error(name, cause)
    command("test", run, "model.block_size=2").assert_error("trained with model.block_size=1")
    command("sample", run, "-n", 1, "-o", "a.txt").assert_error("a.txt", ".g6")
    assert not Path("a.g6").exists()


def test_a_run_is_never_overwritten(command, run, tiny):
    before = (run / "model_last.pth").read_bytes()
    command("-c", tiny, f"run_dir={run}").assert_error("already holds a run")
    again = command("-c", tiny, f"run_dir={run}", "train.auto_resume=true")
    assert again.status == 0 and "finished" in again.err
    assert (run / "model_last.pth").read_bytes() == before


def test_divergence_is_an_error(command, tiny):
    result = command("-c", tiny, "-l", "ERROR", "train.optimizer=SGD", "train.lr=1e9")
    result.assert_error("diverged", "train.lr")


def test_a_transformer_tests_samples_and_scores(command, tiny_of):
    run = command("train", "-c", tiny_of("transformer")).out.strip()
    assert command("test", run, "--json").json["num_samples"] == 5
    assert command("sample", run, "-n", 3, "-o", "a.g6").status == 0
    scores = command("score", run, "a.g6", "--order", "given", "--json").json
    assert len(scores["log_likelihood"]) == 3 and max(scores["log_likelihood"]) < 0


def test_the_transformers_sheet_has_1_real_graph_and_19_samples(command, monkeypatch):
    drawn = []
    monkeypatch.setattr(sheets, "_draw_cell", lambda *arguments: drawn.append(arguments[3]))
    assert command("train", "-c", "transformer_grid", "train.max_steps=2").status == 0
    assert drawn == [sheets.ORANGE] + [sheets.BLUE] * 19


def test_a_runner_refuses_another_kind_of_model(command, tiny, tiny_of):
    command("-c", tiny, "runner=ClassifierRunner").assert_error("ClassifierRunner cannot train")
    run = command("-c", tiny_of("classifier")).out.strip()
    command("sample", run, "-n", 1, "-o", "a.g6").assert_error("does not generate graphs")


def test_a_missing_gpu_is_mentioned_once(command, tiny, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert command("-c", tiny, "device=cuda:0").err.count("running on the CPU") == 1


@pytest.mark.parametrize("recipe", ["gran_grid", "gran_lobster", "gran_DD", "gran_DB"])
@pytest.mark.parametrize("folder", ["", "paper/"])
def test_every_recipe_takes_steps(command, tiny, folder, recipe):
    """On small stand-in graphs, which every checkout has."""
    data = ["dataset.data_path=small.g6", "train.num_workers=0", "train.num_samples=0"]
    result = command("train", "-c", folder + recipe, *data, "train.max_steps=2", "--json").json
    assert result["steps"] == 2 and result["best_loss"] > 0
