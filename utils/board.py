"""tensorboardX's writer without its background thread.

That thread dies in silence on a full disk, after which the training would wait for it for ever.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboardX import FileWriter, SummaryWriter
from tensorboardX.event_file_writer import EventsWriter
from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary


class _Events(EventsWriter):
    def add_event(self, event: Event) -> None:
        self.write_event(event)


class _File(FileWriter):
    def __init__(self, folder: Path) -> None:
        self.event_writer = _Events(str(folder / "events"))
        self._default_metadata: dict[str, Any] = {}


class Board(SummaryWriter):
    def __init__(self, folder: Path, updates: int) -> None:
        """TensorBoard hides what earlier files hold beyond `updates`."""
        self.file = _File(folder)
        super().__init__(str(folder))
        if updates:
            self.file.add_event(Event(session_log=SessionLog(status=SessionLog.START)), updates + 1)

    def _get_file_writer(self) -> FileWriter:
        self.all_writers = {self.logdir: self.file}
        return self.file

    def add_values(self, values: Mapping[str, float], step: int) -> None:
        """Many scalars in one event, which is several times quicker than `add_scalar` for each."""
        summary = Summary()
        for tag, value in values.items():
            summary.value.add(tag=tag, simple_value=value)
        self.file.add_summary(summary, step)
