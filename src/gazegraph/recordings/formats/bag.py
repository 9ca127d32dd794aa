"""Read the gaze of a bag as a gaze file."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gazegraph.arrays import Floats, Integers
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry, angles_facing_camera
from gazegraph.graph import topics
from gazegraph.graph.plugins import all_topics
from gazegraph.graph.topics import Topic
from gazegraph.messages.base import SECOND, Status
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.recordings.bag_reader import Bag
from gazegraph.recordings.columns import Columns
from gazegraph.recordings.gaze_notes import Note
from gazegraph.recordings.gaze_samples import GAZE_TOPICS, GazeOptions, GazeRecording

POINT = "screen_x", "screen_y"
DIRECTION, ORIGIN = (tuple(f"{name}.{axis}" for axis in "xyz") for name in ("direction", "origin"))
WHOLE = topics.SCREEN, topics.MARKERS, topics.SESSION
"""The topics whose messages `gaze_from_columns` needs."""


def read_gaze_bag(path: Path, options: GazeOptions) -> GazeRecording:
    with Bag(path) as bag:
        wanted = [
            all_topics()[name] for name in ([options.topic] if options.topic else GAZE_TOPICS)
        ]
        topic = next((topic for topic in wanted if topic in bag and bag.count(topic) > 1), None)
        if topic is None:
            raise InputError(f"{path} has no samples on {' or '.join(t.name for t in wanted)}")
        place = POINT if measures_points(bag) else DIRECTION
        paths = "header.stamp", "status", *place, *(ORIGIN if options.with_origins else ())
        found, messages = bag.read({topic: paths}, whole=WHOLE)
        return gaze_from_columns(bag, found[topic], messages, options)


def measures_points(bag: Bag) -> bool:
    """Tell whether the source of a bag measures a point on a screen, rather than a ray."""
    return topics.GAZE_RAW in bag


def gaze_from_columns(
    bag: Bag, columns: Columns, messages: Mapping[Topic[Any], Sequence[Any]], options: GazeOptions
) -> GazeRecording:
    """Take points on the screen, or from a rig without one the angles about the camera's axis.

    `columns` has ``header.stamp``, ``status`` and `POINT` or `DIRECTION`, and stays as it is.
    """
    stamps, status, on_screen = columns["header.stamp"], columns["status"], measures_points(bag)
    values = np.column_stack([columns[path] for path in (POINT if on_screen else DIRECTION)])
    values[(status != Status.VALID) | ~np.isfinite(values).all(axis=1)] = np.nan
    screens, markers = messages[topics.SCREEN] if on_screen else (), messages[topics.MARKERS]
    return GazeRecording(
        bag.path,
        "bag",
        stamps / SECOND,
        "screen" if on_screen else "deg",
        {"both": values if on_screen else angles_facing_camera(values)},
        options,
        GazeOptions(screen=ScreenGeometry.from_message(screens[-1]) if screens else None),
        _targets(stamps, markers) if on_screen else None,
        origins=np.column_stack([columns[p] for p in ORIGIN]) if options.with_origins else None,
        participant=next((s.participant for s in messages[topics.SESSION] if s.participant), ""),
        notes=[Note(marker.header.stamp / SECOND, marker.label) for marker in markers],
        may_blink=np.isin(status, (Status.BLINK, Status.LOST)),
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
