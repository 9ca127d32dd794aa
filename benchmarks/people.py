"""Gaze of real people from an ordinary camera

Real people, each scored with gains and error levels that were fitted without them. Columbia: 28
adults at 2 m, with irises of 12 px in radius, 21 targets and five head turns (Smith, Yin, Feiner
and Nayar, 2013), left out four at a time. London: adults who look into the lens, with irises of
19 px (DeBruine and Jones, 2017); of 61 in the room, only the 16 whom the limbus finder never saw
are scored. Errors are mean angles; "stated" is the median `error95`, and "covers" the share of
errors within it. Calibration looks are not scored. The network's crops and the form of the
calibration were chosen on all of these people.

The peer is Intel's gaze network as it comes, on the same faces, and calibrated by an affine fit.
"At the camera" is the constant answer, which on London is right by design. No child, and no person
with large irises seen off axis, has been measured against known targets.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path
from unittest import mock

import numpy as np
import real_people
from harness import FOLDER, Figure, people
from real_people import KNOWN_SITTERS, Shot, Strip

from gazegraph.arrays import angle_between
from gazegraph.corneal import accuracy
from gazegraph.corneal.sightline import Sightline
from gazegraph.faces import cues
from gazegraph.faces.network import Network
from gazegraph.files import models
from gazegraph.files.pictures import read_picture
from gazegraph.geometry.patches import colour, patch

sys.path.append(str(FOLDER.parent / "fitting"))
import appearance
import gaze_errors

FOLDS, UNSEEN = 7, slice(None, None, 4)
LIMITS_AFTER_LOOKS = {1: np.inf, 5: 1.9, 9: 1.9}
PEER_CROP_PX, PEER_CROP_IN_SPACINGS = 60, 0.8


def peer_angles(shots: list[Shot]) -> np.ndarray:
    network, angles = Network(models.GAZE.needed(), ("gaze_vector",)), []
    for shot in shots:
        face, pixels = shot.glimpse.person, colour(read_picture(shot.file))
        size, step = (PEER_CROP_PX,) * 2, PEER_CROP_IN_SPACINGS * face.eye_spacing / PEER_CROP_PX
        crops = [
            patch(pixels, np.array([eye.u, eye.v]), size, step, face.head_roll)[0].transpose(
                2, 0, 1
            )
            for eye in face.eyes[::-1]
        ]
        ((x, y, z),) = network(*crops, np.degrees([face.head_yaw, -face.head_pitch, 0]))
        angles.append(np.arctan2([x, -y], abs(z)))
    return np.array(angles)


def peer_errors(shots: list[Shot], angles: np.ndarray, looks: list[Shot]) -> np.ndarray:
    """Fit each person who has looks; those who have none get the mean offset of all looks."""
    lines = [Sightline(np.array(shot.glimpse.person.head.position)) for shot in shots]
    truth = np.array([line.angles(shot.truth) for line, shot in zip(lines, shots, strict=True)])
    who, known = np.array([s.glimpse.who for s in shots]), np.array([s in looks for s in shots])
    terms = np.column_stack([angles, np.ones(len(shots))])
    found = angles + ((truth - angles)[known].mean(axis=0) if looks else 0)
    for person in set(who[known]):
        own = known & (who == person)
        if own.sum() >= terms.shape[1]:
            found[who == person] = (
                terms[who == person] @ np.linalg.lstsq(terms[own], truth[own], rcond=None)[0]
            )
        else:
            found[who == person] = angles[who == person] + (truth - angles)[own].mean(axis=0)
    directions = np.array([line.direction(row) for line, row in zip(lines, found, strict=True)])
    return np.degrees(angle_between(directions, np.array([shot.truth for shot in shots])))


def row(
    name: str, errors: np.ndarray, peer: np.ndarray | None, limit: float = np.inf
) -> Iterator[Figure]:
    missed, stated = errors[np.isfinite(errors[:, 0])].T
    yield Figure(f"{name} | error", missed.mean(), "deg", at_most=limit)
    if peer is not None:
        yield Figure(f"{name} | peer", peer.mean(), "deg")
    yield Figure(f"{name} | stated", np.median(stated), "deg")
    yield Figure(f"{name} | covers", 100 * np.mean(missed <= stated), "%", at_least=90)


def left_out(strips: list[Strip], method: str, counts: tuple[int, ...]) -> np.ndarray:
    """Return `real_people.errors` for each count of calibration looks."""
    terms, truth, whose = appearance.measure(strips, method)
    folds = np.unique([strip.shot.glimpse.who for strip in strips], return_inverse=True)[1] % FOLDS
    found = np.empty((len(counts), len(strips), 2))
    for own in (folds == fold for fold in range(FOLDS)):
        known = ~np.isin(whose, [strip.shot.glimpse.who for strip in compress(strips, own)])
        gains = appearance.fit(method, terms[known], truth[known])
        with mock.patch.object(cues, f"{method.upper()}_GAINS", gains):
            shots = real_people.shots_of(strips, method)
        others, scored = gaze_errors.Readings(list(compress(shots, ~own))), [*compress(shots, own)]
        with mock.patch.dict(accuracy.APPEARANCE, {others.method: others.fit()}):
            found[:, own] = [
                real_people.errors(scored, [shot for shot in scored if shot.is_among(count)])
                for count in counts
            ]
    return found


def columbia(folder: Path) -> Iterator[Figure]:
    strips = list(real_people.columbia(folder))
    shots = [strip.shot for strip in strips]
    angles, turned = peer_angles(shots), np.array([shot.is_turned for shot in shots])
    constant = angle_between(np.array([shot.truth for shot in shots]), np.array([0.0, 0.0, -1.0]))
    yield Figure("Columbia, always at the camera | error", np.degrees(constant.mean()), "deg")
    raw, *calibrated = left_out(strips, "network", (0, *LIMITS_AFTER_LOOKS))
    yield from row("Columbia, no calibration", raw, peer_errors(shots, angles, []), 5.2)
    yield from row("Columbia, landmarks alone", left_out(strips, "landmarks", (0,))[0], None, 7.5)
    for (count, limit), ours in zip(LIMITS_AFTER_LOOKS.items(), calibrated, strict=True):
        peer = peer_errors(shots, angles, [shot for shot in shots if shot.is_among(count)])
        rest = ~turned & [not shot.is_among(count) for shot in shots]
        name = f"Columbia, {count} look{'s' * (count > 1)}"
        yield from row(name, ours[rest], peer[rest], limit)
        yield from row(f"{name}, then head turned", ours[turned], peer[turned], 4.4)


def london(folder: Path) -> Iterator[Figure]:
    shots = list(real_people.london(folder))
    angles, others = peer_angles(shots), [shot for shot in shots if shot not in shots[UNSEEN]]
    unlit = [replace(shot, glimpse=replace(shot.glimpse, limbi=[])) for shot in shots]
    fitted = {name.upper(): value for name, value in gaze_errors.room_errors(others).items()}
    for name, seen, looks, limit in (
        ("without the lights", unlit, [], np.inf),
        ("nobody calibrated", shots, [], 4.4),
        ("ten others gave one look", shots, others[:KNOWN_SITTERS], 2.7),
    ):
        with mock.patch.multiple(accuracy, **fitted):
            ours = real_people.errors(seen, looks)
        peer = peer_errors(shots, angles, looks)
        yield from row(f"London, {name}", ours[UNSEEN], peer[UNSEEN], limit)


def measure(data: Path) -> Iterator[Figure]:
    yield from columbia(people() / "people/columbia")
    yield from london(data / "faces/london")
