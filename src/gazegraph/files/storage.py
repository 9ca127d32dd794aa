"""Atomic writes, text files and versioned YAML documents."""

import gzip
import io
import os
import zlib
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import yaml

from gazegraph.errors import InputError

Document = dict[str, Any]
MAX_YAML_BYTES = 4 * 2**20
MAX_YAML_REPEATS = 10**5
"""Values that aliases may add to a document: nested, they multiply."""
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_SNIFFED_BYTES = 2**22
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


@contextmanager
def atomic_write(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block succeeds.

    A `private` file, as any that shows a person must be, is readable by this user alone.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        if private:
            partial.touch(PRIVATE_FILE)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Replace `path` atomically with UTF-8 text."""
    with atomic_write(path, private=private) as partial:
        partial.write_text(text, encoding="utf-8")


def protect_inputs(result: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse a result path that is one of the inputs."""
    if result.exists() and any(p and p.exists() and result.samefile(p) for p in inputs):
        raise InputError(f"{result} is an input and would be overwritten; choose another --out")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a text file in whatever encoding, gzipped if it ends in ``.gz``."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as handle:
            head = handle.read(_SNIFFED_BYTES).rstrip(b"\0")
            if not (encoding := _encoding(head)):
                raise InputError(f"{path} is not text; save it as CSV or text in UTF-8")
            handle.seek(0)
            yield io.TextIOWrapper(handle, encoding, errors="replace")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None


def _encoding(head: bytes) -> str:
    # chardet's tables take 26 MB, which every node would pay for reading its parameters.
    if head.isascii() and b"\0" not in head:
        return "utf-8"
    import chardet

    found = chardet.detect(head, max_bytes=len(head) + 1, include_encodings=_ENCODINGS)
    return found["encoding"] or ""


def check_size(path: Path, size: int, max_bytes: int) -> None:
    """Refuse a file that is over a limit, or that has unpacked to a `size` over it."""
    if max(size, path.stat().st_size) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes >> 20} MiB; split it")


def read_text(path: Path, max_bytes: int) -> str:
    """Return the text of a file; see `open_text`."""
    with open_text(path) as handle:
        text = handle.read(max_bytes + 1)
    check_size(path, len(text), max_bytes)
    return text


class _StrictLoader(yaml.SafeLoader):
    """PyYAML would silently keep the last of two equal keys, and follow aliases without end."""

    _repeats = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        if is_alias:
            self._count_repeats(node)
        return node

    def _count_repeats(self, node: yaml.Node) -> None:
        self._repeats += 1
        if self._repeats > MAX_YAML_REPEATS or node.end_mark is None:
            raise yaml.MarkedYAMLError(problem="its aliases repeat too much; write the values out")
        if isinstance(node, yaml.CollectionNode):
            for child in chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value:
                self._count_repeats(child)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if len(set(keys)) < len(keys):
            twice = next(key for key in keys if keys.count(key) > 1)
            raise yaml.MarkedYAMLError(problem=f"{twice!r} is given twice")
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, source: object) -> Document:
    """Parse a YAML mapping; `source` names it in errors."""
    try:
        content = yaml.load(text, _StrictLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{source} must hold YAML 'name: value' lines")
    return content


def read_yaml(path: Path) -> Document:
    """Read a YAML mapping that a person may have typed."""
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def stamp_format(kind: str, version: int, body: Document) -> Document:
    """Return `body` under the format name and version that `check_format` expects."""
    return {"format": f"gazegraph/{kind}", "version": version, **body}


def check_format(document: Document, kind: str, version: int, source: object) -> None:
    """Refuse a document of another kind, or one written by a later release."""
    if document.get("format") != f"gazegraph/{kind}":
        raise InputError(f"{source} is not a {kind}: it lacks the line 'format: gazegraph/{kind}'")
    found = str(document.get("version"))
    if found not in map(str, range(1, version + 1)):
        fix = "upgrade gazegraph" if found.isdecimal() else f"write 'version: {version}'"
        raise InputError(
            f"{source} has format version {found}, and this release reads up to {version}; {fix}"
        )


@contextmanager
def refusing_damage(source: object) -> Iterator[None]:
    """Turn the errors that a missing or mistyped entry raises into one clear refusal."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{source} is damaged: the entry {error} is missing") from None
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{source} is damaged: {error}") from None


def dump_yaml(document: Document) -> str:
    """Return YAML that keeps the order of the keys."""
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, allow_unicode=True)


def write_yaml(path: Path, document: Document) -> None:
    """Replace `path` atomically with a YAML document."""
    write_text(path, dump_yaml(document))
