"""The events of a gaze file or a bag, one by one or as a table."""

from collections.abc import Iterator

from gazegraph.recordings.gaze_samples import GazeRecording
from gazegraph.saccades.events import Event, stream_events


def events_of(recording: GazeRecording, method: str = "default") -> Iterator[Event]:
    """Yield a recording's events in order."""
    for event in stream_events(recording.times, recording.degrees, method):
        # The detector takes any short loss for a blink, but the source may know better.
        if event.kind == "blink" and recording.may_blink is not None:
            event.kind = "blink" if recording.may_blink[event.first : event.stop].any() else "lost"
        yield event
