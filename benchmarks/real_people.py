"""Pictures of real people with where they looked, for the benchmark and the fit of the errors."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from harness import read_rows

from gazegraph.arrays import angle_between
from gazegraph.corneal.anatomy import ADULT_LIMBUS_RADIUS
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse, Glimpser
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.corneal.shape.cue import ShapeReader
from gazegraph.corneal.shape.observation import observe
from gazegraph.errors import InputError
from gazegraph.faces.head import AGES, Head
from gazegraph.faces.person import describe
from gazegraph.faces.reader import FaceReader, Reading, given_pose
from gazegraph.faces.stills import StillReader
from gazegraph.files.pictures import read_picture
from gazegraph.geometry.projection import pinhole
from gazegraph.messages.base import Header, Pose, Side, Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.people import Person

COLUMBIA_DISTANCE, COLUMBIA_WALL = 2.0, 2.5
LONDON_LENS = 8000, 8000, 675, 675
KNOWN_SITTERS = 10
"""So many of London's give their look for calibration."""
LOOKS = (0, 0), (-15, -10), (15, 10), (15, -10), (-15, 10), (-15, 0), (15, 0), (0, 10), (0, -10)
"""Columbia's targets in the order of use for calibration, in degrees right and up."""


@dataclass(frozen=True, eq=False)
class Shot:
    """A picture as measured, and the point in the camera's frame that was looked at."""

    file: Path
    glimpse: Glimpse
    target: np.ndarray
    look: int | None = None
    """Its place among the person's calibration looks."""
    is_turned: bool = False

    @property
    def truth(self) -> np.ndarray:
        return self.target - self.glimpse.person.head.position

    def is_among(self, looks: int) -> bool:
        return self.look is not None and self.look < looks


@dataclass(frozen=True, eq=False)
class Strip:
    """What the networks made of one of Columbia's pictures, before any gain is applied."""

    shot: Shot
    info: CameraInfo
    reading: Reading
    views: list[np.ndarray]
    angles: np.ndarray
    """Of the true gaze, in radians right and up."""


def columbia(folder: Path) -> Iterator[Strip]:
    """The strips are crops from 2 m: the eyes are put on the axis, an average spacing apart."""
    reader, glimpser = FaceReader("network"), Glimpser(in_video=False)
    for row in read_rows(folder / "labels.csv"):
        pixels, yaw = read_picture(folder / row["file"]), np.radians(float(row["head_yaw_deg"]))
        eyes = np.array([[row[f"{side}_{a}"] for a in "uv"] for side in ("left", "right")], float)
        face = given_pose(eyes, yaw, 0.0)
        focal = face.spacing * COLUMBIA_DISTANCE / AGES["adult"].eye_spacing
        info = pinhole(Header(), pixels.shape[1::-1], (focal, focal, *eyes.mean(axis=0)))
        reading, views = reader.measure(pixels, face)
        person = _person(int(row["person"]), reader.aimed(reading, views), info)
        angles = int(row["gaze_right_deg"]), int(row["gaze_up_deg"])
        right, up = COLUMBIA_WALL * np.tan(np.radians(angles))
        target = np.array([right, -up, COLUMBIA_DISTANCE - COLUMBIA_WALL])
        look = LOOKS.index(angles) if angles in LOOKS and not yaw else None
        glimpse = glimpser.glimpse(pixels, info, person)
        shot = Shot(folder / row["file"], glimpse, target, look, bool(yaw))
        yield Strip(shot, info, reading, views, np.radians(angles))


def shots_of(strips: list[Strip], method: str) -> list[Shot]:
    """Read the strips by a method, with the gains now in force."""
    reader, shots = FaceReader(method), []
    for strip in strips:
        glimpse = strip.shot.glimpse
        person = _person(glimpse.who, reader.aimed(strip.reading, strip.views), strip.info)
        shots.append(replace(strip.shot, glimpse=replace(glimpse, person=person)))
    return shots


def _person(who: int, reading: Reading, info: CameraInfo) -> Person:
    return describe(who, reading, Head(AGES["adult"]), info, COLUMBIA_DISTANCE)


def london(folder: Path) -> Iterator[Shot]:
    """Each sitter looks into the lens."""
    reader, glimpser = StillReader(), Glimpser(in_video=False)
    for who, file in enumerate(sorted(folder.glob("*.jpg"))):
        pixels = read_picture(file)
        info = pinhole(Header(), pixels.shape[1::-1], LONDON_LENS)
        glimpse = glimpser.glimpse(pixels, info, reader.people(pixels, info).the_subject())
        yield Shot(file, replace(glimpse, who=who), np.zeros(3))


def errors(shots: list[Shot], calibration: list[Shot]) -> np.ndarray:
    """Return each shot's error and stated error95 in degrees, as `gazegraph track` finds them."""
    estimator = Estimator()
    for who in dict.fromkeys(shot.glimpse.who for shot in calibration):
        looks = [(shot.glimpse, shot.target) for shot in calibration if shot.glimpse.who == who]
        with suppress(InputError):
            estimator.calibrate(who, looks)
    estimator.study([shot.glimpse for shot in shots])
    gazes = [estimator.estimate(shot.glimpse).gaze for shot in shots]
    misses = angle_between(
        np.array([g.direction for g in gazes]), np.array([s.truth for s in shots])
    )
    return np.degrees(np.column_stack([misses, [gaze.error95 for gaze in gazes]]))


def shape_errors(folder: Path) -> Iterator[float]:
    """Yield the radians by which the shape alone misses, in crops of looks into the lens."""
    for row in read_rows(folder / "labels.csv"):
        pixels, focal = (
            read_picture(folder / row["file"]),
            float(row["r_major"]) / ADULT_LIMBUS_RADIUS,
        )
        info = pinhole(
            Header(), pixels.shape[1::-1], (focal, focal, float(row["cx"]), float(row["cy"]))
        )
        side = Side.RIGHT if "_l" in row["file"] else Side.LEFT
        eye = EyeTracker().track(
            EyeCamera(side, info, Pose(), 1, 0.06, ADULT_LIMBUS_RADIUS), pixels
        )
        if eye.status == Status.VALID:
            for reading in ShapeReader(None, "default").read([observe(eye)], None, None).values():
                yield float(np.arccos(-reading.direction[2]))
