"""A narrow camera's node."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gazegraph.devices.camera import Capture, clip_window
from gazegraph.devices.camera_driver import CameraDriver, CameraParameters
from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.parameters import parameter
from gazegraph.messages.camera import CameraInfo, RegionOfInterest, Window
from gazegraph.messages.images import from_array
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.settings import SimulatedSource

if TYPE_CHECKING:
    from gazegraph.sim.cameras import SimulatedNarrow


@dataclass(frozen=True)
class Parameters(CameraParameters):
    """The parameters of `NarrowCamera`."""

    camera: str = parameter("narrow", "Its name in the rig file, and the prefix of its topics.")


class NarrowCamera(CameraDriver[Parameters]):
    """Publishes the close view of the eyes: the window last asked for, or else all of it."""

    parameters_type = Parameters
    publishes_frames = True
    simulator: "SimulatedNarrow | None"

    def __init__(self, parameters: Parameters) -> None:
        rig = load_rig(parameters.rig_file)
        self._camera = rig.camera(parameters.camera)
        super().__init__(parameters, parameters.camera, self._camera.frame_id)
        names = narrow_topics(parameters.camera)
        self._image, self._info_outlet = self.advertise(names.image), self.advertise(names.info)
        self.subscribe(names.window, self._set_window)
        self._window = RegionOfInterest()
        self._lens = ExitStack()
        if SimulatedSource.of(parameters.source):
            from gazegraph.sim.cameras import SimulatedNarrow

            self.simulator = SimulatedNarrow(rig, self._camera, parameters, self.stopping)
            self.frame_id = self.simulator.camera.frame_id
            self._truth = self.advertise(topics.TRUTH)
            self.subscribe(topics.MARKERS, self.simulator.scene.notice)

    def start(self) -> None:
        if self.simulator and (given := self.simulator.settings).lens_port:
            from gazegraph.sim.lens import SimulatedLens  # needs pseudo-terminals: not on Windows

            lens = SimulatedLens(given.lens_port, given.lens_controller, self._camera)
            self._lens.enter_context(lens)
            blur_disc = self._camera.lens.blur_disc_px
            self.simulator.blur_disc = lambda depth: blur_disc(depth, lens.focus_distance)

    def stop(self) -> None:
        self._lens.close()

    def publish(self, capture: Capture, info: CameraInfo) -> None:
        if not self.simulator and (roi := clip_window(self._window, info.width, info.height)).width:
            capture.pixels = capture.pixels[roi.y_offset :, roi.x_offset :][
                : roi.height, : roi.width
            ]
            info = replace(info, roi=roi)
        self._info_outlet.publish(info)
        self._image.publish(from_array(info.header, capture.pixels))
        if capture.truth:
            self._truth.publish(capture.truth)

    def _set_window(self, window: Window) -> None:
        self._window = window.roi
        if self.simulator:
            self.simulator.window = window.roi
