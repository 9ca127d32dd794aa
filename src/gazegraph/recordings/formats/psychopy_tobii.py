"""The logs of PsychoPy's Tobii controllers: the one for infants, and the one that it came from.

They have Tobii Studio's names, but count from the centre and upwards, in the window's units.
"""

from dataclasses import replace

from gazegraph.files.tables import Table
from gazegraph.recordings.formats import pygaze
from gazegraph.recordings.formats.layout import stated_numbers, stated_text
from gazegraph.recordings.formats.raw import Axes, Facts
from gazegraph.recordings.formats.tobii_studio import STUDIO

WINDOW_AXES = Axes(None, "centre", "up", flat_degrees=True)
_UNITS = {"pix": "px", "norm": "norm", "height": "height", "cm": "cm", "deg": "deg"}


def _facts(part: Table) -> Facts:
    above = part.header.above
    unit = _UNITS.get(stated_text(above, "PsychoPy units"))
    return Facts(stated_numbers(above, "Recording resolution", 2), unit=unit)


_INFANT, _ORIGINAL = (
    replace(base, format="psychopy-tobii", axes=WINDOW_AXES, message_cells=(0, 1), facts=_facts)
    for base in (pygaze.TOBII, STUDIO)
)
LAYOUTS = (
    replace(_INFANT, telltale_line="Session Start"),
    replace(_INFANT, telltales=("PupilSize",)),
    replace(_ORIGINAL, telltale_line="Session Start"),
)
