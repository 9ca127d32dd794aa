"""Finds bags and opens their files, also those that a killed recorder left."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags.rosbag2 import Reader

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.folders import natural_order, visible_below
from gazegraph.files.storage import check_format, read_yaml, refusing_damage
from gazegraph.recordings.bag_writer import FORMAT_VERSION, METADATA
from gazegraph.recordings.salvage import salvage

_SUFFIXES = (".mcap", ".db3")
_ADVICE = "Copy it again, or keep what is whole with: gazegraph recover BAG --out DIR"


class _AnyQos:
    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


def is_bag(path: Path) -> bool:
    """Return whether `path` is a bag's folder or one of its files."""
    if path.is_dir():
        return (path / METADATA).is_file() or bool(storage_files(path))
    return path.is_file() and (path.suffix in _SUFFIXES or path.name == METADATA)


def find_bags(paths: Iterable[Path]) -> list[Path]:
    """Return the bags at and below `paths`, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        # A hidden folder is a bin, or a bag that a killed program did not finish.
        folders = [path, *filter(Path.is_dir, visible_below(path))]
        bags = list(filter(is_bag, folders))
        if not bags:
            raise _no_bag(path)
        found |= {bag.resolve(): bag for bag in bags}
    return list(found.values())


def open_readers(path: Path, stack: ExitStack) -> list[Reader]:
    """Open a bag's parts in the order of recording; `stack` closes them."""
    if not is_bag(path):
        raise _no_bag(path)
    path = path.parent if path.name == METADATA else path
    if not (path / METADATA).is_file():
        files = storage_files(path) if path.is_dir() else [path]
        return [_open_file(file, stack) for file in files]
    with refusing_damage(path / METADATA):
        information = read_yaml(path / METADATA)["rosbag2_bagfile_information"]
        custom, promised = information.get("custom_data") or {}, int(information["message_count"])
        if custom.get("format") == "gazegraph/bag":
            check_format(custom, "bag", FORMAT_VERSION, path)
    try:
        with refusing_damaged_bag(path):
            return [_trusting_the_files(stack.enter_context(Reader(path)))]
    except InputError as error:
        # A recorder killed in the middle of a commit has lost its index, but no message.
        readers = [_open_file(file, stack) for file in storage_files(path)]
        held = sum(reader.message_count for reader in readers)
        if readers and held >= promised:
            return readers
        raise InputError(f"{error}. {held} of its {promised} messages can be read") from None


@contextmanager
def refusing_damaged_bag(path: Path) -> Iterator[None]:
    """Turn whatever a storage, compression or CDR library raises into one clear refusal."""
    try:
        yield
    except GazegraphError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise InputError(f"the bag {path} is damaged: {cause}. {_ADVICE}") from None


def _trusting_the_files(reader: Reader) -> Reader:
    """rosbags would pass over a topic whose QoS in the metadata differs from that in its file."""
    any_qos: Any = _AnyQos()
    reader.connections[:] = [c._replace(ext=any_qos, digest="") for c in reader.connections]
    return reader


def _open_file(path: Path, stack: ExitStack) -> Reader:
    with refusing_damaged_bag(path):
        if path.suffix != ".mcap":
            return stack.enter_context(Reader(path))
        with suppress(Exception):
            return stack.enter_context(Reader(path))
        copy = Path(stack.enter_context(TemporaryDirectory()), "rescued.mcap")
        if any(loss.end for loss in salvage(path, copy)):
            raise ValueError(f"{path.name} has a gap")
        reader = stack.enter_context(Reader(copy))
    print(f"gazegraph: {path} breaks off after {reader.message_count} messages", file=sys.stderr)
    return reader


def storage_files(folder: Path) -> list[Path]:
    files = [path for path in folder.iterdir() if path.suffix in _SUFFIXES and path.is_file()]
    return sorted(files, key=natural_order)


def _no_bag(path: Path) -> InputError:
    problem = "is not a bag" if path.exists() else "does not exist"
    return InputError(f"{path} {problem}; give a folder with {METADATA}, or a .mcap or .db3 file")
