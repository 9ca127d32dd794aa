"""Simulated tracks with their truth, as arrays and as the messages that a driver would send."""

import numpy as np

from gazegraph.arrays import angle_between
from gazegraph.graph import topics
from gazegraph.messages.base import SECOND, Header, Side, Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.recalibration import Anchor
from gazegraph.recalibration.evidence import Claim
from gazegraph.recalibration.offline import Track
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Viewer

EPOCH = 1_800_000_000 * SECOND


def simulate(seconds, conditions=None, rate=120, seed=0, sees_head=True):
    """Return a `Track` and the true points."""
    viewer, times = Viewer(USUAL_SCREEN, conditions, seed), np.arange(seconds * rate) / rate
    points, truth, origins, looks = [], [], [], []
    for chunk in np.array_split(times, len(times) // 50_000 + 1):
        measured = viewer.take(chunk)
        points.append(measured.points.mean(0))
        truth.append(measured.truth)
        origins.append(measured.origins.mean(0))
        looks += [Claim(*anchor) for anchor in measured.anchors]
    heads = np.concatenate(origins) if sees_head else None
    return Track(USUAL_SCREEN, times, np.concatenate(points), heads, looks), np.concatenate(truth)


def errors(points, truth):
    """Return the degrees between each point and its truth."""
    return np.degrees(angle_between(USUAL_SCREEN.rays(points), USUAL_SCREEN.rays(truth)))


def stamp(seconds):
    return EPOCH + round(seconds * SECOND)


def messages(track):
    """Yield topic and message: the screen, then samples with each anchor as its look ends."""
    screen, looks = track.screen, list(reversed(track.claims))
    yield topics.SCREEN, screen.to_message(EPOCH)
    samples = track.times.tolist(), track.points.tolist(), track.origins.tolist()
    for time, (x, y), (ox, oy, oz) in zip(*samples, strict=True):
        header = Header(stamp(time), screen.frame_id)
        if np.isnan(x):
            yield topics.GAZE_RAW, Gaze(header, Status.BLINK)
        else:
            places = {Side.LEFT: (ox + 0.03, oy, oz), Side.RIGHT: (ox - 0.03, oy, oz)}
            eyes = [
                EyeGaze(side, Status.VALID, place, screen.ray(x, y, place), screen_x=x, screen_y=y)
                for side, place in places.items()
            ]
            ray = screen.ray(x, y, (ox, oy, oz))
            yield (
                topics.GAZE_RAW,
                Gaze(header, Status.VALID, (ox, oy, oz), ray, 0.02, x, y, eyes=eyes),
            )
        while looks and looks[-1].end <= time:
            start, end, *point = looks.pop()
            yield topics.ANCHORS, Anchor(Header(stamp(end)), stamp(start), stamp(end), *point)
