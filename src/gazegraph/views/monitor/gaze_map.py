"""Gaze and targets as the person sees them: degrees to their right, and down."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from gazegraph.attention.outlines import Disc, Outline, Rectangle
from gazegraph.attention.scene import Scene
from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.geometry.screen import ScreenGeometry, angles_facing_camera
from gazegraph.graph import topics
from gazegraph.messages.attention import Shape, Target, Targets
from gazegraph.messages.base import Header, Point, Status, Vector
from gazegraph.views.monitor.latest import Latest
from gazegraph.views.monitor.requests import rounded

_POINTS_ON_AN_EDGE = 6


def degrees(directions: Sequence[Vector]) -> list[list[float | None]]:
    seen = angles_facing_camera(np.reshape(directions, (-1, 3)))
    return [[rounded(x), rounded(y)] for x, y in seen.tolist()]


def outlines(latest: Latest) -> Document:
    """Return the targets and the screen, seen from where the eye last was."""
    scene, targets = Scene(), latest.last(topics.ALL_TARGETS)
    if screen := latest.last(topics.SCREEN):
        scene.screen = ScreenGeometry.from_message(screen)
    seen = next((gaze for gaze in reversed(latest.trace()) if gaze.status == Status.VALID), None)
    eye: Point
    if seen:
        eye, sample = seen.origin, seen.header
    elif screen:
        eye, sample = screen.viewer, screen.header
    else:
        return {"targets": [], "screen": None}
    for pose in reversed(latest.recent(topics.TARGET_FRAMES)):
        with suppress(InputError):
            scene.frames.add(pose)
    for faces in reversed(latest.recent(topics.CORNEA_FACES)):
        scene.add_faces(faces)
    scene.change(Targets(Header(sample.stamp), targets.targets if targets else []))
    whole = scene.outline(Target("", Shape.SCREEN, right=1, bottom=1), eye, sample)
    return {
        "targets": [_drawing(outline) for outline in scene.seen_from(eye, sample)[0]],
        "screen": _drawing(whole) if whole else None,
    }


def _drawing(outline: Outline) -> Document:
    drawing: Document = {"name": outline.name, "centre": degrees([outline.direction])[0]}
    if isinstance(outline, Disc):
        drawing["radius"] = rounded(math.degrees(outline.radius))
    elif isinstance(outline, Rectangle):
        # Straight edges are curved in degrees.
        rays = np.array(outline.rays)
        ring = np.linspace(rays, np.roll(rays, -1, 0), _POINTS_ON_AN_EDGE, endpoint=False, axis=1)
        drawing["ring"] = degrees(ring.tolist())
    return drawing
