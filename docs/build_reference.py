"""Write the reference pages and config/parameters.yaml; a test keeps them current."""

import argparse
import ast
import dataclasses
import inspect
import json
import re
import textwrap
from collections import defaultdict
from math import isfinite
from pathlib import Path

from pages import table

import gazegraph
from gazegraph.analysis.options import StudyOptions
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
OTHER_WRITERS = dict.fromkeys(["settings", "/diagnostics"], "every node")
OTHER_WRITERS |= dict.fromkeys(["playback", "/clock"], "player")
LAUNCH_FILES = {name: REQUIRED_ARGUMENTS.get(name, {}) for name in [*rigs(), *launch_files()]}


def summary(documented):
    return one_line((inspect.getdoc(documented) or "").split("\n\n")[0])


def one_line(text):
    return " ".join(text.replace("``", "`").split())


def allowed(field):
    low, high = field.metadata["range"]
    if field.metadata["choices"]:
        return ", ".join(field.metadata["choices"])
    if isfinite(low):
        return f"{low:g} to {high:g}" if isfinite(high) else f"{low:g} or more"
    return f"up to {high:g}" if isfinite(high) else ""


def topics_table(stages):
    ends = defaultdict(lambda: ([], []))
    for name, stage in stages.items():
        for side, ports in enumerate((stage.outlets, stage.inlets)):
            for topic in {port.topic for port in ports}:
                ends[topic][side].append(name)
    rows = []
    for topic, (writers, readers) in ends.items():
        writers = [name for name in writers if name != "player"]
        readers = [name for name in readers if name not in ("recorder", "monitor")]
        nodes = ", ".join(writers) or OTHER_WRITERS[topic.name], ", ".join(readers)
        rows.append((f"`{topic.name}`", topic.kind.__name__, topic.delivery.value, *nodes))
    return table(["Topic", "Type", "Delivery", "From", "To"], sorted(rows))


def services_table(stages):
    offers = defaultdict(list)
    for name, stage in stages.items():
        for key, endpoint in stage.endpoints.items():
            offers[f"`{key}`", endpoint.service.ros_type, summary(endpoint.handle)].append(name)
    rows = [(key, ", ".join(nodes), *rest) for (key, *rest), nodes in offers.items()]
    return table(["Service", "Under", "Type", "Effect"], rows)


def node_sections(stages):
    """A node that repeats many of another's parameters refers to it."""
    listed = {}
    for name, stage in stages.items():
        rows = [
            (f"`{f.name}`", f"`{json.dumps(f.default)}`", allowed(f), f.metadata["description"])
            for f in dataclasses.fields(stage.parameters_type)
        ]
        yield from (f"## {name}", summary(type(stage)))
        for other, theirs in listed.items():
            if len(same := [row for row in rows if row in theirs]) > 3:
                yield f"As for [{other}](#{other}): {', '.join(row[0] for row in same)}."
                rows = [row for row in rows if row not in same]
        listed[name] = rows
        yield from table(["Parameter", "Default", "Range", "Meaning"], rows)


def nodes_page():
    kinds = {name: stage_type(name) for name in stage_names()}
    stages = {name: kind(kind.parameters_type()) for name, kind in kinds.items()}
    return [
        "# Nodes",
        f"{NOTICE} Topics and services are relative to the graph's namespace. Parameters are "
        "read-only. [Architecture](../architecture.md) explains the ways of delivery, and what "
        "every node has besides.",
        "## Topics",
        "The recorder and the monitor also read most of them, and the player writes them.",
        *topics_table(stages),
        "## Services",
        *services_table(stages),
        *node_sections(stages),
    ]


def messages_page():
    parts = ["# Messages and services", f"{NOTICE} The package is `gazegraph_ros`."]
    for path in [*sorted(ROOT.glob("msg/*.msg")), *sorted(ROOT.glob("srv/*.srv"))]:
        text = path.read_text().replace("\n\n", "\n")
        parts += [f"## {path.parent.name}/{path.stem}", f"```text\n{text}```"]
    return parts


def launch_page():
    arguments = {name: launch_arguments(find_launch_file(name)) for name in LAUNCH_FILES}
    common = {
        name: argument
        for name, argument in arguments["corneal"].items()
        if all(name in own for own in arguments.values())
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
            if own is common or argument != common.get(name)
        ]
        parts += [f"## {title}", *table(["Argument", "Default", "Meaning"], rows)]
    return parts


def default_text(default):
    if default is None:
        return "required"
    return "`" + default.replace("$(find-pkg-share gazegraph_ros)/", "") + "`" if default else ""


def commands_under(name, parser):
    """Yield each command's name, description and rows of arguments."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            helps = {choice.dest: choice.help for choice in action._choices_actions}
            for word, child in action.choices.items():
                if child.get_default("run") or child._subparsers:
                    child.description = child.description or helps.get(word)
                    yield from commands_under(f"{name} {word}", child)
            return
    yield name, sentence(parser.description or ""), list(map(argument_row, parser._actions[1:]))


def argument_row(action):
    value = action.metavar or "|".join(map(str, action.choices or [action.dest.upper()]))
    values = [] if action.nargs == 0 else [value] if isinstance(value, str) else value
    usage = " ".join([*action.option_strings[-1:], *values]) + "..." * (action.nargs in ("+", "*"))
    required = " Required." if action.required and action.option_strings else ""
    return f"`{usage}`", sentence((action.help or "") % vars(action)) + required


def sentence(text):
    text = " ".join(text.split()).rstrip(".")
    text = re.sub(r"^[a-z]+\b(?![_./:,])", lambda word: word[0].capitalize(), text)
    return text and f"{text}."


def commands_page():
    commands = [c for name in COMMANDS for c in commands_under("gazegraph", build_parser(name))]
    shared = shared_options(commands)
    parts = ["# Commands", NOTICE]
    for name, description, rows in commands:
        groups = [group for names, group in shared.items() if name in names]
        own = [row for row in rows if not any(row in group for group in groups)]
        more = " It also takes [shared options](#shared-options)." if groups else ""
        parts += [f"## {name}", description + more, *table(["Argument", "Meaning"], own)]
    parts.append("## Shared options")
    for names, rows in shared.items():
        takers = ", ".join(f"`{name.partition(' ')[2]}`" for name in names)
        parts += [f"For {takers}:", *table(["Option", "Meaning"], rows)]
    return parts


def shared_options(commands):
    """Group the options by the commands that take them, where several take several."""
    takers, groups = defaultdict(list), defaultdict(list)
    for name, _, rows in commands:
        for row in rows:
            takers[row].append(name)
    for row, names in takers.items():
        if row[0].startswith("`--") and len(names) > 1:
            groups[tuple(names)].append(row)
    return {names: rows for names, rows in groups.items() if len(rows) > 1}


def python_page():
    names = sorted(gazegraph.__all__, key=str.casefold)
    offered = {name: getattr(gazegraph, name) for name in names}
    described = offered | {"StudyOptions": StudyOptions}
    parts = [
        "# Python",
        f"{NOTICE} `import gazegraph` offers these, and loads each on first use.",
        ", ".join(f"[`{name}`](#{name.lower()})" for name in names),
    ]
    for name, each in described.items():
        is_function = inspect.isfunction(each)
        heading = f"{name}{short_signature(each)}\n\n" if is_function else ""
        text = inspect.getdoc(each)
        parts += [
            f"## {name}",
            f"```text\n{heading}{text}\n```" if "\n" in text else one_line(text),
        ]
        if not is_function:
            parts += table(["Member", "Meaning"], list(members(each)))
    return parts


def members(kind):
    """Yield a class's own public fields and methods, each with its docstring."""
    body = ast.parse(inspect.getsource(kind)).body[0].body
    for node, following in zip(body, [*body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign):
            meaning = following.value.value if isinstance(following, ast.Expr) else ""
            yield f"`{node.target.id}`", one_line(meaning)
        elif isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            member = getattr(kind, node.name)
            call = re.sub(r"self,? ?", "", str(short_signature(member))) if callable(member) else ""
            yield f"`{node.name}{call}`", one_line(ast.get_docstring(node) or "")


def short_signature(function):
    """Without annotations, which are long, and which Python's versions print differently."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return signature.replace(parameters=bare, return_annotation=signature.empty)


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
        "config/parameters.yaml": parameter_file(),
    }
    return {ROOT / name: "\n\n".join(filter(None, parts)) + "\n" for name, parts in pages.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
