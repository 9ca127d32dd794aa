"""Labelled photographs of faces, posed as flat people in front of a rig that runs the cropper."""

import csv
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.messages.images import from_array
from gazegraph.rig.rig_file import load_rig
from gazegraph.stages.eye_cropper import CropParameters, EyeCropper
from gazegraph.stages.face_tracker import FaceTracker, FaceTrackerParameters

PERIOD = 33_333_333
WALL_DEPTH = 1.5


@cache
def irises(data):
    """Return each photograph's (2, 3) labels: x, y and radius of the left, then the right iris."""
    folder, found = data / "faces" / "london", {}
    with (folder / "labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            found.setdefault(folder / row["file"], []).append(
                [row[k] for k in ("cx", "cy", "r_major")]
            )
    return {
        path: np.array(sorted(np.array(rows, float).tolist())[::-1]) for path, rows in found.items()
    }


@dataclass(frozen=True)
class Sitter:
    """A photograph whose eyes are `spacing` metres apart, round `at` in the wide frame."""

    pixels: np.ndarray
    labels: np.ndarray
    at: tuple = (0.0, 0.04, 0.5)
    roll_deg: float = 0.0
    spacing: float = 0.063

    @classmethod
    def number(cls, data, index, **pose):
        path, labels = list(irises(data).items())[index]
        pixels = cv2.imread(str(path))
        mask = np.zeros(pixels.shape[:2], np.uint8)
        middle, spacing = labels[:, :2].mean(axis=0), labels[0, 0] - labels[1, 0]
        cv2.ellipse(mask, (middle, (3.1 * spacing, 4.4 * spacing), 0), 255, -1)
        return cls(np.dstack([pixels, mask]), labels, **pose)

    def moved(self, x=0.0, y=0.0, z=0.0, **changes):
        return replace(self, at=tuple(np.add(self.at, (x, y, z))), **changes)

    @property
    def to_space(self):
        """The 3x3 matrix from homogeneous pixels of the photograph to points in the wide frame."""
        eyes = self.labels[:, :2]
        scale = self.spacing / np.linalg.norm(eyes[0] - eyes[1])
        flat = cv2.getRotationMatrix2D((0, 0), -self.roll_deg, scale)[:, :2]
        return np.vstack(
            [np.column_stack([flat, self.at[:2] - flat @ eyes.mean(0)]), [0, 0, self.at[2]]]
        )

    @property
    def eyes(self):
        return np.column_stack([self.labels[:, :2], [1, 1]]) @ self.to_space.T


def photograph(sitters, camera, info):
    """Return colour and depth (mm) as `camera` sees the sitters, in the window of `info`."""
    size = info.roi.width or info.width, info.roi.height or info.height
    colour = np.full((*size[::-1], 3), 190, np.uint8)
    depth = np.full(size[::-1], 1000 * WALL_DEPTH, np.uint16)
    for sitter in sorted(sitters, key=lambda sitter: -sitter.at[2]):
        to_camera = camera.axes.T @ (sitter.to_space - np.outer(camera.position, [0, 0, 1]))
        seen = cv2.warpPerspective(sitter.pixels, info.image_matrix() @ to_camera, size)
        covered = cv2.compare(cv2.extractChannel(seen, 3), 250, cv2.CMP_GT)
        cv2.copyTo(cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR), covered, colour)
        depth[covered > 0] = round(1000 * sitter.at[2])
    return colour, depth


class Studio:
    """The face tracker and the cropper behind cameras. `true_rig` may differ from their file."""

    def __init__(self, true_rig=None, after=(), **parameters):
        self.tracker = FaceTracker(FaceTrackerParameters(**{"narrow_cameras": True, **parameters}))
        self.cropper = EyeCropper(CropParameters(rig_file=parameters.get("rig_file", "")))
        stages = [self.tracker] if parameters.get("single_camera") else [self.tracker, self.cropper]
        self.rig = true_rig or load_rig(parameters.get("rig_file"))
        self.pipeline = pipeline = Pipeline([*stages, *after])
        self.people = pipeline.collect(topics.PEOPLE)
        self.faces, self.eye_images = map(pipeline.collect, (topics.FACE, topics.EYE_IMAGE))
        self.subjects = pipeline.collect(topics.SUBJECT)
        self.windows = {
            c.name: pipeline.collect(narrow_topics(c.name).window) for c in self.rig.narrow
        }
        self.stamp = 10**18

    def send(self, images, infos, info, array):
        self.pipeline.send(infos, info)
        self.pipeline.send(images, from_array(info.header, array))

    def wide(self, *sitters, frames=1):
        """Show the sitters to the wide camera for some frames, and return the last `Face`."""
        colour, depth = photograph(sitters, self.rig.wide, self.rig.wide.camera_info())
        for _ in range(frames):
            self.stamp += PERIOD
            info = self.rig.wide.camera_info(self.stamp)
            self.send(topics.WIDE_COLOR, topics.WIDE_COLOR_INFO, info, colour)
            self.send(topics.WIDE_DEPTH, topics.WIDE_DEPTH_INFO, info, depth)
        return self.faces[-1]

    def frame(self, *sitters):
        """Show the sitters to every camera, and return the last `EyeImage`."""
        self.wide(*sitters)
        for camera in self.rig.narrow:
            asked = self.windows[camera.name]
            roi = asked[-1].roi if asked else RegionOfInterest(0, 0, 64, 64)
            info = replace(camera.camera_info(self.stamp), roi=roi)
            self.send(*narrow_topics(camera.name)[:2], info, photograph(sitters, camera, info)[0])
        return self.eye_images[-1]

    def single(self, pixels, frames):
        """Show a picture as a single camera's clip, taken at about 0.6 m by a 2200 px lens."""
        height, width = pixels.shape[:2]
        camera = replace(self.rig.narrow[0], width=width, height=height, focal_length_px=2200)
        for _ in range(frames):
            self.stamp += PERIOD
            self.send(
                topics.NARROW_IMAGE, topics.NARROW_INFO, camera.camera_info(self.stamp), pixels
            )
        return self.eye_images[-1]


def off_centre(crop, sitter, camera):
    """Return how far the sitter's iris is from the middle of its crop, in limbus radii."""
    info, point = crop.view.camera_info, camera.from_wide(sitter.eyes[crop.view.side])
    pixel = (info.k.reshape(3, 3) @ point)[:2] / point[2]
    middle = info.roi.x_offset + info.roi.width / 2, info.roi.y_offset + info.roi.height / 2
    return np.linalg.norm(pixel - middle) / (info.k[0] * crop.view.limbus_radius / point[2])
