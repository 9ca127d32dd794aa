"""A file's trials: from its columns, its messages, or where its time starts again."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from gazegraph.arrays import Integers
from gazegraph.recordings.formats.clock import Clock
from gazegraph.recordings.formats.raw import Labels, RawGaze
from gazegraph.recordings.gaze_notes import FileTrial, Note
from gazegraph.recordings.gaze_times import usual_step

_TOBII_ELEMENT = r"(?:\w+Stimulus|Image|Movie|Text|Instruction|URL|PDF|Question)"
_START = re.compile(
    rf"(?:trialid|start[_ ]?trial|trial[_ ]?start)\b[\s:]*(?P<name>.*)"
    rf"|{_TOBII_ELEMENT}Start\b\s*(?P<stimulus>.*)",
    re.IGNORECASE,
)
_END = re.compile(
    rf"(?:trial_result|(?:stop|end)[_ ]?trial|trial[_ ]?end|{_TOBII_ELEMENT}End)\b", re.IGNORECASE
)
_VARIABLE = re.compile(r"(?:!V\s+TRIAL_VAR|var)\s+(\S+)\s+(.*)")
_MEDIUM = re.compile(r"[^\s/\\]+\.(?:png|jpe?g|bmp|gif|tiff?|mp4|avi|wmv|mov)\b", re.IGNORECASE)
_NO_STIMULUS = "no media", "eyetracker calibration", "-"
_ROUNDING_SECONDS = 2e-6


def find_trials(
    raw: RawGaze, clock: Clock, rows: Integers, notes: Sequence[Note], chosen: Collection[str]
) -> list[FileTrial]:
    """Return the trials that hold samples, cut to those samples and numbered if nameless.

    `chosen` are the meanings for which the user named a column, which then overrules the messages.
    """
    by_column = len({each.trial for each in raw.labels if each.trial}) > 1
    trials = (
        list(_listed(raw.trials, clock.times[0]))
        or ([] if by_column or "stimulus" in chosen else _announced(notes))
        or list(_labelled(raw, clock, rows, by_column))
        or _shown(notes)
    )
    if not trials:
        return []
    times, period = clock.times, usual_step(clock.times)
    starts, stops = np.searchsorted(times, np.transpose([(t.start, t.end) for t in trials]))
    labelled, cut = [each.row for each in raw.labels], list[FileTrial]()
    for trial, start, stop in zip(trials, starts.tolist(), stops.tolist(), strict=True):
        if start < stop:
            end = min(times[stop - 1] + period, times[stop] if stop < len(times) else inf)
            latest = bisect_right(labelled, rows[start])
            condition = latest and raw.labels[latest - 1].condition
            conditions = {**trial.conditions, **({"condition": condition} if condition else {})}
            name = trial.name or str(len(cut) + 1)
            cut.append(FileTrial(name, float(times[start]), float(end), trial.stimulus, conditions))
    return cut


def _listed(trials: Sequence[FileTrial], first: float) -> Iterator[FileTrial]:
    """Move trials to the samples' clock. One that lies within another is left out."""
    free = -inf
    for trial in trials:
        if trial.start >= free - _ROUNDING_SECONDS:
            free, shift = trial.end, first - _ROUNDING_SECONDS
            yield replace(trial, start=trial.start + shift, end=trial.end + shift)


def _announced(notes: Sequence[Note]) -> list[FileTrial]:
    """Follow the messages of EyeLink's Data Viewer, of PyGaze and of Tobii's programs."""
    trials: list[FileTrial] = []
    for time, text in notes:
        started = _START.match(text)
        if trials and (started or _END.match(text)):
            trials[-1] = replace(trials[-1], end=min(trials[-1].end, time))
        if started:
            trials.append(FileTrial(started["name"] or "", time, inf, started["stimulus"] or ""))
        elif trials and (variable := _VARIABLE.match(text)):
            conditions = {**trials[-1].conditions, variable[1]: variable[2]}
            trials[-1] = replace(trials[-1], conditions=conditions)
        if trials and not trials[-1].stimulus and (medium := _MEDIUM.search(text)):
            belongs = time < trials[-1].end or _VARIABLE.match(text)
            trials[-1] = replace(trials[-1], stimulus=medium[0] if belongs else "")
    return [trial for trial in trials if trial.stimulus.lower() not in _NO_STIMULUS]


def _labelled(raw: RawGaze, clock: Clock, rows: Integers, by_column: bool) -> Iterator[FileTrial]:
    """Start a trial wherever a label changes, or time or the tracker starts again."""
    labels, again = raw.labels, np.union1d(clock.restarts, np.searchsorted(rows, raw.blocks[1:]))
    firsts = np.searchsorted(rows, [each.row for each in labels]).astype(int)
    cuts = np.unique(np.concatenate([[0], firsts, again]).astype(int))
    cuts = cuts[cuts < len(rows)]
    times = [*clock.times[cuts].tolist(), inf]
    for index, latest in enumerate(np.searchsorted(firsts, cuts, side="right").tolist()):
        _, name, stimulus, condition = labels[latest - 1] if latest else Labels(0)
        stimulus = "" if not stimulus or stimulus.lower() in _NO_STIMULUS else stimulus
        if name if by_column else stimulus or condition or len(again):
            name = name if name and by_column else ""
            yield FileTrial(name, times[index], times[index + 1], stimulus)


def _shown(notes: Sequence[Note]) -> list[FileTrial]:
    """SMI's programs announce a stimulus by its file's name alone."""
    shown = [note for note in notes if _MEDIUM.fullmatch(note.text.replace(" ", ""))]
    ends = [*(note.time for note in shown[1:]), inf]
    return [FileTrial("", time, end, text) for (time, text), end in zip(shown, ends, strict=False)]
