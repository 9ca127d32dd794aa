"""Someone who is in view of a camera for some of its frames, as a recording of them all."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazegraph.analysis.recording import Rays, Recording
from gazegraph.arrays import Integers
from gazegraph.geometry.screen import ScreenGeometry, angles_facing_camera
from gazegraph.messages.base import SECOND, Status
from gazegraph.recordings.gaze_samples import GazeRecording


def in_frames(values: NDArray[Any], frames: Integers, count: int, absent: Any) -> NDArray[Any]:
    """Return `count` rows: `values` at `frames`, and elsewhere the value `absent`."""
    filled = np.full((count, *values.shape[1:]), absent, values.dtype)
    filled[frames] = values
    return filled


def person_in_view(
    path: Path,
    stamps: Integers,
    frames: Integers,
    status: Integers,
    seen: Rays,
    screen: ScreenGeometry | None,
) -> Recording:
    """`status` and `seen` are of the `frames`, which are rows of `stamps`, that show the person."""
    status = in_frames(status, frames, len(stamps), Status.NO_FACE)
    origins, directions, error95 = (
        in_frames(values, frames, len(stamps), np.nan)
        for values in (seen.origins, seen.directions, seen.error95)
    )
    directions[status != Status.VALID] = np.nan
    gaze = GazeRecording(
        path,
        "camera",
        stamps / SECOND,
        "deg",
        {"both": angles_facing_camera(directions)},
        may_blink=status == Status.BLINK,
    )
    points = screen.hits(directions, origins) if screen else np.full((len(stamps), 2), np.nan)
    rays = Rays(origins, directions, error95, seen.frame_id)
    return Recording(gaze, stamps, status, points, screen, rays=rays)
