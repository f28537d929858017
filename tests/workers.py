"""How `pytest -n 2` shares out the tests.

Compiling is much of a first run, so the tests go in two lanes that need different kernels.
"""

import os
import re
from pathlib import Path

from xdist.scheduler import LoadScopeScheduling

# By test id: all that runs EdgeScan, and enough that needs no other model to balance the lanes
FIRST_LANE = re.compile(
    r"scan|tests/(api|dataset)/|test_(reading|writing|distances|isomorphism|misfit|network)\.py",
    re.IGNORECASE,
)


def isolate(specs, root):
    """One thread each, and a numba cache each, because two writers can corrupt its index."""
    caches = Path(os.environ.get("NUMBA_CACHE_DIR") or root / ".numba_cache").resolve()
    for spec in specs:
        spec.env.update(NUMBA_CACHE_DIR=str(caches / spec.id), OMP_NUM_THREADS="1")


class Lanes(LoadScopeScheduling):
    def __init__(self, config, log):
        config.option.loadscopereorder = False  # Or the lanes would swap as their sizes cross
        super().__init__(config, log)

    @property
    def nodes(self):
        """By name and not by who started first, so that a lane finds its cache again."""
        return sorted(super().nodes, key=lambda node: node.gateway.id)

    def _split_scope(self, nodeid):
        return "first" if FIRST_LANE.search(nodeid) else "second"
