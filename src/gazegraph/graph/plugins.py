"""What outside packages add through the entry point group ``gazegraph.stages``.

An entry such as ``toy_tracker = "toy.tracker:ToyTracker"`` adds that node, every `Topic` that its
module names, and the launch files in ``launch/`` beside that module.
"""

import importlib
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from gazegraph.errors import GazegraphError
from gazegraph.graph import topics
from gazegraph.graph.topics import Topic
from gazegraph.paths import share_directory

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "gazegraph.stages"


@cache
def outside_stages() -> dict[str, "EntryPoint"]:
    """Return the entry points by node name."""
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=GROUP)}


def outside_module(name: str) -> ModuleType:
    """Import the module of an outside node."""
    module = outside_stages()[name].module
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise GazegraphError(
            f"the node {name} cannot be loaded from {module}: {error}; mend or uninstall it"
        ) from None


def all_topics() -> dict[str, Topic[Any]]:
    """Return this package's topics and those of outside packages, by name."""
    modules = [topics, *map(outside_module, outside_stages())]
    found: dict[str, Topic[Any]] = {}
    for value in (value for module in modules for value in vars(module).values()):
        if isinstance(value, Topic):
            found.setdefault(value.name, value)
    return found


def launch_folders() -> list[Path]:
    """Return the folders that hold launch files, this package's first."""
    beside = (Path(str(outside_module(name).__file__)).parent for name in outside_stages())
    return [folder / "launch" for folder in dict.fromkeys([share_directory(), *beside])]
