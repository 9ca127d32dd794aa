"""Write docs/reference/ and config/parameters.yaml from the code; a test keeps them current."""

import argparse
import dataclasses
import inspect
import json
import re
import textwrap
from math import isfinite
from pathlib import Path

from gazegraph.cli import COMMANDS, build_parser
from gazegraph.graph.stage import stage_names, stage_type
from gazegraph.launching.launch_file import find_launch_file, launch_arguments, read_launch_file

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "Generated from the code by `docs/build_reference.py`."
LAUNCH_FILES = {
    "corneal": {},
    "screen": {},
    "infrared": {},
    "replay": {"bag": "BAG"},
    "extra_camera": {"camera": "narrow2", "source": "4"},
}


def summary(documented):
    text = (inspect.getdoc(documented) or "").split("\n\n")[0]
    return " ".join(text.replace("``", "`").split())


def table(header, rows):
    rows = [[str(cell).replace("|", "\\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
    return ["\n".join(lines)] if rows else []


def allowed(field):
    low, high = field.metadata["range"]
    if field.metadata["choices"]:
        return ", ".join(field.metadata["choices"])
    if isfinite(low):
        return f"{low:g} to {high:g}" if isfinite(high) else f"{low:g} or more"
    return f"up to {high:g}" if isfinite(high) else ""


def node_section(name):
    kind = stage_type(name)
    stage = kind(kind.parameters_type())
    topics = [(i.topic, "in") for i in stage.inlets] + [(o.topic, "out") for o in stage.outlets]
    return [
        f"## {name}",
        summary(kind),
        *table(
            ["Topic", "Way", "Type", "Delivery"],
            [(f"`{t.name}`", way, t.kind.__name__, t.delivery.value) for t, way in topics],
        ),
        *table(
            ["Service", "Type", "Effect"],
            [
                (f"`{name}/{key}`", endpoint.service.ros_type, summary(endpoint.handle))
                for key, endpoint in stage.endpoints.items()
            ],
        ),
        *table(
            ["Parameter", "Default", "Range", "Meaning"],
            [
                (f"`{f.name}`", f"`{json.dumps(f.default)}`", allowed(f), f.metadata["description"])
                for f in dataclasses.fields(kind.parameters_type)
            ],
        ),
    ]


def nodes_page():
    return [
        "# Nodes",
        f"{NOTICE} Topics and services are relative to the graph's namespace. Parameters are "
        "read-only. [Architecture](../architecture.md) explains the ways of delivery, and what "
        "every node has besides.",
        *(part for name in stage_names() for part in node_section(name)),
    ]


def messages_page():
    parts = ["# Messages and services", f"{NOTICE} The package is `gazegraph_ros`."]
    for path in [*sorted(ROOT.glob("msg/*.msg")), *sorted(ROOT.glob("srv/*.srv"))]:
        parts += [f"## {path.parent.name}/{path.stem}", f"```text\n{path.read_text()}```"]
    return parts


def launch_page():
    arguments = {name: launch_arguments(find_launch_file(name)) for name in LAUNCH_FILES}
    common = {
        name: argument
        for name, argument in arguments["corneal"].items()
        if all(own.get(name) == argument for own in arguments.values())
    }
    parts = [
        "# Launch files",
        f"{NOTICE} Start one with `gazegraph launch corneal NAME:=VALUE` or "
        "`ros2 launch gazegraph_ros corneal.launch.yaml NAME:=VALUE`.",
    ]
    for title, own in {"Every launch file": common, **arguments}.items():
        rows = [
            (f"`{name}`", default_text(argument.default), argument.description)
            for name, argument in own.items()
            if own is common or name not in common
        ]
        parts += [f"## {title}", *table(["Argument", "Default", "Meaning"], rows)]
    return parts


def default_text(default):
    if default is None:
        return "required"
    return "`" + default.replace("$(find-pkg-share gazegraph_ros)/", "") + "`" if default else ""


def command_section(name, parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            helps = {choice.dest: choice.help for choice in action._choices_actions}
            parts = []
            for word, child in action.choices.items():
                if child.get_default("run") or child._subparsers:
                    child.description = child.description or helps.get(word)
                    parts += command_section(f"{name} {word}", child)
            return parts
    rows = []
    for action in parser._actions[1:]:
        value = action.metavar or "|".join(map(str, action.choices or [action.dest.upper()]))
        words = [*action.option_strings[-1:], *([value] if action.nargs != 0 else [])]
        usage = " ".join(map(str, words)) + ("..." if action.nargs in ("+", "*") else "")
        required = " Required." if action.required and action.option_strings else ""
        meaning = sentence((action.help or "") % vars(action))
        rows.append((f"`{usage}`", meaning + required))
    return [f"## {name}", sentence(parser.description or ""), *table(["Argument", "Meaning"], rows)]


def sentence(text):
    text = " ".join(text.split()).rstrip(".")
    return re.sub(r"^[a-z]+\b(?![_./:])", lambda word: word[0].capitalize(), text) + "." * bool(
        text
    )


def commands_page():
    sections = (command_section("gazegraph", build_parser(name)) for name in COMMANDS)
    return ["# Commands", NOTICE, *(part for section in sections for part in section)]


def parameter_file():
    launched = {
        (node.executable, name)
        for file, given in LAUNCH_FILES.items()
        for node in read_launch_file(find_launch_file(file), given).nodes
        for source in node.parameter_sources
        if isinstance(source, dict)
        for name in source
    }
    parts = [
        "# The nodes' parameters at their defaults, but for those that launch arguments set.\n"
        "# Copy what you need into a file of your own, and pass that as params_file:=FILE.\n"
        f"# {NOTICE.replace('`', '')}"
    ]
    for name in stage_names():
        lines = []
        for field in dataclasses.fields(stage_type(name).parameters_type):
            if (name, field.name) not in launched:
                limits = f" ({allowed(field)})" if allowed(field) else ""
                comment = field.metadata["description"].rstrip(".") + limits
                lines += [f"    # {line}" for line in textwrap.wrap(comment, 94)]
                # ROS cannot read an empty list.
                off = "# " if field.default == () else ""
                lines.append(f"    {off}{field.name}: {json.dumps(field.default)}")
        if any("#" not in line for line in lines):
            parts.append("\n".join([f"/**/{name}:", "  ros__parameters:", *lines]))
    return parts


def generated_files():
    pages = {
        "docs/reference/nodes.md": nodes_page(),
        "docs/reference/messages.md": messages_page(),
        "docs/reference/launch.md": launch_page(),
        "docs/reference/commands.md": commands_page(),
        "config/parameters.yaml": parameter_file(),
    }
    return {ROOT / name: "\n\n".join(filter(None, parts)) + "\n" for name, parts in pages.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
