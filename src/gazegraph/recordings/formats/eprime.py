"""The gaze data of E-Prime's extensions for Tobii."""

from dataclasses import replace

from gazegraph.recordings.formats.layout import FLAGS, TOBII_CODES, Layout
from gazegraph.recordings.formats.raw import Axes

_VERSION_2 = Layout(
    "e-prime",
    "{axis}GazePos{eye}Eye",
    Axes("screen"),
    ("TETTime", "RTTimeMicro", "RTTime"),
    validity=("Validity{eye}Eye",),
    validity_rule=TOBII_CODES,
    pupil=dict.fromkeys(
        ("DiameterPupil{eye}Eye", "PupilDiameter{eye}Eye", "{eye}EyePupilDiameter"), "mm"
    ),
    distance_mm=("Distance{eye}Eye",),
    participant=("Subject",),
    trial=("TrialId", "TrialNumber", "Trial", "RunningSample"),
    stimulus=("Stimulus", "CurrentObject"),
)
LAYOUTS = (
    _VERSION_2,
    replace(
        _VERSION_2,
        gaze="GazePointPositionDisplay{axis}{eye}Eye",
        axes=Axes("px"),
        validity=("GazePointValidity{eye}Eye",),
        validity_rule=FLAGS,
    ),
)
