"""The person's own view

Simulated. All eyes are unwarped with their true pose, so the tracker's error comes on top. The
geometry is measured on the 300 ray-traced stills. The partners are photographs of 31 London sitters
(DeBruine and Jones, CC BY 4.0), at life size and lit five times as well as the eye; each is
mirrored in one frame of a different simulated person, who looks at it. One sitter is 3 %. For the
focus the people are 0.55 m apart, and the fixed lens is focused at 0.5 m.
"""

from collections.abc import Iterator
from math import hypot
from pathlib import Path

import cv2
import numpy as np
from harness import Figure, cpu_seconds, read_rows

from gazegraph.arrays import angle_between, unit
from gazegraph.corneal.unwarp import Reflection, own_view, perspective
from gazegraph.corneal.unwarp_faces import find_faces
from gazegraph.faces.finder import FaceFinder, load_finder
from gazegraph.messages.base import Header, Side, Status
from gazegraph.messages.camera import CameraInfo, CompressedImage
from gazegraph.messages.face import EyeCamera, EyeCrop
from gazegraph.messages.gaze import EyeGaze
from gazegraph.messages.images import compress
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.face import Portrait
from gazegraph.sim.render import SHARP
from gazegraph.sim.room import Room
from gazegraph.sim.stills import eye_still

Row = dict[str, str]
PARTNER_DISTANCES = 0.4, 0.7, 1.0
CAMERA_DISTANCES = 0.475, 0.5, 0.55


def vector(row: Row, name: str, scale: float = 1.0) -> tuple[float, ...]:
    return tuple(float(row[f"{name}_{axis}"]) * scale for axis in "xyz")


def rendered_eye(folder: Path, row: Row) -> tuple[EyeCrop, EyeGaze]:
    """Return an image with its true pose, but not the pixel of its reflection."""
    fx, fy, cx, cy = (float(row[name]) for name in ("fx", "fy", "cx", "cy"))
    info = CameraInfo(Header(), 320, 448, k=np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1]))
    image = CompressedImage(Header(), "jpeg", np.fromfile(folder / row["file"], np.uint8))
    pose = vector(row, "cornea", 0.001), vector(row, "visual"), vector(row, "optical")
    return EyeCrop(EyeCamera(Side.LEFT, info), image), EyeGaze(Side.LEFT, Status.VALID, *pose)


def board_errors(folder: Path, row: Row, markers: list[Row]) -> tuple[float, float]:
    """Return the fixated marker's distance from the mark, and the rows' bend, in degrees."""
    crop, eye = rendered_eye(folder, row)
    view = perspective(eye.direction, 384, 1.9)
    light = Reflection(crop, eye).unwarp(view).max(axis=2).astype(np.float32) ** 2
    true = unit(np.array([vector(marker, "position", 0.001) for marker in markers]) - eye.origin)
    found = view.pixels(true)
    offsets = np.mgrid[-7:8, -7:8][::-1]
    for place in found:
        for _ in range(3):
            patch = cv2.getRectSubPix(light, (15, 15), place.tolist())
            weights = np.maximum(patch - patch.max() / 2, 0) + 1e-9
            place += (offsets * weights).sum((1, 2)) / weights.sum()
    seen = view.directions(found)
    miss = angle_between(seen[int(row["marker"])], np.array(eye.direction))
    # A straight row lies in one plane through the eye.
    bend = max(np.abs(line @ np.linalg.svd(line)[2][2]).max() for line in seen.reshape(3, 5, 3))
    return float(np.degrees(miss)), float(np.degrees(bend))


def board(folder: Path) -> Iterator[Figure]:
    markers = read_rows(folder / "markers.csv")
    rows = [row for row in read_rows(folder / "labels.csv") if row["frame"] == "-1"]
    errors = [
        board_errors(folder, row, [m for m in markers if m["setup"] == row["setup"]])
        for row in rows
    ]
    miss, bend = np.median(errors, axis=0)
    yield Figure("fixated marker from the mark, true pose, median", miss, "deg", at_most=0.5)
    yield Figure("worst bend in the board's rows, median", bend, "deg", at_most=0.5)
    detector, eyes = load_finder(), [rendered_eye(folder, row) for row in rows[::3]]
    false = [find_faces(Reflection(crop, eye), eye.direction, detector) for crop, eye in eyes]
    yield Figure("views with a false face", 100 * np.mean([bool(f) for f in false]), "%", at_most=3)
    crop, eye = eyes[0]
    yield Figure("one view", 1000 * cpu_seconds(lambda: own_view(crop, eye), 20), "ms")
    reflection = Reflection(crop, eye)
    seconds = cpu_seconds(lambda: find_faces(reflection, eye.direction, detector), 20)
    yield Figure(f"one search for faces, {detector.name}", 1000 * seconds, "ms")


def photographs(folder: Path) -> list[Portrait]:
    """Return the sitters at life size, taking their eyes to be 63 mm apart."""
    rows, portraits = read_rows(folder / "labels.csv"), []
    for pair in list(zip(rows[::2], rows[1::2], strict=True))[::2]:
        eyes = np.array([[float(row["cx"]), float(row["cy"])] for row in pair])
        size, (x, y) = 0.063 / np.ptp(eyes[:, 0]), eyes.mean(axis=0)
        pixels = cv2.cvtColor(cv2.imread(str(folder / pair[0]["file"])), cv2.COLOR_BGR2BGRA)
        to_metres = np.array([[size, 0, -size * x], [0, size, -size * y], [0, 0, 1]])
        portraits.append(Portrait(pixels, to_metres).resized(0.25))
    return portraits


def share_found(
    rooms: list[Room], detector: FaceFinder, suppress_iris: bool = True, **conditions: float
) -> float:
    """Return the percentage of partners found while looked at, by people of three eye colours."""
    found = 0
    for index, room in enumerate(rooms):
        still = eye_still(seed=index, seconds=index, room=room, **conditions)
        crop = EyeCrop(EyeCamera(Side.RIGHT, still.camera_info), compress(Header(), still.pixels))
        gaze = still.truth.direction
        faces = find_faces(Reflection(crop, still.truth, suppress_iris), gaze, detector)
        found += any(angle_between(f.direction, np.array(gaze)) < f.radius / 2 for f in faces)
    return 100 * found / len(rooms)


def faces(folder: Path) -> Iterator[Figure]:
    portraits, detector, rig = photographs(folder), load_finder(), load_rig()
    for distance in PARTNER_DISTANCES:
        rooms = [Room(distance, portrait) for portrait in portraits]
        name = f"Faces found, partner at {distance} m"
        yield Figure(f"{name} | iris subtracted", share_found(rooms, detector), "%")
        yield Figure(f"{name} | iris left in", share_found(rooms, detector, False), "%")
    rooms = [Room(0.55, portrait) for portrait in portraits]
    for distance in CAMERA_DISTANCES:
        fixed = hypot(SHARP, rig.narrow[0].lens.blur_disc_px(distance, rig.subject_distance) / 4)
        for state, blur in (("on", SHARP), ("off", fixed)):
            share = share_found(rooms, detector, blur=blur, distance=distance)
            yield Figure(f"Faces found, camera at {distance} m | autofocus {state}", share, "%")


def measure(data: Path) -> list[Figure]:
    return [*board(data / "rendered_eyes"), *faces(data / "faces" / "london")]
