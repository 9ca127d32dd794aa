"""Video files. Every frame keeps its own number and time, whatever becomes of the others."""

import statistics
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.pictures import check_pixel_count
from gazegraph.files.storage import atomic_write

VIDEO_SUFFIXES = (
    *(".3gp", ".avi", ".dv", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"),
    *(".mts", ".ogv", ".ts", ".webm", ".wmv"),
)
_USUAL_RATE = 30
_AVI_CHUNK_HEADER = 8
_REORDERED = 8
"""Frames are stored up to this far from their place in time."""
_WRITTEN_TICK = Fraction(1, 90_000)
_ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
"""Before version 19, PyAV refuses a title that is not UTF-8, as old cameras write them."""
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def is_video(path: Path) -> bool:
    """Return whether the name is a video's. Hidden files are not."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")


@dataclass(frozen=True)
class Frame:
    """One frame, upright and with square pixels, as a player shows it."""

    number: int
    time: float
    """Seconds since the first frame."""
    pixels: Pixels | None
    """None where the file is damaged."""


class Video:
    """A video file's frames: `len` of them, `rate` a second on the whole.

    Opening it lists the frames without decoding them. Raises `InputError` if there are none.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._converter = path, VideoReformatter()
        with _opened(path) as (container, stream):
            check_pixel_count(path, stream.codec_context.width, stream.codec_context.height)
            self._tick = float(stream.time_base)
            self._aspect = float(stream.sample_aspect_ratio or 1)
            self._period = round(1 / (stream.guessed_rate or _USUAL_RATE) / self._tick) or 1
            # An AVI file's frames have no times of their own: only its index says which is which.
            self._is_avi = container.format.name == "avi"
            entries = stream.index_entries if self._is_avi else []
            is_whole = stream.frames and entries and entries[-1].timestamp + 1 >= stream.frames
            self._index = {e.pos + _AVI_CHUNK_HEADER: e.timestamp for e in entries if is_whole}
            self._after_loss: set[int] = set()
            self._ticks = self._list_frames(container, stream)
        if not self._ticks:
            raise InputError(f"{path} holds no readable frame; convert it to MP4 or to images")
        seconds = self.time(len(self) - 1)
        self.rate = (len(self) - 1) / seconds if seconds else 1 / (self._period * self._tick)

    def __len__(self) -> int:
        return len(self._ticks)

    def time(self, number: int) -> float:
        """Return the seconds from the first frame to this one."""
        return (self._ticks[number] - self._ticks[0]) * self._tick

    def frames(self, pixel_format: str = "bgr24") -> Iterator[Frame]:
        """Yield every frame in order, in one of FFmpeg's formats, such as gray or gray16le."""
        due = 0
        for number, decoded in self._decode():
            if due <= number < len(self):
                yield from (Frame(lost, self.time(lost), None) for lost in range(due, number))
                yield Frame(number, self.time(number), self._shown(decoded, pixel_format))
                due = number + 1
        if not due:
            raise InputError(f"{self.path} holds no readable frame; convert it to MP4")
        yield from (Frame(lost, self.time(lost), None) for lost in range(due, len(self)))

    def _list_frames(self, container: Any, stream: Any) -> "array[int]":
        if self._index:
            return array("q", sorted(self._index.values()))
        ticks, resumed, discarded = array("q"), array("q"), 0
        for packet, skipped in _packets(container, stream):
            discarded += packet.is_discard
            if not packet.is_discard:
                ticks.append(self._tick_of(packet, ticks[-1] + self._period if ticks else 0))
                resumed.extend(ticks[-1:] if skipped else [])
        ticks = array("q", sorted(ticks))
        steps = [later - earlier for earlier, later in pairwise(ticks)]
        period = statistics.median_low(steps or [0]) or self._period
        lost: set[int] = set()
        for tick in resumed:
            # A gap in time alone is a variable rate; one in the file as well held frames.
            place = bisect_left(ticks, tick)
            for gap in range(max(place - _REORDERED, 0), min(place + _REORDERED, len(steps))):
                count = round(steps[gap] / period)
                lost |= {ticks[gap] + steps[gap] * step // count for step in range(1, count)}
                if count > 1:
                    self._after_loss.add(tick)
        if ticks and not self._is_avi:
            cut_off = len(stream.index_entries) - discarded - len(ticks) - len(lost)
            lost |= {ticks[-1] + step * period for step in range(1, cut_off + 1)}
        return array("q", sorted([*ticks, *lost])) if lost else ticks

    def _tick_of(self, packet: Any, otherwise: int) -> int:
        if self._index:
            return int(self._index.get(packet.pos, otherwise))
        tick = packet.dts if self._is_avi or packet.pts is None else packet.pts
        return otherwise if tick is None else int(tick)

    def _decode(self) -> Iterator[tuple[int, Any]]:
        """Yield the sound frames with their numbers. After damage, wait for a key frame."""
        with _opened(self.path) as (container, stream):
            decoder, number, waiting = stream.codec_context, 0, True
            decoder.options = {"err_detect": "explode"}

            def decode(packet: Any) -> Iterator[tuple[int, Any]]:
                nonlocal number, waiting
                try:
                    for frame in decoder.decode(packet):
                        if not self._is_avi and frame.pts is not None:
                            number = bisect_left(self._ticks, frame.pts)
                        if not frame.is_corrupt:
                            yield number, frame
                        number += 1
                except av.FFmpegError:
                    waiting = True

            place = 0
            for count, (packet, skipped) in enumerate(_packets(container, stream)):
                tick = self._tick_of(packet, count * self._period)
                previous, place = place, bisect_left(self._ticks, tick)
                waiting |= skipped and (
                    tick in self._after_loss or (self._is_avi and place > previous + 1)
                )
                if waiting and packet.is_keyframe:
                    if count:
                        decoder.flush_buffers()
                    number, waiting = place, False
                if not waiting:
                    yield from decode(packet)
            if not waiting:
                yield from decode(None)

    def _shown(self, frame: Any, pixel_format: str) -> Pixels:
        check_pixel_count(self.path, frame.width, frame.height)
        width = round(frame.width * self._aspect)
        pixels = self._converter.reformat(frame, width, None, pixel_format, threads=1).to_ndarray()
        turn = _TURNS.get(frame.rotation % 360)
        return np.ascontiguousarray(pixels if turn is None else cv2.rotate(pixels, turn))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    if not path.is_file():
        raise InputError(f"there is no video file {path}")
    with ExitStack() as stack:
        try:
            # A playlist that is named like a video must not lead to the network.
            options = {"protocol_whitelist": "file"}
            opened = av.open(str(path.resolve()), options=options, **_ANY_TITLE)
            container = stack.enter_context(opened)
            stream = container.streams.video[0]
            if stream.codec_context is None:
                raise IndexError
        except (av.FFmpegError, IndexError):
            raise InputError(f"{path} is damaged or not a video; convert it to MP4") from None
        yield container, stream


def _packets(container: Any, stream: Any) -> Iterator[tuple[Any, bool]]:
    """Yield the stream's packets, and whether the demuxer passed over bytes to reach each."""
    end, skipped, size = None, False, 0
    try:
        for packet in container.demux():
            if packet.pos is not None and packet.size:
                skipped |= end is not None and packet.pos - end > max(size, 256)
                end = packet.pos + packet.size
            if packet.stream is stream and packet.size:
                yield packet, skipped
                skipped, size = False, packet.size
    except av.FFmpegError:
        return  # the rest cannot be read


@contextmanager
def write_video(path: Path) -> Iterator[Callable[[Pixels, float], None]]:
    """Yield a function that adds BGR pixels at a time in seconds to a private H.264 file."""
    with atomic_write(path, private=True) as partial, av.open(str(partial), "w") as container:
        stream: Any = container.add_stream("h264", _USUAL_RATE, {"preset": "superfast"})
        encoder, last = stream.codec_context, -1
        stream.time_base = encoder.time_base = _WRITTEN_TICK

        def add(pixels: Pixels, time: float) -> None:
            nonlocal last
            if last < 0:
                # Players want colour at half the resolution, and so even sizes.
                encoder.height, encoder.width = (side + side % 2 for side in pixels.shape[:2])
            frame = av.VideoFrame.from_ndarray(pixels, "bgr24")
            last = max(round(time / _WRITTEN_TICK), last + 1)
            frame.pts, frame.time_base = last, _WRITTEN_TICK
            container.mux(stream.encode(frame))

        yield add
        container.mux(stream.encode())
