"""Writes a rosbag2 directory that opens at any moment, whatever becomes of its writer."""

import errno
import os
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
import yaml

from gazegraph.errors import InputError
from gazegraph.files.storage import PRIVATE_FOLDER, Document, stamp_format, write_text
from gazegraph.graph.topics import Delivery, Topic
from gazegraph.messages.base import SECOND
from gazegraph.messages.codec import M, serialize
from gazegraph.recordings.definitions import definition
from gazegraph.recordings.mcap_file import McapFile

FORMAT_VERSION = 1
METADATA = "metadata.yaml"
COMMIT_SECONDS = 0.4
COMMITS_PER_FILE = 1500
"""Ten minutes. Each commit rewrites the file's index, so a file must not grow for ever."""
_MAX_PENDING_BYTES = 64 * 2**20
_CLOCK_JUMP = 5 * SECOND
_HUMBLE_METADATA_VERSION = 5  # Later distributions read it too; Humble refuses theirs.
_BINS = ".Trash", "Trash"
_NEVER = "{sec: 9223372036, nsec: 854775807}"
_LATCHED_QOS = (
    f"[{{history: 1, depth: 64, reliability: 1, durability: 1, deadline: {_NEVER}, "
    f"lifespan: {_NEVER}, liveliness: 1, liveliness_lease_duration: {_NEVER}, "
    "avoid_ros_namespace_conventions: false}]"
)


@dataclass
class _Part:
    """One file of the bag."""

    name: str
    file: McapFile
    identity: os.stat_result
    start: int = 0
    end: int = 0
    count: int = 0
    commits: int = 0
    schemas: dict[str, int] = field(default_factory=dict)
    channels: dict[str, int] = field(default_factory=dict)


class BagWriter:
    """A context manager that fills a new or empty folder with files that only this user can read.

    The disk is written on another thread, so its `OSError` is raised by a later call. The bag
    then holds all up to the last commit, and takes no more.
    """

    def __init__(self, path: Path, namespace: str = "") -> None:
        require_vacant(path)
        path.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        self.path = path
        self._prefix = f"/{namespace.strip('/')}/".replace("//", "/")
        self._topics: dict[str, Topic[Any]] = {}
        self._counts: Counter[str] = Counter()
        self._finished_files: list[Document] = []
        self._first = self._last = self._shift = self._pending_bytes = 0
        self._part = self._new_part()
        self._disk = ThreadPoolExecutor(1)
        self._due = 0.0
        self._committing = self._commit()

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, topic: Topic[M], message: M, log_time: int) -> None:
        """Add a message, received at `log_time` (ns)."""
        self.write_data(topic, serialize(message), log_time)

    def write_data(self, topic: Topic[Any], data: bytes, log_time: int) -> None:
        """Add a message's CDR bytes."""
        if self._pending_bytes > _MAX_PENDING_BYTES or time.monotonic() >= self._due:
            self.commit_if_due()
        log_time += self._shift
        if log_time < self._last:
            # Readers sort by log time, so it carries on from where it was if the clock jumps back.
            if log_time < self._last - _CLOCK_JUMP:
                self._shift += self._last - log_time
            log_time = self._last
        part, name = self._part, topic.name
        channel = part.channels.get(name) or self._add_channel(topic)
        part.file.writer.add_message(channel, log_time, data, log_time)
        if not part.count:
            part.start = log_time
            self._first = self._first if self._counts else log_time
        part.end = self._last = log_time
        part.count += 1
        self._counts[name] += 1
        self._pending_bytes += len(data)

    def commit_if_due(self) -> None:
        """Put what is waiting on disk if it is time. Call it when messages pause, too."""
        on_time = self._pending_bytes and time.monotonic() >= self._due and self._committing.done()
        if on_time or self._pending_bytes > _MAX_PENDING_BYTES:
            self._committing.result()
            self._committing = self._commit()
            if self._part.commits >= COMMITS_PER_FILE:
                self._committing.result()
                full = self._part
                self._finished_files.append(_describe_file(full))
                self._part = self._new_part()
                full.file.close()

    def locate(self) -> None:
        """Keep `path` up with a renamed folder, or raise `FileNotFoundError` if it is deleted."""
        part = self._part
        if _is_file(self.path / part.name, part.identity):
            return
        for held in (Path(file.path) for file in psutil.Process().open_files()):
            binned = any(name.startswith(_BINS) for name in set(held.parts) - set(self.path.parts))
            if _is_file(held.with_name(part.name), part.identity) and not binned:
                self.path = held.parent
                return
        raise FileNotFoundError(errno.ENOENT, "it was deleted or moved to another disk")

    def close(self, *, discard: bool = False) -> None:
        """Finish the bag; `discard` leaves out what has not been committed."""
        try:
            self._committing.result()
            if not discard:
                self._commit().result()
        finally:
            self._disk.shutdown()
            self._part.file.close()

    def _new_part(self) -> _Part:
        name = f"bag_{len(self._finished_files)}.mcap"
        path = self.path / name
        return _Part(name, McapFile(path), path.stat(), self._last, self._last)

    def _add_channel(self, topic: Topic[Any]) -> int:
        part, ros_type = self._part, topic.kind.ROS_TYPE
        if ros_type not in part.schemas:
            part.schemas[ros_type] = part.file.writer.register_schema(
                ros_type, "ros2msg", definition(ros_type).encode()
            )
        self._topics[topic.name] = topic
        part.channels[topic.name] = part.file.writer.register_channel(
            self._full_name(topic), "cdr", part.schemas[ros_type], _offered_qos(topic)
        )
        return part.channels[topic.name]

    def _full_name(self, topic: Topic[Any]) -> str:
        return topic.name if topic.name.startswith("/") else self._prefix + topic.name

    def _commit(self) -> "Future[None]":
        file, sealed, metadata = self._part.file, self._part.file.seal(), self._metadata()
        self._part.commits += 1
        self._pending_bytes, self._due = 0, time.monotonic() + COMMIT_SECONDS

        def store() -> None:
            # In this order, the metadata never promises a message that the file lacks.
            file.commit(*sealed)
            text = yaml.dump(metadata, Dumper=yaml.CSafeDumper)
            self.locate()
            write_text(self.path / METADATA, text, private=True)

        return self._disk.submit(store)

    def _metadata(self) -> Document:
        files = [*self._finished_files, _describe_file(self._part)]
        topics = [
            {
                "topic_metadata": {
                    "name": self._full_name(topic),
                    "type": topic.kind.ROS_TYPE,
                    "serialization_format": "cdr",
                    **_offered_qos(topic),
                },
                "message_count": self._counts[name],
            }
            for name, topic in self._topics.items()
        ]
        information = {
            "version": _HUMBLE_METADATA_VERSION,
            "storage_identifier": "mcap",
            **_describe_span(self._first, self._last, self._counts.total()),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in files],
            "files": files,
            "custom_data": stamp_format("bag", FORMAT_VERSION, {}),
        }
        return {"rosbag2_bagfile_information": information}


def is_vacant(path: Path) -> bool:
    """Return whether `path` is absent or an empty folder."""
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def require_vacant(path: Path) -> None:
    if not is_vacant(path):
        raise InputError(f"{path} exists, and a recording is never replaced; name a new folder")


def _is_file(path: Path, identity: os.stat_result) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError):
        return os.path.samestat(path.stat(), identity)
    return False


def _offered_qos(topic: Topic[Any]) -> dict[str, str]:
    return {"offered_qos_profiles": _LATCHED_QOS if topic.delivery is Delivery.LATCHED else ""}


def _describe_file(part: _Part) -> Document:
    return {"path": part.name, **_describe_span(part.start, part.end, part.count)}


def _describe_span(start: int, end: int, count: int) -> Document:
    return {
        "starting_time": {"nanoseconds_since_epoch": start},
        "duration": {"nanoseconds": end - start},
        "message_count": count,
    }
