"""Dataclasses to and from CDR, the bytes that both DDS and bags carry."""

import dataclasses
import struct
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from gazegraph.messages import cdr
from gazegraph.messages.base import SECOND, Message
from gazegraph.paths import ROS_PACKAGE, share_directory

M = TypeVar("M", bound=Message)
Converter = Callable[[Any], Any]

_STANDARD_SERVICES = {
    "std_srvs/srv/Trigger": "---\nbool success\nstring message",
    "std_srvs/srv/SetBool": "bool data\n---\nbool success\nstring message",
}


@cache
def typestore() -> Typestore:
    """Return the standard ROS types together with this package's."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for path in (share_directory() / "msg").glob("*.msg"):
        types.update(get_types_from_msg(_definition(path.read_text()), _own("msg", path.stem)))
    store.register(types)
    return store


def _own(kind: str, name: str) -> str:
    return f"{ROS_PACKAGE}/{kind}/{name}"


def _definition(text: str) -> str:
    """Drop comments, which would take most of the parser's time."""
    return "\n".join(filter(None, (line.partition("#")[0].strip() for line in text.splitlines())))


@cache
def service_types(service: str) -> tuple[str, str]:
    """Register a service's request and response as message types, and return their names."""
    package, _, name = service.split("/")
    text = _STANDARD_SERVICES.get(service) or (share_directory() / f"srv/{name}.srv").read_text()
    names = f"{package}/msg/{name}_Request", f"{package}/msg/{name}_Response"
    for half, half_name in zip(_definition(text).split("---"), names, strict=True):
        fields = half.strip() or "uint8 structure_needs_at_least_one_member"
        typestore().register(get_types_from_msg(fields, half_name))
    return names


def serialize(message: Message, ros_type: str = "") -> bytes:
    """Return a message's CDR bytes; `ros_type` is for the halves of services."""
    kind: type = type(message)
    return _encoder(kind, ros_type or message.ROS_TYPE)(message)


def deserialize(data: bytes, kind: type[M], ros_type: str = "") -> M:
    """Read CDR bytes. Arrays in the result are read-only views of `data`."""
    ros_type = ros_type or kind.ROS_TYPE
    if not data[1] & 1:  # big-endian
        return from_ros(typestore().deserialize_cdr(data, ros_type), kind)
    wanted: type = kind
    message: M = _decoder(wanted, ros_type)(data)
    return message


def header_stamp(data: bytes) -> int:
    """Return the stamp of a message that starts with a header, without decoding the rest."""
    order = "<" if data[1] & 1 else ">"
    seconds, nanoseconds = struct.unpack_from(f"{order}iI", data, len(cdr.ENCAPSULATION))
    return int(seconds * SECOND + nanoseconds)


def from_ros(message: object, kind: type[M]) -> M:
    """Convert a message read from a bag. Fields newer than the bag keep their defaults."""
    kinds: tuple[type, type] = kind, type(message)
    converted: M = _converter(*kinds)(message)
    return converted


@cache
def _encoder(kind: type, ros_type: str) -> Callable[[Any], bytes]:
    return cdr.encoder(kind, ros_type, typestore().fielddefs)


@cache
def _decoder(kind: type, ros_type: str) -> Callable[[bytes], Any]:
    return cdr.decoder(kind, ros_type, typestore().fielddefs)


@cache
def _converter(kind: type, stored: type) -> Converter:
    present = {field.name for field in dataclasses.fields(stored)}
    fields = [
        (name, _field_converter(hint))
        for name, hint in cdr.field_hints(kind).items()
        if name in present
    ]

    def decode(message: object) -> Any:
        return kind(
            **{
                name: convert(getattr(message, name)) if convert else getattr(message, name)
                for name, convert in fields
            }
        )

    return decode


def _field_converter(hint: Any) -> Converter | None:
    if get_origin(hint) is Annotated:
        value, ros_type = get_args(hint)
        if ros_type == cdr.TIME:
            return lambda time: time.sec * SECOND + time.nanosec
        if len(get_args(value)) == 4:
            return lambda q: (q.x, q.y, q.z, q.w)
        return lambda v: (v.x, v.y, v.z)
    if get_origin(hint) is list:
        convert = _field_converter(get_args(hint)[0])
        return (lambda items: [convert(item) for item in items]) if convert else None
    if cdr.is_subclass(hint, Message):
        return lambda message: from_ros(message, hint)
    return hint if cdr.is_subclass(hint, Enum) else None
