"""Every whole chunk of a damaged MCAP file, found without the file's index."""

import io
import mmap
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from mcap.writer import Writer

_MAGIC_BYTES = 8
_RECORD_HEAD = struct.Struct("<BQ")
# A chunk's record: opcode and length, times, size and checksum, then its kind of compression.
_CHUNK = re.compile(rb"\x06.{4}\x00{4}.{28}(?:\x04\0\0\0zstd|\x03\0\0\0lz4|\0{4}(?!\0{4}))", re.S)
_LARGEST_CHUNK_BYTES = 2**31


class Loss(NamedTuple):
    """Messages were lost between these log times (ns). None is the file's start or its end."""

    start: int | None
    end: int | None


def salvage(source: Path, copy: Path) -> list[Loss]:
    """Write an indexed `copy` of all that is whole in `source`, and return the gaps."""
    schemas, channels = _from_summary(source)
    written: dict[int, int] = {}
    losses: list[Loss] = []
    last, is_in_gap = None, False
    with copy.open("wb") as output:
        writer = Writer(output)
        writer.start("ros2")
        for record in _records(source):
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message):
                channel = channels.get(record.channel_id)
                if not channel or channel.schema_id not in schemas:
                    is_in_gap = True
                    continue
                if channel.id not in written:
                    schema = schemas[channel.schema_id]
                    kind = writer.register_schema(schema.name, schema.encoding, schema.data)
                    written[channel.id] = writer.register_channel(
                        channel.topic, channel.message_encoding, kind, channel.metadata
                    )
                losses += [Loss(last, record.log_time)] if is_in_gap else []
                last, is_in_gap = record.log_time, False
                writer.add_message(written[channel.id], last, record.data, record.publish_time)
            elif record is None:
                is_in_gap = True
        writer.finish()  # type: ignore[no-untyped-call]
    return [*losses, Loss(last, None)] if is_in_gap else losses


def _from_summary(source: Path) -> tuple[dict[int, Schema], dict[int, Channel]]:
    """The summary at the end repeats the definitions, which a lost chunk may have held."""
    with suppress(Exception), source.open("rb") as handle:
        if summary := SeekingReader(handle).get_summary():
            return summary.schemas, summary.channels
    return {}, {}


def _records(source: Path) -> Iterator[McapRecord | None]:
    """Yield the records that can be trusted, and None for each stretch that cannot."""
    if not source.stat().st_size:
        yield None
        return
    with (
        source.open("rb") as handle,
        mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        place = _MAGIC_BYTES
        while True:
            found = _next_chunk(data, place)
            if found is None and place == _MAGIC_BYTES:
                yield from _unchunked(handle)
                return
            start, end, records = found or (None, 0, [])
            if not _holds_no_messages(data, place, start):
                yield None
            if not found:
                return
            yield from records
            place = end


def _next_chunk(data: mmap.mmap, place: int) -> tuple[int, int, list[McapRecord]] | None:
    while match := _CHUNK.search(data, place):
        start = match.start()
        body = start + _RECORD_HEAD.size
        end, place = body + _RECORD_HEAD.unpack_from(data, start)[1], start + 1
        # The compressed records' length stands right before them, and must agree.
        name_bytes = struct.unpack_from("<I", data, body + 28)[0]
        sized = body + 32 + name_bytes
        if end <= len(data) and data[sized : sized + 8] == struct.pack("<q", end - sized - 8):
            with suppress(Exception):  # whatever a decompressor raises
                chunk = Chunk.read(ReadDataStream(io.BytesIO(data[body:end])))
                if chunk.uncompressed_size < _LARGEST_CHUNK_BYTES:
                    return start, end, breakup_chunk(chunk, validate_crc=True)
    return None


def _holds_no_messages(data: mmap.mmap, place: int, stop: int | None) -> bool:
    """Return whether only indexes and the like lie between `place` and the next whole chunk."""
    while place + _RECORD_HEAD.size <= (len(data) if stop is None else stop):
        opcode, length = _RECORD_HEAD.unpack_from(data, place)
        if opcode == Opcode.DATA_END:
            return stop is None
        if opcode in (Opcode.CHUNK, Opcode.MESSAGE) or not 0 < opcode < Opcode.DATA_END:
            return False
        place += _RECORD_HEAD.size + length
    return place == stop


def _unchunked(handle: io.BufferedReader) -> Iterator[McapRecord | None]:
    """Without chunks there is no way to find the next record after damage."""
    try:
        yield from StreamReader(handle, validate_crcs=True).records
    except Exception:
        yield None
