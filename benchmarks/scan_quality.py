"""EdgeScan's scores against their targets, and GRAN's at equal minutes.

    python -m benchmarks.scan_quality [ROW ...] --benchmarks FOLDER --tu FOLDER

--benchmarks holds the published planar, sbm and tree splits, and --tu holds DD and FIRSTMM_DB. Each
training has one core. It resumes by row and seed from exp/benchmarks/quality. The exit status is 1
if a target is missed.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.jobs import Result, markdown, run_jobs
from graphscribe.config.loader import load_config
from graphscribe.dataset.random_families import RANDOM_FAMILIES
from graphscribe.dataset.splits import load_split
from graphscribe.runner import trained
from graphscribe.runner.registry import RUNNERS
from graphscribe.utils.metrics.descriptors import DESCRIPTORS, Described
from graphscribe.utils.metrics.figures import SHARES, Options, distance_figures, share_figures
from graphscribe.utils.metrics.validity import VALIDITY, Validity, is_sbm

FOLDER = Path("exp/benchmarks/quality")
SAMPLES = 1000


class Row(NamedTuple):
    recipe: str
    split: str
    drawn: int  # The paper's samples. Each MMD is a mean over draws of so many,
    pool: int  # from this many.
    published: tuple[float, ...]  # The best, or GRAN's on its own benchmarks
    share: str  # The share that has a target,
    least: float | None  # and that target. None: three points under the true generator's.


ROWS = {
    "planar": Row("scan_planar", "given", 40, 1000, (5e-4, 0.043, 6e-4, 0.0072), "vun", 0.995),
    "sbm": Row("scan_sbm", "given", 40, 1000, (6e-4, 0.049, 0.042, 0.0045), "vun", None),
    "tree": Row("scan_tree", "given", 40, 1000, (1e-4, 0, 0, 0.011), "vun", 1),
    "grid": Row("scan_grid", "ordered", 20, 500, (8.23e-4, 3.79e-3, 1.59e-3, 0.0162), "valid", 1),
    "lobster": Row("scan_lobster", "ordered", 100, 1000, (0.038, 0, 1e-3, 0.027), "valid", 0.995),
    "DD": Row("scan_DD", "ordered", 184, 1000, (1.98e-3, 0.0486, 0.13, 5.13e-3), "novel", 1),
    "DB": Row("scan_DB", "ordered", 9, 27, (0.0175, 0.51, 0.21, 7.45e-3), "novel", 1),
}
# gran_lobster's network, with the window that each set needs
GRAN = ["train.max_epoch=null", "train.lr_schedule=cosine"]
GRAN_WINDOWS = {"planar": 24, "sbm": 96, "tree": 24}


def scored(
    folder: Path,
    name: str,
    split: str,
    who: str,
    data: str,
    *more: str,
    recipe: str | None = None,
    count: int = SAMPLES,
) -> Result:
    """`who` is a seed, "gran", or "train" for the training graphs themselves."""
    row = ROWS[name]
    words = [f"dataset.split={split}", f"run_dir={folder}", "train.auto_resume=true", *more]
    words += [f"dataset.data_path={data}", "train.num_samples=0", "device=cpu"]
    if who == "gran":
        words += [*GRAN, f"dataset.name={name}", f"model.context_window={GRAN_WINDOWS[name]}"]
    words += [f"seed={who}"] * who.isdecimal()
    recipe = recipe or ("gran_lobster" if who == "gran" else row.recipe)
    config = load_config(recipe, words)
    parts = load_split(config.dataset)
    test, train = Described("test", parts.test), Described("train", parts.train)
    if who == "train":
        return distance_figures(train, test, row.drawn, Options())

    trial = load_config(recipe, [*words, "run_dir=null", "train.auto_resume=false"])
    trial.train.max_steps = 1
    runner = RUNNERS[config.runner](trial)
    runner.loop([])
    runner.validate()  # Now no compiling counts in the minutes.
    runner = RUNNERS[config.runner](config)
    model = trained.load_generator(trained.locate(runner.train().path, None, []))
    samples = list(trained.sample(model, count, 0, config.test.batch_size))
    validity = Validity.of(name if name in VALIDITY else None)
    figures = share_figures(Described("samples", samples), train.known, validity)
    pool = Described("samples", samples[: row.pool])
    figures |= distance_figures(pool, test, row.drawn, Options(context=False))
    values = {key: figure["value"] for key, figure in figures.items()}
    return values | {"minutes": runner.state.seconds / 60, **model.sampling_settings()}


def data_path(name: str, split: str, args: Namespace) -> str:
    if split == "given":
        return str(args.benchmarks / name)
    return str(args.tu) if name in ("DD", "DB") else "data"


def cells(results: list[Result]) -> tuple[Result, list[str]]:
    means = {key: float(np.mean([each[key] for each in results])) for key in results[0]}
    shares = [f"{100 * means[key]:.1f}" if key in means else "" for key in SHARES]
    return means, [f"{means['minutes']:.2g}", *(short(means[key]) for key in DESCRIPTORS), *shares]


def short(value: float) -> str:
    return "0" if abs(value) < 1e-9 else f"{value:.1e}".replace("e-0", "e-")


def misses(name: str, means: Result, real: Result) -> list[str]:
    row, missed = ROWS[name], []
    for key, published in zip(DESCRIPTORS, row.published, strict=True):
        level = max(published, real[key]["value"]) + 2 * real[key]["spread"]
        if means[key] > (limit := published if row.share == "novel" else level) + 1e-9:
            missed.append(f"{name} {key} {means[key]:.2e} (at most {limit:.2e})")
    least = row.least
    if least is None:
        true = float(np.mean([is_sbm(graph) for graph in RANDOM_FAMILIES["sbm"].graphs(SAMPLES)]))
        print(f"{true:.1%} of {SAMPLES} graphs from the true SBM generator are valid")
        least = true - 0.03
    return missed + [f"{name} {row.share} {means[row.share]:.4f}"] * (means[row.share] < least)


def main() -> int:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("rows", nargs="*")
    parser.add_argument("--benchmarks", type=Path, default=Path("data"))
    parser.add_argument("--tu", type=Path, default=Path("data"))
    args = parser.parse_args()
    if set(args.rows) - set(ROWS):
        parser.error(f"the rows are {', '.join(ROWS)}")

    def job(name: str, split: str, who: str) -> tuple:
        return name, split, who, data_path(name, split, args)

    groups = {}  # A name and a split -> the job of the training graphs, and then the seeds'
    for name in args.rows or ROWS:
        split = ROWS[name].split
        groups[name, split] = [job(name, split, who) for who in ("train", "1", "2", "3")]
        if split == "ordered":
            groups[name, "shuffled"] = [job(name, "shuffled", who) for who in ("train", "1")]
    results = run_jobs(scored, [each for jobs in groups.values() for each in jobs], FOLDER)

    table = [["Data", "Samples of", "Minutes", *map(str.title, DESCRIPTORS)]]
    table[0] += ["Valid", "Unique", "Novel", "V.U.N."]
    missed, rivals = [], {}
    for (name, split), jobs in groups.items():
        real, (means, shown) = results[jobs[0]], cells([results[each] for each in jobs[1:]])
        spreads = [f"{short(real[k]['value'])} ± {short(real[k]['spread'])}" for k in DESCRIPTORS]
        table.append([f"{name}, {split}", "EdgeScan", *shown])
        table.append(["", "training graphs", "", *spreads, *[""] * len(SHARES)])
        missed += misses(name, means, real) if split == ROWS[name].split else []
        if name in GRAN_WINDOWS:
            rivals[name] = (*job(name, split, "gran"), f"train.max_minutes={means['minutes']:.2f}")
    results = run_jobs(scored, list(rivals.values()), FOLDER)
    table += [[f"{name}, given", "GRAN", *cells([results[j]])[1]] for name, j in rivals.items()]
    print(markdown(table))
    print(f"targets missed: {'; '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
