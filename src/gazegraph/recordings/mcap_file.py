"""An MCAP file that is complete after every commit."""

import io
import os
from pathlib import Path

from mcap.writer import Writer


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
