"""Gaze and targets laid out in degrees, and the attention stage fed with them."""

import math
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from gazegraph.geometry.screen import directions
from gazegraph.graph import topics
from gazegraph.graph.pipeline import Pipeline
from gazegraph.messages.attention import Target, Targets
from gazegraph.messages.base import SECOND, Header, Pose, Status
from gazegraph.messages.gaze import Gaze
from gazegraph.stages.attention import Attention, AttentionParameters

FRAME = "wide_optical_frame"
EYE = (0.0, 0.0, 0.6)
START = 1000 * SECOND


def toward(right, down=0.0):
    """Return the direction that lies so many degrees from the camera, as the person sees it."""
    return tuple((directions(np.array([right, down], float)) * (-1, 1, -1)).tolist())


def sphere(name, right, down=0.0, radius_deg=0.0, distance=0.6, **fields):
    centre = tuple((EYE + distance * np.array(toward(right, down))).tolist())
    radius = distance * math.sin(math.radians(radius_deg))
    return Target(name, pose=Pose(centre), radius=radius, **fields)


def gaze_at(stamp, place, error95_deg=1.5):
    """`place` is degrees right and down, or the status of an invalid sample."""
    if isinstance(place, Status):
        return Gaze(Header(stamp, FRAME), place)
    return Gaze(Header(stamp, FRAME), Status.VALID, EYE, toward(*place), math.radians(error95_deg))


@contextmanager
def watching(*targets, rate=60, **parameters):
    """Yield a running stage, with `look(place, seconds)` and lists of what it published."""
    stage = Attention(AttentionParameters(**parameters))
    pipeline = Pipeline([stage])
    run = SimpleNamespace(stage=stage, send=pipeline.send, collect=pipeline.collect, now=START)
    run.states, run.looks = pipeline.collect(topics.ATTENTION), pipeline.collect(topics.LOOKS)
    run.anchors, run.all = pipeline.collect(topics.ANCHORS), pipeline.collect(topics.ALL_TARGETS)
    noise = np.random.default_rng(0)

    def look(place, seconds, noise_deg=0.0, error95_deg=1.5):
        for _ in range(round(seconds * rate)):
            seen = place + noise.normal(0, noise_deg, 2) if noise_deg else place
            pipeline.send(topics.GAZE, gaze_at(run.now, seen, error95_deg))
            run.now += SECOND // rate
        return run.states[-1]

    run.look = look
    run.ended = lambda: [look for look in run.looks if look.ended]
    with pipeline:
        pipeline.send(topics.TARGETS, Targets(Header(), list(targets)))
        yield run
