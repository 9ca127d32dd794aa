"""An MCAP file that is complete after every commit, and the rescue of one that is not."""

import io
import os
import struct
from contextlib import suppress
from pathlib import Path

from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader
from mcap.writer import Writer
from zstandard import ZstdError


class _Pending(io.BytesIO):
    """The bytes that belong at `offset` of the file and onwards."""

    offset = 0

    def tell(self) -> int:
        return self.offset + super().tell()

    def take(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


class McapFile:
    """Add to `writer`, then `commit` what `seal` returns, on another thread if need be.

    Readers need the index at a file's end, so each commit writes one, over that of the last.
    """

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        self._pending = _Pending()
        self._end, self._index = 0, b""
        self.writer = Writer(self._pending, use_summary_offsets=False)
        self.writer.start("ros2")

    def seal(self) -> tuple[bytes, bytes]:
        """Return the records added since the last call, and the index of the whole file."""
        self.writer.flush()  # type: ignore[no-untyped-call]
        records = self._pending.take()
        self._pending.offset += len(records)
        self.writer.finish()  # type: ignore[no-untyped-call]
        return records, self._pending.take()

    def commit(self, records: bytes, index: bytes) -> None:
        """Extend the file. If the disk refuses, the file stays as the last commit left it."""
        try:
            self._write(records + index)
        except OSError:
            os.ftruncate(self._descriptor, self._end + len(self._index))
            self._write(self._index)
            raise
        self._end, self._index = self._end + len(records), index
        os.fsync(self._descriptor)

    def close(self) -> None:
        os.close(self._descriptor)

    def _write(self, data: bytes) -> None:
        os.lseek(self._descriptor, self._end, os.SEEK_SET)
        left = memoryview(data)
        while left:
            left = left[os.write(self._descriptor, left) :]


def rescue(source: Path, copy: Path) -> None:
    """Write an indexed `copy` of all that precedes the first damage in `source`."""
    channels: dict[int, int] = {}
    with source.open("rb") as damaged, copy.open("wb") as output:
        writer = Writer(output)
        writer.start("ros2")
        messages = NonSeekingReader(damaged, validate_crcs=True).iter_messages(log_time_order=False)
        with suppress(McapError, ZstdError, struct.error, ValueError, RuntimeError):
            for schema, channel, message in messages:
                if schema is None:
                    continue
                if channel.id not in channels:
                    kind = writer.register_schema(schema.name, schema.encoding, schema.data)
                    channels[channel.id] = writer.register_channel(
                        channel.topic, channel.message_encoding, kind
                    )
                time = message.log_time
                writer.add_message(channels[channel.id], time, message.data, time)
        writer.finish()  # type: ignore[no-untyped-call]
