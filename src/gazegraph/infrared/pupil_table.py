"""Pupils and glints in infrared pictures and videos, as the table that mappings read."""

import math
from functools import partial

import numpy as np
import polars as pl

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.files.frames import Pictures, measure_frames
from gazegraph.files.spread import Workers
from gazegraph.files.video import Frame
from gazegraph.geometry.patches import grey
from gazegraph.infrared.glints import MOST_GLINTS
from gazegraph.infrared.pupil import SMALLEST_PUPIL_PX
from gazegraph.infrared.tracking import FeatureTracker
from gazegraph.mapping.base import NOWHERE, as_points
from gazegraph.mapping.glint_columns import in_steady_columns
from gazegraph.messages.base import SECOND, Header
from gazegraph.messages.camera import CameraInfo

_CENTRE = "pupil_u", "pupil_v"
_SHAPE = "r_major", "r_minor", "angle_deg", "outline_seen"
_LEAST_PUPIL_PX = SMALLEST_PUPIL_PX / 2


def find_pupils(
    sources: Pictures,
    smallest_pupil_px: float = SMALLEST_PUPIL_PX,
    workers: Workers | None = None,
) -> pl.DataFrame:
    """Find the dark pupil and the glints in infrared pictures or videos of one eye.

    The pupil is an ellipse fitted to edges on rays, after Starburst (Li, Winfield and Parkhurst,
    2005).

    Args:
        sources: Paths of pictures, videos or folders, or one picture as a uint8 array.
        smallest_pupil_px: The narrowest pupil to look for, as a diameter.
        workers: The processes or the cluster that share many files.

    Returns:
        A row for each frame: ``file, frame, t_s, damaged, valid``; ``pupil_u, pupil_v`` in pixels;
        the semi-axes ``r_major, r_minor``, their ``angle_deg`` and the share of the
        ``outline_seen``; and ``g0_u, g0_v, g1_u, ...``. The lights that make a steady pattern keep
        the first columns, from left to right. Other bright spots follow them. NaN is unknown.

    Raises:
        InputError: A file is missing, too large or unreadable, or the size is not in pixels.

    >>> pixels = np.full((120, 160), 140, np.uint8)
    >>> y, x = np.indices(pixels.shape)
    >>> pixels[np.hypot(x - 70, y - 60) < 20], pixels[np.hypot(x - 75, y - 66) < 3] = 20, 255
    >>> [round(value) for value in find_pupils(pixels)["pupil_u", "pupil_v", "g0_u", "g0_v"].row(0)]
    [70, 60, 75, 66]
    """
    if not _LEAST_PUPIL_PX <= smallest_pupil_px < math.inf:
        raise InputError(f"the smallest pupil must be at least {_LEAST_PUPIL_PX:g} pixels")
    found = _glint_columns(MOST_GLINTS)
    measurer = partial(_FileTracker, smallest_pupil_px)
    table = measure_frames(sources, measurer, (*_CENTRE, *_SHAPE, *found), workers)
    pupils = as_points(table.select(_CENTRE).to_numpy())
    glints = in_steady_columns(pupils, as_points(table.select(found).to_numpy()))
    glints = glints if glints.size else np.full((len(table), 1), NOWHERE)
    pairs = np.ascontiguousarray(glints).view(float)
    return table.drop(found).hstack(
        pl.DataFrame(pairs, _glint_columns(len(glints.T)), orient="row")
    )


def _glint_columns(count: int) -> list[str]:
    return [f"g{glint}_{axis}" for glint in range(count) for axis in "uv"]


class _FileTracker:
    def __init__(self, smallest_pupil_px: float, _name: str) -> None:
        self._tracker = FeatureTracker(smallest_pupil_px)

    def __call__(self, frame: Frame, pixels: Pixels) -> list[float]:
        header = Header(round(frame.time * SECOND))
        features = self._tracker.track(header, grey(pixels), CameraInfo(header, *pixels.shape[:2]))
        pupil = features.pupil
        shape = pupil.r_major, pupil.r_minor, math.degrees(pupil.angle), features.outline_seen
        return [pupil.cx, pupil.cy, *shape, *features.glints]
