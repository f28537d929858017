"""Past these, a reader refuses a file. docs/formats.md states them."""

from graphscribe.config.errors import InputError

MAX_FILE_BYTES = 1 << 30  # After decompression
MAX_NODES = 10_000_000  # In one graph
MAX_LONE_NODES = 20_000_000  # In a data set: they cost memory, yet take no room in some files.
MAX_EDGES = 500_000_000  # In a data set
MAX_NESTING = 100
MAX_LABEL_LENGTH = 256  # An array of text gives every label the room of the longest.
MAX_SMILES_LENGTH = 5_000
MAX_MATRIX_NODES = 20_000  # For writing a dense matrix
MAX_DOT_BYTES = 2 << 20  # pydot is slow,
MAX_DOT_NESTING = 6  # and more so with every level of braces.


def check_nodes(count: int, source: object) -> int:
    if count > MAX_NODES:
        raise InputError(f"{source}: {count:,} nodes are more than the limit of {MAX_NODES:,}")
    return count
