"""The choice between the two packages that reach a Tobii. Both are optional, and imported late."""

from importlib import import_module
from importlib.util import find_spec

from gazegraph.devices.tobii import Tracker, vendor_errors
from gazegraph.devices.tobii_research_sdk import ResearchTracker
from gazegraph.devices.tobii_titta import TittaTracker
from gazegraph.errors import DeviceError
from gazegraph.geometry.screen import ScreenGeometry

ATTRIBUTION = "Eye Tracking by Tobii"


@vendor_errors()
def real_tracker(source: str, rate: float, hint: ScreenGeometry | None, legacy: bool) -> Tracker:
    """Return the tracker with that address or serial number; `legacy` asks for SDK 1."""
    legacy = legacy or source.upper().startswith("TX300")
    titta = "TittaPy_v1" if legacy else "TittaPy_v2"
    if find_spec("tobii_research") and not (legacy and find_spec(titta)):
        sdk = import_module("tobii_research")
        if legacy and not sdk.__version__.startswith("1."):
            raise DeviceError("older models need SDK 1: pip install tobii-research==1.11.0")
        return ResearchTracker(sdk, source, rate, hint)
    if find_spec(titta):
        return TittaTracker(import_module(titta), source, rate, hint)
    raise DeviceError(
        "Tobii's SDK is not installed: pip install TittaPy, or on Python 3.10 tobii-research"
    )
