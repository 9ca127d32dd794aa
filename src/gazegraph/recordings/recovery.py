"""A sound bag from what is whole of a damaged one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from rosbags.interfaces import Connection, ConnectionExtRosbag2
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer

from gazegraph.errors import InputError
from gazegraph.files.storage import PRIVATE_FILE, PRIVATE_FOLDER, read_yaml
from gazegraph.messages.base import SECOND
from gazegraph.recordings.bag_files import find_bags, storage_files
from gazegraph.recordings.bag_writer import METADATA, require_vacant
from gazegraph.recordings.salvage import Loss, salvage

_OLDEST_METADATA: Final = 8
_NO_HASH = "RIHS01_" + "0" * 64


@dataclass
class Recovered:
    """How many messages were `kept`, the first one's log time (ns), and what was lost."""

    kept: int = 0
    start: int = 0
    losses: list[tuple[str, Loss]] = field(default_factory=list)

    def spans(self) -> Iterator[str]:
        """Word each loss, in seconds from the first message kept."""
        for name, loss in self.losses:
            start, end = (t and f"{(t - self.start) / SECOND:.2f} s" for t in loss)
            yield f"{name}: lost from {start or 'its start'} to {end or 'its end'}"


def recover(bag: Path, out: Path) -> Recovered:
    """Copy every whole chunk of every file, whatever its topics, into a new bag at `out`."""
    require_vacant(out)
    (path, *others) = find_bags([bag])
    if others:
        raise InputError(f"{bag} holds several bags; name the damaged one")
    path = path.parent if path.name == METADATA else path
    files = storage_files(path) if path.is_dir() else [path]
    recovered = Recovered(losses=[(name, Loss(None, None)) for name in _missing(path, files)])
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=out.parent) as scratch:
        new = Path(scratch, out.resolve().name)
        writer = Writer(new, version=_OLDEST_METADATA, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer:
            added: dict[tuple[str, str], Connection] = {}
            for file in files:
                for old, time, data in _whole_messages(file, Path(scratch), recovered):
                    key = old.topic, old.msgtype
                    added[key] = added.get(key) or _add_connection(writer, old)
                    writer.write(added[key], time, data)
                    recovered.start, recovered.kept = recovered.start or time, recovered.kept + 1
        if not recovered.kept:
            raise InputError(f"nothing in {bag} is whole")
        for file in new.iterdir():
            file.chmod(PRIVATE_FILE)
        new.chmod(PRIVATE_FOLDER)
        new.replace(out)
    return recovered


def _missing(folder: Path, files: list[Path]) -> list[str]:
    with suppress(InputError, KeyError, TypeError):
        listed = read_yaml(folder / METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        return sorted({Path(name).name for name in listed} - {file.name for file in files})
    return []


def _whole_messages(
    file: Path, scratch: Path, recovered: Recovered
) -> Iterator[tuple[Connection, int, bytes]]:
    name, last = file.name, None
    if file.suffix == ".mcap":
        copy = scratch / ".salvaged.mcap"
        recovered.losses += [(name, loss) for loss in salvage(file, copy)]
        file = copy
    try:
        with Reader(file) as reader:
            for connection, last, data in reader.messages():
                yield connection, last, data
    except Exception:  # SQLite has no chunks: all after its first damage is lost
        recovered.losses.append((name, Loss(last, None)))


def _add_connection(writer: Writer, old: Connection) -> Connection:
    assert isinstance(old.ext, ConnectionExtRosbag2)
    return writer.add_connection(
        old.topic,
        old.msgtype,
        msgdef=old.msgdef.data,
        rihs01=old.digest or _NO_HASH,
        offered_qos_profiles=old.ext.offered_qos_profiles,
    )
