"""A parameter dataclass as a node's declared, read-only ROS parameters."""

import dataclasses
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor

from gazegraph.graph.parameters import P

_OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


def take_overrides(node: Any) -> dict[str, Any]:
    """Return the values that the node was started with, and leave them undeclared."""
    given = node.get_parameters_by_prefix("")
    values = {name: given[name].value for name in given if not name.startswith(_OF_ROS)}
    for name in values:
        node.undeclare_parameter(name)
    return values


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
