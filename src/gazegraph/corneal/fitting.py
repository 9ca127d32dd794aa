"""Moved."""

from gazegraph.corneal.shape.model_fit import Explanation, Hypotheses, ModelFit

__all__ = ["Explanation", "Hypotheses", "ModelFit"]
