"""One eye's limbus from frame to frame, and why it is missing when it is."""

import math
from typing import Protocol

import cv2
import numpy as np

from gazegraph.arrays import Pixels
from gazegraph.corneal.highlights import find_highlights
from gazegraph.corneal.limbus.blinks import LidWatch
from gazegraph.corneal.limbus.finder import SMALLEST_RADIUS, EdgeFinder
from gazegraph.corneal.limbus.outline import Iris
from gazegraph.corneal.limbus.paper import PaperFinder
from gazegraph.geometry.edges import shrink
from gazegraph.geometry.ellipse import moved
from gazegraph.geometry.patches import grey
from gazegraph.geometry.projection import check_intrinsics
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse, EyeLimbus

_LONGEST_GAP = SECOND // 4
_LONGEST_BLINK = SECOND
_DETAIL_RADIUS, _DETAIL_SIGMAS = 16, (0.7, 1.4, 2.8)
"""Pixels of the iris at which sharpness is judged, and the blurs that part fine from coarse."""
_LEAST_FINE_DETAIL = 0.53
_CLOSE_UP, _VERY_SOFT = 50, 4.0
"""A radius in pixels at which edges should be sharp, and the doubt of edges that are not."""


class Finder(Protocol):
    """A method of finding the limbus."""

    def expected_radius(self, limbus_radius: float) -> float:
        """Return the radius to search for, in metres, given that for the person's age."""

    def find(self, pixels: Pixels, radius: float, previous: Ellipse | None) -> Iris | None:
        """Find a limbus of about `radius` pixels, which was at `previous` a frame ago."""


FINDERS: dict[str, type[Finder]] = {"default": EdgeFinder, "paper": PaperFinder}


class EyeTracker:
    """Follows one eye in pixels of the full image, since the crop moves."""

    def __init__(self, method: str = "default") -> None:
        self._finder = FINDERS[method]()
        self._last: tuple[int, Ellipse] | None = None
        self._lids = LidWatch()

    def track(self, view: EyeCamera, pixels: Pixels, stamp: int = 0) -> EyeLimbus:
        """Return the limbus in a crop taken at `stamp`."""
        info = view.camera_info
        check_intrinsics(info)
        if not _is_possible(view):
            return EyeLimbus(view, Status.LOST)
        binning = max(info.binning_x, 1)
        radius = info.k[0] / binning * self._finder.expected_radius(view.limbus_radius) / view.depth
        if radius < SMALLEST_RADIUS:
            return EyeLimbus(view, Status.TOO_FAR)
        if radius > max(pixels.shape):
            return EyeLimbus(view, Status.LOST)
        left, top = info.to_full_image(np.zeros(2)).tolist()
        age, previous = math.inf, None
        if self._last and stamp > self._last[0]:
            age = stamp - self._last[0]
            if age <= _LONGEST_GAP:
                previous = moved(self._last[1], -left / binning, -top / binning, 1 / binning)
        found = self._finder.find(pixels, radius, previous)
        if found is None:
            self._lids.missed()
            if _is_blurred(pixels, radius):
                return EyeLimbus(view, Status.DEFOCUSED)
            return EyeLimbus(view, Status.BLINK if age <= _LONGEST_BLINK else Status.LOST)
        # The network sees through blur that leaves nothing of the edges or of the reflection.
        if radius > _CLOSE_UP and found.limbus.doubt > _VERY_SOFT and _is_blurred(pixels, radius):
            return EyeLimbus(view, Status.DEFOCUSED)
        place = moved(found.ellipse, left, top, binning)
        if self._lids.is_moving(found.lids.opening, place, stamp):
            return EyeLimbus(view, Status.BLINK)
        self._last = stamp, place
        eye = EyeLimbus(view, Status.VALID, found.ellipse, found.limbus.edges)
        eye.highlights = find_highlights(grey(pixels), found.ellipse, found.lids)
        if found.pupil:
            eye.pupil, eye.pupil_edges = found.pupil.ellipse, found.pupil.edges
        return eye


def _is_possible(view: EyeCamera) -> bool:
    sizes, pose = (view.depth, view.depth_sigma, view.limbus_radius), view.camera_pose
    numbers = *sizes, *pose.position, *pose.orientation, view.head_roll
    return all(map(math.isfinite, numbers)) and min(sizes) > 0 and any(pose.orientation)


def _is_blurred(pixels: Pixels, radius: float) -> bool:
    """Tell whether a picture has shapes but lacks the fine detail of lashes and glints."""
    levels = grey(shrink(pixels, radius / _DETAIL_RADIUS)[0]).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in _DETAIL_SIGMAS)
    return bool(np.std(fine - middle) < _LEAST_FINE_DETAIL * np.std(middle - coarse))
