"""How far recorded gaze was from where the person is known to have looked."""

from dataclasses import dataclass
from math import nan

import numpy as np

from gazegraph.analysis.quality import REACTION_SECONDS
from gazegraph.analysis.recording import Recording, Samples
from gazegraph.analysis.trials import Span
from gazegraph.arrays import Floats, Integers, angle_between
from gazegraph.files.storage import parse_yaml
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.messages.study import Marker
from gazegraph.saccades.warps import Warp, parse_warp


@dataclass(frozen=True)
class TruthError:
    """Gaze against the simulator's truth. `valid_share` is of the samples with open eyes."""

    median_deg: float
    p95_deg: float
    valid_share: float

    def __str__(self) -> str:
        return (
            f"error against the simulator's truth: median {self.median_deg:.2f} degrees, "
            f"95th percentile {self.p95_deg:.2f}; {self.valid_share:.1%} of open eyes answered"
        )


@dataclass(frozen=True)
class Distortion:
    """Looks at `known` points, where the tracker put them, and where the last `warp` does."""

    reference: str
    known: Floats
    before: Floats
    after: Floats
    warp: Warp | None
    screen: ScreenGeometry

    def error_deg(self, points: Floats) -> float:
        """Return the median angle between `points` and the known ones."""
        return median(np.degrees(angle_between(*map(self.screen.rays, (points, self.known)))))


def median(values: Floats) -> float:
    """Return the median of the finite values, or NaN."""
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else nan


def truth_error(recording: Recording) -> TruthError | None:
    """Return None unless the bag is of a simulation, and has a valid answer."""
    truth, whole = recording.truth, recording.whole
    if not truth:
        return None
    # The two topics need not start and stop in the same instant.
    counted = truth.valid & (truth.stamps >= whole.start) & (truth.stamps < whole.end)
    gaze = recording.gaze.at(truth.stamps[counted])
    errors = np.degrees(angle_between(gaze.directions, truth.directions[counted]))
    errors = errors[gaze.valid & np.isfinite(errors)]
    if not len(errors):
        return None
    return TruthError(median(errors), float(np.percentile(errors, 95)), float(gaze.valid.mean()))


def stimulus_errors(recording: Recording) -> Floats:
    """Return the median error in degrees at each stimulus; NaN if its place is not known."""
    gaze, screen, errors = recording.gaze, recording.screen, []
    for stimulus in recording.stimuli:
        rows = _rows(gaze, _settled(stimulus))
        place, marker = np.full(3, nan), stimulus.marker
        if marker and screen and np.isfinite(_screen_point(marker)).all():
            place = screen.positions(_screen_point(marker))
        elif marker and marker.header.frame_id == recording.frame_id:
            place = np.array(marker.position)
        angles = angle_between(gaze.directions[rows], place - recording.origins[rows])
        errors.append(median(np.degrees(angles)))
    return np.array(errors)


def distortion(recording: Recording) -> Distortion | None:
    """Compare raw and corrected gaze since the last correction began to be learnt."""
    raw, screen = recording.raw, recording.screen
    if not raw or not screen:
        return None
    warps = recording.messages(topics.WARP)
    document = parse_yaml(warps[-1].document, "warp") if warps and warps[-1].document else None
    warp = parse_warp(document, f"the warp in {recording.path}") if document else None
    since = max((m.header.stamp for m in warps if m.reason in ("head", "reset")), default=0)
    reference, looks = _known_looks(recording)
    pairs = [
        (point, np.median(raw.points[rows], axis=0))
        for span, point in looks
        if span.start >= since and np.isfinite(point).all() and len(rows := _rows(raw, span))
    ]
    known, before = np.reshape(pairs, (-1, 2, 2)).swapaxes(0, 1)
    return Distortion(
        reference, known, before, warp.apply(before) if warp else before, warp, screen
    )


def _known_looks(recording: Recording) -> tuple[str, list[tuple[Span, Floats]]]:
    """Return the best account that the bag has of where on the screen the person looked."""
    if truth := recording.truth:
        stamps = recording.gaze.stamps
        fixations = [
            Span("", stamps[event.first], stamps[event.stop - 1])
            for event in recording.events
            if event.kind == "fixation"
        ]
        return "the simulator's truth", [
            (span, np.median(truth.points[rows], axis=0))
            for span in fixations
            if len(rows := _rows(truth, span))
        ]
    shown = [
        (_settled(span), _screen_point(span.marker))
        for span in recording.stimuli
        if span.marker and np.isfinite(_screen_point(span.marker)).all()
    ]
    if shown:
        return "the stimuli", shown
    return "the anchors, which the correction was fitted to", [
        (Span("", anchor.start, anchor.end), np.array([anchor.screen_x, anchor.screen_y]))
        for anchor in recording.messages(topics.ANCHORS)
    ]


def _settled(stimulus: Span) -> Span:
    """Leave out the time in which the eye is still on its way to a stimulus."""
    reaction = round(min(REACTION_SECONDS, stimulus.seconds / 2) * SECOND)
    return Span(stimulus.label, stimulus.start + reaction, stimulus.end)


def _rows(samples: Samples, span: Span) -> Integers:
    rows = samples.timeline.order[samples.timeline.within(span.start, span.end)]
    return rows[samples.valid[rows]]


def _screen_point(marker: Marker) -> Floats:
    """An unset field is zero in ROS."""
    point = np.array([marker.screen_x, marker.screen_y])
    return point if point.any() else point * nan
