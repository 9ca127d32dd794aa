"""SacCalib's random forest, stored as plain JSON and evaluated without scikit-learn."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from gazegraph.files.storage import (
    check_format,
    read_text,
    refusing_damage,
    stamp_format,
    write_text,
)
from gazegraph.recalibration.attributes import Attributes

FORMAT = "forest", 1
STOCK_FOREST = Path(__file__).with_name("simulated_forest.json")
MAX_FOREST_BYTES = 64 * 2**20
MAX_DEPTH = 50

Tree = float | tuple[str, float, "Tree", "Tree"]
"""A leaf's share of suitable saccades, or attribute, threshold, branch up to it, branch above."""


@dataclass(frozen=True)
class Forest:
    """Votes on whether a saccade suits the warp."""

    trees: list[Tree]
    needs_latency: bool

    def selects(self, attributes: Attributes) -> bool:
        """A forest that was trained with latency selects no saccade whose latency is unknown."""
        if self.needs_latency and math.isnan(attributes.latency):
            return False
        votes = 0.0
        for node in self.trees:
            while isinstance(node, tuple):
                name, threshold, lower, upper = node
                node = lower if getattr(attributes, name) <= threshold else upper
            votes += node
        return votes > len(self.trees) / 2


def read_forest(path: Path | None = None) -> Forest:
    """Read a forest file; by default the one that was trained on the simulated tracker."""
    path = path or STOCK_FOREST
    with refusing_damage(path):
        try:
            document = json.loads(read_text(path, MAX_FOREST_BYTES))
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        check_format(document, *FORMAT, path)
        if not document["trees"]:
            raise ValueError("it has no trees")
        return Forest([_parse(tree, 0) for tree in document["trees"]], document["needs_latency"])


def write_forest(path: Path, forest: Forest) -> None:
    """Replace `path` with a forest file."""
    document = stamp_format(*FORMAT, {"needs_latency": forest.needs_latency, "trees": forest.trees})
    write_text(path, json.dumps(document, separators=(",", ":")) + "\n")


def _parse(node: object, depth: int) -> Tree:
    if isinstance(node, int | float):
        return node
    if not isinstance(node, list) or node[0] not in Attributes._fields or depth >= MAX_DEPTH:
        raise ValueError("a tree has a branch that is too deep or tests no known attribute")
    name, threshold, lower, upper = node
    return name, float(threshold), _parse(lower, depth + 1), _parse(upper, depth + 1)
