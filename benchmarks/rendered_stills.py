"""The rendered stills, with their truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import read_rows

from gazegraph.arrays import angle_between
from gazegraph.corneal.reflection import mirror
from gazegraph.messages.base import Header, Pose, Side
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse

MARKERS = "7", "0", "14", "4", "10", "2", "12", "5", "9"
"""On the near board, in the order of use: the centre, the corners, the middles of the sides."""


@dataclass(frozen=True, eq=False)
class Still:
    row: dict[str, str]

    def get(self, *names: str) -> np.ndarray:
        return np.array([float(self.row[name]) for name in names])

    def vector(self, name: str) -> np.ndarray:
        return self.get(*(f"{name}_{axis}" for axis in "xyz"))

    @property
    def view(self) -> EyeCamera:
        fx, fy, cx, cy, depth = self.get("fx", "fy", "cx", "cy", "depth_mm")
        info = CameraInfo(Header(), k=np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1]))
        return EyeCamera(Side[self.row["eye"].upper()], info, Pose(), depth / 1000, 0.004, 0.0058)

    @property
    def ellipse(self) -> Ellipse:
        *shape, angle = self.get(
            *(f"ellipse_{n}" for n in ("u", "v", "major", "minor", "angle_deg"))
        )
        return Ellipse(*shape, np.radians(angle))

    def degrees_apart(self, *pixels: np.ndarray) -> float:
        """Return the angle between what the true cornea mirrors at two pixels."""
        flat = (pixels - self.get("cx", "cy")) / self.get("fx", "fy")
        rays = np.column_stack([flat, (1, 1)])
        _, mirrored = mirror(rays, self.vector("cornea"), *self.get("cornea_radius_mm"))
        return float(np.degrees(np.nan_to_num(angle_between(*mirrored), nan=np.pi / 2)))


def load(data: Path) -> list[Still]:
    folder = data / "rendered_eyes"
    subjects = {row["subject"]: row for row in read_rows(folder / "subjects.csv")}
    rows = read_rows(folder / "labels.csv")
    return [Still(subjects[r["subject"]] | r) for r in rows if not r["time_s"]]
