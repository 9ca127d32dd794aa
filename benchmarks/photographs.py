"""The limbus finder without a radius, without an eye, and without labels

Real photographs at their own size. The portraits trained no network. Things that are no eyes are
patches of scikit-learn's and scikit-image's sample photographs, and of those London faces that
trained none either.

The labels cannot judge errors of a few per cent, so two facts stand in for them, on all sitters of
DeBruine and Jones: a flash shows equally high in both eyes, and both pupils are equally wide.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from harness import Figure, people
from labelled_eyes import LabelledEye, load
from sklearn.datasets import load_sample_images

from gazegraph.corneal.limbus.finder import EdgeFinder, find_any_size

FAILURE = 25
PATCH, PATCH_RADIUS, PATCHES = np.array([160, 120]), 18, 400


def without_radius(eyes: list[LabelledEye]) -> Figure:
    found = [find_any_size(eye.pixels) for eye in eyes]
    errors = [max(eye.errors(f and f.ellipse)) for eye, f in zip(eyes, found, strict=True)]
    return Figure(
        "Portraits, no radius given: failures", 100 * np.mean(np.array(errors) > FAILURE), "%"
    )


def answered(name: str, places: list[tuple[np.ndarray, np.ndarray]]) -> Figure:
    patches = (cv2.getRectSubPix(pixels, PATCH, centre.tolist()) for pixels, centre in places)
    share = np.mean([bool(EdgeFinder().find(patch, PATCH_RADIUS)) for patch in patches])
    return Figure(f"Patches of {name}: answered", 100 * share, "%")


def no_eyes(faces: list[LabelledEye], random: np.random.Generator) -> Iterator[Figure]:
    places = []
    for left, right in zip(faces[::2], faces[1::2], strict=True):
        eyes = np.array([(eye.label.cx, eye.label.cy) for eye in (left, right)])
        for centre in eyes.mean(axis=0) + random.uniform((-300, -300), (300, 400), (30, 2)):
            if (np.abs(eyes - centre) > PATCH / 2 + PATCH_RADIUS).any(axis=1).all():
                places.append((left.pixels, centre))
    yield answered("hair, ears, noses and mouths", places)
    samples = skimage.data.coffee(), skimage.data.rocket(), skimage.data.stereo_motorcycle()[0]
    things = [cv2.cvtColor(p, cv2.COLOR_RGB2BGR) for p in (*load_sample_images().images, *samples)]
    pictures = things * (PATCHES // len(things))
    places = [(p, random.uniform(PATCH / 2, p.shape[1::-1] - PATCH / 2)) for p in pictures]
    yield answered("other things", places)


def flash_height(eye: LabelledEye) -> float:
    green = cv2.GaussianBlur(eye.pixels[..., 1].astype(np.float32), (0, 0), 0.8)
    y, x = np.indices(green.shape)
    green *= np.hypot(x - eye.label.cx, y - eye.label.cy) < eye.label.r_major / 2
    return float(np.average(y, weights=np.maximum(green - 0.7 * green.max(), 0)))


def between_the_eyes(name: str, eyes: list[LabelledEye]) -> Iterator[Figure]:
    found = [EdgeFinder().find(eye.pixels, eye.label.r_major) for eye in eyes]
    flashes, radii = np.array([(flash_height(eye), eye.label.r_major) for eye in eyes]).T
    ours, labels = [f.ellipse.cy if f else np.nan for f in found], [eye.label.cy for eye in eyes]
    for who, heights in (("centres", ours), ("labels", labels)):
        gaps = np.subtract(*(100 * (flashes - heights) / radii).reshape(-1, 2).T)
        sigma = 1.48 * np.nanmedian(np.abs(gaps - np.nanmedian(gaps))) / np.sqrt(2)
        yield Figure(f"{name} | vertical scatter of the {who}", sigma, "% radius")
    sizes = np.reshape(
        [f.pupil.ellipse.r_major if f and f.pupil else np.nan for f in found], (-1, 2)
    )
    yield Figure(f"{name} | pupils found", 100 * np.isfinite(sizes).mean(), "%")
    gap = np.nanmean(np.ptp(sizes, axis=1) / sizes.mean(axis=1))
    yield Figure(f"{name} | a sitter's pupils differ by", 100 * gap, "%")


def measure(data: Path) -> list[Figure]:
    return [
        without_radius(load(people() / "eyes/portraits")),
        *no_eyes(load(data / "faces/london", left_out=True), np.random.default_rng(0)),
        *between_the_eyes("London", load(data / "eyes/london")),
        *between_the_eyes("Canada", load(data / "eyes/canada")),
    ]
