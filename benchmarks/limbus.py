"""The limbus finder beside cheshm's Daugman operator, on the same windows of the same eyes."""

from pathlib import Path

import cv2
import numpy as np
from harness import Figure, cpu_seconds, read_rows

from gazegraph.corneal.limbus.finder import EdgeFinder
from gazegraph.geometry.ellipse import moved

WIDTH, HEIGHT, RADIUS, OFF_CENTRE = 800, 600, 110, 33
SETS = {"london": "eyes/london", "canada": "eyes/canada", "rendered": "rendered_eyes"}
TIMED = 24


def windows(folder: Path) -> tuple[list[np.ndarray], np.ndarray]:
    """Resample each still to within 10 % of `RADIUS`, off centre; return them and the centres."""
    random, pictures, centres = np.random.default_rng(0), [], []
    for row in read_rows(folder / "labels.csv"):
        if row.get("time_s"):
            continue
        names = ("ellipse_u", "ellipse_v", "ellipse_major", "ellipse_minor")
        names = names if names[0] in row else ("cx", "cy", "r_major", "r_minor")
        cx, cy, major, minor = (float(row[name]) for name in names)
        scale = RADIUS * random.uniform(0.9, 1.1) / ((major + minor) / 2)
        x, y = np.divide((WIDTH, HEIGHT), 2) + random.uniform(-OFF_CENTRE, OFF_CENTRE, 2)
        matrix = np.array([[scale, 0, x - scale * cx], [0, scale, y - scale * cy]])
        how = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
        pictures.append(
            cv2.warpAffine(cv2.imread(str(folder / row["file"])), matrix, (WIDTH, HEIGHT), **how)
        )
        centres.append(complex(x, y))
    return pictures, np.array(centres)


def ours(picture: np.ndarray) -> complex:
    found = EdgeFinder().find(picture, RADIUS)
    return complex(found.ellipse.cx, found.ellipse.cy) if found else 0j


def peer(picture: np.ndarray) -> complex:
    """Search the same range of centres and radii, in steps of 3 px."""
    from cheshm.limbus_detectors.daugman.integro_differential import detect_limbus

    sizes = {"r_min": int(0.8 * RADIUS), "r_max": int(1.2 * RADIUS), "range_": OFF_CENTRE + 3}
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    # Version 2.5.0 takes and gives y before x.
    y, x = detect_limbus(grey, (HEIGHT / 2, WIDTH / 2), step=3, **sizes)["center"]
    return complex(x, y)


def speed(pictures: list[np.ndarray]) -> list[Figure]:
    found = [(p, sighting) for p in pictures if (sighting := EdgeFinder().find(p, RADIUS))]
    before = [(picture, moved(sighting.ellipse, 6, -4)) for picture, sighting in found]
    theirs = cpu_seconds(lambda: [peer(picture) for picture in pictures]) / len(pictures)
    cold = cpu_seconds(lambda: [ours(picture) for picture in pictures]) / len(pictures)
    warm = cpu_seconds(lambda: [EdgeFinder().find(p, RADIUS, e) for p, e in before]) / len(before)
    return [
        Figure("cheshm", 1000 * theirs, "ms"),
        Figure("from cold", 1000 * cold, "ms"),
        Figure("tracking", 1000 * warm, "ms"),
        Figure("from cold, against cheshm", theirs / cold, "x", at_least=2),
        Figure("tracking, against cheshm", theirs / warm, "x", at_least=5),
    ]


def measure(data: Path) -> list[Figure]:
    figures, timed = [], []
    for name, folder in SETS.items():
        pictures, centres = windows(data / folder)
        timed += pictures[:: len(pictures) // TIMED][:TIMED]
        errors = 100 * np.abs([ours(picture) for picture in pictures] - centres) / RADIUS
        figures.append(Figure(f"{name}: centre error, median", np.median(errors), "% radius"))
        figures.append(Figure(f"{name}: centre error, p95", np.percentile(errors, 95), "% radius"))
    return figures + speed(timed)
