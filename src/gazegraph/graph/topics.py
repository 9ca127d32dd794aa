"""Every topic of the graph, with its type and its way of delivery."""

from dataclasses import dataclass
from enum import Enum
from typing import Generic, TypeVar

from gazegraph.messages.attention import Attention, Look, Targets, TransformStamped
from gazegraph.messages.base import Message
from gazegraph.messages.calibration import CalibrationPoints, Run, Validation
from gazegraph.messages.camera import CameraInfo, Image, Window
from gazegraph.messages.cornea import CorneaFaces
from gazegraph.messages.cues import Cues
from gazegraph.messages.diagnostics import DiagnosticArray
from gazegraph.messages.face import EyeImage, Face
from gazegraph.messages.features import EyeFeatures
from gazegraph.messages.gaze import Gaze, Screen
from gazegraph.messages.lens import LensState
from gazegraph.messages.limbus import Limbus
from gazegraph.messages.people import People
from gazegraph.messages.recalibration import Anchor, Recalibration, Saccade
from gazegraph.messages.study import Calibration, Marker, Playback, Session, Settings, Terms

M = TypeVar("M", bound=Message)


class Delivery(Enum):
    """What may happen to a message between two nodes."""

    IMAGES = "images"
    """Pictures and their camera info: the oldest are dropped when the reader is behind."""
    SAMPLES = "samples"
    """Every message arrives."""
    LATCHED = "latched"
    """The last message also reaches nodes that start later."""


@dataclass(frozen=True)
class Topic(Generic[M]):
    """A name relative to the graph's namespace."""

    name: str
    kind: type[M]
    delivery: Delivery = Delivery.SAMPLES


WIDE_COLOR = Topic("wide/color/image_raw", Image, Delivery.IMAGES)
WIDE_COLOR_INFO = Topic("wide/color/camera_info", CameraInfo, Delivery.IMAGES)
WIDE_DEPTH = Topic("wide/depth/image_raw", Image, Delivery.IMAGES)
WIDE_DEPTH_INFO = Topic("wide/depth/camera_info", CameraInfo, Delivery.IMAGES)
NARROW_IMAGE = Topic("narrow/image_raw", Image, Delivery.IMAGES)
NARROW_INFO = Topic("narrow/camera_info", CameraInfo, Delivery.IMAGES)
NARROW_WINDOW = Topic("narrow/window", Window)
PEOPLE = Topic("people", People)
FACE = Topic("face", Face)
EYE_IMAGE = Topic("eye/image", EyeImage, Delivery.IMAGES)
EYE_LIMBUS = Topic("eye/limbus", Limbus)
EYE_FEATURES = Topic("eye/features", EyeFeatures)
LENS_STATE = Topic("lens/state", LensState)
GAZE_RAW = Topic("gaze_raw", Gaze)
GAZE = Topic("gaze", Gaze)
PEOPLE_GAZE = Topic("people/gaze", Gaze)
CUES = Topic("cues", Cues)
TRUTH = Topic("truth/gaze", Gaze)
SCREEN = Topic("screen", Screen, Delivery.LATCHED)
SACCADES = Topic("saccades", Saccade)
ANCHORS = Topic("anchors", Anchor)
RECALIBRATION = Topic("recalibration", Recalibration, Delivery.LATCHED)
PROFILE = Topic("calibration/profile", Calibration, Delivery.LATCHED)
MAPPING = Topic("calibration/mapping", Calibration, Delivery.LATCHED)
WARP = Topic("calibration/warp", Calibration, Delivery.LATCHED)
TRACKER = Topic("calibration/tracker", Calibration, Delivery.LATCHED)
SUBJECT = Topic("calibration/subject", Calibration, Delivery.LATCHED)
POINTS = Topic("calibration/points", CalibrationPoints, Delivery.LATCHED)
VALIDATION = Topic("calibration/validation", Validation, Delivery.LATCHED)
RUN = Topic("calibration/run", Run, Delivery.LATCHED)
TARGETS = Topic("targets", Targets)
ALL_TARGETS = Topic("targets/all", Targets, Delivery.LATCHED)
TARGET_FRAMES = Topic("targets/frames", TransformStamped)
ATTENTION = Topic("attention", Attention)
LOOKS = Topic("looks", Look)
PEOPLE_ATTENTION = Topic("people/attention", Attention)
PEOPLE_LOOKS = Topic("people/looks", Look)
CORNEA_VIEW = Topic("cornea/view", Image, Delivery.IMAGES)
CORNEA_FACES = Topic("cornea/faces", CorneaFaces)
MARKERS = Topic("markers", Marker)
SESSION = Topic("session", Session, Delivery.LATCHED)
SETTINGS = Topic("settings", Settings, Delivery.LATCHED)
PLAYBACK = Topic("playback", Playback, Delivery.LATCHED)
TERMS = Topic("terms", Terms, Delivery.LATCHED)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray)
