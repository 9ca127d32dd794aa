"""A detector's unordered glints, with each light in a column of its own."""

import numpy as np

from gazegraph.mapping.base import MAX_GLINTS, NOWHERE, Complexes, as_pairs
from gazegraph.mapping.glint_matching import commonest_pattern, match_glints

_READING_ORDER = complex(1, -0.3)
"""Lights are numbered along this slant, so that those above each other have an order too."""
_USUAL_WITHIN = 3.0
"""Median distances from where the one light usually shows against the pupil."""


def in_steady_columns(pupils: Complexes, glints: Complexes) -> Complexes:
    """Return the lights' glints, NaN where one is unseen or in doubt, and then all the others.

    `pupils` is (n, 1), and each of the n rows of `glints` has the likeliest first.
    """
    has_glints = np.isfinite(glints[:, 0])
    glints = glints[:, np.isfinite(glints).any(axis=0)]
    if not has_glints.any():
        return glints
    pattern = commonest_pattern(glints[has_glints])
    if len(pattern) > 1:
        lights, _ = match_glints(glints, pattern[np.argsort((pattern * _READING_ORDER).real)])
    else:
        lights = _only_light(glints, glints - pupils)
    others = np.where((glints[..., None] == lights[:, None]).any(axis=2), NOWHERE, glints)
    others = np.take_along_axis(others, np.isnan(others).argsort(axis=1, kind="stable"), axis=1)
    return np.hstack([lights, others[:, np.isfinite(others).any(axis=0)]])[:, :MAX_GLINTS]


def _only_light(glints: Complexes, offsets: Complexes) -> Complexes:
    """One light has no shape, so of several glints just one may lie where it usually does."""
    distances = np.abs(offsets - complex(*np.nanmedian(as_pairs(offsets[:, 0]), axis=0)))
    is_usual = distances <= _USUAL_WITHIN * np.nanmedian(distances[:, 0])
    is_usual[:, 0] |= np.isnan(glints[:, 1:]).all(axis=1)
    chosen = np.take_along_axis(glints, is_usual.argmax(axis=1)[:, None], axis=1)
    return np.where(is_usual.sum(axis=1, keepdims=True) == 1, chosen, NOWHERE)
