"""What a command may load. The order of the layers is in pyproject.toml."""

import subprocess
import sys

import pytest

from gazegraph.cli import COMMANDS
from gazegraph.graph.stage import stage_names, stage_type
from gazegraph.graph.topics import Delivery

HEAVY = ("aiohttp", "matplotlib", "rclpy", "sklearn")


def loaded_by(statement):
    code = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_help_loads_no_library():
    loaded = loaded_by("from gazegraph.cli import build_parser; build_parser(None)")
    assert not loaded & {"numpy", "yaml", *HEAVY}


def test_no_command_loads_ros_or_a_heavy_library_before_it_needs_it():
    statement = f"from gazegraph.cli import build_parser; [*map(build_parser, {list(COMMANDS)})]"
    assert not loaded_by(statement) & set(HEAVY)


@pytest.mark.parametrize("name", [n for n in stage_names() if stage_type(n).shares_results])
def test_nodes_that_are_shared_without_images_publish_none(name):
    kind = stage_type(name)
    outlets = kind(kind.parameters_type()).outlets
    assert [o.topic.name for o in outlets if o.topic.delivery is Delivery.IMAGES] == []
