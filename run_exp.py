"""Train with `python run_exp.py -c config/gran_grid.yaml`; add `--test` to score samples."""

from graphscribe.runner.cli import run_exp

if __name__ == "__main__":
    raise SystemExit(run_exp())
