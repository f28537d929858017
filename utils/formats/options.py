"""What a user can say about how to read a file."""

from collections.abc import Mapping
from typing import Any, NamedTuple

NO_LABEL = "none"  # In place of an attribute's name: read no such labels.


class ReadOptions(NamedTuple):
    """Each is also a key of the config's `dataset`. None leaves it to the file."""

    format: str | None = None
    node_label: str | None = None
    edge_label: str | None = None
    graph_label: str | None = None
    directed: bool | None = None

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "ReadOptions":
        return cls(*map(settings.get, cls._fields))
