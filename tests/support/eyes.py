"""Simulated eyes as the corneal code takes them: rendered, or as exact edge points."""

from functools import cache

import numpy as np

from gazegraph.arrays import angle_between
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.geometry.edges import Rays, refine_peaks, rise
from gazegraph.geometry.ellipse import circle, fit_ellipse
from gazegraph.messages.base import SECOND, Header, Pose, Side, Status
from gazegraph.messages.face import EyeCamera, EyeCrop, EyeImage
from gazegraph.messages.images import compress
from gazegraph.messages.limbus import EyeLimbus
from gazegraph.sim.stills import eye_still

FRAME = SECOND // 30
FIVE = (0, 0), (-14, -9), (14, -9), (-14, 9), (14, 9)
OTHERS = (-7, 4), (8, -5), (3, 10), (-11, -2), (12, 2), (-2, -8)


@cache
def still(look=(0, 0), side=Side.RIGHT, below=20, beside=0, seed=0, closure=0.0):
    """Render a look `look` degrees right of and above straight ahead, at 0.8 m."""
    right, up = np.radians(look) + np.radians([-beside, below])
    way = np.array([np.sin(right) * np.cos(up), -np.sin(up), -np.cos(right) * np.cos(up)])
    target = tuple(np.array([0, 0, 0.5]) + 0.8 * way)
    return eye_still(target, side, seed, look[0] % 5, below, beside, closure)


def view_of(eye):
    return EyeCamera(eye.truth.side, eye.camera_info, Pose(), eye.depth, 0.004, 0.0058)


@cache
def tracked(*arguments, **options):
    """Return a `still` and the limbus found in it."""
    eye = still(*arguments, **options)
    return eye, EyeTracker().track(view_of(eye), eye.pixels)


def marked_reflection(eye):
    """Return the pixel of the crop that mirrors the target."""
    roi = eye.camera_info.roi
    return np.array([eye.truth.reflection_u - roi.x_offset, eye.truth.reflection_v - roi.y_offset])


def true_ellipse(points):
    centre = points.mean(axis=0)
    start = circle(*centre, np.linalg.norm(points - centre, axis=1).mean())
    return fit_ellipse(points, start, start.r_major)[0]


def rising_edges(grey, guess):
    """Return the steepest dark-to-bright edge near a guess, on each of 64 rays."""
    rays = Rays(guess, 64, 0.75, 1.25, 29)
    slopes = rise(rays.sample(grey), 2)
    return rays.points(refine_peaks(slopes, slopes.argmax(axis=1)))


def exact_limbus(view, points):
    """Return the message of a limbus seen whole and without noise."""
    edges = np.column_stack([points, np.full(len(points), 0.05)]).astype(np.float32).ravel()
    return EyeLimbus(view, Status.VALID, true_ellipse(points), edges)


def cropped(eye, header=None):
    """Return a still as a crop that states nothing but its camera."""
    return EyeCrop(EyeCamera(Side.RIGHT, eye.camera_info), compress(header or Header(), eye.pixels))


def frame_of(index, *eyes):
    header = Header(SECOND + index * FRAME, "camera")
    crops = [EyeCrop(view_of(eye), compress(header, eye.pixels)) for eye in eyes]
    return EyeImage(header, Status.VALID, crops)


def degrees_between(first, second):
    return float(np.degrees(angle_between(np.array(first), np.array(second))))
