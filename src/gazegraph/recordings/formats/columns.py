"""Find a layout's columns in a header."""

from collections.abc import Iterable, Sequence

from gazegraph.files.headers import Header
from gazegraph.recordings.formats.layout import OTHER_TIMES, TIMES, Layout, squeeze
from gazegraph.recordings.gaze_samples import PupilUnit
from gazegraph.recordings.gaze_times import TIME_UNITS

_UNIT_SPELLINGS = {
    **{unit: unit for unit in TIME_UNITS},
    "sec": "s",
    "seconds": "s",
    "msec": "ms",
    "milliseconds": "ms",
    "microseconds": "us",
}
_SIDES = "left", "right"


def fits(layout: Layout, keys: set[str], above: Sequence[str]) -> bool:
    """Tell whether a header with these keys, below these lines, is of the layout."""
    start = squeeze(layout.telltale_line)
    return (
        any(gaze <= keys for gaze in layout.gaze_keys)
        and (not layout.telltales or any(squeeze(name) in keys for name in layout.telltales))
        and (not start or any(squeeze(line).startswith(start) for line in above))
    )


class GazeColumns:
    """The keys of the columns that are there. Those of a single column are lists of one or none."""

    def __init__(self, header: Header, layout: Layout, with_origins: bool) -> None:
        self.layout, self._keys = layout, set(header.keys)
        self.gaze = self._by_eye([layout.gaze], layout.eyes)
        self.validity = self._by_eye(layout.validity, self.gaze)
        self.origin = self._by_eye(layout.origin_mm if with_origins else (), self.gaze, "xyz")
        self.target = next(iter(self._by_eye(layout.target, self.gaze).values()), [])
        self.distances = [keys[0] for keys in self._by_eye(layout.distance_mm, _SIDES).values()]
        sides = _SIDES if layout.eyes.keys() != {"both"} else (*_SIDES, "both")
        self.pupil: dict[str, list[str]]
        self.pupil_unit: PupilUnit | None
        pupils = ((self._pupils(name, sides), unit) for name, unit in layout.pupil.items())
        self.pupil, self.pupil_unit = next((each for each in pupils if each[0]), ({}, None))
        self.times = self._times(layout.times) or self._times((*TIMES, *OTHER_TIMES))
        self.eye = self._present(["eye"])
        self.sample_rows = {squeeze(n): pattern for n, pattern in layout.sample_rows.items()}
        self.message = self._present(layout.message)
        self.message_cells = [
            header.keys[i] for i in layout.message_cells or () if i < len(header.keys)
        ]
        self.participant, self.recording, self.trial, self.stimulus, self.condition = (
            self._present(names)[:1]
            for names in (
                *(layout.participant, layout.recording),
                *(layout.trial, layout.stimulus, layout.condition),
            )
        )

    def needed(self) -> set[str]:
        """Return the keys of all the columns that are read."""
        by_eye = self.gaze, self.validity, self.pupil, self.origin
        return set(self.times).union(
            *(keys for group in by_eye for keys in group.values()),
            *(self.target, self.distances, self.sample_rows, self.message, self.message_cells),
            *(self.participant, self.recording, self.trial, self.stimulus, self.condition),
            self.eye,
            map(squeeze, self.layout.fact_columns),
        )

    def numeric(self) -> set[str]:
        """Return the keys of the times and coordinates, unless messages are written there."""
        pairs = (keys for keys in (*self.gaze.values(), self.target) if len(keys) == 2)
        return set(self.times).union(*pairs).difference(self.message_cells[1:])

    def borrow(self, other: "GazeColumns") -> None:
        """Take what another reading of the header knows of the pupils and the study."""
        if not self.pupil:
            self.pupil, self.pupil_unit = other.pupil, other.pupil_unit
        self.participant = self.participant or other.participant
        self.trial, self.stimulus = self.trial or other.trial, self.stimulus or other.stimulus

    def _times(self, names: Sequence[str]) -> dict[str, str | None]:
        """A column that names its unit is no counter and needs no guess, so it comes first."""
        named = {squeeze(n) + end: unit for n in names for end, unit in _UNIT_SPELLINGS.items()}
        times = named | dict.fromkeys(map(squeeze, names))
        return {key: unit for key, unit in times.items() if key in self._keys}

    def _present(self, names: Iterable[str]) -> list[str]:
        return [key for key in map(squeeze, names) if key in self._keys]

    def _pupils(self, name: str, sides: Sequence[str]) -> dict[str, list[str]]:
        """Return each eye's own column, or else the one for both."""
        found = self._by_eye([name], sides if "{eye}" in name else ["both"])
        return {eye: keys for eye, keys in found.items() if eye != "both"} or found

    def _by_eye(
        self, names: Iterable[str], eyes: Iterable[str], axes: str = "xy"
    ) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for eye in eyes:
            for name in names:
                keys = self.layout.spell(name, eye, axes)
                if self._keys.issuperset(keys):
                    found.setdefault(eye, keys)
        return found
