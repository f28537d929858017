"""Logging for the command line: to standard error, and to the run folder once there is one."""

import itertools
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

_package = logging.getLogger("graphscribe")


class _Console(logging.Handler):
    def __init__(self, level: str) -> None:
        super().__init__()
        self.shown = logging.getLevelNamesMapping()[level]
        self.early: list[logging.LogRecord] = []  # What a log file opened later has missed

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.early) < 100:
            self.early.append(record)
        if record.levelno < self.shown:
            return
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + self.format(record), file=sys.stderr)  # Keeps a progress bar whole


class _File(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported once, by the next record or snapshot that cannot be written."""
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)


@contextmanager
def _handling(handler: logging.Handler) -> Iterator[None]:
    _package.addHandler(handler)
    try:
        yield
    finally:
        _package.removeHandler(handler)
        with suppress(OSError):
            handler.close()


@contextmanager
def log_to_console(level: str) -> Iterator[None]:
    before = _package.level
    _package.setLevel("DEBUG" if level == "DEBUG" else "INFO")  # The file gets INFO regardless.
    try:
        with _handling(_Console(level)):
            yield
    finally:
        _package.setLevel(before)


@contextmanager
def log_to_folder(folder: Path) -> Iterator[None]:
    handler = _File(folder / f"log_exp_{os.getpid()}.txt", encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    missed = [console.early for console in _package.handlers if isinstance(console, _Console)]
    for record in itertools.chain(*missed):
        handler.handle(record)
    try:
        with _handling(handler):
            yield
    finally:
        for records in missed:  # They belong to this folder, and not to the next one.
            records.clear()
