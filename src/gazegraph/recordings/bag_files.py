"""Finds bags and opens their files, also those that a killed recorder left."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from rosbags.rosbag2 import Reader

from gazegraph.errors import GazegraphError, InputError
from gazegraph.files.storage import check_format, read_yaml, refusing_damage
from gazegraph.recordings.bag_writer import FORMAT_VERSION, METADATA
from gazegraph.recordings.mcap_file import rescue

_SUFFIXES = (".mcap", ".db3")


def is_bag(path: Path) -> bool:
    """Return whether `path` is a bag's folder or one of its files."""
    if path.is_dir():
        return (path / METADATA).is_file() or bool(_storage_files(path))
    return path.is_file() and (path.suffix in _SUFFIXES or path.name == METADATA)


def find_bags(paths: Iterable[Path]) -> list[Path]:
    """Return the bags at and below `paths`, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        folders = [path, *sorted(filter(Path.is_dir, path.rglob("*")))]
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
        files = _storage_files(path) if path.is_dir() else [path]
        return [_open_file(file, stack) for file in files]
    with refusing_damage(path / METADATA):
        information = read_yaml(path / METADATA)["rosbag2_bagfile_information"]
        custom, promised = information.get("custom_data") or {}, int(information["message_count"])
        if custom.get("format") == "gazegraph/bag":
            check_format(custom, "bag", FORMAT_VERSION, path)
    try:
        with refusing_damaged_bag(path):
            return [stack.enter_context(Reader(path))]
    except InputError as error:
        # A recorder killed in the middle of a commit has lost its index, but no message.
        readers = [_open_file(file, stack) for file in _storage_files(path)]
        held = sum(reader.message_count for reader in readers)
        if readers and held >= promised:
            return readers
        raise InputError(
            f"{error}. {held} of its {promised} messages can be read: copy the bag again, or "
            f"move its {METADATA} away to use what is left"
        ) from None


@contextmanager
def refusing_damaged_bag(path: Path) -> Iterator[None]:
    """Turn whatever a storage, compression or CDR library raises into one clear refusal."""
    try:
        yield
    except GazegraphError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise InputError(f"the bag {path} is damaged: {cause}") from None


def _open_file(path: Path, stack: ExitStack) -> Reader:
    with refusing_damaged_bag(path):
        if path.suffix != ".mcap":
            return stack.enter_context(Reader(path))
        with suppress(Exception):
            return stack.enter_context(Reader(path))
        copy = Path(stack.enter_context(TemporaryDirectory()), "rescued.mcap")
        rescue(path, copy)
        reader = stack.enter_context(Reader(copy))
    print(f"gazegraph: {path} breaks off after {reader.message_count} messages", file=sys.stderr)
    return reader


def _storage_files(folder: Path) -> list[Path]:
    """``bag_10`` comes after ``bag_9``."""
    files = [path for path in folder.iterdir() if path.suffix in _SUFFIXES and path.is_file()]
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path.name))


def _no_bag(path: Path) -> InputError:
    problem = "is not a bag" if path.exists() else "does not exist"
    return InputError(f"{path} {problem}; give a folder with {METADATA}, or a .mcap or .db3 file")
