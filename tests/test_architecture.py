"""Which package may import which, and what a command may load."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import gazegraph
from gazegraph.cli import COMMANDS
from gazegraph.graph.stage import stage_type
from gazegraph.graph.topics import Delivery
from gazegraph.nodes.network import RESULT_NODES

SOURCE = Path(gazegraph.__file__).parent
ALGORITHMS = ("attention", "corneal", "mapping", "rig", "saccades", "messages")
OUTER = ("cli", "devices", "graph", "nodes", "recordings", "sim", "stages", "views")
HEAVY = ("aiohttp", "matplotlib", "rclpy", "sklearn")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def importers(paths, packages):
    prefixes = tuple(f"{package}." for package in packages)
    return [(p.name, name) for p in paths for name in imports(p) if f"{name}.".startswith(prefixes)]


def loaded_by(statement):
    code = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_only_nodes_import_ros():
    others = [path for path in SOURCE.rglob("*.py") if path.parent.name != "nodes"]
    assert importers(others, ["rclpy", "gazegraph_ros"]) == []


@pytest.mark.parametrize("package", ALGORITHMS)
def test_algorithms_import_no_device_view_or_command(package):
    assert importers((SOURCE / package).rglob("*.py"), [f"gazegraph.{o}" for o in OUTER]) == []


def test_help_loads_no_library():
    loaded = loaded_by("from gazegraph.cli import build_parser; build_parser(None)")
    assert not loaded & {"numpy", "yaml", *HEAVY}


def test_no_command_loads_ros_or_a_heavy_library_before_it_needs_it():
    statement = f"from gazegraph.cli import build_parser; [*map(build_parser, {list(COMMANDS)})]"
    assert not loaded_by(statement) & set(HEAVY)


@pytest.mark.parametrize("name", sorted(RESULT_NODES))
def test_nodes_that_are_shared_without_images_publish_none(name):
    kind = stage_type(name)
    outlets = kind(kind.parameters_type()).outlets
    assert [o.topic.name for o in outlets if o.topic.delivery is Delivery.IMAGES] == []
