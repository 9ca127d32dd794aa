"""Things to look at, and looks at them."""

from dataclasses import dataclass, field
from math import nan

from gazegraph.messages.base import Header, Message, Stamp, Status


@dataclass(slots=True)
class Target(Message):
    """A named thing that may be looked at."""

    name: str


@dataclass(slots=True)
class Targets(Message):
    """Targets to add, move or remove."""

    header: Header
    targets: list[Target] = field(default_factory=list)


@dataclass(slots=True)
class Attention(Message):
    """What is being looked at now."""

    header: Header
    status: Status
    target: str = ""
    probability: float = nan
    start: Stamp = 0
    dwell: float = 0.0
    eye_contact: bool = False


@dataclass(slots=True)
class Look(Message):
    """The start or the end of one look."""

    header: Header
    target: str
    ended: bool
    start: Stamp
    end: Stamp
    dwell: float
    eye_contact: bool
