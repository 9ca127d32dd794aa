"""Carrying a gaze through the frames in which close-ups show that the eyes have not turned."""

import math
from dataclasses import replace

import numpy as np

from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.lights.spots import limbus_from_camera
from gazegraph.corneal.smoothing import LONGEST_HOLD
from gazegraph.geometry.vectors import minus, plus
from gazegraph.messages.base import Point
from gazegraph.messages.gaze import Gaze
from gazegraph.messages.limbus import Ellipse, EyeLimbus

_STILL = 0.007
"""Limbus radii that a highlight moves for a turn of under half a degree."""
_BRIGHTEST, _FAINTEST = 3, 0.2
_SAME_STRETCH = 0.015
"""About two degrees, for an eye seen off axis."""


class Hold:
    """The highlights tell a turn far more cheaply, and more finely, than a fit of the eye does."""

    def __init__(self, glimpse: Glimpse, gaze: Gaze) -> None:
        self._glimpse, self._gaze = glimpse, gaze
        self._places = [_place(eye) for eye in glimpse.limbi]

    def carried_to(self, glimpse: Glimpse) -> Gaze | None:
        """Return the gaze, moved with the head, or None if it must be estimated afresh."""
        before, gaze = self._glimpse, self._gaze
        pairs = list(zip(before.limbi, glimpse.limbi, strict=False))
        is_soon = 0 < glimpse.header.stamp - before.header.stamp <= LONGEST_HOLD
        is_alike = (
            len(before.limbi) == len(glimpse.limbi)
            and before.header.frame_id == glimpse.header.frame_id
        )
        if not (is_soon and is_alike and all(_has_not_turned(*pair) for pair in pairs)):
            return None
        eyes, step = [], (0.0, 0.0, 0.0)
        for eye, limbus, (point, u, v) in zip(gaze.eyes, glimpse.limbi, self._places, strict=True):
            now, new_u, new_v = _place(limbus)
            step = minus(now, point)
            reflection = eye.reflection_u + new_u - u, eye.reflection_v + new_v - v
            moved = replace(eye, origin=plus(eye.origin, step))
            moved.reflection_u, moved.reflection_v = reflection
            eyes.append(moved)
        carried = replace(gaze, header=glimpse.header, origin=plus(gaze.origin, step), eyes=eyes)
        carried.reflection_u, carried.reflection_v = eyes[0].reflection_u, eyes[0].reflection_v
        return carried


def _place(limbus: EyeLimbus) -> tuple[Point, float, float]:
    """Return the limbus's centre in the message's frame, and in pixels of the full image."""
    view, centre = limbus.view, np.array([limbus.ellipse.cx, limbus.ellipse.cy])
    x, y, z = (limbus_from_camera(limbus) + view.camera_pose.position).tolist()
    u, v = view.camera_info.to_full_image(centre).tolist()
    return (x, y, z), u, v


def _has_not_turned(before: EyeLimbus, now: EyeLimbus) -> bool:
    if now.status or (now.view.side, now.view.camera_pose) != (
        before.view.side,
        before.view.camera_pose,
    ):
        return False
    spots = now.highlights.reshape(-1, 3)[:_BRIGHTEST].tolist()
    *brightest, strength = before.highlights[:3].tolist() or [0.0]
    # The pattern of a pale iris makes faint spots too, and those turn with the eye.
    if strength < _FAINTEST or all(math.dist(brightest, spot[:2]) > _STILL for spot in spots):
        return False
    return math.dist(_stretch(before.ellipse), _stretch(now.ellipse)) < _SAME_STRETCH


def _stretch(ellipse: Ellipse) -> tuple[float, float]:
    size = 1 - ellipse.r_minor / ellipse.r_major
    return size * math.cos(2 * ellipse.angle), size * math.sin(2 * ellipse.angle)
