"""Named ranges, which show in torch.profiler's traces and, on CUDA, in NVTX tools."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch


@contextmanager
def named(name: str) -> Iterator[None]:
    with ExitStack() as stack:
        if torch.autograd._profiler_enabled():  # Otherwise a range would cost time for nothing.
            stack.enter_context(torch.profiler.record_function(name))
        if torch.cuda.is_initialized():
            stack.enter_context(torch.cuda.nvtx.range(name))
        yield
