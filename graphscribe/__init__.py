"""Learn from example graphs and generate new ones, node by node.

graphs = graphscribe.read("mine.csv")
model = graphscribe.train(graphs, minutes=5)
graphscribe.write("new.csv", model.sample(100))
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Model",
    "Picture",
    "Report",
    "Samples",
    "draw",
    "evaluate",
    "load",
    "read",
    "train",
    "write",
]

# The subpackages are top-level folders of the repository, linked into this one. A checkout
# without symlinks (Windows, by default) has plain files in their place.
_here = Path(__file__).parent
if not (_here / "runner").is_dir():
    __path__.append(str(_here.parent))

if TYPE_CHECKING:
    from graphscribe.api.drawing import Picture, draw
    from graphscribe.api.evaluating import Report, evaluate
    from graphscribe.api.files import read, write
    from graphscribe.api.model import Model, Samples, load
    from graphscribe.api.training import train
    from graphscribe.config.errors import InputError
else:
    _HOMES = {
        "api.drawing": ("Picture", "draw"),
        "api.evaluating": ("Report", "evaluate"),
        "api.files": ("read", "write"),
        "api.model": ("Model", "Samples", "load"),
        "api.training": ("train",),
        "config.errors": ("InputError",),
    }

    def __getattr__(name: str) -> object:
        """On first use, because torch takes seconds to import."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
