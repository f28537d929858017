"""Rerun the results table, and write it and its plot into the docs.

    python -m benchmarks.results [RECIPE ...] [--seeds 1 2 3] --benchmarks FOLDER --tu FOLDER

--benchmarks holds the published planar, sbm and tree splits, and --tu holds DD and FIRSTMM_DB. Each
training has one core. Finished rows go to --kept, and only --again runs those anew. A stopped
training resumes from exp/benchmarks/results. `--seeds` with no seed only writes the docs.
"""

import hashlib
import json
import platform
import re
import subprocess
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from benchmarks.jobs import Result, run_jobs
from benchmarks.results_page import MODELS, REAL, write_page
from benchmarks.scan_quality import ROWS, data_path, scored
from graphscribe.config.errors import InputError
from graphscribe.config.loader import load_config
from graphscribe.dataset.splits import load_split
from graphscribe.utils.files import to_json, write_text

ROOT = Path(__file__).resolve().parent.parent
FOLDER = Path("exp/benchmarks/results")
SOURCE = ("config", "dataset", "model", "runner", "utils")
PACKAGES = ("torch", "numpy", "numba", "scipy", "networkx")
RECIPES = [
    recipe
    for recipe in (f"{model}_{name}" for model in MODELS for name in ROWS)
    if (ROOT / "config" / f"{recipe}.yaml").exists()
]


def measure(folder: Path, model: str, name: str, seed: int | None, data: str) -> Result:
    row = ROWS[name]
    if model == REAL:
        figures = scored(folder, name, row.split, "train", data)
        return {key: figure["value"] for key, figure in figures.items()}
    recipe = f"{model}_{name}"
    return scored(folder, name, row.split, str(seed), data, recipe=recipe, count=row.pool)


def commit() -> str:
    """If the source has changed since, with a hash of the changes."""

    def git(*words: str) -> bytes:
        return subprocess.run(["git", *words], cwd=ROOT, capture_output=True, check=True).stdout

    try:
        head, changes = git("rev-parse", "--short", "HEAD"), git("diff", "HEAD", "--", *SOURCE)
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
    return head.decode().strip() + f"+{hashlib.sha256(changes).hexdigest()[:6]}" * bool(changes)


def circumstances() -> Result:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())[0]
    versions = {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    hardware = f"one core of {processor}, {platform.system()}"
    return {"commit": commit(), "hardware": hardware, "versions": versions}


def why_absent(name: str, data: str) -> str | None:
    words = [f"dataset.split={ROWS[name].split}", f"dataset.data_path={data}"]
    try:
        load_split(load_config(ROWS[name].recipe, words).dataset)
    except InputError as error:
        return str(error)
    return None


def jobs_for(args: Namespace, done: set[tuple]) -> list[tuple]:
    """For each data set, its training graphs' own scores come first."""
    jobs, chosen = [], args.recipes or RECIPES
    for name, row in ROWS.items():
        models = [model for model in MODELS if f"{model}_{name}" in chosen]
        runs = [(model, name, seed) for seed in dict.fromkeys(args.seeds) for model in models]
        wanted = [job for job in [(REAL, name, None), *runs] if runs and job not in done]
        data = data_path(name, row.split, args)
        if wanted and (reason := why_absent(name, data)):
            print(f"skipping {name}: {reason}")
        else:
            jobs += [(*job, data) for job in wanted]
    return jobs


def main() -> int:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("recipes", nargs="*")
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3])
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--benchmarks", type=Path, default=Path("data"))
    parser.add_argument("--tu", type=Path, default=Path("data"))
    parser.add_argument("--kept", type=Path, default=ROOT / "benchmarks/results.json")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/results.md")
    args = parser.parse_args()
    if set(args.recipes) - set(RECIPES):
        parser.error(f"the recipes are {', '.join(RECIPES)}")
    if min(args.seeds, default=0) < 0:
        parser.error("a seed cannot be negative")

    saved = json.loads(args.kept.read_bytes()) if args.kept.exists() else []
    rows, now = {(row["model"], row["data"], row["seed"]): row for row in saved}, circumstances()

    def keep(job: tuple, figures: Result) -> None:
        model, name, seed, _ = job
        about = {"model": model, "data": name, "seed": seed, "split": ROWS[name].split}
        rows[model, name, seed] = about | {"figures": figures} | now
        lines = (to_json(rows[key]) for key in sorted(rows, key=str))
        write_text(args.kept, "[\n" + ",\n".join(lines) + "\n]\n")

    # By commit, so that no row mixes the work of two
    run_jobs(measure, jobs_for(args, set(() if args.again else rows)), FOLDER / now["commit"], keep)
    if not rows:
        parser.error(f"{args.kept} holds no rows yet")
    try:
        write_page(args.page, list(rows.values()))
    except InputError as error:
        parser.error(f"{error}. The rows are in {args.kept}")
    print(f"wrote {len(rows)} rows to {args.page}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
