"""What torchrun says about this process."""

import os
from typing import NamedTuple


class Launch(NamedTuple):
    rank: int = 0
    size: int = 1
    local_rank: int = 0  # Among the processes of this machine


def launched() -> Launch:
    """A lone process, unless all of torchrun's variables are set."""
    values = [os.environ.get(name, "") for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")]
    if "MASTER_ADDR" in os.environ and all(value.isdecimal() for value in values):
        return Launch(*map(int, values))
    return Launch()
