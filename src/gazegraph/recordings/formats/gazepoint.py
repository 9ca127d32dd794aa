"""Gazepoint's samples: the all_gaze export of its Analysis, or a log of its API."""

from dataclasses import replace

from gazegraph.recordings.formats.layout import INITIALS, Layout
from gazegraph.recordings.formats.raw import Axes

_EACH_EYE = Layout(
    "gazepoint",
    "{eye}POG{axis}",
    Axes("screen"),
    ("TIME",),
    INITIALS,
    validity=("{eye}POGV",),
    pupil={"{eye}PMM": "mm", "{eye}PD": "px"},
    message=("USER",),
    stimulus=("MEDIA_NAME",),
)
# "B" is the best point of gaze; "F" is the mean of the fixation so far, which is no sample.
LAYOUTS = (
    _EACH_EYE,
    replace(_EACH_EYE, eyes={"both": "B"}),
)
