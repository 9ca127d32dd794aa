"""Reads any rosbag2 bag as this package's topics and dataclasses."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rosbags.interfaces import Connection

from gazegraph.errors import InputError
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.plugins import all_topics
from gazegraph.graph.rigs import rig_of_topics
from gazegraph.graph.topics import LENS_STATE, Topic
from gazegraph.messages.attention import Targets
from gazegraph.messages.base import Header
from gazegraph.messages.camera import CompressedImage, Image
from gazegraph.messages.codec import M, deserialize, serialize
from gazegraph.messages.study import Marker
from gazegraph.paths import ROS_PACKAGE
from gazegraph.recordings import transport
from gazegraph.recordings.bag_files import open_readers, refusing_damaged_bag
from gazegraph.recordings.columns import ColumnReader, Columns
from gazegraph.recordings.definitions import converter

if TYPE_CHECKING:
    import polars as pl


class NoDataError(InputError):
    """The bag is whole, but holds nothing to work on, as if recorded before tracking began."""


@dataclass
class Source:
    """One of this package's topics as a bag stores it."""

    topic: Topic[Any]
    connection: Connection
    bag: Path

    @cached_property
    def stored(self) -> Topic[Any]:
        """The topic that the bytes of `Bag.records` belong on; images may be compressed."""
        is_compressed = self.connection.msgtype != self.topic.kind.ROS_TYPE
        return transport.compressed_topic(self.topic) if is_compressed else self.topic

    @cached_property
    def converter(self) -> Callable[[bytes], Any] | None:
        return converter(self.connection, self.stored.kind)

    def decode(self, data: bytes) -> Any:
        """Return the `topic`'s message, from the bytes that `Bag.records` gave."""
        try:
            message = deserialize(data, self.stored.kind)
        except Exception:
            with refusing_damaged_bag(self.bag):
                raise
        return message if self.stored is self.topic else transport.expand(message)


class Bag:
    """A context manager round a bag's folder or file. Other programs' topics are passed over.

    `namespace` chooses among several rigs. `remap` maps a topic of ours to its recorded name.
    A damaged bag raises `InputError`, on opening or when the damage is reached.
    """

    def __init__(
        self, path: Path | str, namespace: str | None = None, remap: Mapping[str, str] | None = None
    ) -> None:
        self.path = path = Path(path)
        self.opener = partial(Bag, path, namespace, remap)
        """Opens the same bag again, in another process too."""
        with ExitStack() as stack:
            self._readers = open_readers(path, stack)
            connections = [c for reader in self._readers for c in reader.connections if c.msgcount]
            self.namespace, self._sources = _find_sources(path, connections, namespace, remap or {})
            self._stack = stack.pop_all()
        self.start: int = min(reader.start_time for reader in self._readers)
        """The first log time, in nanoseconds."""
        self.end: int = max(reader.end_time for reader in self._readers)

    def __enter__(self) -> "Bag":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, topic: Topic[Any]) -> bool:
        return self.count(topic) > 0

    def close(self) -> None:
        self._stack.close()

    @property
    def topics(self) -> list[Topic[Any]]:
        """The topics that have messages."""
        return list(dict.fromkeys(source.topic for source in self._sources))

    @property
    def rig(self) -> str | None:
        """The kind of rig, as its launch file is named, if the topics tell."""
        rig = rig_of_topics(topic.name for topic in self.topics)
        return rig.name if rig else None

    def count(self, *topics: Topic[Any]) -> int:
        return sum(source.connection.msgcount for source in self._sources if source.topic in topics)

    def records(
        self, *topics: Topic[Any], start: int | None = None, stop: int | None = None
    ) -> Iterator[tuple[Source, int, bytes]]:
        """Yield source, log time and CDR bytes in this release's definition, in recorded order."""
        wanted = {id(s.connection): s for s in self._sources if s.topic in topics}
        missing = self.count(*topics) if start is None and stop is None else 0
        with refusing_damaged_bag(self.path):
            for reader in self._readers:
                if connections := [c for c in reader.connections if id(c) in wanted]:
                    for connection, time, data in reader.messages(connections, start, stop):
                        source = wanted[id(connection)]
                        convert = source.converter
                        missing -= 1
                        yield source, time, serialize(convert(data)) if convert else data
            if missing > 0:
                raise ValueError(f"{missing} of the messages that it lists are missing")

    def messages(
        self, topic: Topic[M], start: int | None = None, stop: int | None = None
    ) -> Iterator[M]:
        """Yield a topic's messages, or those logged from `start` up to `stop` (ns)."""
        for source, _, data in self.records(topic, start=start, stop=stop):
            yield source.decode(data)

    def read(
        self, columns: Mapping[Topic[Any], Sequence[str]], whole: Sequence[Topic[Any]] = ()
    ) -> tuple[dict[Topic[Any], Columns], dict[Topic[Any], list[Any]]]:
        """In one pass, return fields of some topics as arrays, and the messages of others.

        Markers and targets sent without a stamp, as by ``ros2 topic pub``, get their log time.
        """
        readers = {t.name: ColumnReader(t.kind.ROS_TYPE, paths) for t, paths in columns.items()}
        messages: dict[Topic[Any], list[Any]] = {topic: [] for topic in whole}
        with refusing_damaged_bag(self.path):
            for source, time, data in self.records(*columns, *whole):
                if reader := readers.get(source.topic.name):
                    reader.add(data)
                    continue
                message = source.decode(data)
                if isinstance(message, Marker | Targets) and not message.header.stamp:
                    message.header = Header(time, message.header.frame_id)
                messages[source.topic].append(message)
            return {topic: readers[topic.name].finish() for topic in columns}, messages

    def columns(self, topic: Topic[Any], *paths: str) -> Columns:
        """Return fields as arrays, by paths such as ``header.stamp`` or ``eyes.0.origin.x``."""
        return self.read({topic: paths})[0][topic]

    def to_frame(self, topic: str, *paths: str) -> "pl.DataFrame":
        """Return `columns` of the topic with this name as a data frame."""
        import polars as pl  # which the player should not pay for

        held = {each.name: each for each in self.topics}
        if topic not in held or not paths:
            raise InputError(f"give one of the topics {', '.join(held)}, and then its fields")
        return pl.DataFrame(self.columns(held[topic], *paths))


def open_bag(
    path: Path | str, namespace: str | None = None, remap: Mapping[str, str] | None = None
) -> Bag:
    """Open a rosbag2 recording, of any release of gazegraph or of ``ros2 bag record``.

    Args:
        path: The bag's folder, or one of its ``.mcap`` or ``.db3`` files.
        namespace: The rig to read, if the bag holds several.
        remap: The recorded name of each of our topics that has another.

    Returns:
        A context manager. Its ``messages`` yields dataclasses, and its ``to_frame`` gives fields
        as columns. Stamps are nanoseconds, lengths metres and angles radians.

    Raises:
        InputError: There is no such bag, or it is damaged. That may also show while reading.

    >>> import gazegraph
    >>> with gazegraph.open_bag(gazegraph.example_file("bag")) as bag:
    ...     bag.to_frame("gaze", "header.stamp", "screen_x").shape
    (300, 2)
    """
    return Bag(path, namespace, remap)


def parse_remappings(words: Iterable[str]) -> dict[str, str]:
    """Return ``TOPIC:=RECORDED`` words as `Bag` takes them."""
    remap, known = {}, all_topics()
    for word in words:
        name, _, recorded = word.partition(":=")
        if name.strip("/") not in known or not recorded:
            raise InputError(
                f"cannot remap {word!r}: write TOPIC:=RECORDED, with one of {', '.join(known)}"
            )
        remap[name.strip("/")] = recorded
    return remap


def _find_sources(
    path: Path, connections: list[Connection], namespace: str | None, remap: Mapping[str, str]
) -> tuple[str, list[Source]]:
    """Return the rig's namespace and its topics."""
    renamed = {"/" + recorded.strip("/"): "/" + name for name, recorded in remap.items()}
    longest_first = sorted(all_topics().values(), key=lambda topic: -len(topic.name))
    rigs: dict[str | None, list[Source]] = defaultdict(list)
    for connection in connections:
        name = "/" + connection.topic.lstrip("/")
        is_compressed = connection.msgtype == CompressedImage.ROS_TYPE
        base = name.rpartition("/")[0] if name.endswith(transport.SUFFIXES) else name
        new_name = renamed.get(name) or renamed.get(base)
        ros_type = Image.ROS_TYPE if is_compressed else connection.msgtype
        for topic in longest_first:
            ending = "/" + topic.name.lstrip("/")
            if (new_name or base).endswith(ending) and ros_type == topic.kind.ROS_TYPE:
                of_every_rig = new_name or topic.name == ending
                rig = None if of_every_rig else base.removesuffix(ending).strip("/")
                rigs[rig].append(Source(topic, connection, path))
                break
    common = rigs.pop(None, [])
    namespace = _choose_rig(path, {str(rig): found for rig, found in rigs.items()}, namespace)
    sources = rigs[namespace] + common
    sources += _further_cameras(path, connections, namespace, {s.topic for s in sources})
    # An image recorded both raw and compressed must not be read twice.
    raw = {source.topic for source in sources if source.stored is source.topic}
    sources = [s for s in sources if s.stored is s.topic or s.topic not in raw]
    if not sources:
        held = ", ".join(sorted({connection.topic for connection in connections})[:8])
        raise NoDataError(
            f"{path} holds none of gazegraph's topics, only {held}; name them with --remap"
            if held
            else f"{path} holds no messages"
        )
    return namespace, sources


def _further_cameras(
    path: Path, connections: list[Connection], namespace: str, taken: set[Topic[Any]]
) -> Iterator[Source]:
    """Yield the windows and lenses of narrow cameras that have names of their own."""
    for connection in connections:
        name = connection.topic.lstrip("/").removeprefix(f"{namespace}/")
        own = narrow_topics(name.partition("/")[0])
        possible: set[Topic[Any]] = {own.window, own.lens_state}
        for topic in possible - taken:
            if (name, connection.msgtype) == (topic.name, topic.kind.ROS_TYPE):
                yield Source(topic, connection, path)


def _choose_rig(path: Path, rigs: dict[str, list[Source]], namespace: str | None) -> str:
    ours = [
        rig
        for rig, sources in rigs.items()
        if any(
            s.connection.msgtype.startswith(ROS_PACKAGE) and s.topic != LENS_STATE for s in sources
        )
    ] or list(rigs)
    if namespace is None and len(ours) <= 1:
        return ours[0] if ours else ""
    if namespace is None or namespace.strip("/") not in rigs:
        names = ", ".join(f"/{rig}" for rig in sorted(ours))
        raise InputError(f"{path} holds the namespaces {names}; choose one with --namespace")
    return namespace.strip("/")
