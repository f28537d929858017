"""bench, sweep and plugins."""

import statistics
import sys
from pathlib import Path

import pytest

from graphscribe.config import plugins, schema
from graphscribe.dataset.families import FAMILIES
from graphscribe.model.registry import MODELS
from graphscribe.runner.hooks import HOOKS
from graphscribe.runner.registry import RUNNERS
from graphscribe.runner.run_folder import RunFolder
from tests.helpers import TINY_MODELS, entries

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/plugin.yaml"


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("model", TINY_MODELS)
def test_bench_times_each_part_and_writes_nothing(command, tiny_of, model, device):
    words = ["bench", "-c", tiny_of(model), "--steps", 4, "--warmup", 1, f"device={device}"]
    times = command(*words, "run_dir=run", "--json").json["seconds"]
    parts = ["loading", "forward", "backward", "update"]
    assert list(times) == [*parts, "step", "evaluation", *["sampling"] * (model != "classifier")]
    assert all(0 < each["min"] <= each["median"] <= each["max"] for each in times.values())
    assert times["step"]["mean"] == pytest.approx(sum(times[part]["mean"] for part in parts))
    assert times["step"]["count"] == 4
    assert "backward" in command(*words).out
    assert not Path("run").exists() and not Path("exp").exists()


def test_a_sweep_covers_its_grid_and_skips_what_is_finished(command, tiny):
    words = ["sweep", "-c", tiny, "--vary", "train.lr_decay_epoch=[],[1,2]", "--seeds"]
    first = command(*words, "1", "--json").json
    stamps = {path: path.stat().st_mtime_ns for path in Path("exp").glob("*/*/*/**/*.*")}
    rows = command(*words, "1,2", "--json").json["rows"]
    assert stamps and stamps == {path: path.stat().st_mtime_ns for path in stamps}
    assert [row["setting"] for row in rows] == [
        {"train.lr_decay_epoch": v} for v in ("[]", "[1,2]")
    ]
    assert rows[0]["runs"][0] == first["rows"][0]["runs"][0]
    name = "dev degree MMD"
    scores = [run["scores"][name] for run in rows[1]["runs"]]
    assert rows[1]["mean"][name] == statistics.fmean(scores)
    assert rows[1]["std"][name] == statistics.stdev(scores) > 0
    assert "(2 of 2 seeds)" in command(*words, "1,2").out

    tested = command(*words, "1", "test.num_test_gen=3", "--json").json["rows"][0]["runs"][0]
    changed = command(*words, "1", "train.lr=0.1", "--json").json["rows"][0]["runs"][0]
    assert changed["run_dir"] != tested["run_dir"] == rows[0]["runs"][0]["run_dir"]
    assert tested["scores"] != rows[0]["runs"][0]["scores"]


def test_test_settings_share_a_training_and_runs_keep_their_own_logs(command, tiny):
    grid = ["--vary", "model.temperature=0.5,1", "--seeds", "1,2"]
    cold, warm = (row["runs"] for row in command("sweep", "-c", tiny, *grid, "--json").json["rows"])
    assert cold[0]["run_dir"] == warm[0]["run_dir"] and cold[0]["scores"] != warm[0]["scores"]
    assert "seed_1" not in next(Path(cold[1]["run_dir"]).glob("log_*")).read_text()


def test_a_sweep_outlives_a_diverged_run(command, tiny):
    table = command("sweep", "-c", tiny, "--vary", "train.lr=1e9,1e-2", "train.optimizer=SGD").out
    assert "train.lr=1e9 (0 of 1 seeds, 1 diverged)" in table
    assert "train.lr=1e-2 (1 of 1 seeds)" in table


@pytest.mark.parametrize(
    ("varied", "words"),
    [
        ("train.lr=0.1,fast", ["train.lr", "must be a number"]),
        ("train.lr", ["KEY=A,B,C"]),
        ("seed=1,2", ["--seeds"]),
        ("train.wd=" + ",".join(map(str, range(1001))), ["the limit is 1000"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_sweep_trains_nothing(command, tiny, varied, words):
    command("sweep", "-c", tiny, "--vary", varied).assert_error(*words)
    assert not Path("exp").exists()


@pytest.fixture
def forget(monkeypatch):
    """Undoes all registering, as a new process would."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    tables = [(table, dict(table)) for table in (FAMILIES, MODELS, schema.MODELS, HOOKS, RUNNERS)]

    def forget():
        for table, before in tables:
            table.clear()
            table.update(before)
        schema.RUNNER_NAMES[:] = RUNNERS
        for path in plugins._imported:
            sys.modules.pop(plugins._module_name(path))
        plugins._imported.clear()

    yield forget
    forget()


def test_the_example_plugin(command, forget):
    run = RunFolder(Path(command("-c", EXAMPLE, "train.num_workers=1").out.strip()))
    assert [entry["epoch"] for entry in entries(run, "weights")] == [10, 20, 30, 40]
    assert entries(run, "val")[-1]["loss"] < 0.01
    forget()
    assert command("-c", EXAMPLE, "--test", "test.is_vis=false").out.startswith("degree MMD")

    forget()
    sample = ["sample", run.path, "-n", 2, "-o", "a.g6"]
    command(*sample).assert_error("Banded", "if you trust them", EXAMPLE.with_suffix(".py"))
    assert "Banded" not in MODELS  # A snapshot cannot make us run code.
    assert command(*sample, f"plugins={EXAMPLE.with_suffix('.py')}").status == 0


def test_a_plugin_may_be_named_like_another_module(command, tiny, forget):
    Path("json.py").write_text(EXAMPLE.with_suffix(".py").read_text())
    run = command("-c", tiny, "plugins=json.py", "train.hooks=WeightNorm").out.strip()
    assert entries(RunFolder(Path(run)), "weights")
    forget()
    assert command("test", run).status == 0  # The hook is not needed for this.


def test_bad_plugins(command, tiny, forget):
    command("-c", tiny, "plugins=absent.py").assert_error("absent.py", "no such Python file")
    command("-c", tiny, "train.hooks=[Absent]").assert_error("train.hooks", "Absent")
    head = "from graphscribe.runner import plugins\n"
    faults = {
        "1 / 0": "ZeroDivisionError",
        "plugins.register_hook(int)": "must be a subclass of Hook",
        "@plugins.register_dataset\ndef grid(): ...": "the name grid is taken",
    }
    for number, (text, cause) in enumerate(faults.items()):
        Path(f"bad{number}.py").write_text(head + text)
        command("-c", tiny, f"plugins=bad{number}.py").assert_error(
            f"bad{number}.py, line 2", cause
        )
