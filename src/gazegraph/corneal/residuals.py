"""Moved."""

from gazegraph.corneal.shape.residuals import POSE, STEP
from gazegraph.corneal.shape.residuals import Residuals as Problem

__all__ = ["POSE", "STEP", "Problem"]
