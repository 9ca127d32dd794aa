"""Training SacCalib's forest on recordings with targets (Huang and Bulling, 2019, 3.3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from gazegraph.arrays import Floats, Mask, angle_between
from gazegraph.errors import InputError
from gazegraph.geometry.screen import ScreenGeometry
from gazegraph.recalibration.attributes import Attributes, describe, has_chord, vanishing_times
from gazegraph.recalibration.selection import MAX_DEPTH, Forest, Tree, write_forest
from gazegraph.saccades.events import detect_events
from gazegraph.saccades.moving_least_squares import RigidGrid
from gazegraph.saccades.warps import Warp

MOST_SACCADES = 2000
_FEWEST_OF_EACH_CLASS = 10
_ON_TARGET_DEGREES = 5.0


@dataclass(frozen=True)
class TargetSession:
    """Saccades in pixels, and for each showing of a target its point and the median gaze."""

    screen: ScreenGeometry
    paths: list[Floats]
    attributes: list[Attributes]
    reported: Floats
    targets: Floats

    @classmethod
    def from_samples(
        cls, screen: ScreenGeometry, times: Floats, points: Floats, targets: Floats
    ) -> "TargetSession":
        """`targets` holds a screen point for each sample, NaN while none is shown."""
        saccades = list(filter(has_chord, detect_events(times, screen.to_degrees(points), "paper")))
        changes = np.flatnonzero(np.diff(np.nan_to_num(targets, nan=np.pi), axis=0).any(1)) + 1
        misses = np.degrees(angle_between(screen.rays(points), screen.rays(targets)))
        looks = [
            (np.median(points[start:stop][near], axis=0), targets[start])
            for start, stop in pairwise([0, *changes, len(times)])
            if (near := misses[start:stop] < _ON_TARGET_DEGREES).sum() > 2
        ]
        if not looks or not 2 <= len(saccades) <= MOST_SACCADES:
            raise InputError(
                f"it has {len(looks)} looks at targets and {len(saccades)} saccades; "
                f"training needs some of each, and at most {MOST_SACCADES} saccades to a file"
            )
        vanishings = vanishing_times(times, targets)
        paths = [screen.to_pixels(screen.from_degrees(saccade.degrees)) for saccade in saccades]
        reported, shown = np.array(looks).transpose(1, 0, 2)
        return cls(screen, paths, [describe(s, vanishings) for s in saccades], reported, shown)

    def error(self, warp: Warp | None = None) -> float:
        """Return the mean degrees between gaze and target."""
        gaze = warp.apply(self.reported) if warp else self.reported
        rays = self.screen.rays(np.array([gaze, self.targets]))
        return float(np.degrees(angle_between(*rays)).mean())


@dataclass(frozen=True)
class Trained:
    """A forest, how many of the `saccades` were labelled `suitable`, and what it goes by."""

    forest: Forest
    saccades: int
    suitable: int
    importances: dict[str, float]

    def save(self, path: Path | str) -> None:
        write_forest(Path(path), self.forest)

    def to_frame(self) -> pl.DataFrame:
        """Return ``attribute, importance``, the most important first."""
        rows = sorted(self.importances.items(), key=lambda row: -row[1])
        return pl.DataFrame(rows, ["attribute", "importance"], orient="row")


def train_on(sessions: Sequence[TargetSession], latency: bool = False) -> Trained:
    """Label every session's saccades, and train the forest on all of them."""
    suitable = np.concatenate([label_saccades(session) for session in sessions])
    attributes = [row for session in sessions for row in session.attributes]
    forest, importances = train_forest(attributes, suitable, latency)
    return Trained(forest, len(suitable), int(suitable.sum()), importances)


def label_saccades(session: TargetSession) -> Mask:
    """Leave out one random saccade after another, while that lowers the error; mark the rest."""
    grid, random = RigidGrid(session.screen.size_px), np.random.default_rng(0)
    sums, kept = grid.straightening_sums(session.paths), np.ones(len(session.paths), bool)
    least, improved = session.error(grid.warp(sums)), True
    while improved:
        improved = False
        for index in random.permutation(np.flatnonzero(kept)):
            if kept.sum() == 1:
                break
            without = sums - grid.straightening_sums([session.paths[index]])
            if (error := session.error(grid.warp(without))) < least:
                sums, least, kept[index], improved = without, error, False, True
    return kept


def train_forest(
    attributes: Sequence[Attributes], suitable: Mask, latency: bool = False
) -> tuple[Forest, dict[str, float]]:
    """Return the forest on balanced classes, and each attribute's mean decrease in impurity."""
    from sklearn.ensemble import RandomForestClassifier  # takes a second, which --help must not

    names = [name for name in Attributes._fields if latency or name != "latency"]
    table = np.array([[getattr(row, name) for name in names] for row in attributes])
    complete = np.isfinite(table).all(1)
    classes = [np.flatnonzero(complete & (suitable == label)) for label in (False, True)]
    count, random = min(map(len, classes)), np.random.default_rng(0)
    if count < _FEWEST_OF_EACH_CLASS:
        raise InputError(
            f"{len(classes[1])} saccades suit the warp and {len(classes[0])} do not; "
            f"training needs {_FEWEST_OF_EACH_CLASS} of each, so give more recordings"
        )
    rows = np.concatenate([random.choice(members, count, replace=False) for members in classes])
    model = RandomForestClassifier(20, max_features=5, max_depth=MAX_DEPTH, random_state=0)
    model.fit(table[rows], suitable[rows])
    trees = [_export(estimator.tree_, names, 0) for estimator in model.estimators_]
    importances = dict(zip(names, model.feature_importances_.tolist(), strict=True))
    return Forest(trees, latency), importances


def _export(tree: Any, names: list[str], node: int) -> Tree:
    lower, upper = tree.children_left[node], tree.children_right[node]
    if lower < 0:
        return float(tree.value[node, 0, 1] / tree.value[node].sum())
    name, threshold = names[tree.feature[node]], float(f"{tree.threshold[node]:.6g}")
    return name, threshold, _export(tree, names, lower), _export(tree, names, upper)
