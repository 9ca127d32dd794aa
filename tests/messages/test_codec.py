"""The dataclasses, the .msg files and rosidl's generated classes say the same."""

import dataclasses
import importlib
import pkgutil
import random
import re
from enum import IntEnum
from typing import get_type_hints

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support.live import need_ros

from gazegraph import messages
from gazegraph.messages import services
from gazegraph.messages.base import Header, Message, Side, Status
from gazegraph.messages.codec import deserialize, from_ros, serialize, service_types, typestore
from gazegraph.messages.gaze import EyeGaze, Gaze
from gazegraph.messages.study import Marker, MarkerKind
from gazegraph.paths import share_directory

MODULES = [
    importlib.import_module(f"{messages.__name__}.{module.name}")
    for module in pkgutil.iter_modules(messages.__path__)
    if module.name != "services"
]
MIRRORS = {
    kind.ROS_TYPE: kind
    for module in MODULES
    for kind in vars(module).values()
    if dataclasses.is_dataclass(kind) and issubclass(kind, Message)
}
SERVICES = [value for value in vars(services).values() if isinstance(value, services.Service)]
INTERFACES = sorted([*share_directory().glob("msg/*"), *share_directory().glob("srv/*")])

numbers = st.floats(allow_nan=False)
vectors = st.tuples(numbers, numbers, numbers)
gazes = st.builds(
    Gaze,
    st.builds(Header, st.integers(0, 2**31 * 10**9 - 1), st.text("abc_/é", max_size=9)),
    st.sampled_from(Status),
    *[vectors] * 2,
    *[numbers] * 5,
    st.lists(
        st.builds(
            EyeGaze, st.sampled_from(Side), st.sampled_from(Status), *[vectors] * 3, *[numbers] * 5
        ),
        max_size=2,
    ),
)


def names(kind):
    return [field.name for field in dataclasses.fields(kind)]


def ros_names(ros_type):
    fields = typestore().fielddefs[ros_type][1]
    return [name for name, _ in fields if name != "structure_needs_at_least_one_member"]


@pytest.mark.parametrize("ros_type", MIRRORS)
def test_dataclass_mirrors_its_message(ros_type):
    assert names(MIRRORS[ros_type]) == ros_names(ros_type)


def test_every_message_has_a_dataclass():
    own = {f"gazegraph_ros/msg/{path.stem}" for path in INTERFACES if path.suffix == ".msg"}
    assert own <= MIRRORS.keys()


@pytest.mark.parametrize("service", SERVICES, ids=lambda service: service.ros_type)
def test_dataclasses_mirror_their_service(service):
    request, response = service_types(service.ros_type)
    assert names(service.request) == ros_names(request)
    assert names(service.response) == ros_names(response)


@pytest.mark.parametrize("ros_type", MIRRORS)
def test_constants_equal_their_enum(ros_type):
    constants = {name: value for name, _, value in typestore().fielddefs[ros_type][0]}
    kind = MIRRORS[ros_type]
    hints = [*get_type_hints(kind).values(), *(type(f.default) for f in dataclasses.fields(kind))]
    enums = [hint for hint in hints if type(hint) is type(IntEnum)]
    members = {member.name: member.value for enum in enums for member in enum}
    assert constants.items() <= members.items()


@pytest.mark.parametrize("path", INTERFACES, ids=lambda path: path.name)
def test_every_field_is_explained(path):
    fields = [line for line in path.read_text().splitlines() if re.match(r"\w\S* +[a-z]", line)]
    assert [line for line in fields if "#" not in line] == []


@given(gazes)
def test_round_trip(gaze):
    assert deserialize(serialize(gaze), Gaze) == gaze


def made_up(wire, chance):
    """Return rosbags' own object for a definition, with texts and arrays of every alignment."""
    shape, detail = wire
    if shape == Nodetype.NAME:
        fields = typestore().fielddefs[detail][1]
        return typestore().types[detail](*(made_up(inner, chance) for _, inner in fields))
    if shape == Nodetype.BASE:
        special = {"string": "é" * chance.randrange(2) + "x" * chance.randrange(8)}
        special |= {"float32": 0.25, "float64": chance.random()}
        return special.get(detail[0], chance.randrange(2))
    element, length = detail
    items = [made_up(element, chance) for _ in range(length or chance.randrange(3))]
    is_numeric = element[0] == Nodetype.BASE and element[1][0] != "string"
    return np.array(items, element[1][0]) if is_numeric else items


@pytest.mark.parametrize("ros_type", MIRRORS)
def test_our_bytes_are_those_of_rosbags(ros_type):
    kind, chance = MIRRORS[ros_type], random.Random(0)
    for _ in range(12):
        theirs = made_up((Nodetype.NAME, ros_type), chance)
        data = bytes(typestore().serialize_cdr(theirs, ros_type, little_endian=True))
        assert repr(deserialize(data, kind)) == repr(
            from_ros(typestore().deserialize_cdr(data, ros_type), kind)
        )
        assert serialize(deserialize(data, kind)) == data


def test_big_endian_bytes_are_read_and_cut_ones_refused():
    gaze = Gaze(Header(5, "eye"), Status.VALID, (1.0, 2.0, 3.0), (0.0, 0.0, 1.0), 1, 2, 3, 4, 5)
    theirs = typestore().deserialize_cdr(serialize(gaze), Gaze.ROS_TYPE)
    data = bytes(typestore().serialize_cdr(theirs, Gaze.ROS_TYPE, little_endian=False))
    assert deserialize(data, Gaze).origin == gaze.origin
    with pytest.raises(ValueError, match="not the bytes"):
        deserialize(serialize(Header(5, "a long name"))[:-3], Header)


def test_rclpy_reads_our_bytes_and_we_read_its():
    need_ros()
    from gazegraph.nodes import wire

    @given(gazes)
    def check(gaze):
        generated = wire.to_rclpy(gaze, wire.ros_class(Gaze.ROS_TYPE))
        assert (generated.direction.z, generated.status) == (gaze.direction[2], gaze.status)
        assert wire.from_rclpy(generated, Gaze) == gaze

    check()


def test_unknown_constants_from_other_programs_are_harmless():
    assert deserialize(serialize(Gaze(Header(), 99)), Gaze).status is Status.LOST
    assert deserialize(serialize(Marker(Header(), 99)), Marker).kind is MarkerKind.NOTE


def test_a_stored_message_with_other_fields_still_opens():
    store = get_typestore(Stores.ROS2_HUMBLE)
    definition = "std_msgs/Header header\nuint8 status\nfloat64 error95\nfloat64 since_removed"
    store.register(get_types_from_msg(definition, Gaze.ROS_TYPE))
    stamp = store.types["builtin_interfaces/msg/Time"](1, 2)
    stored = store.types[Gaze.ROS_TYPE](store.types[Header.ROS_TYPE](stamp, "eye"), 4, 0.5, 9.0)
    assert from_ros(stored, Gaze) == Gaze(Header(10**9 + 2, "eye"), Status.BLINK, error95=0.5)
