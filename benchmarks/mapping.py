"""Pupil and glint mappings, beside PyEtSimul

The errors are simulated: PyEtSimul 5.1's pupils and four glints with 0.1 px of noise, after the
head has moved by 20 to 80 mm. Its best model is its homography with a Gaussian process.

Speeds are ratios of CPU time for the same work. PyEtSimul maps one sample a call, so it is set
against `predict_one`, and its best model against `default`. It has no call for a batch, so
`predict` on 100,000 rows is set against the same quadratic in scikit-learn.

The last table is real: two nine-point calibrations of an EyeLink 1000 Plus, from the `syelink`
project (mh-salari, Eyes4ICU). `stampe_1993` has a parameter for each measurement, so only leaving a
point out tests a model.
"""

import re
from collections.abc import Iterator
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
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from gazegraph.arrays import angle_between
from gazegraph.files.tables import read_table
from gazegraph.mapping import create_mapping, fit_and_validate

BATCH, SINGLES = 100_000, 300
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
    real = eyelink_residuals(data / "gaze/eyelink_syelink/left_eye.asc")
    return [*errors(data / "pcr"), *speeds(data / "pcr"), *real]


def errors(folder: Path) -> Iterator[Figure]:
    points = rows(folder / "calibration.csv", "calib", "noisy", "target_x", "target_z", *FEATURES)
    test = read_table(folder / "test.csv", FEATURES)
    moved = (np.array(test.strings("noise")) == "noisy") & (np.array(test.strings("head")) != "h0")
    eyes, targets = test.numbers("eye_x", "eye_y", "eye_z"), test.numbers("target_x", "target_z")
    where = {"camera": (0, 0), "lights": rows(folder / "lights.csv", "layout", "four", "x", "z")}
    models = {name: create_mapping(name) for name in ("homography_gp", "default")}
    models["default, with camera and lights"] = create_mapping(**where)
    for count in (9, 25):
        theirs = np.full_like(targets, np.nan)
        stored = folder / f"pred_{count}.csv", "calib", "noisy"
        index = rows(*stored, "row")[:, 0].astype(int)
        theirs[index] = rows(*stored, "homography_gp_x", "homography_gp_z")
        found = {"PyEtSimul's best": theirs} | {
            name: model.fit(points[:count, 2:], points[:count, :2]).predict(test.numbers(*FEATURES))
            for name, model in models.items()
        }
        for name, gaze in found.items():
            misses = angle_between(*(np.insert(p, 1, 0, axis=1) - eyes for p in (gaze, targets)))
            yield Figure(f"{name} | error, {count} points", np.degrees(misses[moved].mean()), "deg")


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
    return [*figures, batch_race(features[:, :4], targets, samples[:, :4].copy())]


def race(name: str, ours, peer, samples: np.ndarray) -> list[Figure]:
    singles, measurements = samples[:SINGLES].tolist(), [*map(measurement, samples[:SINGLES])]
    assert all(peer.predict_gaze(one).confidence for one in measurements)
    theirs = cpu_seconds(lambda: [*map(peer.predict_gaze, measurements)])
    single = cpu_seconds(lambda: [*map(ours.predict_one, singles)])
    return [
        Figure(f"{name} | one sample, faster than PyEtSimul", theirs / single, "x", at_least=2),
        Figure(
            f"{name} | a row of a batch",
            1e9 * cpu_seconds(lambda: ours.predict(samples)) / BATCH,
            "ns",
        ),
    ]


def batch_race(features: np.ndarray, targets: np.ndarray, samples: np.ndarray) -> Figure:
    def vectors(rows: np.ndarray) -> np.ndarray:
        return rows[:, :2] - rows[:, 2:]

    ours = create_mapping("cerrolaza_2008_symmetric").fit(features, targets)
    peer = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(vectors(features), targets)
    assert np.allclose(ours.predict(samples), peer.predict(vectors(samples)), atol=1e-3)
    ratio = cpu_seconds(lambda: peer.predict(vectors(samples))) / cpu_seconds(
        lambda: ours.predict(samples)
    )
    return Figure("A quadratic in batch, faster than scikit-learn", ratio, "x", at_least=2)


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
            label = f"EyeLink, {name} | leave-one-out error, calibration {index}"
            figures.append(Figure(label, left_out * degrees, "deg"))
    return figures
