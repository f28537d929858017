"""Named ranges, which show in torch.profiler's traces and, on CUDA, in NVTX tools."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch

_NOTHING = nullcontext()


def named(name: str) -> AbstractContextManager[Any]:
    # Outside a profile, a range would cost time for nothing.
    marked = (
        torch.profiler.record_function(name) if torch.autograd._profiler_enabled() else _NOTHING
    )
    return _with_nvtx(name, marked) if torch.cuda.is_initialized() else marked


@contextmanager
def _with_nvtx(name: str, marked: AbstractContextManager[Any]) -> Iterator[None]:
    with marked, torch.cuda.nvtx.range(name):
        yield
