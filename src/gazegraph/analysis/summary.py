"""Data quality and eye movements within a trial or a whole recording."""

from dataclasses import dataclass
from math import nan

import numpy as np

from gazegraph.analysis.accuracy import median, stimulus_errors
from gazegraph.analysis.quality import precision
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.trials import Span
from gazegraph.messages.base import SECOND, Status

NO_DATA = "no_data"
"""The cause of time in which not even an invalid sample arrived."""
CAUSES = (*(status.name.lower() for status in Status if status != Status.VALID), NO_DATA)


@dataclass(frozen=True)
class Summary:
    """`usable_s` and `lost_s`, which has an entry for each of `CAUSES`, add up to `duration_s`."""

    duration_s: float
    samples: int
    usable_s: float
    usable_share: float
    lost_s: dict[str, float]
    fixations: int
    saccades: int
    blinks: int
    median_fixation_s: float
    precision_deg: float
    accuracy_deg: float


class Summariser:
    """Summarises any span of one recording. An event belongs to the span in which it starts."""

    def __init__(self, recording: Recording) -> None:
        self._gaze, self._degrees, events = recording.gaze, recording.degrees, recording.events
        self._kinds = np.array([event.kind for event in events], str)
        self._starts = recording.gaze.stamps[[event.first for event in events]]
        self._durations = np.array([event.times[-1] - event.times[0] for event in events])
        self._durations += recording.gaze.timeline.period / SECOND
        self._rows = np.array([(e.first, e.stop) for e in events], int)
        self._onsets = np.array([stimulus.start for stimulus in recording.stimuli], np.int64)
        self._errors = stimulus_errors(recording)

    def __call__(self, span: Span) -> Summary:
        timeline = self._gaze.timeline
        usable, *lost = timeline.seconds(self._gaze.status, len(Status), span).tolist()
        silent = max(0.0, round(span.seconds - usable - sum(lost), 9))
        rows = timeline.within(span.start, span.end)
        inside = (self._starts >= span.start) & (self._starts < span.end)
        fixations = inside & (self._kinds == "fixation")
        return Summary(
            duration_s=span.seconds,
            samples=rows.stop - rows.start,
            usable_s=usable,
            usable_share=usable / (span.seconds or nan),
            lost_s=dict(zip(CAUSES, [*lost, silent], strict=True)),
            fixations=int(fixations.sum()),
            saccades=int((self._kinds[inside] == "saccade").sum()),
            blinks=int((self._kinds[inside] == "blink").sum()),
            median_fixation_s=median(self._durations[fixations]),
            precision_deg=precision(self._degrees, self._rows[fixations], SECOND / timeline.period)[
                0
            ],
            accuracy_deg=median(
                self._errors[(self._onsets >= span.start) & (self._onsets < span.end)]
            ),
        )
