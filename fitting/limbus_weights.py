"""Choose how far the limbus's ellipse keeps to the network's, in ``corneal/limbus/edge_fit.py``.

Usage: python fitting/limbus_weights.py PEOPLE DATA, with the folders that the benchmarks take.

The sets' labels disagree by 5 % of the radius on where a soft limbus ends. So the cost is the mean
error of the centres, plus that of the radii in the worst set.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

from gazegraph.corneal.limbus import edge_fit
from gazegraph.corneal.limbus.finder import likeliest, measure

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from labelled_eyes import RADIUS, load

CHOICES = {
    "CENTRE_WEIGHT": (0.1, 0.3),
    "SIZE_WEIGHT": (0.15, 0.5, 1.5),
    "PLAIN_STRETCH": (0.04, 0.07, 0.1),
}


def errors(folder: Path, random: np.random.Generator) -> np.ndarray:
    """Return the median errors of centre and radius, for each combination of `CHOICES`."""
    rows = []
    for eye in load(folder, left_out=False):
        eye, row = eye.close_up(random), []
        if rough := likeliest(eye.pixels, RADIUS):
            for values in product(*CHOICES.values()):
                vars(edge_fit).update(zip(CHOICES, values, strict=True))
                row.append(eye.errors(measure(eye.pixels, rough).ellipse))
            rows.append(row)
    return np.median(rows, axis=0)


if __name__ == "__main__":
    people, data = map(Path, sys.argv[1:])
    folders = people / "eyes/portraits", data / "eyes/london", data / "eyes/canada"
    random = np.random.default_rng(0)
    centres, radii = np.transpose([errors(folder, random) for folder in folders])
    costs = centres.mean(axis=1) + radii.max(axis=1)
    print(*CHOICES, "cost")
    for cost, values in sorted(zip(costs, product(*CHOICES.values()), strict=True)):
        print(*values, f"{cost:.2f}")
