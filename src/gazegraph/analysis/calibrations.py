"""What a bag says of its calibrations and validations, and which of its targets test them."""

import math
import re
from dataclasses import dataclass

from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import Span, spans
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND
from gazegraph.messages.calibration import Run, RunKind, RunState
from gazegraph.messages.study import Calibration, MarkerKind

_LAST_TARGET = SECOND // 2
_FITTED_LABEL = re.compile(r"point \d+")
_VALIDATION_NOTE = re.compile(r"validation: accuracy (\d+\.\d+).* at (\d+ of \d+) points")
"""A bag without a record of runs has only these labels, of a calibration's targets and a note."""


@dataclass(frozen=True)
class InForce:
    """The last calibration, if it was changed, and the last validation of that one."""

    since: int
    calibration: Calibration | None = None
    validation_deg: float | None = None
    """The mean error in that validation, or in those that a tracker's file records."""

    @property
    def calibration_deg(self) -> float:
        return math.degrees(self.calibration.error) if self.calibration else math.nan


def calibration_topics(recording: Recording) -> dict[str, list[Calibration]]:
    """Return the records of each thing that is calibrated, by its name, such as ``profile``."""
    whole = recording.bag.whole if recording.bag and recording.person is None else {}
    return {
        topic.name.rpartition("/")[2]: messages
        for topic, messages in whole.items()
        if topic.kind is Calibration and messages and topic is not topics.SUBJECT
    }


def in_force(recording: Recording) -> InForce:
    """A warp is no calibration here: it goes on changing, and a validation includes it."""
    if not recording.bag or recording.person is not None:
        return InForce(int(recording.stamps[0]), None, recording.gaze.validation_deg)
    changes = [
        new
        for messages in calibration_topics(recording).values()
        if messages is not recording.bag.messages(topics.WARP)
        for old, new in zip(["", *(m.document for m in messages)], messages, strict=False)
        if new.document != old or math.isfinite(new.error)
        if new.header.stamp < recording.stamps[-1]
    ]
    last = max(changes, key=lambda change: change.header.stamp, default=None)
    since = last.header.stamp if last else 0
    later = [degrees for stamp, _, degrees in validations(recording) if stamp >= since]
    return InForce(since, last, later[-1] if later and math.isfinite(later[-1]) else None)


def validations(recording: Recording) -> list[tuple[int, str, float]]:
    """Return the stamp of each, the points measured as "8 of 9", and its accuracy in degrees."""
    if not recording.bag or recording.person is not None:
        return []
    found = [
        (
            each.header.stamp,
            f"{sum(not point.problem for point in each.points)} of {len(each.points)}",
            math.degrees(each.accuracy),
        )
        for each in recording.bag.messages(topics.VALIDATION)
    ]
    if found or runs(recording):
        return found
    notes = ((m.header.stamp, _VALIDATION_NOTE.match(m.label)) for m in recording.markers)
    return [(stamp, note[2], float(note[1])) for stamp, note in notes if note]


def runs(recording: Recording) -> list[Run]:
    """Return the last word on each series of targets that the monitor or a program showed."""
    messages = (
        recording.bag.messages(topics.RUN) if recording.bag and recording.person is None else []
    )
    return list({run.start: run for run in messages}.values())


def testing_stimuli(recording: Recording) -> list[Span]:
    """Return the stimuli of the markers, but for those that were fitted to or were called off."""
    kinds, shown = (MarkerKind.STIMULUS_ON, MarkerKind.STIMULUS_OFF), runs(recording)
    stimuli = spans(recording.markers, *kinds, recording.whole)
    if not shown:
        return [span for span in stimuli if not _FITTED_LABEL.fullmatch(span.label)]
    # A run's last target may come on just after its last message.
    void = [
        (run.start, run.header.stamp + (run.state == RunState.RUNNING) * _LAST_TARGET)
        for run in shown
        if (run.kind, run.state) != (RunKind.VALIDATION, RunState.DONE)
    ]
    return [span for span in stimuli if not any(a <= span.start <= b for a, b in void)]
