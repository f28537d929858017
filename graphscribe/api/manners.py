"""Leave the caller's process as it was found: its output, generators and threads."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from graphscribe.config.errors import InputError
from graphscribe.utils.logs import log_to_console

_FLAG = re.compile(r"--[\w-]+ (?:'[^']*' |\S+ )??\(dataset\.(\w+)=('[^']*'|[^)]*)\)")
_torch_turn = threading.RLock()  # torch's generator and default type are the whole process's.


@contextmanager
def quiet(verbose: bool = False) -> Iterator[None]:
    """The log reaches only the caller's own handlers, or if `verbose` also standard error.

    Errors name Python's arguments, where they named the command line's flags.
    """
    package, handler = logging.getLogger("graphscribe"), logging.NullHandler()
    with ExitStack() as stack:
        package.addHandler(handler)  # With none at all, logging prints warnings by itself.
        stack.callback(package.removeHandler, handler)
        if verbose:
            stack.enter_context(log_to_console("INFO"))
        try:
            yield
        except InputError as error:
            error.args = (_FLAG.sub(_as_argument, str(error).removeprefix("command line: ")),)
            raise


def _as_argument(flag: re.Match[str]) -> str:
    key, value = flag.groups()
    given = value == "true" if key == "directed" else value.strip("'")
    return f"{key}={given!r}"


@contextmanager
def borrowing_torch() -> Iterator[None]:
    """One thread at a time, with torch's defaults. Then the caller's state comes back."""
    import numba
    import torch

    with _torch_turn, ExitStack() as stack:
        stack.enter_context(torch.random.fork_rng(range(torch.cuda.device_count())))
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        threads = torch.get_num_threads()
        stack.callback(numba.set_num_threads, numba.get_num_threads())
        if torch.get_num_threads() != threads:  # Starting numba's pool resets OpenMP's count.
            torch.set_num_threads(threads)
        yield
