"""Let a training finish its step and save before it obeys Ctrl-C or SIGTERM."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from graphscribe.config.launch import launched


@contextmanager
def deferred_signals(notify: Callable[[int], None]) -> Iterator[None]:
    """The first signal only calls `notify`. A second one acts as usual.

    Not so under torchrun, which passes on a signal that a job scheduler has sent to all already.
    """
    before: dict[int, Any] = {}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def handle(number: int, frame: Any) -> None:
        if launched().size == 1:
            restore()
        notify(number)

    if threading.current_thread() is threading.main_thread():
        before.update({n: signal.signal(n, handle) for n in (signal.SIGINT, signal.SIGTERM)})
    try:
        yield
    finally:
        restore()


class Interrupted(Exception):
    def __init__(self, number: int, message: str) -> None:
        super().__init__(message)
        self.number = number
