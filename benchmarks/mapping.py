"""The mappings' speed beside PyEtSimul's, and their residuals on a real EyeLink's calibration."""

import re
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
from harness import Figure, cpu_seconds
from pyetsimul.core import Camera, Light
from pyetsimul.gaze_mapping.homography_normalization import HomographyNormalizationGazeModel
from pyetsimul.gaze_mapping.polynomial import PolynomialGazeModel
from pyetsimul.gaze_mapping.stampe1993 import Stampe1993GazeModel
from pyetsimul.types import CameraImage, EyeMeasurement, Point2D, Position3D, PupilData

from gazegraph.files.tables import read_table
from gazegraph.mapping import create_mapping, fit_and_validate

BATCH, SINGLES = 100_000, 500
HREF_DISTANCE = 15_000
"""EyeLink's head-referenced coordinates lie on a plane this far from the eye."""
FEATURES = ["pupil_u", "pupil_v", *(f"g{n}_{axis}" for n in range(4) for axis in "uv")]
# Our model, the glints that it gets, and the peer's. The default meets the peer's most accurate.
FAMILIES = {
    "hoorman_2008": (1, partial(PolynomialGazeModel.create, polynomial="hoorman_2008")),
    "blignaut_wium_2013": (1, partial(PolynomialGazeModel.create, polynomial="blignaut_wium_2013")),
    "stampe_1993": (1, Stampe1993GazeModel.create),
    "homography": (4, HomographyNormalizationGazeModel.create),
    "homography_gp": (4, partial(HomographyNormalizationGazeModel.create, use_gp_correction=True)),
    "default": (4, partial(HomographyNormalizationGazeModel.create, use_gp_correction=True)),
}


def measure(data: Path) -> list[Figure]:
    return [*speeds(data / "pcr"), *eyelink_residuals(data / "gaze/eyelink_syelink/left_eye.asc")]


def rows(path: Path, key: str, value: str, *columns: str) -> np.ndarray:
    table = read_table(path, columns)
    return table.numbers(*columns)[np.array(table.strings(key)) == value]


def measurement(row: np.ndarray) -> EyeMeasurement:
    pupil, *glints = (Point2D(x, y) for x, y in row.reshape(-1, 2).tolist())
    image = CameraImage(glints, None, pupil, Point2D(2048, 1536))
    return EyeMeasurement(image, PupilData(center=pupil))


def speeds(folder: Path) -> list[Figure]:
    points = rows(folder / "calibration.csv", "calib", "noisy", "target_x", "target_z", *FEATURES)
    targets, features = points[:9, :2], points[:9, 2:]
    lights = rows(folder / "lights.csv", "layout", "four", "x", "z")
    samples = np.resize(rows(folder / "test.csv", "noise", "noisy", *FEATURES), (BATCH, 10))
    figures = []
    for name, (glints, create_peer) in FAMILIES.items():
        own = features[:, : 2 + 2 * glints]
        ours = create_mapping(name, camera=(0, 0), lights=lights).fit(own, targets)
        peer_lights = [Light(Position3D(x, 0, z)) for x, z in lights[:glints]]
        peer = create_peer([Camera()], peer_lights, [Position3D(x, 0, z) for x, z in targets])
        with redirect_stdout(None):
            peer.calibrate([measurement(row) for row in own])
        figures += race(name, ours, peer, samples[:, : 2 + 2 * glints].copy())
    return figures


def race(name: str, ours, peer, samples: np.ndarray) -> list[Figure]:
    singles, measurements = samples[:SINGLES].tolist(), [*map(measurement, samples[:SINGLES])]
    assert all(peer.predict_gaze(one).confidence for one in measurements)
    theirs = cpu_seconds(lambda: [*map(peer.predict_gaze, measurements)], 5) / SINGLES
    batch = cpu_seconds(lambda: ours.predict(samples), 5) / BATCH
    single = cpu_seconds(lambda: [*map(ours.predict_one, singles)], 5) / SINGLES
    return [
        Figure(f"{name}: PyEtSimul, a sample", theirs * 1e6, "us"),
        Figure(f"{name}: faster in batch", theirs / batch, "x", at_least=100),
        Figure(f"{name}: faster one at a time", theirs / single, "x", at_least=2),
    ]


def eyelink_residuals(path: Path) -> list[Figure]:
    number = r"\s+(-?[\d.]+)"
    found = re.findall(rf"!CAL{number},{number}{number},{number}", path.read_text("latin-1"))
    # Each calibration lists nine points and then a row of zeros.
    calibrations = np.array(found, float).reshape(-1, 10, 4)[:, :9]
    degrees = np.degrees(1 / HREF_DISTANCE)
    figures = []
    for index, points in enumerate(calibrations, start=1):
        features, targets = np.pad(points[:, :2], ((0, 0), (0, 2))), points[:, 2:]
        for name in ("stampe_1993", "stampe_1993_least_squares", "default"):
            mapping = create_mapping(name)
            left_out = np.nanmean(fit_and_validate(mapping, features, targets).errors)
            worst = np.linalg.norm(mapping.predict(features) - targets, axis=1).max()
            label = f"EyeLink calibration {index}, {name}"
            figures.append(Figure(f"{label}: worst residual", worst * degrees, "deg"))
            figures.append(Figure(f"{label}: mean leave-one-out", left_out * degrees, "deg"))
    return figures
