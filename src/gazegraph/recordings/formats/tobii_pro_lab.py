"""Tobii Pro Lab's data export."""

from dataclasses import replace

import numpy as np

from gazegraph.files.tables import Table
from gazegraph.recordings.formats.layout import ONE_GAZE, TOBII_CODES, Layout, squeeze
from gazegraph.recordings.formats.raw import Axes, Facts

MEDIA_ONLY = (
    "has gaze only in the coordinates of its media (MCS), whose place on the screen is unknown; "
    "export the gaze points in the display's coordinates too"
)
_SIZES = [
    [squeeze(f"Recording resolution {side}{unit}") for side in ("width", "height")]
    for unit in ("", "px")
]
_VALIDATION = squeeze("Average validation accuracy (degrees)")


def first_positive(part: Table, keys: list[str]) -> list[float] | None:
    """Return the first row's numbers in some columns, of the rows that have them all."""
    if not all(key in part for key in keys):
        return None
    numbers = np.column_stack([part.reading(key).values for key in keys])
    return next(iter(numbers[(numbers > 0).all(axis=1)][:1].tolist()), None)


def _facts(part: Table) -> Facts:
    sizes = (first_positive(part, keys) for keys in _SIZES)
    accuracy = first_positive(part, [_VALIDATION])
    return Facts(next(filter(None, sizes), None), validation_deg=accuracy[0] if accuracy else None)


_PRO_LAB = Layout(
    "tobii-pro-lab",
    "Gaze point {eye} {axis}",
    Axes("px"),
    ("Recording timestamp", "Eyetracker timestamp", "Computer timestamp"),
    validity=("Validity {eye}",),
    validity_rule=TOBII_CODES,
    pupil=dict.fromkeys(("Pupil diameter {eye}", "Pupil diameter {eye} [mm]"), "mm"),
    distance_mm=("Eye position {eye} Z (DACSmm)",),
    origin_mm=("Eye position {eye} {axis} (DACSmm)",),
    sample_rows={"Sensor": "(?i)eye ?tracker"},
    has_event_rows=True,
    message=("Event", "Event value"),
    participant=("Participant name",),
    recording=("Recording name",),
    stimulus=("Presented Stimulus name", "Presented Media name"),
    facts=_facts,
    fact_columns=(*_SIZES[0], *_SIZES[1], _VALIDATION),
)
_UNITS = {"(DACSpx)": "px", "": "px", "(px)": "px", "(DACSnorm)": "screen", "(DACSmm)": "mm"}
_EYES = _PRO_LAB.eyes, ONE_GAZE
LAYOUTS = (
    *(
        replace(_PRO_LAB, gaze=_PRO_LAB.gaze + ending, axes=Axes(unit), eyes=eyes)
        for eyes in _EYES
        for ending, unit in _UNITS.items()
    ),
    *(
        replace(_PRO_LAB, gaze=_PRO_LAB.gaze + ending, eyes=eyes, refusal=MEDIA_ONLY)
        for eyes in _EYES
        for ending in ("(MCSnorm)", "(MCSpx)")
    ),
)
