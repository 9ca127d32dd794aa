"""Dataclasses to and from CDR, the bytes that both DDS and bags carry."""

import dataclasses
import struct
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from gazegraph.messages.base import SECOND, Message
from gazegraph.paths import ROS_PACKAGE, share_directory

M = TypeVar("M", bound=Message)
Converter = Callable[[Any], Any]

_ENCAPSULATION_BYTES = 4
_TIME = "builtin_interfaces/msg/Time"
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
    ros_type = ros_type or message.ROS_TYPE
    return bytes(typestore().serialize_cdr(_encoder(kind, ros_type)(message), ros_type))


def deserialize(data: bytes, kind: type[M], ros_type: str = "") -> M:
    """Read CDR bytes. Arrays in the result are read-only views of `data`."""
    return from_ros(typestore().deserialize_cdr(data, ros_type or kind.ROS_TYPE), kind)


def header_stamp(data: bytes) -> int:
    """Return the stamp of a message that starts with a header, without decoding the rest."""
    order = "<" if data[1] & 1 else ">"
    seconds, nanoseconds = struct.unpack_from(f"{order}iI", data, _ENCAPSULATION_BYTES)
    return int(seconds * SECOND + nanoseconds)


def from_ros(message: object, kind: type[M]) -> M:
    """Convert a message read from a bag. Fields newer than the bag keep their defaults."""
    kinds: tuple[type, type] = kind, type(message)
    converted: M = _decoder(*kinds)(message)
    return converted


def _hints(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


@cache
def _encoder(kind: type, ros_type: str) -> Converter:
    build = typestore().types[ros_type]
    fields = [(name, _field_encoder(hint)) for name, hint in _hints(kind).items()]

    def encode(message: Message) -> Any:
        return build(
            *[
                convert(getattr(message, name)) if convert else getattr(message, name)
                for name, convert in fields
            ]
        )

    return encode


def _field_encoder(hint: Any) -> Converter | None:
    """Return None where the value passes as it is."""
    if get_origin(hint) is Annotated:
        ros_type = get_args(hint)[1]
        build = typestore().types[ros_type]
        if ros_type == _TIME:
            return lambda stamp: build(*divmod(stamp, SECOND))
        return lambda vector: build(*vector)
    if get_origin(hint) is list:
        convert = _field_encoder(get_args(hint)[0])
        return (lambda items: [convert(item) for item in items]) if convert else None
    if _is_subclass(hint, Message):
        return _encoder(hint, hint.ROS_TYPE)
    return None


@cache
def _decoder(kind: type, stored: type) -> Converter:
    present = {field.name for field in dataclasses.fields(stored)}
    fields = [
        (name, _field_decoder(hint)) for name, hint in _hints(kind).items() if name in present
    ]

    def decode(message: object) -> Any:
        return kind(
            **{
                name: convert(getattr(message, name)) if convert else getattr(message, name)
                for name, convert in fields
            }
        )

    return decode


def _field_decoder(hint: Any) -> Converter | None:
    if get_origin(hint) is Annotated:
        value, ros_type = get_args(hint)
        if ros_type == _TIME:
            return lambda time: time.sec * SECOND + time.nanosec
        if len(get_args(value)) == 4:
            return lambda q: (q.x, q.y, q.z, q.w)
        return lambda v: (v.x, v.y, v.z)
    if get_origin(hint) is list:
        convert = _field_decoder(get_args(hint)[0])
        return (lambda items: [convert(item) for item in items]) if convert else None
    if _is_subclass(hint, Message):
        return lambda message: from_ros(message, hint)
    return hint if _is_subclass(hint, Enum) else None


def _is_subclass(hint: Any, base: type) -> bool:
    return get_origin(hint) is None and isinstance(hint, type) and issubclass(hint, base)
