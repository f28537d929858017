"""Past these, a reader refuses a file. docs/data.md states them."""

MAX_FILE_BYTES = 1 << 30  # After decompression
