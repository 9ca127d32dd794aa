"""Opens a focus controller by its name."""

from pathlib import Path

from gazegraph.devices.lens_grbl import Grbl
from gazegraph.devices.lens_scf4 import Scf4
from gazegraph.devices.lens_serial import SerialLens
from gazegraph.errors import DeviceError
from gazegraph.rig.cameras import Motor


def open_lens(controller: str, port: str, motor: Motor) -> SerialLens:
    """Return the lens on `port`, not yet homed."""
    device = Path(port).expanduser().resolve()
    if motor.simulated and device.exists() and device.parent != Path("/dev/pts"):
        raise DeviceError(
            "the rig file describes a simulated motor, whose travel could damage a real lens; "
            "give a rig file with this lens's travel"
        )
    return (Grbl if controller == "grbl" else Scf4)(str(Path(port).expanduser()), motor)
