"""The node that finds the subject's eyes and crops them from the narrow images."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gazegraph.errors import InputError
from gazegraph.faces.appearance import Gallery
from gazegraph.faces.detector import load_detector
from gazegraph.faces.head import AGES
from gazegraph.files.storage import Document, check_format, refusing_damage, stamp_format
from gazegraph.geometry.projection import check_calibration
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.camera_input import CameraInput, Handler
from gazegraph.graph.depth_input import Depth, DepthInput
from gazegraph.graph.health import Level
from gazegraph.graph.narrow_topics import narrow_topics
from gazegraph.graph.parameters import Parameters, parameter
from gazegraph.graph.topics import Topic
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import CameraInfo, Image, RegionOfInterest, Window
from gazegraph.messages.face import EyeCrop, EyeImage, Face
from gazegraph.messages.services import Empty, Outcome, SubjectRequest
from gazegraph.rig.eye_view import EyeView, Sighting
from gazegraph.rig.hand_over import HandOver
from gazegraph.rig.jpeg_budget import JpegBudget
from gazegraph.rig.rig_file import load_rig
from gazegraph.stages._face_locator import FaceLocator

SUBJECT_VERSION = 1
_FRESH = SECOND // 4
_STRANGER_PATIENCE = _WHOLE_FRAMES = 3 * SECOND
_STALE = "no wide frame is as recent as the narrow ones; both cameras must run, on one clock"


@dataclass(frozen=True)
class EyeCropperParameters(Parameters):
    rig_file: str = parameter("", "The cameras and their poses; empty for the simulator's rig.")
    single_camera: bool = parameter(
        False, "Find the face in the narrow image itself, with no wide camera and no depth."
    )
    use_depth: bool = parameter(
        True, "Expect a depth image aligned to the colour image; if not, use the eye spacing."
    )
    age: str = parameter(
        "adult",
        "Sets the expected eye spacing and limbus size: infant (under 1 year), toddler (1 to 3), "
        "child (4 to 11) or adult.",
        choices=tuple(AGES),
    )
    region: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0, 0.0),
        "Left, top, right and bottom (0 to 1) of the part of the wide image whose first face "
        "becomes the subject; all zero for what the narrow cameras see.",
        minimum=0,
        maximum=1,
    )
    face_model: str = parameter(
        "", "A YuNet ONNX file, or 'haar'; empty for the downloaded YuNet, or Haar without it."
    )
    gigabytes_per_hour: float = parameter(
        3.9, "What the JPEG crops may take; their quality follows.", minimum=0.5, maximum=100
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        r = self.region
        if any(r) and not (len(r) == 4 and r[0] < r[2] and r[1] < r[3]):
            raise InputError(f"parameter region must be left, top, right, bottom: {list(r)}")


class EyeCropper(CalibratedStage[EyeCropperParameters]):
    """Finds the subject's face in the wide image and crops their eyes from the narrow one."""

    parameters_type = EyeCropperParameters
    kept = topics.SUBJECT

    def __init__(self, parameters: EyeCropperParameters) -> None:
        super().__init__(parameters)
        rig, age = load_rig(parameters.rig_file), AGES[parameters.age]
        cameras = rig.narrow
        if single := parameters.single_camera:
            cameras = (replace(cameras[0], position=(0.0, 0.0, 0.0), rotation=(0.0, 0.0, 0.0)),)
        detector = load_detector(parameters.face_model)
        self.health.values["face detector"] = detector.name
        region = parameters.region if any(parameters.region) else ()
        self._locator = FaceLocator(detector, age, region, () if single else cameras)
        self._views = {camera.name: EyeView(camera, age.limbus_radius) for camera in cameras}
        self._hand_over = HandOver(list(self._views))
        self._jpeg = JpegBudget(parameters.gigabytes_per_hour * 1e9 / 3600)
        self._face = Face(Header(0, (cameras[0] if single else rig.wide).frame_id), Status.NO_FACE)
        self._unheeded_since = self._views_announced = self._whole_asked = 0

        self._faces = self.advertise(topics.FACE)
        self._eye_images = self.advertise(topics.EYE_IMAGE)
        self._windows = {name: self.advertise(narrow_topics(name).window) for name in self._views}
        for name in self._views:
            self._camera(*narrow_topics(name)[:2], partial(self._on_narrow, name))
        if not single:
            wide = DepthInput(self._on_wide)
            self._camera(topics.WIDE_COLOR, topics.WIDE_COLOR_INFO, wide.on_colour)
            if parameters.use_depth:
                self._camera(topics.WIDE_DEPTH, topics.WIDE_DEPTH_INFO, wide.on_depth)
        self.serve("select_subject", services.SELECT_SUBJECT, self._select_subject)
        self.serve("whole_frames", services.TRIGGER, self._ask_whole_frames)

    def calibration(self) -> Document | None:
        views = self._locator.tracker.subject.encoded()
        return stamp_format("subject", SUBJECT_VERSION, {"views": views}) if views else None

    def adopt(self, document: Document | None, source: object) -> None:
        views = ()
        with refusing_damage(source):
            if document:
                check_format(document, "subject", SUBJECT_VERSION, source)
                views = tuple(document["views"])
            self._locator.become(Gallery(views))
        self._start_afresh()

    def _select_subject(self, request: SubjectRequest) -> Outcome:
        """Follow the person whose face is at a point of the wide image."""
        self._locator.select(request.x, request.y)
        self._start_afresh()
        self.announce("select")
        return Outcome(message="following that face")

    def _ask_whole_frames(self, _: Empty) -> Outcome:
        """Ask the narrow cameras for whole frames for three seconds, as ``rig poses`` needs."""
        self._whole_asked = self.last_stamp
        return Outcome(message="asking for whole frames")

    def _start_afresh(self) -> None:
        self._face = Face(self._face.header, Status.NO_FACE)
        self._views_announced = len(self._locator.tracker.subject.first)
        for view in self._views.values():
            view.forget()

    def _camera(self, images: Topic[Image], infos: Topic[CameraInfo], handle: Handler) -> None:
        def checked(image: Image, info: CameraInfo | None) -> None:
            self.health.values[f"{images.name} missed"] = camera.dropped
            usable = None
            if info:
                with self._reporting(f"{infos.name} unusable", infos):
                    check_calibration(image, info)
                    usable = info
            handle(image, usable)

        camera = CameraInput(checked)
        self.subscribe(images, camera.on_image, required=True)
        self.subscribe(infos, camera.on_info, required=True)

    @contextmanager
    def _reporting(self, key: str, topic: Topic[Any]) -> Iterator[None]:
        """A bad frame goes to diagnostics, and is still answered."""
        try:
            yield
        except InputError as error:
            self.health.report(key, f"{topic.name}: {error}")
        else:
            self.health.clear(key)

    def _on_wide(self, image: Image, info: CameraInfo | None, depth: Depth | None) -> None:
        self.last_stamp = image.header.stamp
        self._face = Face(image.header, Status.LOST if info else Status.UNCALIBRATED)
        if info:
            with self._reporting("face", topics.FACE):
                self._face = self._locator.locate(image, info, depth)
        self._faces.publish(self._face)
        if len(self._locator.tracker.subject.first) != self._views_announced:
            self._views_announced = len(self._locator.tracker.subject.first)
            self.announce("seen")
        if self._face.status is Status.VALID or not self._face.others:
            self._unheeded_since = self.last_stamp
            self.health.clear("subject")
        elif abs(self.last_stamp - self._unheeded_since) > _STRANGER_PATIENCE:
            advice = "a face is in view but is not the subject; to follow it, call select_subject"
            self.health.report("subject", advice, Level.WARN)
        aligned = not depth or depth[0].header.frame_id == image.header.frame_id
        self.health.update("depth", "" if aligned else "depth is not in the colour frame; align it")

    def _on_narrow(self, name: str, image: Image, info: CameraInfo | None) -> None:
        if self.parameters.single_camera:
            self._on_wide(image, info, None)
        stamp, view, status = image.header.stamp, self._views[name], self._face.status
        stale = abs(stamp - self._face.header.stamp) > _FRESH
        self.health.update("clock", _STALE if stale and self.last_stamp else "")
        if info is None or stale:
            status = Status.LOST if info else Status.UNCALIBRATED
        sighting = None
        if info and status is Status.VALID:
            sighting = view.sight(self._locator.motion.at(stamp / SECOND), info)
        if self._hand_over.answers(name, stamp, sighting.merit if sighting else 0):
            answer = EyeImage(Header(stamp, self._face.header.frame_id), status)
            if info and sighting:
                self._crop(answer, name, image, info, sighting)
            self._eye_images.publish(answer)
            self.health.values["camera in use"] = name
        if info and not self.parameters.single_camera:
            window = view.window(sighting, info)
            if self._whole_asked and abs(stamp - self._whole_asked) < _WHOLE_FRAMES:
                window = RegionOfInterest(0, 0, info.height, info.width)
            self._windows[name].publish(Window(image.header, window))

    def _crop(
        self, answer: EyeImage, name: str, image: Image, info: CameraInfo, sighting: Sighting
    ) -> None:
        answer.status = Status.LOST
        with self._reporting(f"{name} pixels", narrow_topics(name).image):
            sigma = self._locator.head.relative_sigma
            answer.status, cuts = self._views[name].crop(image, info, sighting, sigma)
            if cuts:
                jpegs = self._jpeg.compress(image.header, [pixels for _, pixels in cuts])
                answer.crops = [EyeCrop(v, jpeg) for (v, _), jpeg in zip(cuts, jpegs, strict=True)]
                self.health.values["JPEG quality"] = round(self._jpeg.quality)
