"""SacCalib as published, leaving one person out.

Sixteen sessions of four people's real saccades under **synthetic** distortions. The paper reports
2.5 % of error removed on its own recordings, finds selected saccades with the middle projection
best, and labels 10 to 30 % suitable. Latency is left out, since these sessions have no real
stimulus times. `molesq` offers only the affine deformation.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import Figure, cpu_seconds
from molesq import Transformer
from saccade_sessions import SCREEN, sessions

from gazegraph.recalibration.selection import read_forest
from gazegraph.recalibration.training import TargetSession, label_saccades, train_forest
from gazegraph.saccades.moving_least_squares import CELL_PX, PROJECTIONS, RigidGrid, straighten

FAMILIES = {"quadratic", "cubic", "mixed", "head"}


def comparisons(people: dict[str, list[TargetSession]]) -> list[Figure]:
    grid, random, stock = RigidGrid(SCREEN.size_px), np.random.default_rng(0), read_forest()
    labels = {
        person: np.concatenate(list(map(label_saccades, own))) for person, own in people.items()
    }
    before, after = 0.0, defaultdict(float)
    for person, own in people.items():
        others = [other for other in people if other != person]
        rows = [row for other in others for session in people[other] for row in session.attributes]
        forest, _ = train_forest(rows, np.concatenate([labels[other] for other in others]))
        for session in own:
            order = random.permutation(len(session.paths))
            selected, by_stock = (
                np.flatnonzero([f.selects(row) for row in session.attributes])
                for f in (forest, stock)
            )
            trials = [
                ("50 saccades", order[:50], "middle"),
                ("100 saccades", order[:100], "middle"),
            ]
            trials += [("all saccades", order, projection) for projection in PROJECTIONS]
            trials += [("selected saccades", selected, projection) for projection in PROJECTIONS]
            trials.append(("the stock forest's saccades", by_stock, "middle"))
            before += session.error()
            for name, picks, projection in trials:
                sums = grid.straightening_sums([session.paths[pick] for pick in picks], projection)
                after[f"Error removed by {name} | {projection}"] += session.error(grid.warp(sums))
    return [
        Figure(
            "saccades labelled suitable", 100 * np.concatenate(list(labels.values())).mean(), "%"
        ),
        *(Figure(name, 100 * (1 - e / before), "%") for name, e in after.items()),
    ]


def grid_speed(session: TargetSession) -> list[Figure]:
    sources = np.concatenate(session.paths)
    targets = np.concatenate([straighten(path) for path in session.paths])
    axes = (np.arange(0.0, side + CELL_PX, CELL_PX) for side in SCREEN.size_px)
    vertices, grid = np.stack(np.meshgrid(*axes), -1).reshape(-1, 2), RigidGrid(SCREEN.size_px)
    ours = cpu_seconds(lambda: grid.warp(grid.sums(sources, targets)), repeats=5)
    theirs = cpu_seconds(lambda: Transformer(sources, targets).transform(vertices))
    return [
        Figure(f"grid of {len(vertices)} vertices for {len(sources)} points", 1000 * ours, "ms"),
        Figure("grid: speed against molesq", theirs / ours, "x", at_least=15),
    ]


def measure(data: Path) -> list[Figure]:
    first_of_each = {}
    for entry, recording in sessions(data, saccade_source={"real_shapes"}, family=FAMILIES):
        first_of_each.setdefault((entry["person"], entry["family"]), recording)
    people = defaultdict(list)
    for (person, _), recording in first_of_each.items():
        samples = recording.times, recording.points, recording.targets
        people[person].append(TargetSession.from_samples(SCREEN, *samples))
    return [*comparisons(people), *grid_speed(next(iter(people.values()))[0])]
