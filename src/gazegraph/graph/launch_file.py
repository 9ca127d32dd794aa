"""A reader for the part of ROS 2's YAML launch format that this package uses."""

import difflib
import os
import re
import shlex
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml, refusing_damage
from gazegraph.graph.parameters import Parameters
from gazegraph.graph.plugins import launch_folders
from gazegraph.graph.stage import Stage, stage_type
from gazegraph.paths import ROS_PACKAGE, share_directory

SUFFIX = ".launch.yaml"
SHELL_PARAMETERS = ("use_sim_time", "wait_for")
"""The node takes these itself; its stage never sees them."""
CONTAINER = "container"
"""The executable that runs the nodes named in its ``args`` in one process."""
SWITCHES = {"if": True, "unless": False}
"""A container's parameters ``NODE.if`` and ``NODE.unless``, and the values that let NODE run."""
TYPED_VARIABLE = "GAZEGRAPH_TYPED"
_TYPED_HOOK = "typed.launch.py"
_ATTRIBUTES = {
    "arg": {"name", "default", "description", "choice"},
    "node": {"pkg", "exec", "name", "namespace", "param", "remap", "respawn", "respawn_delay"}
    | {"output", "args", "launch-prefix"},
    "include": {"file", "arg"},
    "group": {"children"},
    "let": {"name", "value"},
    "set_env": {"name", "value"},
}
_SUBSTITUTION = re.compile(r"\$\(([^)]*)\)")
_MAX_INCLUDE_DEPTH = 16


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


def launch_files() -> dict[str, Path]:
    """Return the launch files of this and of outside packages, by name."""
    found: dict[str, Path] = {}
    for folder in launch_folders():
        for path in sorted(folder.glob(f"*{SUFFIX}")):
            found.setdefault(path.name.removesuffix(SUFFIX), path)
    return found


def find_launch_file(name: str) -> Path:
    """Return the installed launch file of that name, or else `name` as a path."""
    folders = launch_folders()
    for path in (*(f / f"{name}{SUFFIX}" for f in folders), Path(name), folders[0] / name):
        if path.is_file():
            return path
    names = ", ".join(launch_files())
    raise InputError(f"there is no launch file {name!r}; give a path or one of {names}")


def included_arguments(path: Path) -> dict[str, str]:
    """Return the arguments that a launch file hands to those it includes, as they are written."""

    def given(actions: list[Document]) -> Iterator[tuple[str, str]]:
        for action in actions:
            for argument in action.get("include", {}).get("arg", []):
                yield argument["name"], argument["value"]
            group = action.get("group", [])
            yield from given(group if isinstance(group, list) else group["children"])

    with refusing_damage(path):
        return dict(given(read_yaml(path)["launch"]))


def read_launch_file(path: Path, arguments: Mapping[str, str]) -> LaunchDescription:
    """Evaluate a launch file, refusing arguments that it does not declare."""
    reader = _Reader(arguments)
    reader.read(path)
    declared = reader.description.arguments
    for name in sorted(arguments.keys() - declared):
        likely = difflib.get_close_matches(name.lower(), declared, n=1) or declared
        raise InputError(f"{path.name} has no argument {name!r}; use {', '.join(likely)}")
    return reader.description


def typed_parameters(given: Mapping[str, Any]) -> dict[str, Document]:
    """Return by executable what ``ros2 launch``'s `given` arguments set in a file of ours."""
    if not (path := launch_files().get(given.get("rig_kind", ""))):
        return {}
    reader = _Reader({k: v for k, v in given.items() if isinstance(v, str)})
    try:
        reader.read(path)
    except InputError:  # An outside package's file may use all that ros2 launch knows.
        return {}
    return {node.executable: node.typed for node in reader.description.nodes if node.typed}


def launch_arguments(path: Path) -> dict[str, Argument]:
    """Return the arguments that a launch file declares."""
    reader = _Reader({}, missing="")
    reader.read(path)
    return reader.description.arguments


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


class _Reader:
    def __init__(self, arguments: Mapping[str, str], missing: str | None = None) -> None:
        """`missing` stands in for a required argument that was not given."""
        self._missing = missing
        self.description = LaunchDescription()
        self._variables = dict(arguments)
        self._environment: dict[str, str] = {}
        self._depth = 0
        self._defaulted: set[str] = set()

    def read(self, path: Path) -> None:
        self._depth += 1
        if self._depth > _MAX_INCLUDE_DEPTH:
            raise InputError(f"{path} includes itself")
        with refusing_damage(path):
            self._run(read_yaml(path)["launch"])
        self._depth -= 1

    def _run(self, actions: list[Document]) -> None:
        for action in actions:
            ((kind, body),) = action.items()
            body = {"children": body} if isinstance(body, list) else body
            unknown = body.keys() - _ATTRIBUTES.get(kind, set()) - {"if", "unless"}
            if kind not in _ATTRIBUTES or unknown:
                what = f"{kind} with {min(unknown)}" if kind in _ATTRIBUTES else kind
                raise InputError(f"gazegraph launch does not know {what}; use ros2 launch")
            if self._flag(body.get("if", True)) and not self._flag(body.get("unless", False)):
                getattr(self, f"_{kind}")(body)

    def _arg(self, body: Document) -> None:
        name = body["name"]
        argument = Argument(body.get("default"), body.get("description", ""))
        self.description.arguments.setdefault(name, argument)
        if name not in self._variables:
            value = self._missing if argument.default is None else self._text(argument.default)
            if value is None:
                raise InputError(f"give {name}:=... ({argument.description})")
            self._variables[name] = value
            self._defaulted.add(name)
        choices = [choice["value"] for choice in body.get("choice", [])]
        if choices and self._variables[name] not in choices:
            raise InputError(
                f"{name} must be one of {', '.join(choices)}, not {self._variables[name]!r}"
            )

    def _group(self, body: Document) -> None:
        outer = dict(self._variables), dict(self._environment), set(self._defaulted)
        self._run(body["children"])
        self._variables, self._environment, self._defaulted = outer

    def _include(self, body: Document) -> None:
        for argument in body.get("arg", []):
            self._variables[argument["name"]] = self._text(argument["value"])
        path = Path(self._text(body["file"]))
        if path.name != _TYPED_HOOK:
            self.read(path)

    def _let(self, body: Document) -> None:
        self._variables[body["name"]] = self._text(body["value"])

    def _set_env(self, body: Document) -> None:
        self._environment[self._text(body["name"])] = self._text(body["value"])

    def _node(self, body: Document) -> None:
        remappings = {self._text(r["from"]): self._text(r["to"]) for r in body.get("remap", [])}
        node = NodeDescription(
            package=self._text(body["pkg"]),
            executable=self._text(body["exec"]),
            name=self._text(body.get("name") or body["exec"]),
            namespace=self._text(body.get("namespace", "")),
            remappings=remappings,
            environment=dict(self._environment),
            respawn=self._flag(body.get("respawn", False)),
            respawn_delay=float(body.get("respawn_delay", 0)),
            arguments=shlex.split(self._text(body.get("args", ""))),
            prefix=shlex.split(self._text(body.get("launch-prefix", ""))),
        )
        entries = body.get("param", [])
        if (node.package, node.executable) != (ROS_PACKAGE, CONTAINER):
            self._add(node, entries)
            return
        container = len(self.description.nodes)
        for name in node.arguments:
            member = replace(node, executable=name, name=name, arguments=[], container=container)
            # Under the name of a node stands what is for it alone.
            own = [
                inner
                for entry in entries
                for inner in entry.get("param", [entry])
                if "param" not in entry or entry["name"] == name
            ]
            switches = [entry for entry in own if entry.get("name") in SWITCHES]
            if all(self._flag(entry["value"]) == SWITCHES[entry["name"]] for entry in switches):
                self._add(member, [entry for entry in own if entry not in switches])

    def _add(self, node: NodeDescription, entries: list[Document]) -> None:
        sources = [self._parameter(entry) for entry in entries]
        node.typed = {
            entry["name"]: source[entry["name"]]
            for entry, source in zip(entries, sources, strict=True)
            if isinstance(source, dict) and self._is_typed(str(entry["value"]))
        }
        node.parameter_sources = [*sources, node.typed]
        if not re.fullmatch(r"(/[A-Za-z_]\w*)+", node.full_name, re.ASCII):
            raise InputError(
                f"{node.full_name} is no ROS name: use letters, digits and _, and no digit first"
            )
        self.description.nodes.append(node)

    def _is_typed(self, template: str) -> bool:
        used = {found.removeprefix("var ") for found in _SUBSTITUTION.findall(template)}
        return any(name in self._variables.keys() - self._defaulted for name in used)

    def _parameter(self, entry: Document) -> Document | Path:
        if "from" in entry:
            return Path(self._text(entry["from"]))
        name, value = entry["name"], entry["value"]
        if not isinstance(value, str):
            return {name: value}
        text = self._text(value)
        convert: Any = {"str": str, "float": float, "int": int, "bool": _boolean}.get(
            entry.get("type", ""), lambda text: yaml.safe_load(text) if text else ""
        )
        try:
            return {name: convert(text)}
        except (ValueError, yaml.YAMLError):
            raise InputError(f"{name} must be a {entry.get('type', 'value')}: {text!r}") from None

    def _flag(self, value: str | bool) -> bool:
        return value if isinstance(value, bool) else _boolean(self._text(value))

    def _text(self, template: str) -> str:
        """Substitute in one pass, so that ``$(...)`` in a user's value stays text."""
        return _SUBSTITUTION.sub(lambda match: self._substitute(match[1]), template)

    def _substitute(self, expression: str) -> str:
        kind, _, name = expression.partition(" ")
        if kind == "find-pkg-share":
            own = name == ROS_PACKAGE
            return str(share_directory() if own else package_prefix(name) / "share" / name)
        if kind != "var":
            raise InputError(f"gazegraph launch does not know $({kind}); use ros2 launch")
        name, _, default = name.partition(" ")
        if name not in self._variables and not default:
            raise InputError(f"$(var {name}) is used before its arg is declared")
        return self._variables.get(name, default)


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise InputError(f"{text!r} is neither true nor false")
    return text.lower() in ("true", "1")
