"""Write the generated pages and config/parameters.yaml; a test keeps them current."""

import argparse
import ast
import dataclasses
import inspect
import json
import re
import textwrap
from math import isfinite
from pathlib import Path

import gazegraph
from gazegraph.cli import COMMANDS, build_parser
from gazegraph.graph.launch_file import (
    find_launch_file,
    launch_arguments,
    launch_files,
    read_launch_file,
)
from gazegraph.graph.rigs import rigs
from gazegraph.graph.stage import stage_names, stage_type

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "Generated from the code by `docs/build_reference.py`."
REQUIRED_ARGUMENTS = {
    "replay": {"bag": "BAG"},
    "extra_camera": {"camera": "narrow2", "source": "4"},
}
LAUNCH_FILES = {name: REQUIRED_ARGUMENTS.get(name, {}) for name in [*rigs(), *launch_files()]}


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


def python_page():
    names = sorted(gazegraph.__all__, key=str.casefold)
    offered = {name: getattr(gazegraph, name) for name in names}
    rows = [(f"[`{name}`](#{name.lower()})", summary(each)) for name, each in offered.items()]
    parts = [
        "# Python",
        f"{NOTICE} `import gazegraph` offers these, and loads each on first use.",
        *table(["Name", "Does"], rows),
    ]
    for name, each in offered.items():
        is_function = inspect.isfunction(each)
        heading = f"{name}{short_signature(each)}\n\n" if is_function else ""
        parts += [f"## {name}", f"```text\n{heading}{inspect.getdoc(each)}\n```"]
    return parts


def short_signature(function):
    """Without annotations, which are long, and which Python's versions print differently."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return signature.replace(parameters=bare, return_annotation=signature.empty)


def benchmarks_page():
    folder = ROOT / "benchmarks"
    parts = [
        "# Benchmarks",
        NOTICE,
        (folder / "README.md").read_text().partition("\n\n")[2].strip(),
    ]
    for results in sorted(folder.glob("results/*.json")):
        source = ast.parse((folder / f"{results.stem}.py").read_text())
        title, _, method = ast.get_docstring(source).replace("``", "`").partition("\n\n")
        parts += [f"## {results.stem}", f"**{title}** {method}".strip()]
        parts += figure_tables(json.loads(results.read_text()))
    return parts


def figure_tables(figures):
    """Neighbouring rows whose figures are named ``row | column`` alike share a table."""
    rows = {}
    for name, value, unit, target, holds in figures:
        row, _, column = name.partition(" | ")
        goal = f" ({'target' if holds else '**short** of'} {target})" if target else ""
        rows.setdefault((row, bool(column)), {})[column or "Figure"] = (
            f"{value} {unit}".strip() + goal
        )
    tables = []
    for (row, _), cells in rows.items():
        if not tables or not cells.keys() & tables[-1][0].keys():
            tables.append(({}, []))
        tables[-1][0].update(dict.fromkeys(cells))
        tables[-1][1].append((row, cells))
    return [
        table(["", *columns], [(row, *(cells.get(c, "") for c in columns)) for row, cells in own])[
            0
        ]
        for columns, own in tables
    ]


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
        "docs/reference/python.md": python_page(),
        "docs/benchmarks.md": benchmarks_page(),
        "config/parameters.yaml": parameter_file(),
    }
    return {ROOT / name: "\n\n".join(filter(None, parts)) + "\n" for name, parts in pages.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
