"""The nodes that a launch file starts, with their parameters."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml, refusing_damage
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.stage import Stage, stage_type

SHELL_PARAMETERS = ("use_sim_time", "wait_for")
"""The node takes these itself; its stage never sees them."""


@dataclass
class NodeDescription:
    """One node of a graph. Later `parameter_sources`, values or files, override earlier."""

    package: str
    executable: str
    name: str
    namespace: str = ""
    parameter_sources: list[Document | Path] = field(default_factory=list)
    remappings: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    respawn: bool = False
    respawn_delay: float = 0.0
    arguments: list[str] = field(default_factory=list)
    prefix: list[str] = field(default_factory=list)
    typed: Document = field(default_factory=dict)
    """The parameters that come from arguments that were given. They are the last source."""
    container: int | None = None
    """Nodes with the same number share a process."""

    @property
    def full_name(self) -> str:
        return "/" + "/".join(filter(None, [self.namespace.strip("/"), self.name]))

    def parameters(self, known: Collection[str] | None = None) -> Document:
        """Return the values that the node gets; see `read_parameters` for `known`."""
        values: Document = {}
        for source in self.parameter_sources:
            values |= (
                read_parameters(source, self.full_name, known)
                if isinstance(source, Path)
                else source
            )
        return values

    def stage_parameters(self) -> Parameters:
        """Return the validated parameters of the node's stage."""
        known = stage_type(self.executable).parameters_type.__dataclass_fields__
        return stage_parameters(self.executable, self.parameters(known))

    def stage(self) -> Stage[Any]:
        """Build the node's stage, to run it without ROS."""
        return stage_type(self.executable)(self.stage_parameters())


@dataclass(frozen=True)
class Argument:
    """A declared launch argument; `default` is None if it must be given."""

    default: str | None
    description: str


@dataclass
class LaunchDescription:
    """The nodes to start, and the arguments that were declared on the way."""

    nodes: list[NodeDescription] = field(default_factory=list)
    arguments: dict[str, Argument] = field(default_factory=dict)

    def processes(self) -> list[list[NodeDescription]]:
        """Return the nodes, grouped by the process that they share."""
        groups: dict[object, list[NodeDescription]] = {}
        for node in self.nodes:
            key = node.full_name if node.container is None else node.container
            groups.setdefault(key, []).append(node)
        return list(groups.values())

    def peers(self, node: NodeDescription) -> str:
        """Return the node's ``wait_for``, without those that cannot come."""
        names = str(node.parameters().get("wait_for", "")).split()
        if node.environment.get("GAZEGRAPH_NETWORK") != "all":
            names = [name for name in names if any(other.name == name for other in self.nodes)]
        return " ".join(names)


def stage_parameters(name: str, values: Document) -> Parameters:
    """Validate a node's parameters, without those that only its ROS shell reads."""
    kind: type[Parameters] = stage_type(name).parameters_type
    return kind.from_mapping({k: v for k, v in values.items() if k not in SHELL_PARAMETERS})


def read_parameters(path: Path, full_name: str, known: Collection[str] | None = None) -> Document:
    """Return what a ROS parameter file sets for the node called `full_name`.

    Of what it sets for all nodes, as under ``/**:``, only the `known` names are taken, if given.
    """
    values: Document = {}

    def visit(prefix: str, section: Document) -> None:
        for key, content in section.items():
            if not isinstance(content, dict):
                raise InputError(f"{path}: {key} must stand under '/**/NODE:', 'ros__parameters:'")
            if key != "ros__parameters":
                visit(f"{prefix}/{key.strip('/')}", content)
            elif fnmatchcase(full_name, prefix) or full_name == prefix.replace("/**", ""):
                takes_all = known is None or not prefix.endswith("*")
                values.update({k: v for k, v in content.items() if takes_all or k in (known or ())})

    with refusing_damage(path):
        visit("", read_yaml(path))
    return values


def package_prefix(package: str) -> Path:
    """Return the prefix under which a ROS package is installed."""
    # ROS from wheels lies in the environment's prefix, and no setup script says so.
    os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
    try:
        from ament_index_python import get_package_prefix

        return Path(get_package_prefix(package))
    except (ImportError, KeyError, ValueError):
        raise InputError(
            f"the ROS package {package!r} is not installed, or its workspace not sourced"
        ) from None
