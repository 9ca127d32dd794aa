"""A newcomer in a room that another has calibrated, and a lamp that moves

Simulated; the lights' error on real people is under "Gaze of real people". Six people are rendered
under three lamps, with irises of 116 px in radius, and reduced to 23 px, where the shape is not
used. Their faces are not rendered: the appearance errs as it does on real people. Each in turn
calibrates on four looks, and the next then looks about for 4 s without. After that the lamps move.
"Outside" is the longest time for which any error then stays beyond `error95`. What is left at 23 px
is mostly each cornea's own gain, since the looks span 43 degrees.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count, groupby
from pathlib import Path

import cv2
import numpy as np
from harness import Figure
from support.eyes import FRAME, view_of

from gazegraph.arrays import angle_between, triple
from gazegraph.corneal import accuracy
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.corneal.sightline import Sightline
from gazegraph.messages.base import SECOND, Header, Pose, Side, Status
from gazegraph.messages.people import Method, Person
from gazegraph.sim.room import TARGETS, USUAL_LAMPS, Room
from gazegraph.sim.stills import eye_still

PEOPLE, FRAMES_A_LOOK = 6, 15
BINNINGS = {"116 px": 1, "23 px": 5}
MOVES = {
    "none": (0, 0, 0),
    "one by 10 degrees": (10, 0, 0),
    "all by 10 degrees": (10, 10, 10),
}
"""Of each lamp, to the person's left."""


@cache
def room_after(move: str) -> Room:
    pairs = zip(USUAL_LAMPS, MOVES[move], strict=True)
    return Room(lamps=[replace(lamp, azimuth_deg=lamp.azimuth_deg + by) for lamp, by in pairs])


@cache
def eyes_of(who: int, target: str, move: str) -> list:
    return [eye_still(target, side, who, room=room_after(move)) for side in Side]


@cache
def limbi_of(who: int, target: str, move: str, binning: int) -> list:
    limbi = []
    for eye in eyes_of(who, target, move):
        info = replace(eye.camera_info, binning_x=binning, binning_y=binning)
        scale = {"fx": 1 / binning, "fy": 1 / binning, "interpolation": cv2.INTER_AREA}
        pixels = cv2.resize(eye.pixels, None, **scale)
        limbi.append(EyeTracker().track(replace(view_of(eye), camera_info=info), pixels))
    return limbi


class Sitting:
    """One video, in which people take turns."""

    def __init__(self, binning: int) -> None:
        self.estimator, self._binning, self._frames = Estimator(), binning, count(1)
        self._random = np.random.default_rng(0)

    def looks(self, who: int, move: str = "none") -> Iterator[tuple[Glimpse, np.ndarray]]:
        """Yield the frames of a look at each target, with that target."""
        errors = accuracy.APPEARANCE[Method.NETWORK]
        bias = np.random.default_rng(who).normal(0, errors.bias)
        for name in TARGETS:
            eyes = eyes_of(who, name, move)
            origin, target = np.mean([eye.truth.origin for eye in eyes], axis=0), eyes[0].target
            line = Sightline(origin)
            read = line.angles(target - origin) + bias + self._random.normal(0, errors.noise[:, 0])
            person = Person(who, Status.VALID, head=Pose(triple(origin)), eye_spacing=250.0)
            person.head_yaw = person.head_pitch = 0.0
            person.method, person.direction = Method.NETWORK, triple(line.direction(read))
            for _ in range(FRAMES_A_LOOK):
                header = Header(next(self._frames) * FRAME)
                yield Glimpse(header, who, person, limbi_of(who, name, move, self._binning)), target

    def watch(self, who: int, move: str = "none") -> np.ndarray:
        """Return each frame's error and its `error95`, in degrees, through two rounds of looks."""
        rows = []
        for glimpse, target in (*self.looks(who, move), *self.looks(who, move)):
            gaze = self.estimator.estimate(glimpse).gaze
            rows.append(
                (angle_between(np.array(gaze.direction), target - gaze.origin), gaze.error95)
            )
        return np.degrees(rows)

    def calibrate(self, who: int) -> None:
        self.watch(who)
        self.estimator.calibrate(who, list(self.looks(who))[::FRAMES_A_LOOK])


def seconds_outside(rows: np.ndarray) -> float:
    runs = [len(list(run)) for is_out, run in groupby(rows[:, 0] > rows[:, 1]) if is_out]
    return max(runs, default=0) * FRAME / SECOND


def measure(data: Path) -> Iterator[Figure]:
    for size, binning in BINNINGS.items():
        alone = [Sitting(binning).watch(who)[:, 0] for who in range(PEOPLE)]
        yield Figure(f"{size}, nobody calibrated | error", np.mean(alone), "deg")
        for move in MOVES:
            watched = []
            for who in range(PEOPLE):
                sitting = Sitting(binning)
                sitting.calibrate((who - 1) % PEOPLE)
                rows = sitting.watch(who)
                watched.append(rows if move == "none" else sitting.watch(who, move))
            errors, stated = np.vstack(watched).T
            row = f"{size}, lamps moved: {move}"
            limit = 1.5 if move == "none" and binning == 1 else np.inf
            yield Figure(f"{row} | error", errors.mean(), "deg", at_most=limit)
            yield Figure(f"{row} | stated", np.median(stated), "deg")
            yield Figure(f"{row} | outside", max(map(seconds_outside, watched)), "s", at_most=1)
