"""A result of ``gazegraph track`` as one recording for each person, on the video's clock."""

from pathlib import Path

import numpy as np

from gazegraph.analysis.hits import named_hits
from gazegraph.analysis.recording import Rays, Recording, to_stamps
from gazegraph.analysis.sources.people import in_frames, person_in_view
from gazegraph.arrays import Floats
from gazegraph.errors import InputError
from gazegraph.files.headers import read_header
from gazegraph.files.tables import Table, read_table
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import Status

_DIRECTION = "gaze_x", "gaze_y", "gaze_z"
_ORIGIN = "eye_x_mm", "eye_y_mm", "eye_z_mm"
_COLUMNS = "frame", "t_s", "person", "status", *_DIRECTION
_FURTHER = "error95_deg", "eye_contact", "subject"
_HEADER_BYTES = 4096
_SIDES = "left", "right"


def is_track_result(path: Path) -> bool:
    if path.suffix.lower() != ".csv":
        return False
    try:
        # Seeking a header that is not there takes as long as reading a small recording.
        with path.open("rb") as handle:
            may_be = b"person" in handle.read(_HEADER_BYTES).replace(b"\0", b"").lower()
        return may_be and bool(read_header(path, [_COLUMNS]))
    except (InputError, OSError):
        return False


def read_track_result(path: Path, screen: ScreenGeometry | None, sides: bool) -> list[Recording]:
    """The subject comes first. Targets are those that ``track`` had, or else the two `sides`."""
    # The tracker's libraries take a while to load, and most studies have no need of them.
    from gazegraph.analysis.tracking.rows import CANNOT_TELL, DAMAGED, ELSEWHERE

    table = read_table(path, _COLUMNS)
    times = table.numbers("t_s")[:, 0]
    if not (timed := np.isfinite(times)).any():
        raise InputError(f"{path} is of still pictures or of none, so it has no looking time")
    people, words, looks = (
        np.array(table.strings(column) if column in table else [""] * len(table), object)
        for column in ("person", "status", "side" if sides else "look")
    )
    seconds = np.unique(times[timed])
    stamps, frames = to_stamps(seconds), np.searchsorted(seconds, times)
    codes = {status.name.lower(): int(status) for status in Status}
    status = np.array([codes.get(word, Status.LOST) for word in words])
    origins, directions = _numbers(table, *_ORIGIN) / 1000, table.numbers(*_DIRECTION)
    error95, contact, subject = (_numbers(table, name)[:, 0] for name in _FURTHER)
    targets = _SIDES if sides else sorted(set(looks) - {"", CANNOT_TELL, ELSEWHERE})
    ids = [name for name in dict.fromkeys(people[timed]) if name] or [""]
    first = max(ids, key=lambda name: np.nansum(subject[people == name]))
    recordings = []
    for person in sorted(ids, key=lambda name: name != first):
        rows = np.flatnonzero((people == person) & timed)
        rays = Rays(origins[rows], directions[rows], np.radians(error95[rows]))
        recording = person_in_view(path, stamps, frames[rows], status[rows], rays, screen)
        recording.status[frames[timed & (words == DAMAGED)]] = Status.LOST
        recording.person = None if person == first else person
        named = in_frames(looks[rows], frames[rows], len(stamps), "")
        recording.hits = named_hits(recording, named, targets, named == CANNOT_TELL)
        recording.eye_contact = in_frames(contact[rows] == 1, frames[rows], len(stamps), False)
        recordings.append(recording)
    return recordings


def _numbers(table: Table, *columns: str) -> Floats:
    if all(column in table for column in columns):
        return table.numbers(*columns)
    return np.full((len(table), len(columns)), np.nan)
