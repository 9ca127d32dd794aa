"""PyGaze's own logs, of a Tobii or an EyeTribe. With other trackers it leaves their files."""

from dataclasses import replace

from gazegraph.files.tables import Table
from gazegraph.recordings.formats.layout import FLAGS, INITIALS, Layout, stated_numbers
from gazegraph.recordings.formats.raw import Axes, Facts
from gazegraph.recordings.formats.tobii_studio import STUDIO


def _facts(part: Table) -> Facts:
    """Take only the resolution: the size and distance in its report are often mere defaults."""
    return Facts(stated_numbers(part.header.above, "display resolution", 2))


TOBII = replace(
    STUDIO,
    format="pygaze",
    telltales=("PupilValidityLeft", "PupilValidityRight"),
    validity_rule=FLAGS,
    pupil={"PupilSize{eye}": "mm"},
    facts=_facts,
)
_EYE_TRIBE = Layout(
    "pygaze",
    "{eye}raw{axis}",
    Axes("px"),
    ("time",),
    INITIALS,
    telltales=("psize",),
    pupil={"{eye}psize": "px"},
    message_cells=(2, 3),
)
LAYOUTS = TOBII, _EYE_TRIBE
