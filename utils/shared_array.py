"""One array for several processes, however they are started."""

from collections.abc import Callable
from typing import Any

import numpy as np


class Shared:
    """An array that moves into shared memory when it is pickled for a worker that is not forked."""

    def __init__(self, array: np.ndarray, memory: Any = None) -> None:
        self.array, self._memory = array, memory

    def __reduce__(self) -> tuple[Callable, tuple]:
        import torch

        if not self.array.size:
            return Shared, (self.array,)
        if self._memory is None:
            self._memory = torch.from_numpy(self.array.view(np.uint8)).share_memory_()
            self.array = self._memory.numpy().view(self.array.dtype)
        return _attach, (self._memory, self.array.dtype)


def _attach(memory: Any, dtype: np.dtype) -> Shared:
    return Shared(memory.numpy().view(dtype), memory)
