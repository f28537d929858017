"""Between torch tensors and the kernels' arrays."""

import numba
import numpy as np
import torch
from torch import Tensor

TILE = 96  # Rows that a kernel works on at a time, so that its temporaries stay in cache.


def compiled_for(tensor: Tensor) -> bool:
    """Whether the kernels apply. Other devices and precisions run the same sums in torch."""
    return tensor.is_cpu and tensor.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")


def array(tensor: Tensor) -> np.ndarray:
    values = tensor.numpy(force=True)
    return values if values.flags.c_contiguous else values.copy()


def transposed(matrix: Tensor) -> np.ndarray:
    return matrix.numpy(force=True).T.copy()


def threads() -> int:
    """Give numba as many threads as torch uses, and return that number."""
    wanted = torch.get_num_threads()
    count = min(wanted, numba.config.NUMBA_NUM_THREADS)
    numba.set_num_threads(count)
    if torch.get_num_threads() != wanted:  # Starting numba's pool resets OpenMP's thread count.
        torch.set_num_threads(wanted)
    return count


def shares(rows: int) -> np.ndarray:
    """Bounds that cut `rows` into one even share per thread."""
    count = threads()
    return np.array([part * rows // count for part in range(count + 1)])


def per_thread(bounds: np.ndarray, *shape: int) -> np.ndarray:
    """Zeros for each share to add its part of a gradient to."""
    return np.zeros((len(bounds) - 1, *shape), np.float32)


def total(parts: np.ndarray) -> Tensor:
    """Add up what `per_thread` collected, in a fixed order."""
    return torch.from_numpy(parts[0] if len(parts) == 1 else parts.sum(0))
