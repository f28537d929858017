"""Figures from papers, copied and not reproduced. The MMDs are in GRAN's protocol."""

from typing import NamedTuple


class Published(NamedTuple):
    model: str
    mmds: tuple[float, float, float, float]  # Degree, clustering, orbit, spectral
    vun: float | None = None  # Percent
    gpu_hours: float | None = None  # Of training, on an A100


PAPERS = {
    "GraphRNN": "You et al., 2018",
    "GRAN": "Liao et al., 2019",
    "BiGG": "Dai et al., 2020",
    "DiGress": "Vignac et al., 2023",
    "Local expansion": "Bergmeister et al., 2024",
    "DeFoG": "Qin et al., 2024",
}

PUBLISHED = {
    "planar": [
        Published("GRAN", (7e-4, 0.043, 9e-4, 0.0075), 0),
        Published("BiGG", (7e-4, 0.057, 0.037, 0.011), 5),
        Published("DiGress", (7e-4, 0.078, 0.0079, 0.0098), 77.5),
        Published("Local expansion", (5e-4, 0.063, 0.0017, 0.0075), 95),
        Published("DeFoG", (5e-4, 0.050, 6e-4, 0.0072), 99.5, 29),
    ],
    "sbm": [
        Published("GRAN", (0.011, 0.055, 0.054, 0.0054), 25),
        Published("BiGG", (0.0012, 0.060, 0.067, 0.0059), 10),
        Published("DiGress", (0.0018, 0.049, 0.042, 0.0045), 60),
        Published("Local expansion", (0.012, 0.052, 0.067, 0.0067), 45),
        Published("DeFoG", (6e-4, 0.052, 0.056, 0.0054), 90, 75),
    ],
    "tree": [
        Published("GRAN", (0.19, 0.008, 0.02, 0.28), 0),
        Published("BiGG", (0.0014, 0, 0, 0.012), 75),
        Published("DiGress", (2e-4, 0, 0, 0.011), 90),
        Published("Local expansion", (1e-4, 0, 0, 0.012), 100),
        Published("DeFoG", (2e-4, 0, 0, 0.011), 96.5, 8),
    ],
    "grid": [
        Published("GraphRNN", (1.12e-2, 7.73e-5, 1.03e-3, 1.18e-2)),
        Published("GRAN", (8.23e-4, 3.79e-3, 1.59e-3, 1.62e-2)),
    ],
    "lobster": [Published("GRAN", (0.038, 0, 1e-3, 0.027))],
    "DD": [Published("GRAN", (1.98e-3, 0.0486, 0.13, 5.13e-3))],
    "DB": [Published("GRAN", (0.0175, 0.51, 0.21, 7.45e-3))],
}
