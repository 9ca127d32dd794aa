"""A person's calibration, and its file."""

from dataclasses import dataclass

import numpy as np

from gazegraph.corneal.anatomy import MEAN, SPREAD, Belief, Traits
from gazegraph.files.storage import Document, check_format, refusing_damage, stamp_format
from gazegraph.messages.base import Side

FORMAT = "profile", 1
_FARTHEST_SPREADS = 15


@dataclass(frozen=True, eq=False)
class Profile:
    """What calibration showed of one eye or both, and its leave-one-out error."""

    eyes: dict[Side, Belief]
    error_deg: float

    def belief(self, side: Side) -> Belief:
        """Return where learning starts for an eye, from its fellow if it was not calibrated."""
        known = self.eyes.get(side) or self.eyes[Side(1 - side)].of_other_eye()
        return known.on_another_day()

    def to_document(self) -> Document:
        eyes = {side.name.lower(): _write_belief(belief) for side, belief in self.eyes.items()}
        return stamp_format(*FORMAT, {"error_deg": round(self.error_deg, 3), "eyes": eyes})

    @classmethod
    def from_document(cls, document: Document, source: object) -> "Profile":
        check_format(document, *FORMAT, source)
        sides = {side.name.lower(): side for side in Side}
        with refusing_damage(source):
            entries = document["eyes"]
            if not entries or entries.keys() - sides:
                raise ValueError("its eyes must be left, right or both")
            eyes = {sides[name]: _read_belief(entry) for name, entry in entries.items()}
            return cls(eyes, float(document["error_deg"]))


def _write_belief(belief: Belief) -> Document:
    spread = np.sqrt(belief.covariance.diagonal())
    traits = np.column_stack([belief.mean, spread]).round(7).tolist()
    correlation = (belief.covariance / np.outer(spread, spread)).round(6) + 0.0
    rows = [row[:index] for index, row in enumerate(correlation.tolist())]
    return {"traits": dict(zip(Traits._fields, traits, strict=True)), "correlation": rows[1:]}


def _read_belief(entry: Document) -> Belief:
    mean, spread = np.array([entry["traits"][name] for name in Traits._fields], float).T
    possible = (np.abs(mean - MEAN) < _FARTHEST_SPREADS * SPREAD) & (spread > 0) & (spread < 10)
    if not possible.all():
        raise ValueError(f"no eye has its {Traits._fields[possible.argmin()]}")
    lower = np.zeros((len(MEAN), len(MEAN)))
    lower[np.tril_indices(len(MEAN), -1)] = np.concatenate(entry["correlation"])
    correlation = lower + lower.T + np.eye(len(MEAN))
    if not np.linalg.eigvalsh(correlation).min() > 0:
        raise ValueError("its correlations contradict each other")
    return Belief(mean, correlation * np.outer(spread, spread))
