"""Moved."""

from gazegraph.corneal.shape.observation import LABELS, Observation, observe

__all__ = ["LABELS", "Observation", "observe"]
