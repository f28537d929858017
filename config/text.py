"""Reading a text file however it was saved."""

import codecs
import gzip
import zlib
from pathlib import Path

from graphscribe.config.errors import InputError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text with `\\n` line ends. It may be gzipped, and UTF-8, -16, -32 or cp1252."""
    return as_text(read_bytes(path, max_bytes))


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Unpacked, if the file is gzipped."""
    data = None
    try:
        with path.open("rb") as file:
            if path.stat().st_size <= max_bytes:
                zipped = file.peek(2)[:2] == b"\x1f\x8b"
                data = (gzip.GzipFile(fileobj=file) if zipped else file).read(max_bytes + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is damaged or cut off ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from None
    if data is None or len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes >> 20} MiB")
    return data


def as_text(data: bytes) -> str:
    text = _decode(data).removesuffix("\x1a")  # DOS tools end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if data[:4].count(0) == 2:  # UTF-16 without its mark
        return data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
