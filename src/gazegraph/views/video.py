"""A recording as video: the eyes, the room and the gaze, side by side on one clock."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np

from gazegraph.analysis.looking import Looking
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import Span, span_numbers
from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.video import write_video
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.camera import Image
from gazegraph.messages.images import to_pixels
from gazegraph.recordings.bag_reader import Bag
from gazegraph.views import overlays
from gazegraph.views.eye_frames import eye_frames, has_eye_frames

T = TypeVar("T")

RATE = 30
MAX_HOURS = 12
_WIDTH, _HEIGHT = 640, 360
_STALE = SECOND // 2
_TRAIL = SECOND // 2
_PIXELS_PER_DEGREE = 8
_DARK = 24


def write_replay(bag: Bag | None, recording: Recording, looking: Looking, path: Path) -> None:
    """Write a video that starts at the first sample."""
    whole = recording.whole
    if whole.seconds > MAX_HOURS * 3600:
        raise InputError(
            f"the stamps in {recording.gaze.path} span more than a video's {MAX_HOURS} hours"
        )
    stamps = whole.start + np.arange(max(round(whole.seconds * RATE), 1)) * SECOND // RATE
    panels: list[Callable[[int], Pixels]] = [_GazePanel(recording)]
    if bag and has_eye_frames(bag) and recording.person is None:
        frames = _on_clock(recording, ((frame.stamp, frame) for frame in eye_frames(bag)))
        panels.append(_ImagePanel(frames, lambda frame, _: frame.pictures()))
    if bag and topics.WIDE_COLOR in bag:
        panels.append(_room_panel(bag, recording))
    titled: dict[str, Sequence[Span]] = {
        "trial": recording.trials,
        "stimulus": recording.stimuli,
        "looking at": [Span(*look) for look in looking.looks.drop("interrupted").iter_rows()],
    }
    captions = [(title, s, span_numbers(stamps, s)) for title, s in titled.items() if s]
    with write_video(path) as add:
        for index, stamp in enumerate(stamps.tolist()):
            picture = np.hstack([panel(stamp) for panel in panels])
            for line, (title, spans, numbers) in enumerate(captions, 1):
                if numbers[index] >= 0:
                    overlays.draw_label(picture, f"{title}: {spans[numbers[index]].label}", line)
            add(picture, index / RATE)


def _on_clock(recording: Recording, items: Iterator[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    clock = recording.bag and recording.bag.clock
    return clock.follow(items) if clock else items


class _Latest(Generic[T]):
    """Steps through stamped items, and returns the one that holds at a time."""

    def __init__(self, items: Iterator[tuple[int, T]]) -> None:
        self._items = items
        self._now: tuple[int, T] | None = None
        self._next = next(items, None)

    def __call__(self, stamp: int) -> T | None:
        # Half a frame ahead, so that jitter does not repeat one image and skip the next.
        while self._next and self._next[0] <= stamp + SECOND // RATE // 2:
            self._now, self._next = self._next, next(self._items, None)
        return self._now[1] if self._now and abs(stamp - self._now[0]) < _STALE else None


class _ImagePanel(Generic[T]):
    def __init__(
        self, items: Iterator[tuple[int, T]], draw: Callable[[T, int], list[Pixels]]
    ) -> None:
        self._latest, self._draw = _Latest(items), draw

    def __call__(self, stamp: int) -> Pixels:
        panel, item = _blank(), self._latest(stamp)
        pictures = self._draw(item, stamp) if item else []
        for index, picture in enumerate(pictures):
            room = _WIDTH // len(pictures)
            scale = min(room / picture.shape[1], _HEIGHT / picture.shape[0])
            height, width = (max(int(side * scale), 1) for side in picture.shape[:2])
            left, top = index * room + (room - width) // 2, (_HEIGHT - height) // 2
            panel[top : top + height, left : left + width] = cv2.resize(picture, (width, height))
        return panel


def _room_panel(bag: Bag, recording: Recording) -> _ImagePanel[Image]:
    face_at = _Latest(
        _on_clock(recording, ((m.header.stamp, m) for m in bag.messages(topics.FACE)))
    )

    def draw(image: Image, stamp: int) -> list[Pixels]:
        picture = overlays.canvas(np.ascontiguousarray(to_pixels(image)))
        if face := face_at(stamp):
            overlays.draw_faces(picture, face)
        return [picture]

    images = ((m.header.stamp, m) for m in bag.messages(topics.WIDE_COLOR))
    return _ImagePanel(_on_clock(recording, images), draw)


class _GazePanel:
    """The last half second of gaze: on the screen, or else in degrees as the person sees them."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._background = _blank()
        size, centre = np.array([_WIDTH, _HEIGHT]), np.array([_WIDTH, _HEIGHT]) / 2
        if recording.on_screen:
            shape = np.array([recording.aspect, 1])
            extent = 0.9 * shape * min(size / shape)
            self._pixels = centre + (recording.points - 0.5) * extent
            corners = (centre + np.outer([-0.5, 0.5], extent)).astype(int).tolist()
            cv2.rectangle(self._background, corners[0], corners[1], overlays.GREY)
        else:
            seen = recording.degrees[np.isfinite(recording.degrees).all(axis=1)]
            middle = np.median(seen, axis=0).round(-1) if len(seen) else 0
            step = _PIXELS_PER_DEGREE
            self._pixels = centre + (recording.degrees - middle) * step
            self._background[_HEIGHT // 2 % (10 * step) :: 10 * step] = 2 * _DARK
            self._background[:, :: 10 * step] = 2 * _DARK

    def __call__(self, stamp: int) -> Pixels:
        panel, gaze = self._background.copy(), self._recording
        latest = stamp + gaze.timeline.period // 2 + 1
        rows = np.arange(*gaze.timeline.rows(np.array([stamp - _TRAIL, latest])))
        trail = self._pixels[rows[gaze.valid[rows]]]
        trail = trail[(np.abs(trail) < 10 * _WIDTH).all(axis=1)].round().astype(np.int32)
        cv2.polylines(panel, [trail], False, overlays.BLUE, 1, cv2.LINE_AA)
        state = Status(gaze.status[rows[-1]]).name.lower() if len(rows) else "no data"
        if state == "valid" and np.isfinite(self._pixels[rows[-1]]).all():
            overlays.draw_point(panel, self._pixels[rows[-1]])
        overlays.draw_label(panel, f"{self._recording.seconds(stamp):.2f} s  {state}")
        return panel


def _blank() -> Pixels:
    return np.full((_HEIGHT, _WIDTH, 3), _DARK, np.uint8)
