"""A reader for the part of ROS 2's YAML launch format that this package uses."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml, refusing_damage
from gazegraph.graph.launch_description import (
    Argument,
    LaunchDescription,
    NodeDescription,
    package_prefix,
)
from gazegraph.paths import ROS_PACKAGE, share_directory

CONTAINER = "container"
"""The executable that runs the nodes named in its ``args`` in one process."""
SWITCHES = {"if": True, "unless": False}
"""A container's parameters ``NODE.if`` and ``NODE.unless``, and the values that let NODE run."""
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


class LaunchReader:
    """Evaluates files into `description`."""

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
        if entry.get("type", "str") != "str" and not _SUBSTITUTION.search(value):
            raise InputError(f"write {name}'s value without quotes, or ros2 launch refuses it")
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
