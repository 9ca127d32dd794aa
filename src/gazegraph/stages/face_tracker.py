"""The node that follows everyone in view of a camera, and says who the subject is."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import hypot

from gazegraph.arrays import Pixels
from gazegraph.errors import InputError
from gazegraph.faces import choice, subject_file, tracker
from gazegraph.faces.crops import eye_crops
from gazegraph.faces.head import AGES, Depth
from gazegraph.faces.reader import METHODS
from gazegraph.files.storage import Document, dump_yaml, refusing_damage, stamp_format
from gazegraph.geometry.projection import is_assumed, sent_size
from gazegraph.graph import topics
from gazegraph.graph.calibrated import CalibratedStage
from gazegraph.graph.camera_input import reporting, subscribe_camera
from gazegraph.graph.depth_input import DepthInput
from gazegraph.graph.parameters import parameter
from gazegraph.messages import services
from gazegraph.messages.base import SECOND, Header, Status
from gazegraph.messages.camera import CameraInfo, Image
from gazegraph.messages.face import EyeImage, Face
from gazegraph.messages.images import to_pixels
from gazegraph.messages.people import NOBODY, People
from gazegraph.messages.services import Outcome, SubjectRequest
from gazegraph.rig.eye_view import off_axis
from gazegraph.rig.jpeg_budget import JpegBudget
from gazegraph.rig.rig_file import load_rig
from gazegraph.stages.eye_cropper import CropParameters

_STRANGER_PATIENCE = 3 * SECOND
_KEEP_EVERY = 5 * SECOND
_CLICK_IN_BOXES = 0.75
_PASSED_OVER = "a face is in view but is not the subject; to follow it, call select_subject"


@dataclass(frozen=True)
class FaceTrackerParameters(CropParameters):
    age: str = parameter(
        "adult",
        "The subject's: infant (under 1 year), toddler (1 to 3), child (4 to 11) or adult. Sets "
        "the expected eye spacing and limbus size, and whether a child or an adult is preferred.",
        choices=tuple(AGES),
    )
    method: str = parameter(
        "auto",
        "What reads gaze from a face: Intel's network, or the iris against landmarks; auto takes "
        "the network if its model is here.",
        choices=METHODS,
    )
    use_depth: bool = parameter(
        True, "Expect a depth image aligned to the colour image; if not, use the eye spacing."
    )
    region: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0, 0.0),
        "Left, top, right and bottom (0 to 1) of the part of the picture in which the subject is "
        "chosen; all zero for what the narrow cameras see, or else the whole picture.",
        minimum=0,
        maximum=1,
    )
    narrow_cameras: bool = parameter(
        False,
        "The rig's narrow cameras measure the eyes, so the wide camera must be calibrated. If "
        "not, an uncalibrated camera is taken to have a usual lens.",
    )
    single_camera: bool = parameter(
        False, "Read the narrow camera in place of the wide one, and crop the eyes from it."
    )
    crop_eyes: bool = parameter(False, "Publish the subject's eyes, if they are large enough.")
    face_model: str = parameter(
        "", "A YuNet ONNX file; empty for the downloaded YuNet, or BlazeFace without it."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        r = self.region
        if any(r) and not (len(r) == 4 and r[0] < r[2] and r[1] < r[3]):
            raise InputError(f"parameter region must be left, top, right, bottom: {list(r)}")


class FaceTracker(CalibratedStage[FaceTrackerParameters]):
    """Gives everyone in view a lasting id, and reads their head, eyes and apparent gaze."""

    parameters_type = FaceTrackerParameters
    kept = topics.SUBJECT

    def __init__(self, parameters: FaceTrackerParameters) -> None:
        super().__init__(parameters)
        self._keepsake, self._jpeg = (
            subject_file.Keepsake(),
            JpegBudget(parameters.gigabytes_per_hour),
        )
        self._latest: People | None = None
        self._ids_announced, self._kept_at, self._heeded_at = (NOBODY, NOBODY), 0, 0
        self._people, self._faces = self.advertise(topics.PEOPLE), self.advertise(topics.FACE)
        crops = parameters.crop_eyes or parameters.single_camera
        self._eye_images = self.advertise(topics.EYE_IMAGE) if crops else None

        frames = DepthInput(self._on_frame)
        if parameters.single_camera:
            subscribe_camera(self, topics.NARROW_IMAGE, topics.NARROW_INFO, frames.on_colour)
        else:
            colour = topics.WIDE_COLOR, topics.WIDE_COLOR_INFO
            subscribe_camera(self, *colour, frames.on_colour, not parameters.narrow_cameras)
            if parameters.use_depth:
                subscribe_camera(self, topics.WIDE_DEPTH, topics.WIDE_DEPTH_INFO, frames.on_depth)
        self.serve("select_subject", services.SELECT_SUBJECT, self._select_subject)

    @cached_property
    def _tracker(self) -> tracker.FaceTracker:
        """Loading the networks takes a second, which a stage that is only listed need not pay."""
        given, rank = self.parameters, None
        if any(given.region):
            rank = choice.in_region(given.region)
        elif given.narrow_cameras and not given.single_camera:
            rank = partial(off_axis, load_rig(given.rig_file).narrow)
        thorough = not (given.narrow_cameras or given.single_camera)  # close-ups are finer still
        return tracker.FaceTracker(given.age, given.method, given.face_model, rank, thorough)

    def stop(self) -> None:
        self._keepsake.discard()

    def calibration(self) -> Document | None:
        roster = self._tracker.roster
        known = roster.known.get(self._tracker.subject)
        return subject_file.face_document(roster.describer, known.gallery) if known else None

    def published_text(self) -> str:
        """Publish only the ids and where the face is kept, since anyone may record a topic."""
        subject, last_id = self._tracker.subject, self._tracker.roster.last_id
        ids = {"subject": subject, "last_id": last_id, "kept_in": self._keepsake.name}
        return dump_yaml(stamp_format(subject_file.KIND, subject_file.VERSION, ids))

    def adopt(self, document: Document | None, source: object) -> None:
        roster, subject = self._tracker.roster, NOBODY
        if document and "kept_in" in document:
            with refusing_damage(source):
                subject = int(document["subject"])
                roster.last_id = max(roster.last_id, int(document["last_id"]))
            document = self._keepsake.left_under(document["kept_in"])
        face = subject_file.read_face(document, source) if document else None
        self._tracker.forget()
        self._keepsake.discard()
        self._latest = None
        if face:
            roster.describer, gallery = face
            self._tracker.select(roster.enrol(subject or roster.last_id + 1, gallery).id)
            self._keep_face()

    def _select_subject(self, request: SubjectRequest) -> Outcome:
        """Follow the person whose face is at a point of the picture."""
        if self._latest is None:
            raise InputError("no picture has arrived yet; check the camera")
        width, height = sent_size(self._latest.camera_info)
        near = []
        for person in self._latest.people:
            box = person.box
            x = (request.x * width - box.x_offset) / max(box.width, 1) - 0.5
            y = (request.y * height - box.y_offset) / max(box.height, 1) - 0.5
            near += [(hypot(x, y), person.id)] if hypot(x, y) < _CLICK_IN_BOXES else []
        if not near:
            raise InputError("no face was found there; try again when the person faces the camera")
        self._tracker.select(min(near)[1])
        self._note_ids("select")
        return Outcome(message="following that face")

    def _on_frame(self, image: Image, info: CameraInfo | None, depth: Depth | None) -> None:
        header, pixels = image.header, None
        status = Status.LOST if info else Status.UNCALIBRATED
        people = People(header, status, info or CameraInfo(header), self._tracker.subject)
        if info:
            with reporting(self.health, "face", topics.PEOPLE):
                pixels = to_pixels(image)
                people = self._tracker.update(pixels, replace(info, header=header), depth)
                self._latest = people
        self._note_ids("seen")
        self.last_stamp = header.stamp
        self._people.publish(people)
        self._faces.publish(_face(people))
        if self._eye_images and self._eye_images.is_watched():
            self._eye_images.publish(self._eye_image(people, pixels))
        self._report(people, depth[0].header if depth else header)

    def _eye_image(self, people: People, pixels: Pixels | None) -> EyeImage:
        answer = EyeImage(people.header, people.status, person=people.subject)
        if (person := people.the_subject()) and pixels is not None:
            cuts = eye_crops(pixels, people.camera_info, person)
            answer.crops = self._jpeg.crops(people.header, cuts)
            if not cuts:
                shown = any(eye.status is Status.VALID for eye in person.eyes)
                answer.status = person.status or (Status.TOO_FAR if shown else Status.OUT_OF_VIEW)
        return answer

    def _note_ids(self, reason: str) -> None:
        """Ids are announced before they are used, so that a restart cannot give one out again."""
        ids = self._tracker.subject, self._tracker.roster.last_id
        changed = ids != self._ids_announced
        if changed or abs(self.last_stamp - self._kept_at) > _KEEP_EVERY:
            self._keep_face()
        if changed:
            self._ids_announced = ids
            self.announce(reason)

    def _keep_face(self) -> None:
        self._kept_at = self.last_stamp
        if face := self.calibration():
            self._keepsake.keep(face)

    def _report(self, people: People, depth: Header) -> None:
        stamp = people.header.stamp
        if people.status is Status.VALID or not people.people:
            self._heeded_at = stamp
        passed_over = abs(stamp - self._heeded_at) > _STRANGER_PATIENCE
        self.health.update("subject", _PASSED_OVER if passed_over else "")
        aligned = depth.frame_id == people.header.frame_id
        self.health.update("depth", "" if aligned else "depth is not in the colour frame; align it")
        self.health.values |= {
            "people": len(people.people),
            "gaze from": self._tracker.method.name.lower(),
            "faces found by": self._tracker.reader.finder.name,
            "people told apart by": self._tracker.roster.describer.name,
            "lens": "assumed" if is_assumed(people.camera_info) else "calibrated",
        }


def _face(people: People) -> Face:
    others = [person.box for person in people.people if person.id != people.subject]
    face = Face(people.header, people.status, others=others, person=people.subject)
    if subject := people.the_subject():
        face.box, (face.left_eye, face.right_eye) = subject.box, (e.centre for e in subject.eyes)
    return face
