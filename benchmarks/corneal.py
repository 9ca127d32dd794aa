"""The limbus's shape, on rendered eyes

Simulated: ten ray-traced adults, 30 stills each, with irises of about 100 px in radius, seen 15 to
25 degrees off axis. **These are no accuracies on real eyes.** Looks at the near board calibrate,
and are not scored. The other stills are answered one by one, as the node would, without studying
them first. "Point of gaze" is the error of the reflection pixel, as an angle in the scene; "axis"
is that of the visual axis, "stated" its median `error95`, and "covers" the share within that.
Marked reflections are exact here, as no user's clicks are.

The last rows are real: crops of sitters who look into the lens (DeBruine and Jones, 2017), with
irises of 15 to 21 px and 30 to 37 px. They are why the shape of small irises is not used.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from harness import Figure
from real_people import shape_errors
from rendered_stills import MARKERS, Still, load

from gazegraph.arrays import angle_between
from gazegraph.corneal.anatomy import MILLIMETRE
from gazegraph.corneal.calibration import Fixation
from gazegraph.corneal.estimator import Estimator
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.messages.base import Header

CASES = {
    "No calibration": (0, False, 3.0),
    "1 target": (1, False, np.inf),
    "5 targets": (5, False, 1.3),
    "9 targets": (9, False, 1.3),
    "5 targets and their reflections": (5, True, 1.3),
}
"""The number of looks, whether their reflections are marked, and the limit of the axis's error."""


def glimpse(data: Path, still: Still) -> Glimpse:
    limbus = EyeTracker().track(
        still.view, cv2.imread(str(data / "rendered_eyes" / still.row["file"]))
    )
    return Glimpse(Header(), 0, None, [limbus], in_video=False)


def errors(seen: dict[Still, Glimpse], count: int, is_marked: bool) -> Iterator[list[float]]:
    """Yield for one person's stills the point's error, the axis's, and the stated one."""
    near = [s for s in seen if s.row["board_mm"] == "800" and s.row["marker"] in MARKERS[:count]]
    pixels = {still: still.get("reflection_u", "reflection_v") for still in seen}
    looks = [Fixation(seen[s], s.vector("target") * MILLIMETRE, side=s.view.side) for s in near]
    if is_marked:
        looks = [look._replace(reflection=pixels[s]) for look, s in zip(looks, near, strict=True)]
    estimator = Estimator()
    if looks:
        estimator.calibrate(0, looks)
    for still in (still for still in seen if still not in near):
        if not (gaze := estimator.estimate(seen[still]).gaze).status:
            point = still.degrees_apart(
                np.array([gaze.reflection_u, gaze.reflection_v]), pixels[still]
            )
            axis = angle_between(np.array(gaze.direction), still.vector("visual"))
            yield [point, np.degrees(axis), np.degrees(gaze.error95)]


def measure(data: Path) -> Iterator[Figure]:
    people = [
        {still: glimpse(data, still) for still in own}
        for _, own in groupby(load(data), key=lambda still: still.row["subject"])
    ]
    for name, (count, is_marked, limit) in CASES.items():
        point, axis, stated = np.transpose(
            [e for seen in people for e in errors(seen, count, is_marked)]
        )
        yield Figure(f"{name} | point of gaze", point.mean(), "deg")
        yield Figure(f"{name} | axis", axis.mean(), "deg", at_most=limit)
        yield Figure(f"{name} | stated", np.median(stated), "deg")
        yield Figure(f"{name} | covers", 100 * np.mean(axis <= stated), "%", at_least=88)
    for name in ("london", "canada"):
        missed = np.degrees(list(shape_errors(data / "eyes" / name)))
        yield Figure(f"Real small irises, {name.title()} | axis", missed.mean(), "deg")
