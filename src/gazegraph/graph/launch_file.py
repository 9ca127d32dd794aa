"""Finds launch files and reads them."""

import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml, refusing_damage
from gazegraph.graph.launch_description import Argument, LaunchDescription
from gazegraph.graph.launch_reader import LaunchReader
from gazegraph.graph.plugins import launch_folders

SUFFIX = ".launch.yaml"
TYPED_VARIABLE = "GAZEGRAPH_TYPED"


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
    reader = LaunchReader(arguments)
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
    reader = LaunchReader({k: v for k, v in given.items() if isinstance(v, str)})
    try:
        reader.read(path)
    except InputError:  # An outside package's file may use all that ros2 launch knows.
        return {}
    return {node.executable: node.typed for node in reader.description.nodes if node.typed}


def launch_arguments(path: Path) -> dict[str, Argument]:
    """Return the arguments that a launch file declares."""
    reader = LaunchReader({}, missing="")
    reader.read(path)
    return reader.description.arguments
