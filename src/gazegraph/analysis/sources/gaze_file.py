"""A tracker's file as a recording, on the file's own clock."""

from contextlib import suppress

import numpy as np

from gazegraph.analysis.recording import Recording, to_stamps
from gazegraph.arrays import Floats
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.gaze_samples import GazeRecording, UnknownGeometryError


def from_gaze(gaze: GazeRecording) -> Recording:
    status = np.where(gaze.valid, Status.VALID, Status.LOST)
    recording = Recording(gaze, to_stamps(gaze.times), status, np.full((len(status), 2), np.nan))
    with suppress(UnknownGeometryError):
        recording.points = gaze.points
        recording.screen = gaze.screen
    recording.participant = gaze.participant
    recording.markers = [
        Marker(Header(round(note.time * SECOND)), MarkerKind.NOTE, note.text) for note in gaze.notes
    ]
    recording.take_trials(gaze.trials, 0)
    # A file does not say why it lost a sample, but the events do.
    for event in recording.events:
        if event.kind == "blink":
            rows = slice(event.first, event.stop)
            status[rows] = np.where(gaze.valid[rows], Status.VALID, Status.BLINK)
    return recording


def eye_columns(recording: Recording) -> dict[str, Floats]:
    """Return each eye's own pupil and point, for the table of samples."""
    gaze, columns = recording.gaze, {}
    for eye, sizes in gaze.pupils.items():
        if eye != "both":
            columns[f"{eye}_pupil_{gaze.pupil_unit}"] = sizes
    with suppress(UnknownGeometryError):
        for eye, values in gaze.eyes.items():
            if eye != "both":
                x, y = gaze.to_points(values).T
                columns |= {f"{eye}_screen_x": x, f"{eye}_screen_y": y}
    return columns
