"""From what a reader took to a recording: the same checks for every format."""

from pathlib import Path

import numpy as np

from gazegraph.errors import InputError, naming
from gazegraph.recordings.formats.clock import read_clock
from gazegraph.recordings.formats.coordinates import settle_coordinates
from gazegraph.recordings.formats.layout import squeeze
from gazegraph.recordings.formats.raw import RawGaze
from gazegraph.recordings.formats.trials import find_trials
from gazegraph.recordings.gaze_notes import Note
from gazegraph.recordings.gaze_samples import GazeOptions, GazeRecording


def settle(path: Path, raw: RawGaze, options: GazeOptions) -> GazeRecording:
    """Return the recording, or refuse what the file and the options leave in doubt."""
    if len(raw.stamps) < 2:
        raise InputError(f"{path} has fewer than two samples")
    with naming(path):
        unit, zero = settle_coordinates(raw, options)
        clock = read_clock(raw, unit, options)
    kept = slice(None) if clock.kept.all() else clock.kept
    rows, eyes = raw.rows[kept], {eye: gaze[kept] for eye, gaze in raw.eyes.items()}
    for gaze in eyes.values():
        gaze[np.flatnonzero(clock.late)] = np.nan
    facts, pupils = raw.facts, {}
    for eye, sizes in raw.pupils.items():
        pupils[eye] = np.where(sizes > 0, sizes, np.nan)[kept]
    following = np.searchsorted(rows, [note.row for note in raw.notes])
    moments = clock.place(np.array([note.stamp for note in raw.notes]), following)
    notes = [Note(time, note.text) for time, note in zip(moments.tolist(), raw.notes, strict=True)]
    notes.sort(key=lambda note: note.time)
    return GazeRecording(
        path,
        raw.format,
        clock.times,
        unit,
        eyes,
        options,
        GazeOptions(facts.screen_px, facts.screen_mm, facts.distance_mm),
        None if raw.targets is None else raw.targets[kept],
        pupils,
        None if raw.origins is None else raw.origins[kept],
        pupil_unit=facts.pupil_unit or "arbitrary",
        participant=facts.participant,
        notes=notes,
        trials=find_trials(raw, clock, rows, notes, set(map(squeeze, options.columns or ()))),
        rows=rows,
        zero=zero,
        restarts=clock.restarts.tolist(),
        validation_deg=facts.validation_deg,
    )
