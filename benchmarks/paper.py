"""The corneal paper's method, step by step

Simulated: 150 stills of the textbook renders, whose eyes are exactly the model of Chong et al.
Their geometry runs on the ellipses of their own finder, of the default finder, and of the truth.
Five looks at the near board calibrate kappa, and the other stills give the error of the point of
gaze, in degrees. "Sign given" takes the sign of the tilt, which the paper leaves open, from the
truth. The paper reports 1.57 and 1.80 degrees with kappa calibrated, on people; the target is
twice their mean. Its figure without calibration cannot be met here: these eyes' kappa is 3 to 6
degrees, which the last row shows alone.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from harness import Figure
from rendered_stills import MARKERS, Still, load

from gazegraph.corneal.limbus.tracking import EyeTracker
from gazegraph.corneal.paper_gaze import PaperFit
from gazegraph.corneal.reflection import reflection_point
from gazegraph.corneal.shape.observation import observe
from gazegraph.messages.base import Status
from gazegraph.messages.limbus import EyeLimbus

TWICE_PUBLISHED = 1.573 + 1.796
Found = dict[Still, EyeLimbus]


def find(data: Path, stills: list[Still], method: str) -> Found:
    pictures = (cv2.imread(str(data / "rendered_eyes" / still.row["file"])) for still in stills)
    eyes = {s: EyeTracker(method).track(s.view, p) for s, p in zip(stills, pictures, strict=True)}
    return {still: eye for still, eye in eyes.items() if eye.status == Status.VALID}


def errors(found: Found, points: int) -> Iterator[tuple[float, float]]:
    """Yield each tested still's error, with the method's own sign and with the true one."""
    fit = PaperFit()
    for _, own in groupby(found, key=lambda still: still.row["subject"]):
        seen = {still: observe(found[still]) for still in own}
        truth = {still: still.get("reflection_u", "reflection_v") for still in seen}
        near = [
            s for s in seen if s.row["board_mm"] == "800" and s.row["marker"] in MARKERS[:points]
        ]
        looks = [seen[s].labelled(s.vector("target") / 1000, truth[s]) for s in near]
        known = fit.explain(looks, fit.prior(0.0058), labelled=bool(looks))
        for still in seen.keys() - near:
            (ways,) = fit.hypotheses([seen[still]], [known])
            agreement = ways.optical_axes @ seen[still].to_frame.T @ still.vector("optical")
            mirrored = reflection_point(ways.visual_axes, ways.corneas, ways.cornea_radii[:, None])
            chosen = mirrored[[ways.costs.argmin(), agreement.argmax()]]
            yield tuple(still.degrees_apart(seen[still].pixel(p), truth[still]) for p in chosen)


def measure(data: Path) -> list[Figure]:
    stills = [still for still in load(data) if still.row["tier"] == "textbook"]
    default = find(data, stills, "default")
    exact = {still: replace(eye, ellipse=still.ellipse) for still, eye in default.items()}
    rows = {
        "The paper's finder": (find(data, stills, "paper"), 5, TWICE_PUBLISHED),
        "The default finder": (default, 5, np.inf),
        "True ellipses": (exact, 5, np.inf),
        "True ellipses, not calibrated": (exact, 0, np.inf),
    }
    figures = []
    for name, (found, points, limit) in rows.items():
        own, given = np.array(list(errors(found, points))).T
        figures += [
            Figure(f"{name} | answered", 100 * len(found) / len(stills), "%"),
            Figure(f"{name} | mean", own.mean(), "deg", at_most=limit),
            Figure(f"{name} | median", np.median(own), "deg"),
            Figure(f"{name} | mean, sign given", given.mean(), "deg"),
        ]
    return figures
