"""PsychoPy's ioHub: the tables of samples in its HDF5 file, or exported from one."""

from dataclasses import replace

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.files.tables import Table
from gazegraph.recordings.formats.layout import ONE_GAZE, Layout, Validity, squeeze
from gazegraph.recordings.formats.psychopy_tobii import WINDOW_AXES
from gazegraph.recordings.formats.raw import Facts
from gazegraph.recordings.gaze_samples import PupilUnit

_PUPIL_TYPES = [squeeze(f"{eye} pupil_measure1_type") for eye in ("left", "")]
_PUPIL_UNITS: dict[float, PupilUnit] = {70: "area", 77: "mm"}


def _was_seen(status: Floats, eye: str) -> Mask:
    """A lost left eye adds 20 to the status, and a lost right or only eye 2."""
    return np.asarray({"left": status // 10, "right": status % 10}.get(eye, status) == 0)


def _facts(part: Table) -> Facts:
    kinds = (part.reading(key).values for key in _PUPIL_TYPES if key in part)
    return Facts(
        pupil_unit=_PUPIL_UNITS.get(np.nan_to_num(next(kinds, np.empty(0))).max(initial=0))
    )


_BINOCULAR = Layout(
    "psychopy-iohub",
    "{eye}_gaze_{axis}",
    WINDOW_AXES,
    ("time",),
    telltales=("logged_time", "device_time", "left_pupil_measure1", "pupil_measure1"),
    validity=("status",),
    validity_rule=Validity(_was_seen),
    pupil={"{eye}_pupil_measure1": "arbitrary"},
    recording=("session_id",),
    trial=("TRIAL_INDEX",),
    facts=_facts,
    fact_columns=_PUPIL_TYPES,
)
LAYOUTS = _BINOCULAR, replace(_BINOCULAR, eyes=ONE_GAZE)
