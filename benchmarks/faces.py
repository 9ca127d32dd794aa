"""The eye cropper on real photographs: finding, following and keeping to one person.

Set YUNET to a model's path to measure YuNet where it was not downloaded.
"""

import os
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from harness import Figure
from support.portraits import Sitter, Studio, irises, off_centre

from gazegraph.faces.detector import load_detector
from gazegraph.graph import topics
from gazegraph.graph.stage import stage_type
from gazegraph.messages.base import Status
from gazegraph.rig.rig_file import load_rig

CLIP_FRAMES = 8
ON_THE_IRIS = 0.25
"""The limbus's centre and each semi-axis may miss the label by this share of its radius."""


def limbus_on_iris(path: Path, labels: np.ndarray, model: str) -> bool:
    """Return whether a clip of the photograph ends with both limbi on their labels."""
    tracker = stage_type("limbus_tracker")
    studio = Studio(
        after=[tracker(tracker.parameters_type())], single_camera=True, face_model=model
    )
    limbi = studio.pipeline.collect(topics.EYE_LIMBUS)
    studio.single(cv2.imread(str(path)), CLIP_FRAMES)
    misses = []
    for eye in (eye for eye in limbi[-1].eyes if eye.status is Status.VALID):
        found, label = eye.ellipse, labels[eye.view.side]
        centre = eye.view.camera_info.to_full_image(np.array([found.cx, found.cy]))
        radii = np.abs(np.array([found.r_major, found.r_minor]) - label[2])
        misses.append(max(np.linalg.norm(centre - label[:2]), *radii) / label[2])
    return len(misses) == 2 and max(misses) < ON_THE_IRIS


def rolled_head_cropped(sitter: Sitter, model: str) -> bool:
    """The narrow camera looks 1 degree, which is 9 mm, away from where the rig file says."""
    rig = load_rig()
    camera = replace(rig.narrow[0], rotation=tuple(np.radians([0.7, 0.7, 0])))
    studio = Studio(rig.with_camera(camera), face_model=model)
    studio.wide(sitter, frames=10)
    crops = [studio.frame(sitter.moved(x=-0.004)) for _ in range(3)][-1].crops
    return bool(crops) and all(off_centre(c, sitter.moved(x=-0.004), camera) < 0.6 for c in crops)


def kept_to_subject(subject: Sitter, stranger: Sitter, model: str) -> tuple[bool, bool]:
    """Return whether a stranger in the subject's very place is refused, and the subject is not."""
    studio = Studio(face_model=model)
    studio.wide(subject, frames=3)
    studio.wide(stranger, frames=10)
    refused = all(face.status is not Status.VALID for face in studio.faces[3:])
    back = studio.wide(subject.moved(0.05, -0.03, 0.08, roll_deg=10), frames=10)
    return refused, back.status is Status.VALID


def following(sitter: Sitter, model: str) -> list[Figure]:
    """The head sways in all directions and rolls by 25 degrees either way."""
    studio, spent, errors = Studio(face_model=model), {}, []
    send = studio.send

    def timed(*message: object) -> None:
        start = time.process_time()
        send(*message)
        spent[studio.stamp] = spent.get(studio.stamp, 0) + 1000 * (time.process_time() - start)

    studio.send = timed
    for phase in np.arange(180) / 30 * np.pi:
        sway = 0.015 * np.sin(phase), 0.01 * np.sin(0.7 * phase), 0.075 * np.sin(phase)
        now = sitter.moved(*sway, roll_deg=25 * np.sin(phase / 2))
        crops = studio.frame(now).crops
        errors.append(
            max((off_centre(c, now, studio.rig.narrow[0]) for c in crops), default=np.inf)
        )
    sizes = [sum(len(crop.image.data) for crop in image.crops) for image in studio.eye_images]
    return [
        Figure(
            "moving head, frames with the iris in the crop",
            100 * np.mean(np.array(errors) < 0.9),
            "%",
            at_least=95,
        ),
        Figure(
            "CPU for a wide and a narrow frame, mean",
            np.mean(list(spent.values())),
            "ms",
            at_most=5,
        ),
        Figure("CPU for a wide and a narrow frame, most", max(spent.values()), "ms", at_most=20),
        Figure("crops at 30 Hz", np.mean(sizes) * 30 * 3600 / 1e9, "GB/h", at_most=4.1),
    ]


def measure_detector(data: Path, model: str) -> list[Figure]:
    found, rolled, kept = [], [], []
    previous = Sitter.number(data, -1)
    for index, (path, labels) in enumerate(irises(data).items()):
        sitter = Sitter.number(data, index)
        found.append(limbus_on_iris(path, labels, model))
        rolled.append(rolled_head_cropped(replace(sitter, roll_deg=25 * (-1) ** index), model))
        kept.append(kept_to_subject(sitter, previous, model))
        previous = sitter
    refused, regained = 100 * np.mean(kept, axis=0)
    return [
        Figure(
            "single camera, both limbi on the labelled irises",
            100 * np.mean(found),
            "%",
            at_least=90,
        ),
        Figure(
            "rolled 25 deg, rig 1 deg off, crops centred", 100 * np.mean(rolled), "%", at_least=90
        ),
        Figure("a stranger in the subject's place is refused", refused, "%", at_least=100),
        Figure("the subject is taken up again", regained, "%", at_least=90),
        *following(previous, model),
    ]


def measure(data: Path) -> list[Figure]:
    models = {load_detector(model).name: model for model in ("haar", os.environ.get("YUNET", ""))}
    return [
        replace(figure, name=f"{name}: {figure.name}")
        for name, model in models.items()
        for figure in measure_detector(data, model)
    ]
