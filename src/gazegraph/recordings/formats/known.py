"""Every layout of a gaze table that can be read."""

from gazegraph.recordings.formats import (
    eprime,
    gazepoint,
    iohub,
    plain,
    psychopy_tobii,
    pupil_core,
    pygaze,
    smi,
    tobii_pro_lab,
    tobii_sdk,
    tobii_studio,
)

SUPPORTED = (
    "It reads Tobii Pro Lab, Studio and SDK tables, EyeLink ASC, E-Prime gazedata, SMI text, "
    "Gazepoint, PyGaze, PsychoPy, Pupil Core, BIDS, bags, and plain tables with t_s, x_px and "
    "y_px, as text or Excel workbooks. For any other table, name its columns: "
    "--column time=NAME --column x=NAME --column y=NAME"
)
_MODULES = (
    *(psychopy_tobii, pygaze, tobii_studio, tobii_pro_lab, tobii_sdk),
    *(eprime, smi, gazepoint, iohub, pupil_core),
)
LAYOUTS = (*plain.NAMED, *(each for module in _MODULES for each in module.LAYOUTS), *plain.UNNAMED)
"""In order of preference."""
_GAZE_KEYS = {keys for each in LAYOUTS for keys in each.gaze_keys}
_ANY_GAZE_KEY = frozenset().union(*_GAZE_KEYS)


def has_gaze(keys: set[str]) -> bool:
    """Tell whether a line names the gaze columns of any layout."""
    return not keys.isdisjoint(_ANY_GAZE_KEY) and any(gaze <= keys for gaze in _GAZE_KEYS)
