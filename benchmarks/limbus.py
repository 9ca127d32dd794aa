"""The limbus finder, beside cheshm

Each eye is resampled into a window of 800 x 600 pixels, off centre, with a radius within 10 % of
the 110 that both finders are told. The peer is Daugman's operator in cheshm 2.5.0, over the same
centres and radii in steps of 3 pixels. Errors are in % of the radius, and no answer or an error
over 25 % is a failure.

The network was trained on none of these eyes. The portraits are everyday photographs with their
authors' outlines (ShoGan20's Pupil-Iris-Segmentor); the London and Canada sitters are by DeBruine
and Jones, whose points were placed for morphing and scatter by 3 to 4 % of the radius. The weights
that join network and edges were chosen with all four sets in view. Times are CPU times on one
thread; when tracking, the eye moves by 4 pixels a frame for 10 frames, with fresh noise, and the
finder starts from the frame before.
"""

from pathlib import Path

import cv2
import numpy as np
from harness import Figure, cpu_seconds, people
from labelled_eyes import HEIGHT, OFF_CENTRE, RADIUS, WIDTH, load

from gazegraph.corneal.limbus.finder import EdgeFinder
from gazegraph.geometry.ellipse import circle
from gazegraph.messages.limbus import Ellipse

TIMED_PER_SET, FAILURE = 10, 25


def ours(picture: np.ndarray) -> Ellipse | None:
    found = EdgeFinder().find(picture, RADIUS)
    return found.ellipse if found else None


def peer(picture: np.ndarray) -> Ellipse:
    from cheshm.limbus_detectors.daugman.integro_differential import detect_limbus

    sizes = {"r_min": int(0.8 * RADIUS), "r_max": int(1.2 * RADIUS), "range_": OFF_CENTRE + 3}
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    # Version 2.5.0 takes and gives y before x.
    found = detect_limbus(grey, (HEIGHT / 2, WIDTH / 2), step=3, **sizes)
    return circle(*found["center"][::-1], found["radius"])


def following(picture: np.ndarray, start: Ellipse) -> float:
    """Return the seconds for a frame of a short fixation."""
    noise = cv2.randu(np.empty_like(picture), (0, 0, 0), (5, 5, 5))
    frames = [
        cv2.add(np.roll(picture, 4 * n, axis=1), np.roll(noise, n, axis=0)) for n in range(1, 11)
    ]

    def follow() -> None:
        finder, previous = EdgeFinder(), start
        for frame in frames:
            found = finder.find(frame, RADIUS, previous)
            previous = found.ellipse if found else None

    return cpu_seconds(follow, 1) / len(frames)


def speed(pictures: list[np.ndarray]) -> list[Figure]:
    warm = np.mean([following(picture, found) for picture in pictures if (found := ours(picture))])
    theirs = cpu_seconds(lambda: [peer(picture) for picture in pictures]) / len(pictures)
    cold = cpu_seconds(lambda: [ours(picture) for picture in pictures]) / len(pictures)
    return [
        Figure("cheshm, a picture", 1000 * theirs, "ms"),
        Figure("Faster than cheshm, from cold", theirs / cold, "x", at_least=2),
        Figure("Faster than cheshm, tracking", theirs / warm, "x", at_least=5),
    ]


def measure(data: Path) -> list[Figure]:
    sets = {
        "Portraits": load(people() / "eyes/portraits"),
        "London": load(data / "eyes/london", left_out=True),
        "Canada": load(data / "eyes/canada", left_out=True),
        "Simulated": load(data / "rendered_eyes")[::2],
    }
    random, figures, timed = np.random.default_rng(0), [], []
    for name, eyes in sets.items():
        eyes = [eye.close_up(random) for eye in eyes]
        timed += [eye.pixels for eye in eyes[:TIMED_PER_SET]]
        for who, find in (("gazegraph", ours), ("cheshm", peer)):
            errors = np.array([eye.errors(find(eye.pixels)) for eye in eyes])
            row, (centres, radii) = f"{name}, {len(eyes)} eyes: {who}", errors.T
            figures += [
                Figure(f"{row} | centre, median", np.median(centres), "%"),
                Figure(f"{row} | centre, p95", np.percentile(centres, 95), "%"),
                Figure(f"{row} | radius, median", np.median(radii), "%"),
                Figure(f"{row} | failures", 100 * np.mean(errors.max(axis=1) > FAILURE), "%"),
            ]
    return figures + speed(timed)
