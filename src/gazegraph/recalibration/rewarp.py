"""A warp applied to one `Gaze` message, in plain Python since this runs for every sample."""

from math import dist, hypot, isfinite, radians

from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.messages.base import Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.saccades.warps import Warp


def rewarp(raw: Gaze, warp: Warp, screen: ScreenGeometry) -> Gaze:
    """Return a copy with the corrected point, each eye's shifted alike, and rays to match.

    The warp's doubt widens `error95`. A warp that states none may be wrong by all its shift.
    """
    x, y = warp.apply_one(raw.screen_x, raw.screen_y)
    dx, dy = x - raw.screen_x, y - raw.screen_y
    eyes = [_shifted(eye, dx, dy, screen) for eye in raw.eyes]
    direction = screen.ray(x, y, raw.origin if isfinite(raw.origin[0]) else None)
    doubt = dist(direction, raw.direction) if warp.doubt_deg is None else radians(warp.doubt_deg)
    error95, u, v = hypot(raw.error95, doubt), raw.reflection_u, raw.reflection_v
    return Gaze(
        raw.header, raw.status, raw.origin, direction, error95, x, y, u, v, eyes, raw.person
    )


def _shifted(eye: EyeGaze, dx: float, dy: float, screen: ScreenGeometry) -> EyeGaze:
    x, y = eye.screen_x + dx, eye.screen_y + dy
    if eye.status != Status.VALID or not isfinite(x + y):
        return eye
    direction = screen.ray(x, y, eye.origin if isfinite(eye.origin[0]) else None)
    u, v, pupil = eye.reflection_u, eye.reflection_v, eye.pupil_diameter
    return EyeGaze(eye.side, eye.status, eye.origin, direction, eye.optical_axis, x, y, u, v, pupil)
