"""The simulated scene as a source of frames, with the faults that real cameras have."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from math import hypot
from threading import Event, Lock

import cv2
import numpy as np

from gazegraph.devices.camera import Capture, clip_window
from gazegraph.devices.camera_driver import CameraParameters
from gazegraph.errors import DeviceError, InputError
from gazegraph.messages.camera import RegionOfInterest
from gazegraph.rig.cameras import Camera, Rig
from gazegraph.sim.person import chance
from gazegraph.sim.render import SHARP
from gazegraph.sim.room import lamps_at
from gazegraph.sim.scene import INFRARED_CAMERA, Scene
from gazegraph.sim.settings import SimulatedSource
from gazegraph.sim.space import Viewpoint
from gazegraph.sim.wide_view import WideView

_USUAL_EXPOSURE = 0.005
_OVERVIEW_WIDTH = 640
_RENDERING = Lock()
"""Two cameras that drew at once would hand the interpreter to and fro at every call."""


class SimulatedCamera(ABC):
    """Renders the frame of any stamp. While it is silent, `read` hangs until `stopping` is set."""

    def __init__(
        self, rig: Rig, camera: Camera, parameters: CameraParameters, stopping: Event
    ) -> None:
        self._source, self._stopping = SimulatedSource(parameters.source), stopping
        self.settings = self._source.settings()
        self.scene = Scene.named(self._source.scene, rig, self.settings)
        self.camera, self.info, self.rate = camera, camera.camera_info(), parameters.rate
        exposure = parameters.exposure or _USUAL_EXPOSURE
        light = exposure / _USUAL_EXPOSURE * 10 ** (np.clip(parameters.gain, 0, 100) / 20)
        self._brightness = float(light) ** (1 / 2.2)

    @abstractmethod
    def _render(self, scene: Scene, stamp: int) -> Capture: ...

    def read(self, stamp: int) -> Capture:
        settings = self._source.plugged_in()
        if settings.fault == "silent":
            while self._source.settings().fault == "silent" and not self._stopping.wait(0.05):
                pass
            raise DeviceError("it fell silent; check its cable")
        if settings.lamps_deg != self.settings.lamps_deg:
            self.settings, self.scene.room.lamps = settings, lamps_at(settings.lamps_deg)
        with _RENDERING:
            capture = self._render(self.scene.at(stamp), stamp)
        if settings.fault == "babbling":
            capture.pixels = chance(stamp).integers(0, 256, capture.pixels.shape, np.uint8)
        elif self._brightness != 1:
            capture.pixels = cv2.convertScaleAbs(capture.pixels, alpha=self._brightness)
        return capture

    def close(self) -> None:  # noqa: B027
        """Nothing is held open."""


class SimulatedWide(SimulatedCamera):
    """Colour, and aligned depth while `wants_depth`. Alone in its rig, it gives the truth too."""

    def __init__(self, rig: Rig, parameters: CameraParameters, stopping: Event) -> None:
        camera = rig.wide
        if parameters.width:
            zoom = parameters.width / camera.width
            size = parameters.width, parameters.height or round(zoom * camera.height)
            camera = Camera(camera.frame_id, *size, zoom * camera.focal_length_px)
        super().__init__(rig, camera, parameters, stopping)
        if self._source.scene == "sim_infrared":
            raise InputError("sim_infrared has no wide camera; use sim or sim_people")
        self.has_truth = self._source.scene == "sim_people"
        self.wants_depth: Callable[[], bool] = lambda: True
        self._picture = WideView(self.scene.people, self.scene.viewpoint(camera))

    def _render(self, scene: Scene, stamp: int) -> Capture:
        view, moments = scene.viewpoint(self.camera), [one.at(stamp) for one in scene.people]
        pictures = self._picture.render(view, moments, stamp, scene.room.lamps, self.wants_depth())
        truth = scene.truth(moments[0], stamp, view) if self.has_truth else None
        return Capture(stamp, *pictures, self.info, truth)


class SimulatedNarrow(SimulatedCamera):
    """Sends `window`, or the whole view binned to a small image while there is none.

    `blur_disc` gives the diameter in pixels to which the lens now spreads a point at a depth.
    """

    def __init__(
        self, rig: Rig, camera: Camera, parameters: CameraParameters, stopping: Event
    ) -> None:
        infrared = SimulatedSource(parameters.source).scene == "sim_infrared"
        super().__init__(rig, INFRARED_CAMERA if infrared else camera, parameters, stopping)
        self.window = RegionOfInterest()
        self.blur_disc: Callable[[float], float] = lambda depth: 0.0
        self._close_up = self.scene.close_up()
        # Infrared gaze rests on hundredths of a pixel, and its one small eye is cheap to draw.
        self._draw = self._close_up.render if infrared else self._close_up.film

    def _render(self, scene: Scene, stamp: int) -> Capture:
        view, moment = scene.viewpoint(self.camera), scene.person.at(stamp)
        width, height = view.size
        roi = clip_window(self.window, width, height)
        binning = 1 if roi.width else -(-width // _OVERVIEW_WIDTH)
        info = replace(self.info, roi=roi, binning_x=binning, binning_y=binning)
        size = (roi.width or width) // binning, (roi.height or height) // binning
        depth = view.depth(np.concatenate([eye.limbus(4) for eye in moment.eyes]).mean(0))
        blur = hypot(SHARP, self.blur_disc(depth) / 4 / binning)  # a disc's standard deviation
        pixels = self._draw(Viewpoint(view.frame, info.image_matrix(), size), moment, stamp, blur)
        return Capture(stamp, pixels, None, info, scene.truth(moment, stamp, view))
