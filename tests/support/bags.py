"""Small bags whose answers are known."""

import csv
import math

import numpy as np

from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.graph import topics
from gazegraph.messages.attention import Attention, Look
from gazegraph.messages.base import SECOND, Header, Side, Status
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.study import Marker, MarkerKind, Session
from gazegraph.recordings.bag_writer import BagWriter

START = 1_800_000_000 * SECOND
SCREEN = ScreenGeometry.centred((1920, 1080), (520, 292), 600)
RATE = 200


def at(seconds):
    return START + round(seconds * SECOND)


def header(seconds):
    return Header(at(seconds), SCREEN.frame_id)


def gaze_at(seconds, x=0.5, y=0.5):
    eye = EyeGaze(Side.RIGHT, Status.VALID, screen_x=x, screen_y=y, pupil_diameter=0.004)
    ray = SCREEN.ray(x, y)
    return Gaze(header(seconds), Status.VALID, SCREEN.viewer, ray, 0.01, x, y, eyes=[eye])


def attention_to(gaze, name):
    """`name` is the likeliest target, or empty for none."""
    attention = Attention(gaze.header, gaze.status, name, person=gaze.person)
    if name and gaze.status == Status.VALID:
        attention.candidates, attention.probabilities = [name], np.array([0.9])
    return attention


def write_bag(path, messages, namespace=""):
    """Write (topic, message) pairs, each logged at its stamp."""
    with BagWriter(path, namespace) as writer:
        for topic, message in sorted(messages, key=lambda pair: pair[1].header.stamp):
            writer.write(topic, message, message.header.stamp)
    return path


def study(participant="P01", trial="warm-up", target="toy"):
    """Four seconds on a screen, in two trials of two.

    0-1 s on `target`; 1-2 on "face", with a blink from 1.4 to 1.6; 2-2.5 no face; 2.5-3 no
    samples; 3-3.5 on `target`; 3.5-4 elsewhere. Gaze falls 1 % of the screen too far right.
    """
    messages = [
        (topics.SESSION, Session(header(0), "id", participant, True)),
        (topics.SCREEN, SCREEN.to_message(START)),
        (topics.MARKERS, Marker(header(0), MarkerKind.TRIAL_START, trial)),
        (topics.MARKERS, Marker(header(0), MarkerKind.STIMULUS_ON, "dot", 0.25, 0.5)),
        (topics.MARKERS, Marker(header(1), MarkerKind.STIMULUS_OFF, "dot")),
        (topics.MARKERS, Marker(header(2), MarkerKind.TRIAL_END, trial)),
        (topics.MARKERS, Marker(header(2), MarkerKind.TRIAL_START, "test")),
    ]
    looks = [(target, 0, 1, False), ("face", 1, 2, True), (target, 3, 3.5, False)]
    for name, start, end, interrupted in looks:
        span = at(start), at(end - 1 / RATE), end - start
        messages.append((topics.LOOKS, Look(header(end), name, True, *span, False, 0, interrupted)))
    for index in [*range(5 * RATE // 2), *range(3 * RATE, 4 * RATE)]:
        time = index / RATE
        ramps = [min(max((time - onset) / 0.04, 0), 1) for onset in (1, 2.6, 3.5)]
        x = 0.26 + 0.4 * ramps[0] - 0.4 * ramps[1] + 0.2 * ramps[2]
        gaze = gaze_at(time, x, 0.5 + 1e-4 * math.sin(index * index))
        if 1.4 <= time < 1.6 or 2 <= time < 2.5:
            gaze = Gaze(header(time), Status.BLINK if time < 2 else Status.NO_FACE)
        name = next((name for name, start, end, _ in looks if start <= time < end), "")
        attention = attention_to(gaze, name)
        messages += [(topics.GAZE_RAW, gaze), (topics.GAZE, gaze), (topics.ATTENTION, attention)]
    return messages


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as handle:
        return list(csv.DictReader(handle))
