"""Message definitions as bags embed them, so that a bag outlives changes to the messages."""

from collections.abc import Callable
from functools import cache

from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from gazegraph.messages.codec import M, from_ros, typestore


@cache
def definition(ros_type: str) -> str:
    """Return this release's definition of a type, followed by those of its parts."""
    return typestore().generate_msgdef(ros_type, ros_version=2)[0]


def converter(connection: Connection, kind: type[M]) -> Callable[[bytes], M] | None:
    """Return a reader for bytes stored under another definition than this release's, if they are.

    Humble's sqlite3 bags store no definitions, and are taken to be current.
    """
    stored, ros_type = connection.msgdef, connection.msgtype
    if stored.format != MessageDefinitionFormat.MSG or stored.data == definition(ros_type):
        return None
    types = get_types_from_msg(stored.data, ros_type)
    current = typestore().fielddefs
    if all(name in current and types[name][1] == current[name][1] for name in types):
        return None
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return lambda data: from_ros(store.deserialize_cdr(data, ros_type), kind)
