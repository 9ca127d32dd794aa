"""Pictures of eyes with the limbus marked, and the same resampled as a close-up would be."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from harness import read_rows

from gazegraph.geometry.ellipse import apart, circle, mean_radius, moved
from gazegraph.messages.limbus import Ellipse

WIDTH, HEIGHT, RADIUS, OFF_CENTRE = 800, 600, 110, 33
LEFT_OUT = 4
"""Every fourth pair of eyes, from the first, is left out of the scripts under ``fitting/``."""


@dataclass(frozen=True, eq=False)
class LabelledEye:
    pixels: np.ndarray
    label: Ellipse

    def close_up(self, random: np.random.Generator) -> "LabelledEye":
        """Resample to within 10 % of `RADIUS`, off centre."""
        scale = RADIUS * random.uniform(0.9, 1.1) / self.label.r_major
        centre = np.divide((WIDTH, HEIGHT), 2) + random.uniform(-OFF_CENTRE, OFF_CENTRE, 2)
        dx, dy = centre - scale * np.array([self.label.cx, self.label.cy])
        matrix = np.array([[scale, 0, dx], [0, scale, dy]])
        how = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
        pixels = cv2.warpAffine(self.pixels, matrix, (WIDTH, HEIGHT), **how)
        return LabelledEye(pixels, moved(self.label, dx, dy, scale))

    def errors(self, found: Ellipse | None) -> tuple[float, float]:
        """Return those of centre and radius, in % of the radius; 100 for no answer."""
        if not found:
            return 100, 100
        radius = self.label.r_major
        return 100 * apart(found, self.label) / radius, 100 * abs(mean_radius(found) / radius - 1)


def load(folder: Path, left_out: bool | None = None) -> list[LabelledEye]:
    """Return a set's stills: all, those `left_out`, or the rest. A sitter's follow each other."""
    eyes = []
    for number, row in enumerate(read_rows(folder / "labels.csv")):
        if row.get("time_s") or left_out == bool(number // 2 % LEFT_OUT):
            continue
        names = ("ellipse_u", "ellipse_v", "ellipse_major", "ellipse_minor")
        names = names if names[0] in row else ("cx", "cy", "r_major", "r_minor")
        x, y, major, minor = (float(row[name]) for name in names)
        pixels = cv2.imread(str(folder / row["file"]))
        eyes.append(LabelledEye(pixels, circle(x, y, (major + minor) / 2)))
    return eyes
