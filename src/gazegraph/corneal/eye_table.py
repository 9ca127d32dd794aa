"""Tables that list eye images with their cameras."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.corneal.anatomy import ADULT_LIMBUS_RADIUS, MILLIMETRE
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.errors import InputError
from gazegraph.files.pictures import read_picture
from gazegraph.files.tables import read_table
from gazegraph.messages.base import SECOND, Header, Pose, Side
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import EyeLimbus
from gazegraph.messages.people import NOBODY

_LENS = "fx", "fy", "cx", "cy"
FRAME_COLUMNS = "file", "eye", *_LENS, "depth_mm"
_SIDES = {name: side for side in Side for name in (side.name.lower(), side.name[0].lower())}
_DEPTH_SIGMA_SHARE = 0.008
_NEAREST_MM = 15
_SMALLEST_MM, _LARGEST_MM = 4, 8


class EyeTable:
    """One person's eye images. The header must also hold one of the `labels`, if any are given."""

    def __init__(self, path: Path, *labels: Sequence[str]) -> None:
        table = read_table(path, *((*FRAME_COLUMNS, *label) for label in labels or [()]))
        if not len(table):
            raise InputError(f"{path} has no rows")
        self._table, self.names = table, table.strings("file")
        self.paths = [path.parent / name.replace("\\", "/") for name in self.names]
        eyes = [eye.lower() for eye in table.strings("eye")]
        self._require(np.array([eye in _SIDES for eye in eyes]), "eye must be left or right")
        cameras, (depths,) = table.numbers(*_LENS), table.numbers("depth_mm").T
        known = np.isfinite(cameras).all(axis=1) & (cameras[:, :2] > 0).all(axis=1)
        self._require(known, "fx, fy, cx and cy must be given, in pixels")
        # Depth cameras write zero for a hole, which loses only that frame.
        self._require(~(depths < _NEAREST_MM) | (depths == 0), "depth_mm must be in millimetres")
        sigmas = self._or("depth_sigma_mm", _DEPTH_SIGMA_SHARE * depths)
        radii = self._or("limbus_radius_mm", ADULT_LIMBUS_RADIUS / MILLIMETRE)
        rule = f"limbus_radius_mm must be from {_SMALLEST_MM} to {_LARGEST_MM}"
        self._require((radii > _SMALLEST_MM) & (radii < _LARGEST_MM), rule)
        sizes = np.column_stack([depths, sigmas, radii]) * MILLIMETRE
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

    def limbi(self, method: str) -> list[EyeLimbus]:
        """Find each row's limbus: on its own in stills, from the frame before in a video."""
        trackers: dict[Side, EyeTracker] = defaultdict(lambda: EyeTracker(method))
        limbi = []
        for row, (view, path) in enumerate(zip(self.views, self.paths, strict=True)):
            if self.stamps:
                limbi.append(trackers[view.side].track(view, read_picture(path), self.stamps[row]))
            else:
                limbi.append(EyeTracker(method).track(view, read_picture(path)))
        return limbi

    def glimpses(self, method: str) -> Iterator[Glimpse]:
        """Yield one for each row, or for two rows that are the two eyes at one time."""
        limbi = self.limbi(method)
        if not self.stamps:
            yield from (Glimpse(Header(), NOBODY, None, [eye], in_video=False) for eye in limbi)
            return
        for stamp, group in groupby(zip(self.stamps, limbi, strict=True), itemgetter(0)):
            eyes = [eye for _, eye in group]
            is_pair = len(eyes) == len({eye.view.side for eye in eyes})
            for moment in [eyes] if is_pair else [[eye] for eye in eyes]:
                yield Glimpse(Header(stamp), NOBODY, None, moment)

    def _or(self, column: str, default: Floats | float) -> Floats:
        (values,) = self.optional(column).T
        return np.where(np.isnan(values), default, values)

    def _require(self, holds: Mask | np.bool_, rule: str) -> None:
        if not holds.all():
            raise InputError(f"{self._table.path}, row {holds.argmin() + 1}: {rule}")


def _pinhole(fx: float, fy: float, cx: float, cy: float) -> CameraInfo:
    return CameraInfo(Header(), k=np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1]))
