"""The columns of the gaze tables that can be read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gazegraph.recordings.gaze_samples import Unit
from gazegraph.recordings.gaze_times import TIME_UNITS


def squeeze(name: str) -> str:
    """Return what all spellings of a column's name have in common.

    >>> squeeze("Gaze point X [DACS px]") == squeeze("Gaze point X (DACSpx)")
    True
    """
    return re.sub(r"[^a-z0-9]", "", name.casefold().replace("\N{GREEK SMALL LETTER MU}", "u"))


@dataclass(frozen=True)
class Layout:
    """In a column's name, ``{eye}`` stands for a value of `eyes` and ``{axis}`` for x, y or z.

    Without ``{axis}``, a cell holds all the coordinates. Of several names, the first found is used.
    """

    format: str
    gaze: str
    unit: Unit
    times: Mapping[str, str | None]
    """Columns in order of preference, each with its unit if that is certain."""
    eyes: Mapping[str, str] = field(default_factory=lambda: {"left": "left", "right": "right"})
    validity: tuple[str, ...] = ()
    has_codes: bool = False
    """Whether validity runs from 0 (certain) to 4 (lost), and is not 1 for valid."""
    has_event_rows: bool = False
    pupil_mm: tuple[str, ...] = ()
    distance_mm: tuple[str, ...] = ()
    origin_mm: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    telltale: str = ""
    """A further column that must be there."""

    def spell(self, name: str, eye: str, axes: str = "xy") -> list[str]:
        """Return the columns that a name stands for."""
        return list(dict.fromkeys(name.format(eye=self.eyes[eye], axis=axis) for axis in axes))


def _stamps(*names: str) -> dict[str, str | None]:
    """Each name as it is, and with each unit after it."""
    spellings = {unit: unit for unit in TIME_UNITS} | {"sec": "s", "seconds": "s", "": None}
    return {name + suffix: unit for name in names for suffix, unit in spellings.items()}


_ONE_GAZE = {"both": ""}
_ANY_TIME = _stamps("t", "time", "timestamp", "stamp")
_PLAIN = Layout(
    "plain", "{axis}_px", "px", _ANY_TIME, _ONE_GAZE, ("valid",), target=("target_{axis}_px",)
)
_PER_EYE = Layout(
    "plain", "{eye}_{axis}_px", "px", _ANY_TIME, validity=("{eye}_valid",), target=_PLAIN.target
)
_PRO_LAB = Layout(
    "tobii-pro-lab",
    "Gaze point {eye} {axis}",
    "px",
    _stamps("Recording timestamp", "Eyetracker timestamp", "Computer timestamp"),
    validity=("Validity {eye}",),
    has_codes=True,
    has_event_rows=True,
    pupil_mm=("Pupil diameter {eye}", "Pupil diameter {eye} [mm]"),
    distance_mm=("Eye position {eye} Z (DACSmm)",),
    origin_mm=("Eye position {eye} {axis} (DACSmm)", "EyePos{eye}{axis} (ADCSmm)"),
)
_STUDIO = replace(
    _PRO_LAB,
    format="tobii-studio",
    times={"MicroSecondTimestamp": "us", "RecordingTimestamp": "ms", "Timestamp": "ms"},
    pupil_mm=("Pupil{eye}",),
    distance_mm=("EyePos{eye}Z (ADCSmm)", "Distance{eye}"),
)
_SDK = Layout(
    "tobii-sdk",
    "{eye}_gaze_point_on_display_area",
    "screen",
    {"system_time_stamp": None, "device_time_stamp": None, **_ANY_TIME},
    validity=("{eye}_gaze_point_validity", "{eye}_gaze_point_valid"),
    pupil_mm=("{eye}_pupil_diameter",),
    origin_mm=(
        "{eye}_gaze_origin_in_user_coordinate_system",
        "{eye}_gaze_origin_in_user_coordinate_system_{axis}",
        "{eye}_gaze_origin_in_user_coordinates_{axis}",
    ),
)
_PRO_LAB_UNITS: dict[str, Unit] = {" (DACSpx)": "px", "": "px", " (DACSmm)": "mm"}

LAYOUTS = (
    # Our own export has pixels too, but they are empty if the resolution was unknown.
    replace(_PLAIN, gaze="screen_{axis}", unit="screen", telltale="stamp_ns"),
    _PLAIN,
    _PER_EYE,
    replace(_PLAIN, gaze="screen_{axis}", unit="screen", target=("target_{axis}",)),
    replace(_PLAIN, gaze="{axis}_deg", unit="deg", target=("target_{axis}_deg",)),
    replace(_STUDIO, gaze="GazePoint{axis}{eye}"),
    replace(_STUDIO, gaze="GazePoint{eye}{axis} (ADCSpx)"),
    replace(_STUDIO, gaze="GazePoint{axis} (ADCSpx)", eyes=_ONE_GAZE),
    *(
        replace(_PRO_LAB, gaze=_PRO_LAB.gaze + suffix, unit=unit, eyes=eyes)
        for eyes in (_PRO_LAB.eyes, _ONE_GAZE)
        for suffix, unit in _PRO_LAB_UNITS.items()
    ),
    _SDK,
    replace(_SDK, gaze=_SDK.gaze + "_{axis}"),
    Layout(
        "tobii-tx300",
        "{eye}GazePos2d{axis}",
        "screen",
        {"Time": None, "RelTimestamp": "ms"},
        eyes={"left": "L", "right": "R"},
        validity=("{eye}Validity",),
        has_codes=True,
        pupil_mm=("{eye}PupilDm",),
        origin_mm=("{eye}EyePos3d{axis}",),
    ),
    replace(_PER_EYE, gaze="{eye}_{axis}", target=("tar_{axis}", "target_{axis}")),
    replace(_PLAIN, gaze="{axis}", target=("target_{axis}",)),
)
"""In order of preference."""
