"""The limbus finder, beside cheshm

Each eye is resampled into a window of 800 x 600 pixels, off centre, with a radius within 10 % of
the 110 that both finders are told. The peer is Daugman's operator in cheshm 2.5.0, over the same
centres and radii in steps of 3 pixels. Its errors are those on a picture reduced to a third, where
it does better. Errors are in % of the radius, and no answer or an error over 25 % is a failure.

All sets but the last are real, and the network was trained on none of these eyes. The portraits are
everyday photographs with their authors' outlines (ShoGan20's Pupil-Iris-Segmentor); the London and
Canada sitters are by DeBruine and Jones, whose points were placed for morphing and scatter by 3 to
4 % of the radius. The weights that join network and edges were chosen with all four sets in view.

Times are CPU times on one thread. When tracking, the eye moves by 4 pixels a frame for 10 frames,
with fresh noise. The command is given a whole face and no radius, and its time includes starting.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from harness import Figure, command_cost, cpu_seconds, people
from labelled_eyes import OFF_CENTRE, RADIUS, LabelledEye, load

from gazegraph.corneal.limbus.finder import EdgeFinder, find_any_size
from gazegraph.geometry.ellipse import circle, moved
from gazegraph.messages.limbus import Ellipse

TIMED_PER_SET, FAILURE, PEER_STEP = 10, 25, 3
PATCH, PATCHES_PER_FACE = np.array([160, 120]), 30


def ours(picture: np.ndarray) -> Ellipse | None:
    found = EdgeFinder().find(picture, RADIUS)
    return found.ellipse if found else None


def peer(picture: np.ndarray, reduction: int = PEER_STEP) -> Ellipse:
    from cheshm.limbus_detectors.daugman.integro_differential import detect_limbus

    sizes = {"r_min": 0.8 * RADIUS, "r_max": 1.2 * RADIUS, "range_": OFF_CENTRE + PEER_STEP}
    sizes = {name: int(size / reduction) for name, size in sizes.items()}
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    grey = cv2.resize(grey, None, None, 1 / reduction, 1 / reduction, cv2.INTER_AREA)
    # Version 2.5.0 takes and gives y before x.
    found = detect_limbus(grey, np.divide(grey.shape, 2), step=PEER_STEP // reduction, **sizes)
    corner = (reduction - 1) / 2
    return moved(circle(*found["center"][::-1], found["radius"]), corner, corner, reduction)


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
    theirs = cpu_seconds(lambda: [peer(picture, 1) for picture in pictures]) / len(pictures)
    reduced = cpu_seconds(lambda: [peer(picture) for picture in pictures]) / len(pictures)
    cold = cpu_seconds(lambda: [ours(picture) for picture in pictures]) / len(pictures)
    return [
        Figure("From cold | time", 1000 * cold, "ms"),
        Figure("From cold | faster than cheshm", theirs / cold, "x", at_least=2),
        Figure("From cold | than cheshm, reduced", reduced / cold, "x"),
        Figure("Tracking | time", 1000 * warm, "ms"),
        Figure("Tracking | faster than cheshm", theirs / warm, "x", at_least=5),
        Figure("Tracking | than cheshm, reduced", reduced / warm, "x"),
    ]


def without_radius(eyes: list[LabelledEye]) -> Figure:
    found = [find_any_size(eye.pixels) for eye in eyes]
    errors = np.array([eye.errors(f and f.ellipse) for eye, f in zip(eyes, found, strict=True)])
    failures = 100 * np.mean(errors.max(axis=1) > FAILURE)
    return Figure("Portraits at their own size, no radius given: failures", failures, "%")


def without_eyes(faces: list[LabelledEye], random: np.random.Generator) -> Figure:
    answers = []
    for left, right in zip(faces[::2], faces[1::2], strict=True):
        eyes, radius = (
            np.array([(e.label.cx, e.label.cy) for e in (left, right)]),
            left.label.r_major,
        )
        offsets = random.uniform((-300, -300), (300, 400), (PATCHES_PER_FACE, 2))
        for centre in eyes.mean(axis=0) + offsets:
            if (np.abs(eyes - centre) > PATCH / 2 + radius).any(axis=1).all():
                patch = cv2.getRectSubPix(left.pixels, PATCH, centre.tolist())
                answers.append(bool(EdgeFinder().find(patch, radius)))
    return Figure("Hair, ears, noses and mouths taken for an iris", 100 * np.mean(answers), "%")


def command_times(face: np.ndarray) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/large.jpg", cv2.resize(face, (3200, 3200)))
        video = cv2.VideoWriter(
            f"{folder}/clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, (1920, 1080)
        )
        for top in range(400, 430):
            video.write(cv2.resize(face, (1920, 1920))[top : top + 1080])
        video.release()
        for name, file in (("10 megapixels", "large.jpg"), ("30 frames of 1080p", "clip.mp4")):
            seconds, _ = command_cost("limbus", file, "--out", "limbus.csv", cwd=Path(folder))
            yield Figure(f"`gazegraph limbus`, {name}", seconds, "s")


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
    faces = load(data / "faces/london", left_out=True)
    figures += [without_radius(sets["Portraits"]), without_eyes(faces, random)]
    return [*figures, *speed(timed), *command_times(faces[0].pixels)]
