"""``diagnostic_msgs``, as REP-107 describes them."""

from dataclasses import dataclass, field
from enum import IntEnum

from gazegraph.messages.base import Header, Message


class Level(IntEnum):
    """How bad a problem is."""

    OK = 0
    WARN = 1
    ERROR = 2
    STALE = 3


@dataclass(slots=True)
class KeyValue(Message, ros_type="diagnostic_msgs/msg/KeyValue"):
    """One reading."""

    key: str
    value: str


@dataclass(slots=True)
class DiagnosticStatus(Message, ros_type="diagnostic_msgs/msg/DiagnosticStatus"):
    """One node's health, under the node's full name."""

    level: Level
    name: str
    message: str
    hardware_id: str = ""
    values: list[KeyValue] = field(default_factory=list)


@dataclass(slots=True)
class DiagnosticArray(Message, ros_type="diagnostic_msgs/msg/DiagnosticArray"):
    """What ``/diagnostics`` carries."""

    header: Header
    status: list[DiagnosticStatus]
