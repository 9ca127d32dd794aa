"""Chong et al.'s Table I, sensitivity curves and error against points, on rendered eyes.

``python benchmarks/corneal.py DATA PICTURE`` draws the curves.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from harness import Figure, read_rows

from gazegraph.arrays import angle_between
from gazegraph.corneal.estimator import METHODS, Estimator
from gazegraph.corneal.fitting import Explanation
from gazegraph.corneal.limbus.outline import Outline
from gazegraph.corneal.limbus.tracking import FINDERS, EyeTracker
from gazegraph.corneal.observation import Observation, observe
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.reflection import mirror, reflection_point
from gazegraph.geometry.ellipse import directions, outline
from gazegraph.messages.base import Header, Pose, Side, Status
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.face import EyeCamera
from gazegraph.messages.limbus import Ellipse, EyeLimbus

MARKERS = "7", "0", "14", "4", "10", "2", "12", "5", "9"
"""On the near board, in the order of use: the centre, the corners, the middles of the sides."""
VARIANTS = {
    "default": ("default", "default"),
    "paper on default edges": ("default", "paper"),
    "paper": ("paper", "paper"),
}
"""The limbus finder and the geometry."""
POINTS = 0, 1, 2, 3, 4, 5, 7, 9
MISTAKES = {
    "minor axis (px)": lambda e, size: replace(e, r_minor=e.r_minor - size),
    "centre (px)": lambda e, size: replace(e, cx=e.cx + size),
    "angle (degrees)": lambda e, size: replace(e, angle=e.angle + np.radians(size)),
}
SIZES = 0, 1, 2, 3, 4, 5


@dataclass(frozen=True, eq=False)
class Still:
    row: dict[str, str]

    def get(self, *names: str) -> np.ndarray:
        return np.array([float(self.row[name]) for name in names])

    def vector(self, name: str) -> np.ndarray:
        return self.get(*(f"{name}_{axis}" for axis in "xyz"))

    @property
    def view(self) -> EyeCamera:
        fx, fy, cx, cy, depth = self.get("fx", "fy", "cx", "cy", "depth_mm")
        info = CameraInfo(Header(), k=np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1]))
        return EyeCamera(Side[self.row["eye"].upper()], info, Pose(), depth / 1000, 0.004, 0.0058)

    def degrees_apart(self, *pixels: np.ndarray) -> float:
        """Return the angle between what the true cornea mirrors at two pixels."""
        flat = (pixels - self.get("cx", "cy")) / self.get("fx", "fy")
        rays = np.column_stack([flat, (1, 1)])
        _, mirrored = mirror(rays, self.vector("cornea"), *self.get("cornea_radius_mm"))
        return float(np.degrees(np.nan_to_num(angle_between(*mirrored), nan=np.pi / 2)))


People = list[dict[Still, Observation]]


def load(data: Path) -> list[Still]:
    folder = data / "rendered_eyes"
    subjects = {row["subject"]: row for row in read_rows(folder / "subjects.csv")}
    rows = read_rows(folder / "labels.csv")
    return [Still(subjects[r["subject"]] | r) for r in rows if not r["time_s"]]


def errors_of(
    seen: dict[Still, Observation], method: str, points: int, unknown: str = ""
) -> dict[Still, float]:
    """Return one person's point-of-gaze errors, on the stills that were not calibration points."""
    near = [s for s in seen if s.row["board_mm"] == "800" and s.row["marker"] in MARKERS[:points]]
    reflections = {still: still.get("reflection_u", "reflection_v") for still in seen}
    hidden = {unknown: np.full(1, np.nan)} if unknown else {}
    labels = {s: {"target": s.vector("target") / 1000, "reflection": reflections[s]} for s in near}
    looks = [seen[still].labelled(**(label | hidden)) for still, label in labels.items()]
    profile, fit = None, METHODS[method]
    if looks:
        best = fit.explain(looks, fit.prior(0.0058), labelled=True)[0]
        profile = Profile({looks[0].view.side: best.belief}, np.nan)
    estimator, tested = Estimator(profile, method), {s: seen[s] for s in seen if s not in near}
    estimator.study(list(tested.values()), in_video=False)
    found = {still: estimator.estimate([observation])[0] for still, observation in tested.items()}
    return {s: s.degrees_apart(f.reflection, reflections[s]) for s, f in found.items() if f}


def observations(
    data: Path, stills: list[Still], finder: str, spoil: Callable = np.asarray
) -> People:
    """Return what the finder sees of each person."""
    people: dict[str, dict[Still, Observation]] = {}
    for still in stills:
        pixels = spoil(cv2.imread(str(data / "rendered_eyes" / still.row["file"])))
        if (eye := EyeTracker(finder).track(still.view, pixels)).status == Status.VALID:
            people.setdefault(still.row["subject"], {})[still] = observe(eye)
    return list(people.values())


def errors_by_points(people: People, method: str) -> dict[int, dict[Still, float]]:
    return {
        points: {s: e for seen in people for s, e in errors_of(seen, method, points).items()}
        for points in POINTS
    }


def poor_picture(pixels: np.ndarray) -> np.ndarray:
    """Blur, dim and tint a picture, and add noise."""
    dim = cv2.GaussianBlur(pixels, (0, 0), 1.5) * (0.35, 0.45, 0.55)
    return np.random.default_rng(0).normal(dim, 3).clip(0, 255).astype(np.uint8)


def harder_cases(data: Path, stills: list[Still], plain: People) -> Iterator[Figure]:
    grey = partial(cv2.cvtColor, code=cv2.COLOR_BGR2GRAY)
    cases = {
        "targets alone": (plain, "reflection"),
        "marked reflections alone": (plain, "target"),
        "grey pictures": (observations(data, stills, "default", grey), ""),
        "poor pictures": (observations(data, stills, "default", poor_picture), ""),
    }
    for name, (people, unknown) in cases.items():
        errors = [e for seen in people for e in errors_of(seen, "default", 5, unknown).values()]
        yield Figure(f"default: {name}, 5 points", np.mean(errors), "deg")


def paper_reflection(still: Still, ellipse: Ellipse) -> np.ndarray:
    """Return where the paper's geometry puts the gaze, with the tilt's sign given."""
    edges = Outline(ellipse, outline(ellipse, directions(16)), np.ones(16), 0.1).edges
    seen, paper = observe(EyeLimbus(still.view, Status.VALID, ellipse, edges)), METHODS["paper"]
    (options,) = paper.hypotheses([seen], [[Explanation(paper.prior(0.0058))]])
    best = np.argmax(options.optical_axes @ seen.to_frame.T @ still.vector("optical"))
    eye = options.visual_axes[best], options.corneas[best], options.cornea_radii[best]
    return seen.pixel(reflection_point(*eye))


def sensitivity(stills: list[Still]) -> dict[str, np.ndarray]:
    """Return how far each mistake in the true ellipse moves the paper's point of gaze."""
    moves: dict[str, list[list[float]]] = {name: [] for name in MISTAKES}
    for still in [still for still in stills if still.row["tier"] == "textbook"][::2]:
        *shape, angle = still.get(
            *(f"ellipse_{n}" for n in ("u", "v", "major", "minor", "angle_deg"))
        )
        ellipse = Ellipse(*shape, np.radians(angle))
        for name, mistake in MISTAKES.items():
            pixels = [paper_reflection(still, mistake(ellipse, size)) for size in SIZES]
            moves[name].append([still.degrees_apart(pixel, pixels[0]) for pixel in pixels])
    return {name: np.mean(rows, axis=0) for name, rows in moves.items()}


def mean(errors: dict[Still, float], **where: str) -> float:
    return float(np.mean([e for still, e in errors.items() if where.items() <= still.row.items()]))


def photographs(folder: Path) -> list[Figure]:
    """Real sitters who look at the camera, each eye on its own, with a rough depth."""
    found = []
    for row in read_rows(folder / "labels.csv"):
        cx, cy, focal = float(row["cx"]), float(row["cy"]), float(row["r_major"]) / 0.0058
        info = CameraInfo(Header(), k=np.array([focal, 0, cx, 0, focal, cy, 0, 0, 1]))
        view = EyeCamera(
            Side.RIGHT if "_l" in row["file"] else Side.LEFT, info, Pose(), 1, 0.06, 0.0058
        )
        eye = EyeTracker().track(view, cv2.imread(str(folder / row["file"])))
        if eye.status == Status.VALID and (gaze := Estimator().estimate([observe(eye)])[0]):
            found.append((np.arccos(-gaze.direction[2]), gaze.error95))
    errors, stated = np.degrees(found).T
    return [
        Figure(f"{folder.name} photographs: visual axis, median", np.median(errors), "deg"),
        Figure(f"{folder.name} photographs: within error95", 100 * np.mean(errors < stated), "%"),
    ]


def measure(data: Path) -> list[Figure]:
    stills, figures = load(data), []
    seen = {finder: observations(data, stills, finder) for finder in FINDERS}
    for method, (finder, geometry) in VARIANTS.items():
        errors = errors_by_points(seen[finder], geometry)
        figures.append(Figure(f"{method}: answered", 100 * len(errors[0]) / len(stills), "%"))
        for tier, board, points in product(("textbook", "anatomical"), ("800", "1600"), (5, 0)):
            name = f"{method}: {tier} eyes, board at {board} mm, {points} points"
            limit = (0.78 if points else 2.5) if method == "default" else np.inf
            figures.append(
                Figure(name, mean(errors[points], tier=tier, board_mm=board), "deg", at_most=limit)
            )
        figures += [
            Figure(f"{method}: all eyes, {n} points", mean(errors[n]), "deg") for n in (1, 3, 9)
        ]
    figures += harder_cases(data, stills, seen["default"])
    for name, moves in sensitivity(stills).items():
        figures.append(Figure(f"paper: gaze moved by an error of 1 in the {name}", moves[1], "deg"))
    return figures + photographs(data / "eyes/london") + photographs(data / "eyes/canada")


def draw(data: Path, picture: Path) -> None:
    from matplotlib.figure import Figure as Plot

    stills, plot = load(data), Plot((9, 3.2), layout="tight")
    left, right = plot.subplots(1, 2)
    for name, moves in sensitivity(stills).items():
        left.plot(SIZES, moves, "o-", label=name)
    left.set(xlabel="Error in the ellipse", ylabel="Point of gaze moved (degrees)")
    seen = {finder: observations(data, stills, finder) for finder in FINDERS}
    for method, (finder, geometry) in VARIANTS.items():
        errors = errors_by_points(seen[finder], geometry)
        right.plot(POINTS, [mean(errors[points]) for points in POINTS], "o-", label=method)
    right.set(xlabel="Calibration points", ylabel="Mean error (degrees)", ylim=0)
    for axes, place in ((left, "upper left"), (right, (0.35, 0.1))):
        axes.legend(frameon=False, loc=place)
        axes.grid(alpha=0.3)
    plot.savefig(picture, dpi=90)


if __name__ == "__main__":
    draw(*map(Path, sys.argv[1:]))
