"""A parameter dataclass as a node's declared, read-only ROS parameters."""

import dataclasses
import json
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.parameter import Parameter

from gazegraph.errors import InputError
from gazegraph.graph.launch_description import read_parameters
from gazegraph.graph.launch_file import TYPED_VARIABLE
from gazegraph.graph.launch_reader import SWITCHES
from gazegraph.graph.leftovers import LAUNCHED_VARIABLE
from gazegraph.graph.parameters import P
from gazegraph.graph.stage import Stage

_OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


def typed(executable: str) -> list[Any]:
    """Return the parameters that were typed as arguments of ``ros2 launch``, and so win."""
    values = json.loads(os.environ.get(TYPED_VARIABLE, "{}")).get(executable, {})
    return [Parameter(name, value=value) for name, value in values.items()]


def is_enabled(node: Any, executable: str) -> bool:
    """Return False if a container's launch entry leaves this node out."""
    given = node.get_parameters_by_prefix(executable)
    return all(given[name].value == SWITCHES[name] for name in given.keys() & SWITCHES)


def take(
    node: Any, executable: str, kind: type[Stage[Any]], arguments: Sequence[str]
) -> dict[str, Any]:
    """Return the values that the node was started with, and leave them undeclared.

    A name that the stage does not know is passed over if it was given to all nodes, as a robot's
    global parameters are, and kept, to be refused, if it was given to this one.
    """
    given = node.get_parameters_by_prefix("")
    values = {name: given[name].value for name in given if not name.startswith(_OF_ROS)}
    for name in values:
        node.undeclare_parameter(name)
    known = {*kind.parameters_type.__dataclass_fields__, "wait_for"}
    meant = _names_given(node.get_fully_qualified_name(), known, arguments)
    meant |= {parameter.name for parameter in typed(executable)}
    prefix = f"{executable}."
    own = {name.removeprefix(prefix): values[name] for name in values if name.startswith(prefix)}
    own = {name: own[name] for name in own.keys() - SWITCHES}
    general = {name: values[name] for name in values.keys() & known}
    return general | own | {name: values[name] for name in values.keys() & meant}


def _names_given(full_name: str, known: Collection[str], arguments: Sequence[str]) -> set[str]:
    names: set[str] = set()
    for option, value in pairwise(arguments):
        if option == "--params-file":
            # ROS has read the file. A robot's may hold what our reader refuses.
            with suppress(InputError):
                names.update(read_parameters(Path(value), full_name, known))
        elif option in ("-p", "--param") and not os.environ.get(LAUNCHED_VARIABLE):
            names.add(value.partition(":=")[0].rpartition(":")[2])
    return names


def declare(node: Any, kind: type[P], values: dict[str, Any]) -> P:
    """Validate `values` and declare every field, so that ``ros2 param`` can describe it."""
    parameters = kind.from_mapping(values)
    for field in dataclasses.fields(parameters):
        value = getattr(parameters, field.name)
        descriptor = ParameterDescriptor(
            description=field.metadata["description"], read_only=True, dynamic_typing=True
        )
        value = list(value) if isinstance(value, tuple) else value
        node.declare_parameter(field.name, value, descriptor, ignore_override=True)
    return parameters
