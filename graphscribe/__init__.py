"""Learn from example graphs and generate new ones, node by node."""

from pathlib import Path

__version__ = "0.1.0"

# The subpackages are top-level folders of the repository, linked into this one. A checkout
# without symlinks (Windows, by default) has plain files in their place.
_here = Path(__file__).parent
if not (_here / "runner").is_dir():
    __path__.append(str(_here.parent))
