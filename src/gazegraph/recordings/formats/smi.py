"""SMI's samples as text: from the IDF Converter, or BeGaze's raw data export."""

from dataclasses import replace

from gazegraph.files.tables import Table
from gazegraph.recordings.formats.layout import INITIALS, Layout, stated_numbers, stated_text
from gazegraph.recordings.formats.raw import Axes, Facts


def _facts(part: Table) -> Facts:
    above = part.header.above
    distance = stated_numbers(above, "Head Distance [mm]", 1)
    return Facts(
        stated_numbers(above, "Calibration Area", 2),
        stated_numbers(above, "Stimulus Dimension [mm]", 2),
        distance[0] if distance else None,
        participant=stated_text(above, "Subject"),
    )


# Its validity columns mean different things on different trackers, but lost gaze is always 0, 0.
_CONVERTED = Layout(
    "smi",
    "{eye} POR {axis} [px]",
    Axes("px"),
    ("Time",),
    INITIALS,
    pupil={
        "{eye} Mapped Diameter [mm]": "mm",
        "{eye} Pupil Diameter [mm]": "mm",
        "{eye} Dia X [px]": "px",
    },
    sample_rows={"Type": "SMP"},
    message_cells=(0, 3),
    trial=("Trial",),
    stimulus=("Stimulus",),
    facts=_facts,
)
_BEGAZE = Layout(
    "smi",
    "Point of Regard {eye} {axis} [px]",
    Axes("px"),
    ("RecordingTime",),
    pupil={"Pupil Diameter {eye} [mm]": "mm"},
    sample_rows={"Category Group": "Eye"},
    participant=("Participant",),
    trial=("Trial",),
    stimulus=("Stimulus",),
)
LAYOUTS = (
    _CONVERTED,
    replace(_CONVERTED, gaze="B POR {axis} [px]", eyes={"both": "B"}),
    _BEGAZE,
    replace(_BEGAZE, eyes={"both": "Binocular"}),
)
