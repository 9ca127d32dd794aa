"""Find a layout's columns in a header, and turn rows into samples."""

from collections.abc import Iterable

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.files.tables import Header, Table
from gazegraph.recordings.formats.layouts import Layout, squeeze

_FLAGS = {"true": 1, "valid": 1, "yes": 1, "false": 0, "invalid": 0, "no": 0}
_CODES = {"valid": 0, "invalid": 4}
_EVENTS = "event", "studioevent", "mouseevent", "keypressevent", "externalevent", "mousepositionx"


class GazeColumns:
    """Column keys, mostly by eye. `gaze` is empty if the header does not fit the layout."""

    def __init__(self, header: Header, layout: Layout, with_origins: bool) -> None:
        self.layout, self._keys = layout, set(header.keys)
        fits = not layout.telltale or squeeze(layout.telltale) in self._keys
        self.gaze = self._by_eye([layout.gaze] if fits else [], layout.eyes)
        self.validity = self._by_eye(layout.validity, self.gaze)
        self.pupil = self._by_eye(layout.pupil_mm, self.gaze)
        self._origin = self._by_eye(layout.origin_mm if with_origins else (), self.gaze, "xyz")
        self.target = next(iter(self._by_eye(layout.target, self.gaze).values()), [])
        stamps = {squeeze(name): unit for name, unit in layout.times.items()}
        self._time = [key for key in stamps if key in self._keys][:1]
        self.time_unit = stamps[self._time[0]] if self._time else None
        sides = [name.format(eye=side) for name in layout.distance_mm for side in ("left", "right")]
        self._distances = [key for key in map(squeeze, sides) if key in self._keys][:2]

    def _by_eye(
        self, names: Iterable[str], eyes: Iterable[str], axes: str = "xy"
    ) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for eye in eyes:
            for name in names:
                keys = [squeeze(column) for column in self.layout.spell(name, eye, axes)]
                if self._keys.issuperset(keys):
                    found.setdefault(eye, keys)
        return found

    def needed(self) -> set[str]:
        groups = self.gaze, self.validity, self.pupil, self._origin
        per_eye = (keys for group in groups for keys in group.values())
        others = *_EVENTS, "sensor", "targetid", *self._time, *self._distances, *self.target
        return set(others).union(*per_eye)

    def samples(self, part: Table) -> dict[str, Floats]:
        """Return arrays by name, without the rows that are not samples."""
        time = part.numbers(*self._time)[:, 0] if self._time else np.full(len(part), np.nan)
        arrays = {eye: _vectors(part, keys, 2) for eye, keys in self.gaze.items()}
        rows = self._are_samples(part, time)
        for eye, gaze in arrays.items():
            seen = np.isfinite(gaze[:, 0]) & np.isfinite(gaze[:, 1])
            rows = rows | seen
            gaze[~(seen & self._are_valid(part, eye))] = np.nan
        if self._origin:
            places = [
                _vectors(part, keys, 3) + 0 * arrays[e][:, :1] for e, keys in self._origin.items()
            ]
            arrays["origin"] = (np.mean(places, axis=0) / 1000).astype(np.float32)
        for eye, keys in self.pupil.items():
            arrays[f"{eye} pupil"] = _sizes(part.numbers(*keys)[:, 0])
        if self.target:
            arrays["target"] = part.numbers(*self.target)
            if "targetid" in part and self.target[0] == "tarx":
                arrays["target"][part.numbers("targetid")[:, 0] == -1] = np.nan
        arrays = {name: values[rows] for name, values in (arrays | {"time": time}).items()}
        arrays["row"] = part.rows_before + np.flatnonzero(rows).astype(float)
        if self._distances:
            distances = part.numbers(*self._distances)[::10]
            arrays["distance"] = distances[(distances > 100) & (distances < 3000)]
        return arrays

    def _are_valid(self, part: Table, eye: str) -> Mask | bool:
        if eye not in self.validity:
            return True
        if self.layout.has_codes:
            return ~(part.numbers(*self.validity[eye], words=_CODES)[:, 0] > 1)
        flags = part.numbers(*self.validity[eye], words=_FLAGS)[:, 0]
        return np.asarray((flags == 1) | np.isnan(flags))

    def _are_samples(self, part: Table, time: Floats) -> Mask:
        """Tell lost samples from the other rows without gaze."""
        stamped = np.isfinite(time)
        if not self.layout.has_event_rows:
            return np.asarray(stamped | ~stamped.any())  # without stamps, each row is a moment
        if "sensor" in part:
            return np.asarray(part.text("sensor").str.contains("(?i)eye ?tracker").to_numpy())
        if self.validity:
            return np.asarray(np.any([part.filled(*key) for key in self.validity.values()], axis=0))
        return np.asarray(stamped & ~np.any([part.filled(k) for k in _EVENTS if k in part], axis=0))


def _sizes(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan).astype(np.float32)


def _vectors(part: Table, keys: list[str], size: int) -> Floats:
    return part.numbers(*keys) if len(keys) == size else part.tuples(keys[0], size).values
