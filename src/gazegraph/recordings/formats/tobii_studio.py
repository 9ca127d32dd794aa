"""Tobii Studio's exports, of versions 1 to 3."""

import re
from dataclasses import replace

import numpy as np

from gazegraph.files.tables import Table
from gazegraph.recordings.formats.layout import (
    ONE_GAZE,
    TOBII_CODES,
    Layout,
    stated_numbers,
    stated_text,
)
from gazegraph.recordings.formats.raw import Axes, Facts

_RESOLUTION = "recordingresolution"
_MEDIA = "mediawidth", "mediaheight", "stimuliname"


def _facts(part: Table) -> Facts:
    size = stated_numbers(part.header.above, _RESOLUTION, 2)
    if _RESOLUTION in part:
        sizes = part.text(_RESOLUTION).unique()
        found = re.search(r"(\d+) ?x ?(\d+)", " ".join(sizes))
        size = list(map(float, found.groups())) if found else size
    elif not size and all(key in part for key in _MEDIA):  # with no stimulus, it is the screen's
        blank = (part.text(_MEDIA[2]).str.to_lowercase() == "no media").to_numpy()
        media = np.column_stack([part.reading(key).values for key in _MEDIA[:2]])[blank]
        size = next(iter(media[(media > 0).all(axis=1)][:1].tolist()), None)
    return Facts(size, participant=stated_text(part.header.above, "Participant"))


STUDIO = Layout(
    "tobii-studio",
    "GazePoint{axis}{eye}",
    Axes("px"),
    ("MicroSecondTimestamp", "RecordingTimestamp", "Timestamp"),
    validity=("Validity{eye}",),
    validity_rule=TOBII_CODES,
    pupil={"Pupil{eye}": "mm"},
    distance_mm=("EyePos{eye}Z (ADCSmm)", "Distance{eye}"),
    origin_mm=("EyePos{eye}{axis} (ADCSmm)",),
    has_event_rows=True,
    message=(
        *("Event", "Descriptor", "StudioEvent", "StudioEventData"),
        *("MouseEvent", "KeyPressEvent", "ExternalEvent", "ExternalEventValue"),
    ),
    participant=("ParticipantName",),
    recording=("RecordingName",),
    stimulus=("StimuliName", "MediaName"),
    facts=_facts,
    fact_columns=(_RESOLUTION, *_MEDIA),
)
LAYOUTS = (
    STUDIO,
    replace(STUDIO, gaze="GazePoint{eye}{axis} (ADCSpx)"),
    replace(STUDIO, gaze="GazePoint{axis} (ADCSpx)", eyes=ONE_GAZE),
    replace(STUDIO, gaze="GazePoint{eye}{axis} (ADCSmm)", axes=Axes("mm", "bottom-left")),
    # Pro Lab has this name too, with spaces, but never such a time or such pupils.
    replace(STUDIO, eyes=ONE_GAZE, telltales=("Timestamp", "PupilLeft", "PupilRight")),
)
