"""Tables that list eye images with their cameras."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.cli._pictures import in_parallel, read_picture
from gazegraph.corneal.anatomy import ADULT_LIMBUS_RADIUS
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.corneal.observation import Observation, observe
from gazegraph.errors import InputError
from gazegraph.files.tables import read_table
from gazegraph.messages.base import SECOND, Header, Pose, Side, Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera

FRAME_COLUMNS = "file", "eye", "fx", "fy", "cx", "cy", "depth_mm"
_SIDES = {name: side for side in Side for name in (side.name.lower(), side.name[0].lower())}
_DEPTH_SIGMA_SHARE = 0.008
_NEAREST_MM = 15


class EyeTable:
    """One person's eye images. The header must also hold one of the `labels`, if any are given."""

    def __init__(self, path: Path, *labels: Sequence[str]) -> None:
        table = read_table(path, *((*FRAME_COLUMNS, *label) for label in labels or [()]))
        if not len(table):
            raise InputError(f"{path} has no rows")
        self._table, self.names = table, table.strings("file")
        self.paths = [path.parent / name.replace("\\", "/") for name in self.names]
        eyes = [eye.lower() for eye in table.strings("eye")]
        self._require(np.isin(eyes, list(_SIDES)), "eye must be left or right")
        cameras, (depths,) = table.numbers(*FRAME_COLUMNS[2:6]), table.numbers("depth_mm").T
        known = np.isfinite(cameras).all(axis=1) & (cameras[:, :2] > 0).all(axis=1)
        self._require(known, "fx, fy, cx and cy must be given, in pixels")
        # Depth cameras write zero for a hole, which loses only that frame.
        self._require(~(depths < _NEAREST_MM) | (depths == 0), "depth_mm must be in millimetres")
        sigmas = self._or("depth_sigma_mm", _DEPTH_SIGMA_SHARE * depths)
        radii = self._or("limbus_radius_mm", 1000 * ADULT_LIMBUS_RADIUS)
        self._require((radii > 4) & (radii < 8), "limbus_radius_mm must be from 4 to 8")
        sizes = np.column_stack([depths, sigmas, radii]) / 1000
        rolls = np.radians(self._or("head_roll_deg", 0))
        self.views = [
            EyeCamera(_SIDES[eye], _pinhole(*camera), Pose(), depth, sigma, radius, roll)
            for eye, camera, (depth, sigma, radius), roll in zip(
                eyes, cameras, sizes.tolist(), rolls.tolist(), strict=True
            )
        ]
        (times,) = self.optional("time_s").T
        self.stamps: list[int] | None = None
        if np.isfinite(times).any():
            self._require(np.isfinite(times), "time_s must be filled in every row or in none")
            self.stamps = [round(time * SECOND) for time in times.tolist()]

    def optional(self, *columns: str) -> Floats:
        """Return columns that belong together, NaN where they are left out."""
        if not any(column in self._table for column in columns):
            return np.full((len(self._table), len(columns)), np.nan)
        values = self._table.numbers(*columns)
        whole = np.isfinite(values).all(axis=1) | np.isnan(values).all(axis=1)
        self._require(whole, f"{', '.join(columns)} must be all numbers or all empty")
        return values

    def observe(self, method: str) -> tuple[list[Status], list[Observation | None]]:
        """Find each row's limbus: on its own in stills, from the frame before in a video."""
        trackers: dict[Side, EyeTracker] = defaultdict(lambda: EyeTracker(method))

        def one(row: int) -> tuple[Status, Observation | None]:
            view, pixels = self.views[row], read_picture(self.paths[row])
            if self.stamps:
                eye = trackers[view.side].track(view, pixels, self.stamps[row])
            else:
                eye = EyeTracker(method).track(view, pixels)
            return eye.status, observe(eye) if eye.status == Status.VALID else None

        rows = range(len(self.views))
        found = [one(row) for row in rows] if self.stamps else in_parallel(one, rows)
        return [status for status, _ in found], [observation for _, observation in found]

    def moments(self) -> Iterator[tuple[int | None, list[int]]]:
        """Yield each stamp with its row, or with two if they are the two eyes."""
        stamps: Sequence[int | None] = self.stamps or [None for _ in self.views]
        for stamp, group in groupby(range(len(stamps)), stamps.__getitem__):
            rows = list(group)
            if stamp is not None and len(rows) == len({self.views[row].side for row in rows}):
                yield stamp, rows
            else:
                yield from ((stamp, [row]) for row in rows)

    def _or(self, column: str, default: Floats | float) -> Floats:
        (values,) = self.optional(column).T
        return np.where(np.isnan(values), default, values)

    def _require(self, holds: Mask | np.bool_, rule: str) -> None:
        if not holds.all():
            raise InputError(f"{self._table.path}, row {holds.argmin() + 1}: {rule}")


def _pinhole(fx: float, fy: float, cx: float, cy: float) -> CameraInfo:
    return CameraInfo(Header(), k=np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1]))
