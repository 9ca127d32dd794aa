"""What can be set in the simulator: the YAML file that a source such as ``sim:FILE`` names."""

from dataclasses import dataclass
from pathlib import Path

from gazegraph.errors import DeviceError, InputError, naming
from gazegraph.files.storage import MAX_YAML_BYTES, parse_yaml, read_text
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.rig.rig_file import CONTROLLERS
from gazegraph.sim.tobii_viewer import Conditions

FAULTS = "none", "absent", "unplugged", "silent", "babbling"
MAX_PEOPLE = 3
SCENES = "sim", "sim_people", "sim_infrared"
USUAL_LAMPS_DEG = 44.0, 24.0, -12.0, 52.0, -48.0, -10.0


@dataclass(frozen=True)
class Simulation(Parameters):
    """`fault` and `lamps_deg` take effect while a graph runs, and the rest when a node starts."""

    seed: int = parameter(0, "Picks the person, and a tracker's distortion", minimum=0)
    fault: str = parameter("none", "What is wrong with each device of this file", choices=FAULTS)
    sway: float = parameter(
        0.005, "Metres that the head moves to each side", minimum=0, maximum=0.2
    )
    sway_depth: float = parameter(0.016, "The same, forwards and back", minimum=0, maximum=0.2)
    lamps_deg: tuple[float, ...] = parameter(
        USUAL_LAMPS_DEG, "Each lamp's angle to the person's left, and up", minimum=-90, maximum=90
    )
    pan_deg: float = parameter(0.0, "How far the cameras pan each way", minimum=0, maximum=60)
    people: int = parameter(2, "How many sim_people shows", minimum=1, maximum=MAX_PEOPLE)
    distance: float = parameter(0.6, "Metres to the first of them", minimum=0.3, maximum=2.5)
    lens_port: str = parameter("", "Where to create the lens's port; empty keeps it in focus")
    lens_controller: str = parameter("scf4", "What the lens speaks", choices=tuple(CONTROLLERS))
    distortion_deg: float = parameter(
        Conditions.distortion_deg, "A tracker's mean error over the screen", minimum=0, maximum=10
    )
    head_move_seconds: float = parameter(
        Conditions.head_move_seconds, "Time between moves of the head at a tracker", minimum=1
    )
    anchor_share: float = parameter(
        Conditions.anchor_share, "Fixations at a tracker that give an anchor", minimum=0, maximum=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.lamps_deg) % 2:
            raise InputError("lamps_deg must be pairs of numbers: to the left, and up")


class SimulatedSource:
    """A source that names a scene, and perhaps after a colon a file of settings."""

    def __init__(self, source: str) -> None:
        self.scene, _, file = source.strip().partition(":")
        self._path = Path(file).expanduser() if file else None
        self._version: object = None
        self._settings = Simulation()

    @classmethod
    def of(cls, source: str) -> "SimulatedSource | None":
        """Return None if `source` is a real device or a file."""
        return cls(source) if source.strip().partition(":")[0] in SCENES else None

    def settings(self) -> Simulation:
        """Return what the file says now."""
        if self._path and (version := _version(self._path)) != self._version:
            text = read_text(self._path, MAX_YAML_BYTES)
            values = parse_yaml(text, self._path) if text.strip() else {}
            with naming(self._path):
                self._version, self._settings = version, Simulation.from_mapping(values)
        return self._settings

    def plugged_in(self) -> Simulation:
        """Return `settings`, or raise `DeviceError` if they say that the device is not there."""
        settings = self.settings()
        if settings.fault in ("absent", "unplugged"):
            raise DeviceError(f"it is {settings.fault}; check its cable")
        return settings


def _version(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
