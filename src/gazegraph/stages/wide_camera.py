"""The wide camera's node."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gazegraph.devices.camera import Capture, Source
from gazegraph.devices.camera_driver import CameraDriver, CameraParameters
from gazegraph.devices.camera_files import Bookmark
from gazegraph.errors import DeviceError, GazegraphError
from gazegraph.graph import topics
from gazegraph.graph.parameters import parameter
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.images import from_array
from gazegraph.rig.cameras import Rig
from gazegraph.rig.rig_file import load_rig
from gazegraph.sim.settings import SimulatedSource


@dataclass(frozen=True)
class Parameters(CameraParameters):
    """The parameters of `WideCamera`."""

    depth_source: str = parameter(
        "", "A device or files with 16-bit depth in mm, aligned to source frame by frame."
    )


class WideCamera(CameraDriver[Parameters]):
    """Publishes the view of the whole person in colour, and its depth if there is any."""

    parameters_type = Parameters
    publishes_frames = True

    def __init__(self, parameters: Parameters) -> None:
        rig = load_rig(parameters.rig_file)
        super().__init__(parameters, "wide", rig.wide.frame_id)
        self._color = self.advertise(topics.WIDE_COLOR)
        self._color_info = self.advertise(topics.WIDE_COLOR_INFO)
        self._depth = self.advertise(topics.WIDE_DEPTH)
        self._depth_info = self.advertise(topics.WIDE_DEPTH_INFO)
        self._depth_source: Source | None = None
        self._depth_bookmark = Bookmark()
        self._report_pan: Callable[[int], None] = lambda stamp: None
        if SimulatedSource.of(parameters.source):
            self._simulate(rig)

    def _simulate(self, rig: Rig) -> None:
        from gazegraph.sim.cameras import SimulatedWide

        self.simulator = simulator = SimulatedWide(rig, self.parameters, self.stopping)
        simulator.wants_depth = lambda: self._depth.is_watched()
        self.subscribe(topics.MARKERS, simulator.scene.notice)
        if simulator.has_truth:
            self._truth = self.advertise(topics.TRUTH)
        if simulator.scene.pan_deg:
            frames, room_pose = self.advertise(topics.TARGET_FRAMES), simulator.scene.room_pose
            self._report_pan = lambda stamp: frames.publish(room_pose(stamp))

    def connect(self) -> None:
        super().connect()
        if self.parameters.depth_source and not self.simulator:
            mode = replace(self.plain_mode(), raw=True)
            try:
                self._depth_source = self.open(
                    self.parameters.depth_source, mode, self._depth_bookmark
                )
            except GazegraphError as error:
                raise DeviceError(f"depth_source {self.parameters.depth_source}: {error}") from None

    def read(self, stamp: int) -> Capture | None:
        capture = super().read(stamp)
        if capture and self._depth_source:
            # A frame that was skipped as damaged must not put the two out of step.
            if self.bookmark.frames:
                self._depth_bookmark.frames = self.bookmark.frames - 1
            depth = self._depth_source.read(stamp)
            size = capture.pixels.shape[:2]
            if not depth or depth.pixels.dtype != np.uint16 or depth.pixels.shape != size:
                raise DeviceError(
                    f"depth_source must give a 16-bit image of {size[1]}x{size[0]} for each frame"
                )
            capture.depth = depth.pixels
        return capture

    def publish(self, capture: Capture, info: CameraInfo) -> None:
        self._report_pan(capture.stamp)
        if capture.depth is not None:
            self._depth_info.publish(info)
            self._depth.publish(from_array(info.header, capture.depth))
        self._color_info.publish(info)
        self._color.publish(from_array(info.header, capture.pixels))
        if capture.truth:
            self._truth.publish(capture.truth)
