"""Run jobs side by side, one core each, and keep each result so that a benchmark can resume."""

import json
import logging
import multiprocessing
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from graphscribe.utils.files import to_json, write_text
from graphscribe.utils.threads import cores

Result = dict[str, Any]


def run_jobs(
    work: Callable[..., Result],
    jobs: Sequence[tuple],
    folder: Path,
    keep: Callable[[tuple, Result], None] = lambda job, result: None,
) -> dict[tuple, Result]:
    """`work(own_folder, *job)` for each job whose folder holds no result yet.

    `keep` gets the results as they come, in order.
    """
    workers, before = cores(), os.environ.get("OMP_NUM_THREADS")
    os.environ["OMP_NUM_THREADS"] = "1"  # The workers inherit it.
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            results = {}
            for job, result in zip(jobs, pool.map(partial(_run, work, folder), jobs), strict=True):
                results[job] = result
                keep(job, result)
            return results
    finally:
        os.environ["OMP_NUM_THREADS"] = before or str(workers)


def _run(work: Callable[..., Result], parent: Path, job: tuple) -> Result:
    folder = parent / re.sub(r"[^\w.=-]+", "_", " ".join(map(str, job)))
    path = folder / "result.json"
    if not path.exists():
        logging.disable(logging.WARNING)
        write_text(path, to_json(work(folder, *job)))
        print("done:", *job, flush=True)
    return json.loads(path.read_bytes())


def markdown(rows: Sequence[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])
