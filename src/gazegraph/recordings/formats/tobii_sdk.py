"""Samples as programs save them from Tobii's SDKs."""

from dataclasses import replace

from gazegraph.recordings.formats.layout import INITIALS, TIMES, TOBII_CODES, Layout
from gazegraph.recordings.formats.raw import Axes

_PRO = Layout(
    "tobii-sdk",
    "{eye}_gaze_point_on_display_area",
    Axes("screen"),
    ("system_time_stamp", "device_time_stamp", *TIMES),
    validity=("{eye}_gaze_point_validity", "{eye}_gaze_point_valid"),
    pupil={"{eye}_pupil_diameter": "mm"},
    origin_mm=(
        "{eye}_gaze_origin_in_user_coordinate_system",
        "{eye}_gaze_origin_in_user_coordinate_system_{axis}",
        "{eye}_gaze_origin_in_user_coordinates_{axis}",
    ),
    trial=("trial",),
    stimulus=("stimulus",),
)
LAYOUTS = (
    _PRO,
    replace(_PRO, gaze=_PRO.gaze + "_{axis}"),
    Layout(
        "tobii-tx300",
        "{eye}GazePos2d{axis}",
        Axes("screen"),
        ("Time", "RelTimestamp"),
        INITIALS,
        validity=("{eye}Validity",),
        validity_rule=TOBII_CODES,
        pupil={"{eye}PupilDm": "mm"},
        origin_mm=("{eye}EyePos3d{axis}",),
    ),
)
