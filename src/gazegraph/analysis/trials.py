"""Gives a recording other trials than its own: from a table, or from its messages."""

import re
from dataclasses import replace
from itertools import pairwise

from gazegraph.analysis.hits import stimulus_key
from gazegraph.analysis.recording import Recording
from gazegraph.analysis.spans import spans, stimuli_of
from gazegraph.analysis.trial_table import Listed
from gazegraph.errors import InputError
from gazegraph.messages.study import Marker, MarkerKind

_LONGEST_TRIAL_SECONDS = 600
"""A trial that is longer than this, and than twice its recording, is in another unit."""


def take_listed(recording: Recording, listed: Listed) -> None:
    """A bag's trials count from its first sample, as its tables do, or else are in ROS time."""
    whole, recording.participant = recording.whole, listed.participant or recording.participant
    if not listed.timed:
        _describe_own_trials(recording, listed)
        return
    if len(recording.gaze.restarts) and any(b.start < a.end for a, b in pairwise(listed.trials)):
        raise InputError(
            f"time starts again in each trial of {recording.gaze.path}; leave out start_s and "
            "end_s, so that the table's rows describe the file's own trials"
        )
    longest = max(2 * whole.seconds, _LONGEST_TRIAL_SECONDS)
    for zero in (recording.zero, 0):
        recording.take_trials(listed.trials, zero)
        trials = recording.trials
        overlaps = not trials or any(t.start < whole.end and t.end > whole.start for t in trials)
        if overlaps and all(trial.seconds <= longest for trial in trials):
            return
    start, end = recording.seconds(whole.start), recording.seconds(whole.end)
    raise InputError(
        f"the trials of {recording.gaze.path} do not fit it: start_s and end_s are seconds on its "
        f"own clock, which runs from {start:.3f} to {end:.3f}"
    )


def _describe_own_trials(recording: Recording, listed: Listed) -> None:
    """Keep the trials that a row names, by their own name or else by their stimulus."""
    by_name = any(row.name for row in listed.trials)
    rows = {stimulus_key(row.name if by_name else row.stimulus): row for row in listed.trials}
    if len(rows) < len(listed.trials):
        raise InputError(f"the table has two rows for one trial of {recording.gaze.path}")
    own = [(stimulus_key(t.label if by_name else t.stimulus), t) for t in recording.trials]
    recording.trials = [
        replace(
            trial,
            stimulus=rows[key].stimulus or trial.stimulus,
            conditions={**trial.conditions, **rows[key].conditions},
        )
        for key, trial in own
        if key in rows
    ]
    if rows and not recording.trials:
        known = ", ".join(list(dict.fromkeys(key for key, _ in own))[:5]) or "none"
        raise InputError(
            f"the table names no trial of {recording.gaze.path}, which has {known}; "
            "correct the names, or give start_s and end_s"
        )
    if by_name and any(row.stimulus for row in listed.trials):
        recording.stimuli = stimuli_of(recording.trials)


def take_messages(recording: Recording, start: str, end: str) -> None:
    """Make a trial from each message that begins with `start` to one that begins with `end`."""
    begins, ends = (re.compile(rf"\s*{re.escape(words)}(.*)", re.I) for words in (start, end))
    markers: list[Marker] = []
    for marker in recording.markers:
        began, ended = begins.match(marker.label), end and ends.match(marker.label)
        if ended and markers and not (began and len(start) > len(end)):
            markers.append(Marker(marker.header, MarkerKind.TRIAL_END))
        elif began and not (ended and len(end) > len(start)):
            markers.append(Marker(marker.header, MarkerKind.TRIAL_START, began[1].strip(" :=_")))
    found = spans(markers, MarkerKind.TRIAL_START, MarkerKind.TRIAL_END, recording.whole)
    recording.trials = [
        replace(span, label=str(number), stimulus=span.label, marker=None)
        for number, span in enumerate(found, 1)
    ]
    recording.stimuli = stimuli_of(recording.trials)
