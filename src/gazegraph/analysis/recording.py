"""One person's gaze in memory, alike from a bag, a gaze file or a result of ``track``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gazegraph.analysis.pupil import without_blinks
from gazegraph.analysis.spans import Span, stimuli_of
from gazegraph.analysis.timeline import Runs, Timeline
from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.study import Marker
from gazegraph.recordings.gaze_events import events_of
from gazegraph.recordings.gaze_notes import FileTrial
from gazegraph.recordings.gaze_samples import GazeRecording, UnknownGeometryError
from gazegraph.saccades.events import Event

if TYPE_CHECKING:
    from gazegraph.analysis.sources.bag_record import BagRecord

_USUAL_ASPECT = 16 / 9


@dataclass
class Hits:
    """By target, the ascending rows of the samples `inside` it, and the spans when it was `shown`.

    Of the `unsure` samples one cannot tell whether they were on a target.
    """

    inside: dict[str, Integers] = field(default_factory=dict)
    shown: dict[str, list[Span]] = field(default_factory=dict)
    unsure: Mask | None = None

    def on_any(self, targets: Iterable[str], samples: int) -> Mask:
        found = np.zeros(samples, bool)
        for name in targets:
            found[self.inside[name]] = True
        return found


@dataclass(frozen=True)
class Rays:
    """Gaze in a camera's frame: (n, 3) metres, (n, 3) unit vectors and (n,) radians."""

    origins: Floats
    directions: Floats
    error95: Floats
    frame_id: str = ""


@dataclass
class Recording:
    """`stamps` are nanoseconds that never decrease. Tables count seconds from `zero`."""

    gaze: GazeRecording
    stamps: Integers
    status: Integers
    points: Floats
    """(n, 2) on the screen, NaN where unknown."""
    screen: ScreenGeometry | None = None
    zero: int = 0
    participant: str = ""
    person: str | None = None
    """The id of one among several people in view. The subject has none."""
    markers: Sequence[Marker] = ()
    trials: list[Span] = field(default_factory=list)
    stimuli: list[Span] = field(default_factory=list)
    rays: Rays | None = None
    hits: Hits = field(default_factory=Hits)
    """At the targets that the recording itself knows of."""
    eye_contact: Mask | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    """The source's further columns for the table of samples."""
    bag: "BagRecord | None" = None

    def seconds(self, stamps: Any) -> Any:
        return (stamps - self.zero) / SECOND

    def take_trials(self, trials: Sequence[FileTrial], zero: int) -> None:
        """Replace the trials by ones whose seconds count from `zero`; stimuli too, if named."""
        self.trials = [
            Span(
                trial.name,
                zero + round(trial.start * SECOND),
                zero + round(trial.end * SECOND),
                None,
                trial.stimulus,
                trial.conditions,
            )
            for trial in trials
        ]
        self.stimuli = stimuli_of(self.trials) or self.stimuli

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.stamps)

    @cached_property
    def whole(self) -> Span:
        return Span("", int(self.stamps[0]), int(self.timeline.ends[-1]))

    @cached_property
    def valid(self) -> Mask:
        return np.asarray(self.status == Status.VALID)

    @cached_property
    def screen_px(self) -> Floats | None:
        """The screen's resolution, which a file may give without its size."""
        if self.screen and self.screen.width_px:
            return self.screen.size_px
        return None if self.gaze.screen_px is None else np.array(self.gaze.screen_px, float)

    @cached_property
    def aspect(self) -> float:
        """The screen's width over its height."""
        size = self.screen.size if self.screen else self.screen_px
        return _USUAL_ASPECT if size is None else float(size[0] / size[1])

    @cached_property
    def has_points(self) -> bool:
        """Whether all is known that places gaze on a screen."""
        return bool(self.screen or np.isfinite(self.points).any() or not self.valid.any())

    @cached_property
    def on_screen(self) -> bool:
        """Whether the source measures a point on a screen, rather than a ray."""
        return self.gaze.unit != "deg" or (self.rays is None and self.screen is not None)

    @cached_property
    def missing_geometry(self) -> str:
        """What the user must give before there can be degrees and events, if anything."""
        try:
            _ = self.gaze.degrees
        except UnknownGeometryError as error:
            return str(error)
        return ""

    @cached_property
    def degrees(self) -> Floats:
        """To the person's right and down, from facing the screen or the camera."""
        return np.full_like(self.points, np.nan) if self.missing_geometry else self.gaze.degrees

    @cached_property
    def events(self) -> list[Event]:
        return list(events_of(self.gaze)) if np.isfinite(self.degrees).any() else []

    @cached_property
    def pupil(self) -> Floats | None:
        """The size without blinks, in ``gaze.pupil_unit``."""
        sizes = self.gaze.pupil
        return None if sizes is None else without_blinks(self.timeline, sizes)

    def event_runs(self, kind: str | None = None) -> Runs:
        """Return the rows of the events of one `kind`, or of all."""
        runs, kinds = self._event_rows
        return runs[kinds == kind] if kind and len(runs) else runs

    @cached_property
    def _event_rows(self) -> tuple[Runs, NDArray[np.str_]]:
        rows = np.array([(event.first, event.stop) for event in self.events], np.int64)
        kinds = np.array([event.kind for event in self.events], str)
        return Runs(self.timeline, *rows.reshape(-1, 2).T), kinds


def to_stamps(seconds: Floats) -> Integers:
    """Return nanoseconds that never decrease."""
    return np.maximum.accumulate(np.rint(seconds * SECOND).astype(np.int64))
