"""Work that releases the GIL, spread over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """Those that this process may use, or OMP_NUM_THREADS if that is fewer."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(usable or 1, int(asked) if asked.isdecimal() else 2**16))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def threaded_map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """In order. BLAS keeps to one thread meanwhile, because its pool would fight this one."""
    if len(items) < 2 or cores() == 1:
        return list(map(work, items))
    pool = ThreadPoolExecutor(cores())
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)  # So that an error or Ctrl-C does not wait for the rest
