"""A narrow camera's node."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

from gazegraph.devices.camera import Capture, clip_window
from gazegraph.devices.camera_driver import CameraDriver, CameraParameters
from gazegraph.graph import topics
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.parameters import parameter
from gazegraph.messages.camera import CameraInfo, RegionOfInterest, Window
from gazegraph.messages.images import from_array
from gazegraph.rig.rig_file import CONTROLLERS, load_rig
from gazegraph.sim.cameras import SimulatedNarrow
from gazegraph.sim.scene import INFRARED_CAMERA, Scene


@dataclass(frozen=True)
class Parameters(CameraParameters):
    """The parameters of `NarrowCamera`."""

    source: str = parameter(
        "0",
        "A device's number or path, a video, a folder of images, one image, sim or sim_infrared.",
    )
    camera: str = parameter("narrow", "Its name in the rig file, and the prefix of its topics.")
    lens_port: str = parameter(
        "", "With source sim, where to create the simulated lens's port; empty keeps it in focus."
    )
    lens_protocol: str = parameter(
        "scf4", "What the simulated lens speaks.", choices=tuple(CONTROLLERS)
    )


class NarrowCamera(CameraDriver[Parameters]):
    """Publishes the close view of the eyes: the window last asked for, or else all of it."""

    parameters_type = Parameters
    publishes_frames = True
    simulator: SimulatedNarrow | None

    def __init__(self, parameters: Parameters) -> None:
        rig = load_rig(parameters.rig_file)
        self._camera = rig.camera(parameters.camera)
        infrared = parameters.source == "sim_infrared"
        camera = INFRARED_CAMERA if infrared else self._camera
        super().__init__(parameters, parameters.camera, camera.frame_id)
        names = narrow_topics(parameters.camera)
        self._image, self._info_outlet = self.advertise(names.image), self.advertise(names.info)
        self.subscribe(names.window, self._set_window)
        self._window = RegionOfInterest()
        self._lens = ExitStack()
        if infrared or parameters.source == "sim":
            person = parameters.seed, (parameters.sway, parameters.sway_depth)
            scene = Scene.infrared(*person) if infrared else Scene.corneal(rig, *person)
            self.simulator = SimulatedNarrow(scene, camera, parameters, self.stopping)
            self._truth = self.advertise(topics.TRUTH)
            self.subscribe(topics.MARKERS, scene.notice)

    def start(self) -> None:
        given = self.parameters
        if self.simulator and given.source == "sim" and given.lens_port:
            from gazegraph.sim.lens import SimulatedLens  # needs pseudo-terminals: not on Windows

            lens = SimulatedLens(given.lens_port, given.lens_protocol, self._camera)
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
