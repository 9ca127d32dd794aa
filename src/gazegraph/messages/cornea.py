"""What the cornea mirrors."""

from dataclasses import dataclass, field

from gazegraph.messages.base import Header, Message, Status, Vector
from gazegraph.messages.camera import RegionOfInterest


@dataclass(slots=True)
class CorneaFace(Message):
    """A face in the person's own view."""

    box: RegionOfInterest
    direction: Vector
    angular_radius: float
    looked_at: bool


@dataclass(slots=True)
class CorneaFaces(Message):
    """The faces in one corneal view."""

    header: Header
    status: Status
    faces: list[CorneaFace] = field(default_factory=list)
