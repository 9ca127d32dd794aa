"""Read the gaze of a bag as a gaze file."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from gazegraph.arrays import Floats, Integers
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry, angles_facing_camera
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.gaze_samples import GAZE_TOPICS, GazeOptions, GazeRecording

_POINT = "screen_x", "screen_y"
_DIRECTION, _ORIGIN = ([f"{name}.{axis}" for axis in "xyz"] for name in ("direction", "origin"))


def read_gaze_bag(path: Path, options: GazeOptions) -> GazeRecording:
    """Take points on the screen, or from a rig without one the angles about the camera's axis."""
    with Bag(path) as bag:
        wanted = [
            topics.BY_NAME[name] for name in ([options.topic] if options.topic else GAZE_TOPICS)
        ]
        topic = next((topic for topic in wanted if topic in bag and bag.count(topic) > 1), None)
        if topic is None:
            raise InputError(f"{path} has no samples on {' or '.join(t.name for t in wanted)}")
        fields = _POINT if topics.SCREEN in bag or topic is topics.GAZE_RAW else _DIRECTION
        paths = "header.stamp", "status", *fields, *(_ORIGIN if options.with_origins else ())
        found, messages = bag.read({topic: paths}, whole=[topics.SCREEN, topics.MARKERS])
    columns, screens = found[topic], messages[topics.SCREEN]
    stamps, values = columns["header.stamp"], np.column_stack([columns.pop(f) for f in fields])
    values[(columns["status"] != Status.VALID) | ~np.isfinite(values).all(axis=1)] = np.nan
    if fields is _DIRECTION:
        eyes = {"both": angles_facing_camera(values)}
        return GazeRecording(path, "bag", stamps / SECOND, "deg", eyes, options)
    return GazeRecording(
        path,
        "bag",
        stamps / SECOND,
        "screen",
        {"both": values},
        options,
        GazeOptions(screen=ScreenGeometry.from_message(screens[-1]) if screens else None),
        _targets(stamps, messages[topics.MARKERS]),
        origins=np.column_stack([columns.pop(f) for f in _ORIGIN])
        if options.with_origins
        else None,
    )


def _targets(stamps: Integers, markers: Sequence[Marker]) -> Floats | None:
    """A stimulus with a screen point is a target until the next one appears or goes."""
    switches = [m for m in markers if m.kind in (MarkerKind.STIMULUS_ON, MarkerKind.STIMULUS_OFF)]
    edges = np.searchsorted(stamps, [marker.header.stamp for marker in switches]).tolist()
    targets = None
    for marker, (start, stop) in zip(switches, pairwise([*edges, len(stamps)]), strict=True):
        if marker.kind == MarkerKind.STIMULUS_ON and np.hypot(marker.screen_x, marker.screen_y) > 0:
            targets = np.full((len(stamps), 2), np.nan) if targets is None else targets
            targets[start:stop] = marker.screen_x, marker.screen_y
    return targets
