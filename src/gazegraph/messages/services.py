"""Requests and responses of the services that several nodes offer."""

from dataclasses import dataclass, field
from math import nan
from typing import Generic, TypeVar

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.messages.base import UNKNOWN, Message, Point, Side, Stamp


@dataclass
class Outcome(Message):
    """Every response starts with these fields, so that a refusal can fill any of them."""

    success: bool = True
    message: str = ""


Request = TypeVar("Request", bound=Message)
Response = TypeVar("Response", bound=Outcome)


@dataclass(frozen=True)
class Service(Generic[Request, Response]):
    """A ROS service type and the dataclasses that mirror its halves."""

    ros_type: str
    request: type[Request]
    response: type[Response]


@dataclass
class Empty(Message):
    """A request that says nothing."""


@dataclass
class Switch(Message):
    """On or off."""

    data: bool


@dataclass
class FileRequest(Message):
    """A file on the node's computer."""

    path: str


@dataclass
class PointRequest(Message):
    """A look at a calibration point; see ``srv/AddPoint.srv``."""

    id: str = ""
    start: Stamp = 0
    end: Stamp = 0
    target: Point = UNKNOWN
    screen_x: float = nan
    screen_y: float = nan
    reflection_u: float = nan
    reflection_v: float = nan
    side: Side = Side.LEFT


@dataclass
class Solution(Outcome):
    """A calibration's leave-one-out errors, in radians."""

    error: float = nan
    ids: list[str] = field(default_factory=list)
    errors: Floats = field(default_factory=lambda: np.empty(0))
    rejected: list[str] = field(default_factory=list)


@dataclass
class SubjectRequest(Message):
    """A point on the subject's face, 0 to 1 across and down the wide image."""

    x: float
    y: float


@dataclass
class SessionRequest(Message):
    """The next participant."""

    participant: str
    consent: bool = False


TRIGGER = Service("std_srvs/srv/Trigger", Empty, Outcome)
SET_BOOL = Service("std_srvs/srv/SetBool", Switch, Outcome)
FILE = Service("gazegraph_ros/srv/File", FileRequest, Outcome)
ADD_POINT = Service("gazegraph_ros/srv/AddPoint", PointRequest, Outcome)
SOLVE = Service("gazegraph_ros/srv/Solve", Empty, Solution)
SELECT_SUBJECT = Service("gazegraph_ros/srv/SelectSubject", SubjectRequest, Outcome)
START_SESSION = Service("gazegraph_ros/srv/StartSession", SessionRequest, Outcome)
