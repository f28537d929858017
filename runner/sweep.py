"""`graphscribe sweep`: train and test a grid of settings and seeds, and compare them."""

import hashlib
import itertools
import json
import logging
import re
import statistics
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from easydict import EasyDict

from graphscribe.config.errors import Diverged, InputError
from graphscribe.config.loader import find_config, load_config, split_overrides
from graphscribe.config.model_keys import SAMPLING_KEYS
from graphscribe.runner import trained
from graphscribe.runner.registry import RUNNERS
from graphscribe.runner.run_folder import RunFolder, training_settings
from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.snapshot import load_snapshot
from graphscribe.utils.tables import aligned

log = logging.getLogger(__name__)

MAX_RUNS = 1000
Report = dict[str, Any]


def sweep(
    name: str, overrides: Sequence[str], varied: Sequence[str], seeds: Sequence[int]
) -> Report:
    """Each of `varied` is `KEY=A,B,C`. All settings are checked before the first run starts."""
    source, grid = find_config(name), _grid(varied, len(seeds) or 1)
    configs = [load_config(source, [*overrides, *setting], quiet=True) for setting in grid]
    first = configs[0]
    folder = Path(first.run_dir or Path(first.exp_dir) / f"sweep_{source.stem}")
    rows = []
    for setting, config in zip(grid, configs, strict=True):
        runs = []
        for seed in seeds or [config.seed]:
            run = folder / _name(setting, config) / f"seed_{seed}"
            words = [
                *overrides,
                *setting,
                f"seed={seed}",
                f"run_dir={run}",
                "train.auto_resume=true",
            ]
            runs.append({"seed": seed, "run_dir": str(run)} | _outcome(source, words))
        rows.append({"setting": split_overrides(setting), **_spread(runs), "runs": runs})
    report = {"folder": str(folder), "rows": rows}
    write_text(folder / "sweep.json", to_json(report, indent=1) + "\n")
    return report


def _grid(varied: Sequence[str], seeds: int) -> list[tuple[str, ...]]:
    axes, runs = {}, seeds
    for text in varied:
        key, _, listed = text.partition("=")
        values = [value.strip() for value in re.split(r",(?![^\[]*\])", listed)]  # Not within [..]
        if not key or not all(values) or len(set(values)) < len(values):
            raise InputError(f"--vary {text}: expected KEY=A,B,C, with values that differ")
        if key in axes or key in ("seed", "run_dir", "exp_dir"):
            cause = "is given twice" if key in axes else "cannot vary; seeds go in --seeds"
            raise InputError(f"--vary: {key} {cause}")
        axes[key], runs = [f"{key}={value}" for value in values], runs * len(values)
    if runs > MAX_RUNS:
        raise InputError(f"--vary and --seeds make {runs} runs; the limit is {MAX_RUNS}")
    return list(itertools.product(*axes.values()))


def _digest(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:8]


def _name(setting: Sequence[str], config: EasyDict) -> str:
    """Ends in a digest of all training settings, so that a changed config is trained again."""
    settings = training_settings(config) | {"seed": None, "runner": config.runner}
    varied = {key: value for key, value in split_overrides(setting).items() if key in settings}
    label = "_".join(f"{key.rpartition('.')[2]}-{value}" for key, value in varied.items())
    return f"{re.sub(r'[^A-Za-z0-9_.-]+', '', label)[:80] or 'run'}_{_digest(settings)}"


def _outcome(source: Path, words: Sequence[str]) -> Report:
    try:
        return {"scores": _scores(source, words)}
    except Diverged as error:  # One bad rate should not cost the rest of the sweep.
        log.warning("%s", error)
        return {"error": str(error)}


def _scores(source: Path, words: Sequence[str]) -> dict[str, float]:
    """Of one run. What has been done already is not done again."""
    config = load_config(source, words)
    folder, runner = RunFolder(Path(config.run_dir)), RUNNERS[config.runner]
    if not folder.marker().get("finished"):
        runner(config, source).train()
    sampling = [config.model[key] for key in SAMPLING_KEYS if key in config.model]
    asked = [config.test, *(sampling or [None]), folder.marker()["finished"]]
    path = folder.path / f"sweep_{_digest(asked)}.json"
    with suppress(OSError, ValueError):
        scores = json.loads(path.read_bytes())
        log.info("%s is finished: skipped", folder.path)
        return scores
    scores = runner.headline(runner.test(trained.locate(folder.path, str(source), words)))
    scores["minutes"] = load_snapshot(folder.snapshot("last"))["progress"]["seconds"] / 60
    write_text(path, to_json(scores))
    return scores


def _spread(runs: Sequence[Report]) -> Report:
    """Over the seeds. The standard deviation is the sample's, so one seed has none."""
    values: dict[str, list[float]] = {}
    for run in runs:
        for name, value in run.get("scores", {}).items():
            if value is not None:
                values.setdefault(name, []).append(value)
    return {
        "mean": {name: statistics.fmean(each) for name, each in values.items()},
        "std": {k: statistics.stdev(each) if len(each) > 1 else None for k, each in values.items()},
    }


def as_table(report: Report) -> str:
    """A block for each setting, because a generator has more scores than fit a line."""
    blocks = []
    for row in report["rows"]:
        title = " ".join(f"{key}={value}" for key, value in row["setting"].items()) or "as given"
        good = sum("scores" in run for run in row["runs"])
        diverged = f", {len(row['runs']) - good} diverged" if good < len(row["runs"]) else ""
        lines = [
            [
                f"  {name}",
                f"{mean:.4g}",
                "" if (std := row["std"][name]) is None else f"± {std:.2g}",
            ]
            for name, mean in row["mean"].items()
        ]
        blocks.append(f"{title} ({good} of {len(row['runs'])} seeds{diverged})\n{aligned(lines)}")
    return "\n".join([*blocks, f"the runs are in {report['folder']}"])
