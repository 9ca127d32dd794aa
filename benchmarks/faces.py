"""Finding faces, telling them apart and cropping their eyes

The London photographs: real adults who look at the camera, posed as flat pictures in made-up
scenes. So sizes, rolls, dimness and motion are simulated, and no head turns. "All models" has
YuNet and Intel's networks; "MediaPipe's alone" is what a computer with only a package index gets.
The gaze error is against the line to the camera. The dim room has an eighth of the light, and noise
of 2 levels. A stranger appears in the very place of the last person, who then comes back moved and
rolled. For the crops, the narrow camera looks 1 degree away from where the rig file says.
"""

import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from harness import Figure
from support.portraits import Sitter, Studio, irises, off_centre, photograph

from gazegraph.arrays import angle_between
from gazegraph.faces.finder import BlazeFace
from gazegraph.faces.identity import EdgeDirections
from gazegraph.faces.stills import StillReader
from gazegraph.faces.tracker import FaceTracker
from gazegraph.messages.base import SECOND, Status
from gazegraph.rig.rig_file import load_rig

EVERY = 2
WEBCAM = replace(load_rig().wide, width=1280, height=720, focal_length_px=1000)
SCENES = {
    "0.3 m": ((0, 0, 0.3), 0, 1),
    "2.5 m, eyes 25 px apart": ((0.5, -0.2, 2.5), 0, 1),
    "rolled by 40 degrees": ((0.1, 0, 0.8), 40, 1),
    "dim room": ((-0.1, 0, 0.8), 0, 1 / 8),
}
"""The place, the roll in degrees and the share of the light."""
NOISE = 2


def in_scene(sitter: Sitter, at: tuple, roll_deg: float, light: float) -> np.ndarray:
    pixels, _ = photograph(
        [replace(sitter, at=at, roll_deg=roll_deg)], WEBCAM, WEBCAM.camera_info()
    )
    if light == 1:
        return pixels
    noise = cv2.randn(np.empty(pixels.shape, np.float32), (0, 0, 0), (NOISE,) * 3)
    return np.clip(pixels * np.float32(light) + noise, 0, 255).astype(np.uint8)


def finding(sitters: list[Sitter], readers: dict[str, StillReader]) -> list[Figure]:
    figures = []
    for scene, pose in SCENES.items():
        errors = {models: [] for models in readers}
        for pixels in (in_scene(sitter, *pose) for sitter in sitters):
            for models, reader in readers.items():
                person = reader.people(pixels, WEBCAM.camera_info()).the_subject()
                if person and person.status is Status.VALID:
                    errors[models].append(
                        angle_between(np.array(person.direction), -np.array(pose[0]))
                    )
        for models, found in errors.items():
            figures += [
                Figure(f"{scene} | {models}, answered", 100 * len(found) / len(sitters), "%", 90),
                Figure(f"{scene} | {models}, error", np.degrees(np.mean(found)), "deg"),
            ]
    return figures


def ids_through_a_swap(tracker: FaceTracker, first: Sitter, stranger: Sitter) -> list[set[int]]:
    camera, seen, stamp = load_rig().wide, [], 0
    for sitter in (first, stranger, first.moved(0.05, -0.03, 0.08, roll_deg=10)):
        pixels, ids = photograph([sitter], camera, camera.camera_info())[0], set()
        for _ in range(3):
            stamp += SECOND // 10
            ids |= {p.id for p in tracker.update(pixels, camera.camera_info(stamp)).people}
        seen.append(ids)
    return seen


def telling_apart(sitters: list[Sitter], models: str) -> list[Figure]:
    swaps = []
    for first, stranger in zip(sitters, sitters[1:] + sitters[:1], strict=True):
        tracker = FaceTracker(method="landmarks")
        if models != "all models":
            tracker.reader.finder, tracker.roster.describer = BlazeFace(), EdgeDirections()
        before, between, after = ids_through_a_swap(tracker, first, stranger)
        swaps.append((not before & between, bool(before) and before == after))
    refused, regained = 100 * np.mean(swaps, axis=0)
    return [
        Figure(f"a stranger gets another id | {models}", refused, "%", at_least=100),
        Figure(f"the first person is known again | {models}", regained, "%", at_least=90),
    ]


def cropping(sitter: Sitter) -> list[Figure]:
    """The head sways in all directions and rolls by 25 degrees either way."""
    rig = load_rig()
    camera = replace(rig.narrow[0], rotation=tuple(np.radians([0.7, 0.7, 0])))
    studio, spent, errors = Studio(rig.with_camera(camera)), [], []
    studio.frame(sitter)
    send = studio.send

    def timed(*message: object) -> None:
        start = time.process_time()
        send(*message)
        spent.append(time.process_time() - start)

    studio.send = timed
    for phase in np.arange(180) / 30 * np.pi:
        sway = 0.015 * np.sin(phase), 0.01 * np.sin(0.7 * phase), 0.075 * np.sin(phase)
        now = sitter.moved(*sway, roll_deg=25 * np.sin(phase / 2))
        crops = studio.frame(now).crops
        errors.append(max((off_centre(crop, now, camera) for crop in crops), default=np.inf))
    sizes = [sum(len(crop.image.data) for crop in image.crops) for image in studio.eye_images]
    centred = 100 * np.mean(np.array(errors) < 0.9)
    return [
        Figure("swaying head, frames with the iris in the crop", centred, "%", at_least=95),
        Figure("CPU for a wide and a narrow frame", 1000 * sum(spent) / len(errors), "ms"),
        Figure("crops at 30 Hz", np.mean(sizes) * 30 * 3600 / 1e9, "GB/h", at_most=4.1),
    ]


def measure(data: Path) -> list[Figure]:
    cv2.setRNGSeed(0)
    sitters = [Sitter.number(data, index) for index in range(0, len(irises(data)), EVERY)]
    readers = {"all models": StillReader(), "MediaPipe's alone": StillReader(method="landmarks")}
    readers["MediaPipe's alone"].reader.finder = BlazeFace()
    apart = [figure for models in readers for figure in telling_apart(sitters, models)]
    return [*finding(sitters, readers), *apart, *cropping(sitters[-1])]
