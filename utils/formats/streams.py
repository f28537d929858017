"""A file to write graphs to."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from graphscribe.utils.files import replacing


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """It replaces `path` only once it is whole, and is gzipped if the name says so."""
    with replacing(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped:
            yield cast(IO[bytes], zipped)
