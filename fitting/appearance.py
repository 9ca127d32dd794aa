"""Fit the gains in ``gazegraph.faces.cues`` on Columbia, and score them on people left out.

Usage: python fitting/appearance.py FOLDER, where FOLDER holds the strips and their labels.csv.
"""

import csv
import sys
from pathlib import Path

import numpy as np

from gazegraph.faces import cues
from gazegraph.faces.reader import FaceReader, Reading, given_pose
from gazegraph.files.pictures import read_picture

LEAST_SLOPES = {"network": (0.92, 0.81), "landmarks": (0.82, 0.5)}
"""Least squares would shrink every look towards the camera, which fakes eye contact."""
# Mirroring a face mirrors its gaze, so the angle to the right has no offset. The network's
# offset upwards has opposite signs in Columbia and London, so it gets none either. Columbia has no
# pitched heads: landmarks move with the head one to one, and the network sees the pitch itself.
TERMS = {"network": ([0, 2], [1]), "landmarks": ([0, 4], [1, 2, 3, 6])}
LANDMARKS_PITCH_TERM = 5


def measure(folder):
    """Return each method's terms, the true angles and the person, for the strips with open eyes."""
    reader, terms, truth, people = FaceReader("network"), {name: [] for name in TERMS}, [], []
    with (folder / "labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            pixels = read_picture(folder / row["file"])
            eyes = np.array(
                [[row[f"{side}_{a}"] for a in "uv"] for side in ("left", "right")], float
            )
            face = given_pose(eyes, np.radians(float(row["head_yaw_deg"])), 0.0)
            reading = Reading(face, reader.eyes(pixels, face))
            if reading.eyes_tell:
                views = [reader.network.read(pixels, reading.on_eyes, view) for view in cues.VIEWS]
                terms["network"].append(cues.network_terms(np.mean(views, axis=0), face))
                terms["landmarks"].append(cues.landmark_terms(reading.telling_eyes, face))
                truth.append([row["gaze_right_deg"], row["gaze_up_deg"]])
                people.append(row["person"])
    arrays = {name: np.array(rows) for name, rows in terms.items()}
    return arrays, np.radians(np.array(truth, float)), np.array(people)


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
    measured, truth, people = measure(folder)
    for method, terms in measured.items():
        found = np.empty_like(truth)
        for person in set(people):
            own = people == person
            found[own] = terms[own] @ fit(method, terms[~own], truth[~own]).T
        error = np.degrees(np.linalg.norm(found - truth, axis=1)).mean()
        print(f"{method.upper()}_GAINS = np.array({fit(method, terms, truth).round(3).tolist()})")
        print(f"# {error:.2f} degrees on {len(set(people))} people, each left out")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
