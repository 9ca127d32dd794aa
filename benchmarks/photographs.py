"""The limbus finder on real photographs at their own size, and how far their labels can judge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from harness import Figure, read_rows

from gazegraph.corneal.limbus.finder import EdgeFinder, find_any_size
from gazegraph.corneal.limbus.measurement import Sighting
from gazegraph.geometry.ellipse import apart, circle, mean_radius
from gazegraph.messages.limbus import Ellipse

WRONG = 0.2
"""Of the radius, in centre or size."""


@dataclass(frozen=True, eq=False)
class Photograph:
    pixels: np.ndarray
    label: Ellipse

    @cached_property
    def found(self) -> Sighting | None:
        return EdgeFinder().find(self.pixels, self.label.r_major)

    def is_wrong(self, found: Ellipse) -> bool:
        radius = self.label.r_major
        return max(apart(found, self.label), abs(mean_radius(found) - radius)) > WRONG * radius

    def shaded(self, random: np.random.Generator) -> "Photograph":
        """Light it from one side, with the eye in the shadow of the nose and brow."""
        y, x = np.indices(self.pixels.shape[:2])
        place = (x - self.label.cx + 1j * (y - self.label.cy)) / self.label.r_major
        towards_light = random.choice([-1, 1]) * (place * np.exp(0.3j * random.normal())).real
        lit = 1 / (1 + np.exp((random.uniform(-0.5, 1.8) - towards_light) / 0.5))
        socket = np.exp(-0.5 * ((place.real / 2.2) ** 2 + place.imag**2))
        gain = (lit + (1 - lit) * random.uniform(0.3, 0.55)) * (1 - random.uniform(0, 0.4) * socket)
        pixels = self.pixels * gain[..., None] + random.normal(0, 2.5, self.pixels.shape)
        return replace(self, pixels=pixels.clip(0, 255).astype(np.uint8))

    def flash_height(self) -> float:
        green = cv2.GaussianBlur(self.pixels[..., 1].astype(np.float32), (0, 0), 0.8)
        y, x = np.indices(green.shape)
        green *= np.hypot(x - self.label.cx, y - self.label.cy) < self.label.r_major / 2
        return float(np.average(y, weights=np.maximum(green - 0.7 * green.max(), 0)))


def load(folder: Path) -> list[Photograph]:
    """Return both eyes of each sitter, one after the other."""
    rows = read_rows(folder / "labels.csv")
    return [
        Photograph(
            cv2.imread(str(folder / row["file"])),
            circle(*(float(row[name]) for name in ("cx", "cy", "r_major"))),
        )
        for row in rows
    ]


def outcomes(name: str, eyes: list[Photograph], found: list[Sighting | None]) -> Iterator[Figure]:
    wrong = [bool(f and eye.is_wrong(f.ellipse)) for eye, f in zip(eyes, found, strict=True)]
    yield Figure(f"{name}: refused", 100 * found.count(None) / len(found), "%")
    yield Figure(f"{name}: wrong", 100 * np.mean(wrong), "%")


def false_irises(faces: list[Photograph], random: np.random.Generator) -> Figure:
    """Search patches of hair, ears, nose and mouth."""
    found = []
    for left, right in zip(faces[::2], faces[1::2], strict=True):
        eyes = np.array([(eye.label.cx, eye.label.cy) for eye in (left, right)])
        places = eyes.mean(axis=0) + random.uniform((-300, -300), (300, 400), (20, 2))
        for x, y in places.astype(int):
            if (np.abs(eyes - (x, y)) > (100, 80)).any(axis=1).all():
                found.append(EdgeFinder().find(left.pixels[y - 60 : y + 60, x - 80 : x + 80], 18))
    return Figure(
        "patches of a face with no eye: answered", 100 * np.mean([*map(bool, found)]), "%"
    )


def pupils(name: str, eyes: list[Photograph]) -> Iterator[Figure]:
    """A person's pupils are equally wide, which tests them without labels."""
    found = [eye.found for eye in eyes]
    sizes = np.array([f.pupil.ellipse.r_major if f and f.pupil else np.nan for f in found])
    gap = np.nanmean(2 * np.abs(sizes[::2] - sizes[1::2]) / (sizes[::2] + sizes[1::2]))
    yield Figure(f"{name}: pupils found", 100 * np.isfinite(sizes).mean(), "%")
    yield Figure(f"{name}: a sitter's pupils differ in size by, mean", 100 * gap, "%")


def label_errors(eyes: list[Photograph]) -> Iterator[Figure]:
    """Judge the finder's centres and the labels by two cues that neither of them uses.

    A flash shows equally high in both eyes, and the pupils' sideways offsets mirror each other.
    """
    found = [eye.found for eye in eyes]
    flashes = np.array([eye.flash_height() for eye in eyes])
    pupils = np.array([f.pupil.ellipse.cx if f and f.pupil else np.nan for f in found])
    per_cent = 100 / np.array([eye.label.r_major for eye in eyes])
    finder = [f.ellipse if f else Ellipse() for f in found]
    for name, centres in (("finder", finder), ("labels", [eye.label for eye in eyes])):
        heights = (flashes - [centre.cy for centre in centres]) * per_cent
        gaps = heights[::2] - heights[1::2]
        sigma = 1.48 * np.nanmedian(np.abs(gaps - np.nanmedian(gaps))) / np.sqrt(2)
        offsets = ([centre.cx for centre in centres] - pupils) * per_cent
        yield Figure(f"london, {name}: vertical scatter against the flash", sigma, "% radius")
        offset = np.nanmean(offsets[::2] + offsets[1::2]) / 2
        yield Figure(f"london, {name}: to the right of the pupils", offset, "% radius")


def measure(data: Path) -> list[Figure]:
    london, canada = load(data / "eyes/london"), load(data / "eyes/canada")
    random, eyes = np.random.default_rng(0), london + canada
    shaded = [eye.shaded(random) for eye in eyes * 2]
    return [
        *outcomes("as they are", eyes, [eye.found for eye in eyes]),
        *outcomes("in shadow", shaded, [eye.found for eye in shaded]),
        *outcomes("no radius given", eyes, [find_any_size(eye.pixels) for eye in eyes]),
        false_irises(load(data / "faces/london"), random),
        *pupils("london", london),
        *pupils("canada", canada),
        *label_errors(london),
    ]
