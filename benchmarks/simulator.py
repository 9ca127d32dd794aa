"""The simulator

CPU time for one frame of a 30 Hz video, with its truth and without its transport.
"""

from pathlib import Path

from harness import Figure, cpu_seconds

from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.stages.narrow_camera import NarrowCamera
from gazegraph.stages.wide_camera import WideCamera

FRAMES = 120
BOTH_EYES = RegionOfInterest(124, 500, 500, 1800)


def milliseconds(camera: WideCamera | NarrowCamera) -> float:
    """Return the CPU time of one frame at 30 Hz, with its truth and the checks of its picture."""
    stamps = [frame * SECOND // 30 for frame in range(FRAMES)]
    return 1000 * cpu_seconds(lambda: [camera.emit(stamp) for stamp in stamps]) / FRAMES


def measure(data: Path) -> list[Figure]:
    wide = WideCamera(WideCamera.parameters_type(source="sim"))
    people = WideCamera(WideCamera.parameters_type(source="sim_people"))
    narrow = NarrowCamera(NarrowCamera.parameters_type(source="sim"))
    infrared = NarrowCamera(NarrowCamera.parameters_type(source="sim_infrared"))
    narrow.simulator.window = BOTH_EYES
    return [
        Figure("wide frame with depth, 640x480", milliseconds(wide), "ms"),
        Figure("the same with two people", milliseconds(people), "ms"),
        Figure("narrow window with both eyes, 1800x500", milliseconds(narrow), "ms"),
        Figure("infrared frame, 640x480", milliseconds(infrared), "ms"),
    ]
