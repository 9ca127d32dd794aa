"""Gaze for each row of a frames table. All rows are measured before any is answered."""

from collections import defaultdict
from pathlib import Path

from tqdm import tqdm

from gazegraph.analysis.tracking.frames_table import Entry, read_frames_table
from gazegraph.analysis.tracking.results import Tracked
from gazegraph.analysis.tracking.rows import DAMAGED, Describer, empty_row
from gazegraph.analysis.tracking.settings import TrackSettings
from gazegraph.arrays import Floats, Pixels
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse, Glimpser
from gazegraph.errors import InputError, naming
from gazegraph.faces.stills import StillReader
from gazegraph.faces.tracker import FaceTracker
from gazegraph.files.pictures import read_picture
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.people import Person


class _Reader:
    """Finds the face in each of one person's rows."""

    def __init__(
        self, number: int, settings: TrackSettings, stills: StillReader, in_video: bool
    ) -> None:
        self._number, self._settings, self._stills = number, settings, stills
        self._tracker = (
            FaceTracker(settings.age, settings.method, thorough=True) if in_video else None
        )
        self._glimpser = Glimpser(in_video)

    def glimpse(self, entry: Entry, pixels: Pixels) -> Glimpse | None:
        lens = None if entry.lens is None else entry.lens.tolist()
        info = self._settings.camera(pixels, entry.seconds or 0, lens)
        if person := self._person(entry, pixels, info):
            person.id = self._number
            return self._glimpser.glimpse(pixels, info, person)
        return None

    def _person(self, entry: Entry, pixels: Pixels, info: CameraInfo) -> Person | None:
        if entry.eyes is not None:
            eyes = entry.eyes.reshape(2, 2)
            return self._stills.given(pixels, info, eyes, entry.yaw, entry.pitch, entry.depth)
        find = self._tracker.update if self._tracker else self._stills.people
        return find(pixels, info).the_subject()


def track_table(path: Path, settings: TrackSettings, alone: bool = False) -> Tracked:
    entries, scene = read_frames_table(path), settings.scene()
    numbers = {name: n for n, name in enumerate(dict.fromkeys(e.person for e in entries), start=1)}
    if settings.profile and len(numbers) > 1:
        raise InputError(f"a profile is one person's, and {path} lists {len(numbers)} people")
    estimator = settings.estimator()
    estimator.adopt(1, settings.subjects_profile())
    tracked = Tracked(path, estimator.room, ("file",))
    stills, last_rows = StillReader(settings.age, settings.method), {e.person: e for e in entries}
    readers: dict[str, _Reader] = {}
    glimpses: dict[int, Glimpse | None] = {}
    hidden = None if alone else True
    for row, entry in enumerate(tqdm(entries, path.name, leave=False, disable=hidden)):
        try:
            pixels = read_picture(entry.path)
        except InputError as error:
            tracked.notes.append(f"row {row + 1}: {error}")
            continue
        if entry.person not in readers:
            readers[entry.person] = _Reader(
                numbers[entry.person], settings, stills, entry.seconds is not None
            )
        with naming(f"{path}, row {row + 1}"):
            glimpses[row] = readers[entry.person].glimpse(entry, pixels)
        if entry is last_rows[entry.person]:
            del readers[entry.person]  # a tracker's networks take megabytes
    if not glimpses:
        raise InputError(f"{path}, {tracked.notes[0]}; no other picture can be read either")
    _calibrate(tracked, estimator, entries, glimpses, numbers)
    estimator.study([glimpse for glimpse in glimpses.values() if glimpse])
    for row, entry in enumerate(entries):
        glimpse = glimpses.get(row)
        seen = [(glimpse.person, estimator.estimate(glimpse))] if glimpse and glimpse.person else []
        (cells,) = Describer(scene).rows(row, entry.seconds, seen)
        cells = cells if row in glimpses else empty_row(row, entry.seconds, DAMAGED)
        tracked.add([cells | {"person": entry.person, "subject": True, "file": entry.name}])
    return tracked


def _calibrate(
    tracked: Tracked,
    estimator: Estimator,
    entries: list[Entry],
    glimpses: dict[int, Glimpse | None],
    numbers: dict[str, int],
) -> None:
    """Calibrate everyone who has rows with targets, and note for whom that failed."""
    looks: dict[str, list[tuple[Glimpse, Floats]]] = defaultdict(list)
    for row, entry in enumerate(entries):
        if entry.target is not None:
            glimpse = glimpses.get(row)
            looks[entry.person] += [(glimpse, entry.target)] if glimpse and glimpse.face else []
    for person, own in looks.items():
        try:
            if not own:
                raise InputError("no row with a target shows open eyes")
            tracked.profiles[person] = estimator.calibrate(numbers[person], own).profile
        except InputError as error:
            tracked.notes.append(f"person {person} stays uncalibrated: {error}")
