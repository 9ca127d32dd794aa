"""A bag's gaze and study record in memory, for tables and reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gazegraph.analysis.trials import Span, Timeline, spans
from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry, angles_facing_camera
from gazegraph.graph import topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.codec import M
from gazegraph.messages.study import MarkerKind
from gazegraph.recordings.bag_reader import Bag, NoDataError
from gazegraph.recordings.columns import Columns
from gazegraph.saccades.events import Event, detect_events

MAX_SAMPLES = 10_000_000
"""Over two hours at 1200 Hz. A million take up to 0.7 GB of memory."""
_POINT = "screen_x", "screen_y"
_DIRECTION = "direction.x", "direction.y", "direction.z"
_ORIGIN = "origin.x", "origin.y", "origin.z"
_BASIC = "header.stamp", "status", *_POINT, *_DIRECTION
_WHOLE = (
    *(topics.SESSION, topics.SETTINGS, topics.TERMS, topics.SCREEN, topics.MARKERS, topics.LOOKS),
    *(topics.PROFILE, topics.MAPPING, topics.WARP, topics.RECALIBRATION, topics.ANCHORS),
    *(topics.TRACKER, topics.ALL_TARGETS),
)


@dataclass
class Samples:
    """`Gaze` messages as arrays, in recorded order."""

    stamps: Integers
    status: Integers
    points: Floats
    directions: Floats

    @classmethod
    def take(cls, columns: Columns) -> "Samples":
        """Move the basic fields out of `columns`."""
        status = columns.pop("status")
        status[(status < 0) | (status > max(Status))] = Status.LOST
        points, directions = _stack(columns, _POINT), _stack(columns, _DIRECTION)
        return cls(columns.pop("header.stamp"), status, points, directions)

    def __len__(self) -> int:
        return len(self.stamps)

    @cached_property
    def valid(self) -> Mask:
        return np.asarray(self.status == Status.VALID)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.stamps)

    def at(self, stamps: Integers) -> "Samples":
        """Return the samples with these stamps; where there is none, a lost one."""
        starts, order = self.timeline.starts, self.timeline.order
        rows = order[np.searchsorted(starts, stamps).clip(max=len(starts) - 1)]
        absent = self.stamps[rows] != stamps
        found = Samples(stamps, self.status[rows], self.points[rows], self.directions[rows])
        found.status[absent] = Status.LOST
        found.points[absent] = found.directions[absent] = np.nan
        return found


class Recording:
    """Read in one pass. `fields` of the gaze and the messages of `more` topics are read too."""

    def __init__(
        self, bag: Bag, fields: Sequence[str] = (), more: Sequence[Topic[Any]] = ()
    ) -> None:
        source = topics.GAZE if topics.GAZE in bag else topics.GAZE_RAW
        if source not in bag:
            raise NoDataError(f"{bag.path} holds no gaze; if it holds images, reprocess it first")
        if bag.count(source) > MAX_SAMPLES:
            raise InputError(
                f"{bag.path} holds more than the limit of {MAX_SAMPLES} gaze samples; "
                "give its files one by one"
            )
        wanted: dict[Topic[Any], Sequence[str]] = {
            topics.GAZE_RAW: _BASIC,
            topics.TRUTH: _BASIC,
            topics.ATTENTION: ("header.stamp", "status", "target", "start"),
        }
        wanted[source] = *_BASIC, *_ORIGIN, "error95", *fields
        columns, self._messages = bag.read(wanted, (*_WHOLE, *more))
        self.path, self.namespace = bag.path, bag.namespace
        self.on_screen = topics.GAZE_RAW in bag
        """Whether the source measures a point on a screen, rather than a ray."""
        reader, logged, data = next(bag.records(source))
        first = reader.decode(data).header
        self.frame_id: str = first.frame_id
        self.delay: int = logged - first.stamp
        """From the first sample's stamp to its log time, which may be of another clock."""
        self.gaze = Samples.take(columns[source])
        self.origins = _stack(columns[source], _ORIGIN)
        self.fields = columns.pop(source)
        self.raw, self.truth = (
            Samples.take(columns[topic]) if topic in bag and topic in columns else None
            for topic in (topics.GAZE_RAW, topics.TRUTH)
        )
        self.attention = columns[topics.ATTENTION]
        timeline = self.gaze.timeline
        self.whole = Span("", int(timeline.starts[0]), int(timeline.ends[-1]))

    def messages(self, topic: Topic[M]) -> list[M]:
        return self._messages[topic]

    def seconds(self, stamps: Any) -> Any:
        """Return the time since the first sample."""
        return (stamps - self.whole.start) / SECOND

    @cached_property
    def participant(self) -> str:
        return next((s.participant for s in self.messages(topics.SESSION) if s.participant), "")

    @cached_property
    def screen(self) -> ScreenGeometry | None:
        screens = self.messages(topics.SCREEN)
        return ScreenGeometry.from_message(screens[-1]) if screens else None

    @cached_property
    def trials(self) -> list[Span]:
        kinds = MarkerKind.TRIAL_START, MarkerKind.TRIAL_END
        return spans(self.messages(topics.MARKERS), *kinds, self.whole)

    @cached_property
    def stimuli(self) -> list[Span]:
        kinds = MarkerKind.STIMULUS_ON, MarkerKind.STIMULUS_OFF
        return spans(self.messages(topics.MARKERS), *kinds, self.whole)

    @cached_property
    def degrees(self) -> Floats:
        """The gaze's azimuth and elevation; see `to_degrees`."""
        return self.to_degrees(self.gaze)

    def to_degrees(self, samples: Samples) -> Floats:
        """Return degrees to the person's right and down, from facing the screen or the camera."""
        if self.screen and self.on_screen:
            degrees = self.screen.to_degrees(samples.points)
        else:
            degrees = angles_facing_camera(samples.directions)
        degrees[~samples.valid] = np.nan
        return degrees

    @cached_property
    def events(self) -> list[Event]:
        """Saccades, fixations and blinks; none if the bag lacks the geometry to give angles."""
        if not np.isfinite(self.degrees).any():
            return []
        events = detect_events(self.seconds(self.gaze.stamps), self.degrees)
        # The detector takes any short loss for a blink, but the source may know better.
        for event in events:
            status = self.gaze.status[event.first : event.stop]
            if event.kind == "blink" and not np.isin(status, (Status.BLINK, Status.LOST)).any():
                event.kind = "lost"
        return events


def _stack(columns: Columns, paths: Sequence[str]) -> Floats:
    return np.column_stack([columns.pop(path) for path in paths])
