"""Train and test the laptop recipes, and print a row of scores for each.

    python -m benchmarks.quality gran_grid gran_DD [KEY=VALUE ...]

Times are of whole commands, so use a quiet machine. The exit status is 1 if a target is missed.
"""

import json
import subprocess
import sys
import time
from typing import Any

Report = dict[str, Any]

# The paper's grid scores, as thresholds: its split is not ours.
GRID_MMD = {"degree": 8.2e-4, "clustering": 3.8e-3, "orbit": 1.6e-3, "spectral": 1.6e-2}
# GraphRNN's, which the transformer is held to
TRANSFORMER_MMD = {"degree": 1.12e-2, "orbit": 1.03e-3}


def run(*words: str) -> tuple[float, Report]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "graphscribe", *words, "--json", "-l", "WARNING"]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return (time.perf_counter() - started) / 60, json.loads(output)


def row(name: str, minutes: str, report: Report) -> str:
    mmds = [f"{value:.1e}" for value in report["mmd"].values()]
    shares = ["" if report[k] is None else f"{report[k]:.0%}" for k in ("valid", "unique", "novel")]
    return f"| {' | '.join([name, minutes, str(report['num_samples']), *mmds, *shares])} |"


def meets_targets(recipe: str, overrides: list[str]) -> bool:
    training, trained = run("train", "-c", recipe, *overrides)
    testing, report = run("test", trained["run_dir"])
    _, baseline = run("test", trained["run_dir"], "test.is_test_ER=true", "test.is_vis=false")
    print(row(f"`{recipe}`", f"{training:.1f} + {testing:.1f}", report))
    print(row("Erdős-Rényi", "", baseline), flush=True)
    mmd = report["mmd"]
    if recipe == "gran_grid":
        return training <= 10 and report["valid"] >= 0.8 and all(mmd[k] <= GRID_MMD[k] for k in mmd)
    if recipe == "transformer_grid":
        close = all(mmd[name] < limit for name, limit in TRANSFORMER_MMD.items())
        return training <= 10 and report["valid"] >= 0.5 and close
    if recipe == "gran_DD":
        return training + testing <= 20 and all(mmd[k] < baseline["mmd"][k] for k in mmd)
    return True


def main() -> int:
    overrides = [word for word in sys.argv[1:] if "=" in word]
    recipes = [word for word in sys.argv[1:] if "=" not in word]
    if not recipes or any(recipe.startswith("-") for recipe in recipes):
        sys.exit(__doc__)
    missed = [recipe for recipe in recipes if not meets_targets(recipe, overrides)]
    print(f"targets missed: {', '.join(missed) or 'none'}")
    return bool(missed)


if __name__ == "__main__":
    raise SystemExit(main())
