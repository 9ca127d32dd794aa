"""Gazepoint's samples: the all_gaze export of its Analysis, or a log of its API."""

from dataclasses import replace

from gazegraph.errors import InputError
from gazegraph.files.tables import Table
from gazegraph.recordings.formats.layout import INITIALS, Layout
from gazegraph.recordings.formats.raw import Axes, Facts

_FIXATION = "fpogid"
_FEWEST_FIXATIONS = 4


def _facts(part: Table) -> Facts:
    """Its table of fixations has all the columns of its samples."""
    if _FIXATION in part and part.text(_FIXATION).n_unique() == len(part) >= _FEWEST_FIXATIONS:
        raise InputError(f"{part.path} has a row for each fixation; give the all_gaze export")
    return Facts()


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
    facts=_facts,
    fact_columns=[_FIXATION],
)
# "B" is the best point of gaze; "F", the mean of the fixation so far, is the last resort.
LAYOUTS = (
    _EACH_EYE,
    replace(_EACH_EYE, eyes={"both": "B"}),
    replace(_EACH_EYE, eyes={"both": "F"}),
)
