"""The lights of one room, which outlast the people in it, and their file."""

from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, triple, unit
from gazegraph.corneal.anatomy import MILLIMETRE
from gazegraph.corneal.lights.matching import Light
from gazegraph.corneal.lights.offset import Offset, Pools
from gazegraph.corneal.lights.pattern import MOST_LIGHTS, STEADY_SIGHTINGS, Pattern
from gazegraph.corneal.sightline import rotation_matrix
from gazegraph.files.storage import Document, check_format, read_yaml, refusing_damage, stamp_format
from gazegraph.messages.attention import Transform
from gazegraph.messages.cues import RoomLight

FORMAT = "room", 1
_MOST_PATTERNS = 3
_USE_RATE = 0.1
_STATED_ERROR_DEG = 1.0
"""What a ruler and the population's kappa leave."""
_STORED_SHARE, _STORED_SIGHTINGS = 0.8, 3 * STEADY_SIGHTINGS
_NEAREST_MM, _FARTHEST_MM = 20, 1e6
_SOURCES = "calibration", "appearance"


class Room:
    """Holds a few patterns, so that lights which come back are known at once."""

    def __init__(self, patterns: list[Pattern] | None = None) -> None:
        self.patterns = patterns or []
        """The one most in use comes first."""
        self.draft = Pattern([], None, Offset())
        """Learns from the eyes that no pattern explains."""

    def note_use(self, used: Pattern) -> None:
        for pattern in self.patterns:
            pattern.use_share += _USE_RATE * ((pattern is used) - pattern.use_share)
        self.patterns = [pattern for pattern in self.patterns if pattern.steady]
        self.patterns.sort(key=lambda pattern: -pattern.use_share)

    def promote_draft(self) -> None:
        """Keep the draft once it has a steady light, in place of the least known pattern."""
        if self.draft.steady:
            if len(self.patterns) == _MOST_PATTERNS:
                self.patterns.remove(max(self.patterns[1:], key=_variance))
            self.patterns.append(self.draft)
            self.draft = Pattern([], None, Offset())

    @property
    def error(self) -> float:
        """How well the lights in use are known, as an angle of gaze; NaN without lights."""
        return float(np.sqrt(_variance(self.patterns[0]))) if self.patterns else np.nan

    def shown(self, in_use: list[Light], room_pose: Transform) -> list[RoomLight]:
        """Return the lights of the pattern in use, as messages hold them."""
        if not self.patterns:
            return []
        pattern = self.patterns[0]
        ways = pattern.corrected()[0] - (0 if pattern.seat is None else pattern.seat)
        directions = unit(ways) @ rotation_matrix(room_pose.rotation).T
        return [
            RoomLight(triple(direction), light in in_use, light.seen_share)
            for light, direction in zip(pattern.steady, directions, strict=True)
        ]

    def to_document(self) -> Document:
        """Return the lights and how well they are known. Nothing in it is any person's."""
        current, *earlier = [_write_pattern(p) for p in self.patterns] or [{"lights": []}]
        return stamp_format(*FORMAT, current | ({"earlier": earlier} if earlier else {}))

    @classmethod
    def from_document(cls, document: Document, source: object) -> "Room":
        check_format(document, *FORMAT, source)
        with refusing_damage(source):
            entries = [document, *document.get("earlier", [])][:_MOST_PATTERNS]
            patterns = [_read_pattern(entry) for entry in entries if entry["lights"]]
        if patterns:
            patterns[0].use_share = 1.0
        return cls(patterns)


def read_room(path: str | Path) -> Room:
    """Read a room's lights, as saved or as stated by hand, or raise `InputError`."""
    return Room.from_document(read_yaml(Path(path).expanduser()), path)


def _variance(pattern: Pattern) -> float:
    return float(pattern.offset.estimate().lights_variance.sum())


def _write_pattern(pattern: Pattern) -> Document:
    (positions, taken_out), pools = pattern.corrected(), pattern.offset.pools
    lights = [
        {"position_mm": _millimetres(position)}
        | ({} if np.isnan(light.strength) else {"strength": round(light.strength, 3)})
        | ({} if light.is_measured else {"distance": "guessed"})
        for light, position in zip(pattern.steady, positions, strict=True)
    ]
    sums = (pools.known_weight, pools.known_sum), (pools.guessed_weight, pools.guessed_sum)
    evidence = {
        source: {
            "offset_deg": np.degrees(total / weight - taken_out).round(3).tolist(),
            "error_deg": np.degrees(weight**-0.5).round(3).tolist(),
        }
        for source, (weight, total) in zip(_SOURCES, sums, strict=True)
        if weight.min() > 1
    }
    seat = {} if pattern.seat is None else {"seen_from_mm": _millimetres(pattern.seat, -1)}
    return {"lights": lights, **seat, "learnt_from": evidence}


def _millimetres(point: Floats, digits: int = 1) -> list[float]:
    return [round(value / MILLIMETRE, digits) + 0.0 for value in point.tolist()]


def _read_pattern(entry: Document) -> Pattern:
    if len(entry["lights"]) > MOST_LIGHTS:
        raise ValueError(f"it has over {MOST_LIGHTS} lights")
    stated = {"calibration": {"offset_deg": [0, 0], "error_deg": [_STATED_ERROR_DEG] * 2}}
    evidence, sums = entry.get("learnt_from", stated), []
    for source in _SOURCES:
        pool = evidence.get(source, {"offset_deg": [0, 0], "error_deg": [np.inf] * 2})
        offset, error = np.radians(np.array([pool["offset_deg"], pool["error_deg"]], float))
        if not (offset.shape == (2,) and np.abs(offset).max() < 1 and error.min() > 0):
            raise ValueError(f"what it learnt from {source} is impossible")
        sums += [error**-2, offset * error**-2]
    seat = _read_point(entry, "seen_from_mm") if "seen_from_mm" in entry else None
    return Pattern([_read_light(light) for light in entry["lights"]], seat, Offset(Pools(*sums)))


def _read_light(entry: Document) -> Light:
    position, strength = _read_point(entry, "position_mm"), float(entry.get("strength", np.nan))
    if 0 < np.abs(position).max() < _NEAREST_MM * MILLIMETRE:
        raise ValueError("a position_mm lies within the camera; give millimetres, not metres")
    if strength <= 0 or strength > 1:
        raise ValueError("a strength must be between 0 and 1")
    is_measured = entry.get("distance") != "guessed"
    return Light(position, strength, _STORED_SIGHTINGS, _STORED_SHARE, True, is_measured)


def _read_point(entry: Document, key: str) -> Floats:
    point = np.array(entry[key], float)
    if not (point.shape == (3,) and np.abs(point).max() < _FARTHEST_MM):
        raise ValueError(f"{key} must be x, y and z")
    return np.asarray(point * MILLIMETRE)
