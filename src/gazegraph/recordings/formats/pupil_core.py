"""Pupil Player's exports: gaze on a surface, or in the scene camera's picture."""

from dataclasses import replace

import numpy as np

from gazegraph.recordings.formats.layout import ONE_GAZE, Layout, Validity
from gazegraph.recordings.formats.raw import Axes

LEAST_CONFIDENCE = 0.6
"""Pupil Player's own default."""
_SURFACE = Layout(
    "pupil-core",
    "{axis}_norm",
    Axes("screen", "bottom-left"),
    ("gaze_timestamp",),
    ONE_GAZE,
    telltales=("gaze_timestamp",),
    validity=("confidence",),
    validity_rule=Validity(lambda confidence, eye: np.asarray(confidence >= LEAST_CONFIDENCE)),
)
# Its tables of pupils and of fixations have norm_pos_x too, but other names for their time.
_SCENE = replace(_SURFACE, gaze="norm_pos_{axis}")
LAYOUTS = (
    _SURFACE,
    _SCENE,
    replace(_SCENE, times=("timestamp",), telltales=("gaze_point_3d_x",)),
)
