"""A small geometric eye for testing mappings: a spherical cornea, lights and a pinhole camera.

Millimetres, with the screen in the plane z = 0, x to the right, y down and the eye at z > 0.
"""

from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import angle_between, unit

RECTANGLE = np.array([(-20, -15), (420, -15), (420, 265), (-20, 265)], float)
RING = np.array([(200 + 230 * np.cos(a), 125 + 150 * np.sin(a)) for a in np.arange(8) * np.pi / 4])
EYE = np.array([200.0, 60.0, 620.0])
HEAD_MOVES = np.vstack([np.eye(3), -np.eye(3)]) * 60
_CORNEA, _PUPIL, _KAPPA = 7.8, 4.5, np.radians([5, 1.5, 0])


def grid(across=3, down=3):
    """Return targets over a screen of 400 x 250 mm."""
    return np.array(
        [(x, y) for y in np.linspace(10, 240, down) for x in np.linspace(20, 380, across)]
    )


def in_space(points):
    return np.insert(np.asarray(points, float), 2, 0, axis=-1)


@dataclass(frozen=True, eq=False)
class Bench:
    lights: object = tuple(map(tuple, RECTANGLE))
    camera: tuple = (200.0, 300.0)
    roll: float = 0.0
    mirrored: bool = False

    def features(self, targets, eyes=EYE, noise=0.0, seed=0):
        """Return rows of pupil and glints for looks at `targets` from `eyes`."""
        camera, eyes = in_space(self.camera), np.broadcast_to(eyes, (len(targets), 3))
        pupils = eyes + _PUPIL * unit(unit(in_space(targets) - eyes) + _KAPPA)
        halfways = [unit(unit(a - eyes) + unit(camera - eyes)) for a in in_space(self.lights)]
        points = np.stack([pupils, *(eyes + _CORNEA * half for half in halfways)], 1) - camera
        ahead = unit(EYE - camera)
        right = unit(np.cross((0, 1, 0), ahead))
        image = 5000 * (points @ right + 1j * points @ np.cross(ahead, right)) / (points @ ahead)
        image = (image.conj() if self.mirrored else image) * np.exp(1j * self.roll) + 640 + 480j
        rows = image.view(float)
        return rows + np.random.default_rng(seed).normal(0, noise, rows.shape)

    def error_deg(self, mapping, moves=HEAD_MOVES, spoil=lambda rows: rows, to_mm=1.0):
        """Return a mapping's errors over the screen, with the head moved."""
        targets = np.tile(0.9 * grid(4, 4) + (20, 12), (len(moves), 1))
        eyes = np.repeat(EYE + moves, 16, axis=0)
        found = mapping.predict(spoil(self.features(targets, eyes, 0.02, seed=1))) * to_mm
        return np.degrees(angle_between(in_space(found) - eyes, in_space(targets) - eyes))
