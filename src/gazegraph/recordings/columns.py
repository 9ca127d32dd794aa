"""Fields of many CDR messages as arrays. An hour at 1200 Hz is too much for one object each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Nodetype

from gazegraph.messages.base import SECOND
from gazegraph.messages.codec import typestore

Columns = dict[str, NDArray[Any]]

_TIME = "builtin_interfaces/msg/Time"
_BATCH = 8192
_PREAMBLE = 4


class ColumnReader:
    """Collects fields named by their path, such as ``header.stamp`` or ``eyes.0.origin.x``.

    Times become nanoseconds. Where a list is too short for a path, the value is NaN or -1.
    """

    def __init__(self, ros_type: str, paths: Sequence[str]) -> None:
        self._ros_type = ros_type
        self._batch: list[bytes] = []
        self._parts = {path: [np.empty(0, _dtype(ros_type, path))] for path in paths}

    def add(self, data: bytes) -> None:
        self._batch.append(data)
        if len(self._batch) == _BATCH:
            self._convert()

    def finish(self) -> Columns:
        self._convert()
        return {path: np.concatenate(self._parts.pop(path)) for path in list(self._parts)}

    def _convert(self) -> None:
        batch, self._batch = self._batch, []
        for parts in self._parts.values():
            dtype = parts[0].dtype
            absent: Any = {"f": np.nan, "O": ""}.get(dtype.kind, -1)
            parts.append(np.full(len(batch), absent, dtype))
        by_size = defaultdict(list)
        for row, data in enumerate(batch):
            by_size[len(data)].append(row)
        for members in by_size.values():
            rows = np.array(members)
            block = np.frombuffer(b"".join([batch[row] for row in members]), np.uint8)
            block = block.reshape(len(rows), -1)
            while len(rows):
                layout = _Layout(batch[rows[0]], self._ros_type)
                alike = np.all(block[:, layout.shape] == block[0, layout.shape], axis=1)
                chosen = block if alike.all() else block[alike]
                for path in self._parts.keys() & (layout.numbers.keys() | layout.texts):
                    self._parts[path][-1][rows[alike]] = layout.read(chosen, path)
                rows, block = rows[~alike], block[~alike]


class _Layout:
    """Where each field lies in one message, and so in all that share its `shape` bytes."""

    def __init__(self, data: bytes, ros_type: str) -> None:
        self._data, self._offset = data, _PREAMBLE
        self._order = "<" if data[1] else ">"
        self.shape = [1]
        self.numbers: dict[str, tuple[int, Any]] = {}
        self.texts: dict[str, str] = {}
        self._visit((Nodetype.NAME, ros_type), "")
        if not 0 <= len(data) - self._offset < 4:
            raise ValueError(f"a message does not fit the definition of {ros_type}")

    def read(self, block: NDArray[np.uint8], path: str) -> Any:
        if path in self.texts:
            return self.texts[path]
        offset, dtype = self.numbers[path]
        values = block[:, offset : offset + dtype.itemsize].copy().view(dtype)[:, 0]
        return values["f0"].astype(np.int64) * SECOND + values["f1"] if dtype.names else values

    def _visit(self, description: Any, path: str) -> None:
        node, detail = description
        if detail == _TIME:
            self.numbers[path] = self._place(f"{self._order}i4,{self._order}u4", 4)
        elif node == Nodetype.NAME:
            for name, field in typestore().fielddefs[detail][1]:
                self._visit(field, f"{path}.{name}".lstrip("."))
        elif node != Nodetype.BASE:
            for index in range(detail[1] if node == Nodetype.ARRAY else self._length()):
                self._visit(detail[0], f"{path}.{index}")
        elif detail[0] == "string":
            length = self._length()
            start, self._offset = self._offset, self._offset + length
            self.shape += range(start, self._offset)
            self.texts[path] = bytes(self._data[start : self._offset - 1]).decode()
        else:
            dtype = np.dtype(detail[0]).newbyteorder(self._order)
            self.numbers[path] = self._place(dtype, dtype.itemsize)

    def _place(self, kind: Any, alignment: int) -> tuple[int, Any]:
        dtype = np.dtype(kind)
        start = self._offset + (_PREAMBLE - self._offset) % alignment
        self._offset = start + dtype.itemsize
        return start, dtype

    def _length(self) -> int:
        start, dtype = self._place(f"{self._order}u4", 4)
        self.shape += range(start, self._offset)
        length = int(np.frombuffer(self._data, dtype, 1, start)[0])
        if length > len(self._data):
            raise ValueError("a list is longer than its message")
        return length


def _dtype(ros_type: str, path: str) -> Any:
    detail: Any = ros_type
    for name in path.split("."):
        detail = (detail[0] if name.isdigit() else dict(typestore().fielddefs[detail][1])[name])[1]
    name = "time" if detail == _TIME else detail[0]
    return {"string": object, "float64": float, "float32": float, "uint8": np.int16}.get(
        name, np.int64
    )
