"""EdgeScan with no settings, on each family of the zoo: `graphscribe train FILE` for 2 minutes.

    python -m benchmarks.scan_zoo [FAMILY ...]

Each training has one core and 200 graphs. It resumes by family from exp/benchmarks/zoo. The exit
status is 1 if a target is missed.
"""

import statistics
import sys
from pathlib import Path

from benchmarks.jobs import Result, markdown, run_jobs
from benchmarks.zoo_families import ZOO
from graphscribe.config.loader import make_config
from graphscribe.runner import trained
from graphscribe.runner.scan_runner import ScanRunner
from graphscribe.utils.formats.graph6 import write_graph6
from graphscribe.utils.isomorphism import GraphSet
from graphscribe.utils.metrics.descriptors import Described
from graphscribe.utils.metrics.figures import share_figures
from graphscribe.utils.metrics.validity import Validity

GRAPHS, SAMPLES, MINUTES = 200, 1000, 2


def scored(folder: Path, name: str) -> Result:
    family, data = ZOO[name], folder / f"{name}.g6"
    write_graph6(data, family.graphs(GRAPHS))
    words = ["model.name=EdgeScan", f"dataset.name={data.name}", f"dataset.data_path={data}"]
    words += [f"run_dir={folder / 'run'}", "train.auto_resume=true", f"train.max_minutes={MINUTES}"]
    runner = ScanRunner(make_config({}, [*words, "device=cpu"]))
    model = trained.load_generator(trained.locate(runner.train().path, None, []))
    known, validity = GraphSet(runner.split.train), Validity(name, family.valid)
    sets = {
        "samples": list(trained.sample(model, SAMPLES, 0, SAMPLES)),
        "fresh": family.graphs(SAMPLES, seed=1),
    }
    shares = {key: share_figures(Described(key, sets[key]), known, validity) for key in sets}
    chosen = runner.config.dataset.node_order + ", closing" * runner.config.model.closing
    return shares | {"chosen": chosen, "notes": runner.notes, **model.sampling_settings()}


def main(names: list[str]) -> int:
    if set(names) - set(ZOO):
        sys.exit(f"{__doc__}\nThe families are {', '.join(ZOO)}.")
    results = run_jobs(scored, [(name,) for name in names or ZOO], Path("exp/benchmarks/zoo"))
    table = [["Family", "Chosen", "Valid", "Unique (true generator)", "Novel (true generator)"]]
    for (name,), result in results.items():
        ours, true = (
            {key: f"{100 * figure['value']:.1f}" for key, figure in result[side].items()}
            for side in ("samples", "fresh")
        )
        pairs = [f"{ours[key]} ({true[key]})" for key in ("unique", "novel")]
        table.append([name, result["chosen"], ours["valid"], *pairs])
    valid = [result["samples"]["valid"]["value"] for result in results.values()]
    print(markdown(table))
    print(f"valid: median {statistics.median(valid):.1%}, least {min(valid):.1%}")
    return statistics.median(valid) < 0.95 or min(valid) < 0.7


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1:]))
