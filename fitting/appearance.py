"""Fit the gains in ``gazegraph.faces.cues`` on Columbia, and score them on people left out.

Usage: python fitting/appearance.py FOLDER, where FOLDER holds the strips and their labels.csv.
"""

import sys
from pathlib import Path

import numpy as np

from gazegraph.faces import cues

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import real_people

LEAST_SLOPES = {"network": (0.92, 0.81), "landmarks": (0.82, 0.5)}
"""Least squares would shrink every look towards the camera, which fakes eye contact."""
# Mirroring a face mirrors its gaze, so the angle to the right has no offset. The network's
# offset upwards has opposite signs in Columbia and London, so it gets none either. Columbia has no
# pitched heads: landmarks move with the head one to one, and the network sees the pitch itself.
TERMS = {"network": ([0, 2], [1]), "landmarks": ([0, 4], [1, 2, 3, 6])}
LANDMARKS_PITCH_TERM = 5


def measure(strips, method):
    """Return the terms, the true angles and the person, for the strips with open eyes."""
    rows = []
    for strip in (strip for strip in strips if strip.reading.eyes_tell):
        face = strip.reading.pose
        if method == "network":
            terms = cues.network_terms(np.mean(strip.views, axis=0), face)
        else:
            terms = cues.landmark_terms(strip.reading.telling_eyes, face)
        rows.append((terms, strip.angles, strip.shot.glimpse.who))
    return tuple(map(np.array, zip(*rows, strict=True)))


def fit(method, terms, truth):
    """Return the (2, terms) gains of least squared error among those with enough slope."""
    gains = np.zeros((2, terms.shape[1]))
    for axis, used in enumerate(TERMS[method]):
        x, y = terms[:, used], truth[:, axis]
        best = np.linalg.lstsq(x, y, rcond=None)[0]
        slopes = np.polyfit(y, x, 1)[0]
        cheapest = np.linalg.solve(x.T @ x, slopes)
        lacking = max(LEAST_SLOPES[method][axis] - slopes @ best, 0)
        gains[axis, used] = best + cheapest * lacking / (slopes @ cheapest)
    if method == "landmarks":
        gains[1, LANDMARKS_PITCH_TERM] = 1
    return gains


def main(folder):
    strips = list(real_people.columbia(folder))
    for method in TERMS:
        terms, truth, people = measure(strips, method)
        found = np.empty_like(truth)
        for person in set(people):
            own = people == person
            found[own] = terms[own] @ fit(method, terms[~own], truth[~own]).T
        error = np.degrees(np.linalg.norm(found - truth, axis=1)).mean()
        print(f"{method.upper()}_GAINS = np.array({fit(method, terms, truth).round(3).tolist()})")
        print(f"# {error:.2f} degrees on {len(set(people))} people, each left out")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
