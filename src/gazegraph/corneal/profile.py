"""A person's calibration, and its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.anatomy import MEAN, SPREAD, Belief, Traits
from gazegraph.corneal.appearance_cue import TERMS, Correction
from gazegraph.files.storage import Document, check_format, read_yaml, refusing_damage, stamp_format
from gazegraph.messages.base import Side
from gazegraph.messages.people import Method

FORMAT = "profile", 2
_FARTHEST_SPREADS = 15
_WIDEST_SPREAD = 10
_AXES = "across", "down"
_SIDES = {side.name.lower(): side for side in Side}
_METHODS = {method.name.lower(): method for method in (Method.NETWORK, Method.LANDMARKS)}
_DIGITS, _CORRELATION_DIGITS = 7, 6


@dataclass(frozen=True, eq=False)
class Profile:
    """What calibration showed of a person, and its leave-one-out error."""

    eyes: dict[Side, Belief]
    """Of the eyes whose shape was large enough and fitted the looks."""
    error_deg: float
    appearance: Correction | None = None
    fixating: Side | None = None
    """The eye that looked at the points, if the other was turned away."""
    shape_failed: bool = False
    """The limbus's shape did not follow the points, though the face's appearance did."""
    lights_offset: Floats | None = None
    """How far the lights missed the looks: across, down, and of how many. It holds only for the
    room as it was known then, so a loaded profile's is not used."""

    def belief(self, side: Side) -> Belief | None:
        """Return where learning starts for an eye, from its fellow if it was not calibrated."""
        if not self.eyes:
            return None
        known = self.eyes.get(side) or self.eyes[Side(1 - side)].of_other_eye()
        return known.on_another_day()

    def to_document(self) -> Document:
        eyes = {
            side.name.lower(): _write_normal("traits", Traits._fields, eye.mean, eye.covariance)
            for side, eye in self.eyes.items()
        }
        body: Document = {"error_deg": round(self.error_deg, 3), "eyes": eyes}
        if self.appearance:
            body["appearance"] = _write_correction(self.appearance)
        if self.fixating is not None:
            body["fixating"] = self.fixating.name.lower()
        if self.shape_failed:
            body["shape_failed"] = True
        if self.lights_offset is not None:
            body["lights_offset"] = self.lights_offset.round(_DIGITS).tolist()
        return stamp_format(*FORMAT, body)

    @classmethod
    def from_document(cls, document: Document, source: object) -> "Profile":
        check_format(document, *FORMAT, source)
        with refusing_damage(source):
            entries, face = document["eyes"], document.get("appearance")
            if not (entries or face) or entries.keys() - _SIDES:
                raise ValueError("its eyes must be left, right or both")
            fixating, lights = document.get("fixating"), document.get("lights_offset")
            if fixating not in (None, *_SIDES):
                raise ValueError("its fixating eye must be left or right")
            return cls(
                {_SIDES[name]: _read_belief(entry) for name, entry in entries.items()},
                float(document["error_deg"]),
                _read_correction(face) if face else None,
                _SIDES[fixating] if fixating else None,
                document.get("shape_failed") is True,
                None if lights is None else np.array(lights, float).reshape(len(_AXES) + 1),
            )


def read_profile(path: str | Path) -> Profile:
    """Read a person's profile, or raise `InputError`."""
    return Profile.from_document(read_yaml(Path(path).expanduser()), path)


def _write_correction(correction: Correction) -> Document:
    axes = zip(_AXES, correction.mean, correction.covariance, strict=True)
    return {
        "method": correction.method.name.lower(),
        "noise_scale": round(correction.noise_scale, 3),
        **{
            axis: _write_normal("terms", TERMS, mean, covariance) for axis, mean, covariance in axes
        },
    }


def _read_correction(entry: Document) -> Correction:
    if entry["method"] not in _METHODS:
        raise ValueError(f"its appearance's method must be {' or '.join(_METHODS)}")
    normals = (_read_normal(entry[axis], "terms", TERMS) for axis in _AXES)
    means, covariances = map(np.array, zip(*normals, strict=True))
    scale = float(entry["noise_scale"])
    if not (np.abs(means).max() < 2 and 0 < scale < _WIDEST_SPREAD):
        raise ValueError("no face needs its appearance's correction")
    return Correction(_METHODS[entry["method"]], means, covariances, scale)


def _read_belief(entry: Document) -> Belief:
    mean, covariance = _read_normal(entry, "traits", Traits._fields)
    possible = np.abs(mean - MEAN) < _FARTHEST_SPREADS * SPREAD
    if not possible.all():
        raise ValueError(f"no eye has its {Traits._fields[possible.argmin()]}")
    return Belief(mean, covariance)


def _write_normal(key: str, names: tuple[str, ...], mean: Floats, covariance: Floats) -> Document:
    spread = np.sqrt(covariance.diagonal())
    values = np.column_stack([mean, spread]).round(_DIGITS).tolist()
    correlation = (covariance / np.outer(spread, spread)).round(_CORRELATION_DIGITS) + 0.0
    rows = [row[:index] for index, row in enumerate(correlation.tolist())]
    return {key: dict(zip(names, values, strict=True)), "correlation": rows[1:]}


def _read_normal(entry: Document, key: str, names: tuple[str, ...]) -> tuple[Floats, Floats]:
    mean, spread = np.array([entry[key][name] for name in names], float).T
    possible = (spread > 0) & (spread < _WIDEST_SPREAD)
    if not possible.all():
        raise ValueError(f"the standard deviation of its {names[possible.argmin()]} is impossible")
    lower = np.zeros((len(names), len(names)))
    lower[np.tril_indices(len(names), -1)] = np.concatenate(entry["correlation"])
    correlation = lower + lower.T + np.eye(len(names))
    if not np.linalg.eigvalsh(correlation).min() > 0:
        raise ValueError("its correlations contradict each other")
    return mean, correlation * np.outer(spread, spread)
