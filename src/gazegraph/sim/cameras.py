"""The simulated scene as a source of frames, with the faults that real cameras have."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from math import hypot
from threading import Event

import cv2
import numpy as np

from gazegraph.devices.camera import Capture, clip_window
from gazegraph.devices.camera_driver import CameraParameters
from gazegraph.errors import DeviceError
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.rig.cameras import Camera
from gazegraph.sim.faults import read_fault
from gazegraph.sim.person import Moment, chance
from gazegraph.sim.render import SHARP, WideView
from gazegraph.sim.scene import Scene
from gazegraph.sim.space import Viewpoint

_USUAL_EXPOSURE = 0.005
_OVERVIEW_WIDTH = 640


class SimulatedCamera(ABC):
    """Renders the frame of any stamp. While it is silent, `read` hangs until `stopping` is set."""

    def __init__(
        self, scene: Scene, camera: Camera, parameters: CameraParameters, stopping: Event
    ) -> None:
        self.scene, self.rate = scene, parameters.rate
        self.info, self._view = camera.camera_info(), scene.viewpoint(camera)
        self._fault_file, self._stopping = parameters.fault_file, stopping
        exposure = parameters.exposure or _USUAL_EXPOSURE
        light = exposure / _USUAL_EXPOSURE * 10 ** (np.clip(parameters.gain, 0, 100) / 20)
        self._brightness = float(light) ** (1 / 2.2)

    @abstractmethod
    def _render(self, moment: Moment, stamp: int) -> Capture: ...

    def read(self, stamp: int) -> Capture:
        fault = read_fault(self._fault_file)
        if fault == "silent":
            while read_fault(self._fault_file) == "silent" and not self._stopping.wait(0.05):
                pass
            raise DeviceError("it fell silent; check its cable")
        if fault in ("absent", "unplugged"):
            raise DeviceError(f"it is {fault}; check its cable")
        capture = self._render(self.scene.person.at(stamp), stamp)
        if fault == "babbling":
            capture.pixels = chance(stamp).integers(0, 256, capture.pixels.shape, np.uint8)
        elif self._brightness != 1:
            capture.pixels = cv2.convertScaleAbs(capture.pixels, alpha=self._brightness)
        return capture

    def close(self) -> None:  # noqa: B027
        """Nothing is held open."""


class SimulatedWide(SimulatedCamera):
    """Colour and aligned depth."""

    def __init__(
        self, scene: Scene, camera: Camera, parameters: CameraParameters, stopping: Event
    ) -> None:
        super().__init__(scene, camera, parameters, stopping)
        self._picture = WideView(scene.person.anatomy, self._view)

    def _render(self, moment: Moment, stamp: int) -> Capture:
        return Capture(stamp, *self._picture.render(moment, stamp), self.info)


class SimulatedNarrow(SimulatedCamera):
    """Sends `window`, or the whole view binned to a small image while there is none.

    `blur_disc` gives the diameter in pixels to which the lens now spreads a point at a depth.
    """

    def __init__(
        self, scene: Scene, camera: Camera, parameters: CameraParameters, stopping: Event
    ) -> None:
        super().__init__(scene, camera, parameters, stopping)
        self.window = RegionOfInterest()
        self.blur_disc: Callable[[float], float] = lambda depth: 0.0
        self._close_up = scene.close_up()

    def _render(self, moment: Moment, stamp: int) -> Capture:
        width, height = self._view.size
        roi = clip_window(self.window, width, height)
        binning = 1 if roi.width else -(-width // _OVERVIEW_WIDTH)
        info = replace(self.info, roi=roi, binning_x=binning, binning_y=binning)
        size = (roi.width or width) // binning, (roi.height or height) // binning
        depth = self._view.depth(np.mean([eye.limbus(4) for eye in moment.eyes], axis=(0, 1)))
        blur = hypot(SHARP, self.blur_disc(depth) / 4 / binning)  # a disc's standard deviation
        sent = Viewpoint(self._view.frame, info.image_matrix(), size)
        pixels = self._close_up.render(sent, moment, stamp, blur)
        return Capture(stamp, pixels, None, info, self.scene.truth(moment, stamp, self._view))
