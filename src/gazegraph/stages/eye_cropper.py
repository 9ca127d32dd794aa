"""The node that crops the subject's eyes from the narrow images."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gazegraph.geometry.motion import Motion
from gazegraph.graph import topics
from gazegraph.graph.camera_input import reporting, subscribe_camera
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.stage import Stage
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest, Window
from gazegraph.messages.face import EyeImage
from gazegraph.messages.people import People
from gazegraph.messages.services import Empty, Outcome
from gazegraph.rig.eye_view import EyeView
from gazegraph.rig.hand_over import HandOver
from gazegraph.rig.jpeg_budget import JpegBudget
from gazegraph.rig.rig_file import load_rig

_FRESH = SECOND // 4
_WHOLE_FRAMES = 3 * SECOND
_STALE = "no wide frame is as recent as the narrow ones; both cameras must run, on one clock"


@dataclass(frozen=True)
class CropParameters(Parameters):
    rig_file: str = parameter("", "The cameras and their poses; empty for the simulator's rig.")
    gigabytes_per_hour: float = parameter(
        3.9, "What the JPEG crops may take; their quality follows.", minimum=0.5, maximum=100
    )


class EyeCropper(Stage[CropParameters]):
    """Crops the subject's eyes from the narrow image, and asks for a window round them."""

    parameters_type = CropParameters

    def __init__(self, parameters: CropParameters) -> None:
        super().__init__(parameters)
        rig = load_rig(parameters.rig_file)
        self._views = {camera.name: EyeView(camera) for camera in rig.narrow}
        self._hand_over = HandOver(list(self._views))
        self._jpeg = JpegBudget(parameters.gigabytes_per_hour)
        self._people = People(Header(0, rig.wide.frame_id), Status.NO_FACE, CameraInfo(Header()))
        self._motion, self._wants_whole = Motion(), False
        self._whole_since: int | None = None

        self._eye_images = self.advertise(topics.EYE_IMAGE)
        self._windows = {name: self.advertise(narrow_topics(name).window) for name in self._views}
        self.subscribe(topics.PEOPLE, self._on_people, required=True)
        for name in self._views:
            subscribe_camera(self, *narrow_topics(name)[:2], partial(self._on_narrow, name))
        self.serve("whole_frames", services.TRIGGER, self._ask_whole_frames)

    def _ask_whole_frames(self, _: Empty) -> Outcome:
        """Ask the narrow cameras for whole frames for three seconds, as ``rig poses`` needs."""
        self._wants_whole = True
        return Outcome(message="asking for whole frames")

    def _on_people(self, people: People) -> None:
        if people.subject != self._people.subject:
            self._motion = Motion()
            for view in self._views.values():
                view.forget()
        self._people = people
        if subject := people.the_subject():
            eyes = np.array([eye.centre for eye in subject.eyes])
            self._motion.update(people.header.stamp / SECOND, eyes)

    def _on_narrow(self, name: str, image: Image, info: CameraInfo | None) -> None:
        stamp, view, people = image.header.stamp, self._views[name], self._people
        stale, subject, where = (
            abs(stamp - people.header.stamp) > _FRESH,
            people.the_subject(),
            None,
        )
        self.health.update("clock", _STALE if stale and people.header.stamp else "")
        if info and subject and not stale:
            where = view.expect(self._motion.at(stamp / SECOND), subject.limbus_radius, info)
        if self._hand_over.answers(name, stamp, where.merit if where else 0):
            status = Status.LOST if stale or where else people.status
            answer = EyeImage(Header(stamp, people.header.frame_id), status, person=people.subject)
            if info is None:
                answer.status = Status.UNCALIBRATED
            elif subject and where:
                with reporting(self.health, f"{name} pixels", narrow_topics(name).image):
                    sigma = subject.depth_sigma / subject.head.position[2]
                    answer.status, cuts = view.crop(image, info, where, sigma)
                    answer.crops = self._jpeg.crops(image.header, cuts)
            self._eye_images.publish(answer)
            self.health.values |= {"camera in use": name, "JPEG quality": round(self._jpeg.quality)}
        if info:
            window = view.window(where, info)
            if self._wants_whole:
                self._whole_since, self._wants_whole = stamp, False
            if self._whole_since is not None and abs(stamp - self._whole_since) < _WHOLE_FRAMES:
                window = RegionOfInterest(0, 0, info.height, info.width)
            self._windows[name].publish(Window(image.header, window))
