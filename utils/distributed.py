"""The processes that torchrun started. For a lone process, every exchange is with itself."""

import atexit
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import distributed

from graphscribe.config.errors import InputError
from graphscribe.config.launch import launched

Value = TypeVar("Value")


class World:
    """All processes must make the same exchanges, in the same order."""

    def __init__(self) -> None:
        self.rank, self.size, _ = launched()
        self.first = self.rank == 0  # The one that writes
        if self.size > 1 and not distributed.is_initialized():
            gpus = torch.cuda.is_available() and distributed.is_nccl_available()
            distributed.init_process_group("cpu:gloo,cuda:nccl" if gpus else "gloo")
            atexit.register(distributed.destroy_process_group)

    def gather(self, value: Value) -> list[Value]:
        """Every process's value, by rank."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def from_first(self, work: Callable[[], Value]) -> Value:
        """The first process does the work, and all get its result or its complaint.

        The others may be on machines that cannot see the run folder.
        """
        if self.size == 1:
            return work()
        outcome: list[Any] = [None, None]
        if self.first:
            try:
                outcome[0] = work()
            except (InputError, OSError) as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome)
        if outcome[1] is not None:
            raise outcome[1]
        return outcome[0]
