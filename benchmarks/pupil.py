"""The infrared pupil, beside Pupil Labs' detector

The peer is `pupil-detectors` 2.0.2, with its largest pupil raised to 150 px and its own threshold
of confidence. It finds no glints. Both start from the frame before. The real clip is DeepVOG's (Yiu
and colleagues, 2019): 1,112 frames of 320 x 240, with blinks and black frames, and no ground truth.
"Darkened" lays simulated black lashes and corners over every eighth frame, each searched afresh; a
pupil is right within 3 px of ours in the plain frame. The last rows are 100 simulated eyes.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from harness import Figure, cpu_seconds
from pupil_detectors import Detector2D
from support.lashes import with_dark_lashes_and_corners

from gazegraph.infrared.pupil import find_pupil
from gazegraph.infrared.tracking import FeatureTracker
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.sim.stills import infrared_still

PEER_CONFIDENCE = 0.6
"""Pupil Labs' own threshold for a usable pupil."""
CLIP_RATE = 25


def measure(data: Path) -> list[Figure]:
    cv2.setNumThreads(1)
    return [*real_clip(data / "eyes/deepvog_clip/demo.mp4"), *rendered()]


def peer_pupils(frames: list[np.ndarray]) -> np.ndarray:
    detector = Detector2D()
    # Its default largest pupil of 100 px would reject half of the clip.
    detector.update_properties({"pupil_size_max": 150})
    results = map(detector.detect, frames)
    return np.array(
        [r["location"] if r["confidence"] > PEER_CONFIDENCE else (np.nan, np.nan) for r in results]
    )


def our_pupils(frames: list[np.ndarray]) -> np.ndarray:
    found = map(find_pupil, frames)
    return np.array([(p.outline.cx, p.outline.cy) if p else (np.nan, np.nan) for p in found])


def darkened(frames: list[np.ndarray]) -> Iterator[Figure]:
    truth = our_pupils(frames)
    shown = [(f, pupil) for f, pupil in zip(frames, truth, strict=True) if np.isfinite(pupil).all()]
    spoilt = [with_dark_lashes_and_corners(*pair, seed) for seed, pair in enumerate(shown)]
    for name, find in (("gazegraph", our_pupils), ("pupil-detectors", peer_pupils)):
        errors = np.linalg.norm(find(spoilt) - [pupil for _, pupil in shown], axis=1)
        yield Figure(f"darkened: {name} | right", 100 * np.mean(errors <= 3), "%")
        yield Figure(f"darkened: {name} | wrong", 100 * np.mean(errors > 3), "%")


def real_clip(path: Path) -> list[Figure]:
    video, frames = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    info = CameraInfo(Header(), *frames[0].shape)

    def track() -> list:
        tracker = FeatureTracker()
        stamps = (Header(index * SECOND // CLIP_RATE) for index in range(len(frames)))
        return [tracker.track(header, f, info) for header, f in zip(stamps, frames, strict=True)]

    def follow() -> None:
        pupil = None
        for frame in frames:
            pupil = find_pupil(frame, previous=pupil and pupil.outline)

    features, theirs = track(), peer_pupils(frames)
    apart = np.linalg.norm([(f.pupil.cx, f.pupil.cy) for f in features] - theirs, axis=1)
    found = np.mean([one.status == Status.VALID for one in features])
    both, alone = cpu_seconds(track, 2), cpu_seconds(follow, 2)
    peer = cpu_seconds(lambda: peer_pupils(frames), 2)
    return [
        Figure("clip: frames with a pupil", 100 * found, "%", at_least=95),
        Figure("clip: the same for pupil-detectors", 100 * np.isfinite(theirs[:, 0]).mean(), "%"),
        Figure("clip: centres apart, median", np.nanmedian(apart), "px"),
        Figure("clip: pupil, faster than pupil-detectors", peer / alone, "x", at_least=2),
        Figure("clip: with the glints, which it does not find", peer / both, "x", at_least=1),
        *darkened(frames[::8]),
    ]


def rendered() -> list[Figure]:
    points = np.random.default_rng(7).uniform(0, 1, (100, 2))
    stills = [infrared_still(x, y, 20 + n // 20, n / 3) for n, (x, y) in enumerate(points)]
    frames, truth = [still.pixels for still in stills], np.array([still.pupil for still in stills])
    figures = []
    for name, centres in (
        ("gazegraph", our_pupils(frames)),
        ("pupil-detectors", peer_pupils(frames)),
    ):
        errors = np.nan_to_num(np.linalg.norm(centres - truth, axis=1), nan=np.inf)
        figures.append(Figure(f"simulated: {name} | median error", np.median(errors), "px"))
        figures.append(
            Figure(f"simulated: {name} | within 0.5 px", 100 * np.mean(errors < 0.5), "%")
        )
    return figures
