"""``gazegraph launch``: what ``ros2 launch`` does, for machines that have only the wheels."""

import argparse
import signal
import threading
from collections.abc import Iterable

from gazegraph.errors import InputError
from gazegraph.graph.launch_file import find_launch_file, launch_arguments, read_launch_file
from gazegraph.launching.supervisor import Supervisor
from gazegraph.nodes.context import require_ros


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="corneal, screen, infrared, replay, or a YAML launch file")
    parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help="launch arguments")
    parser.add_argument("-s", "--show-args", action="store_true", help="list its arguments")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    path = find_launch_file(options.file)
    if options.show_args:
        for name, argument in launch_arguments(path).items():
            default = "..." if argument.default is None else argument.default
            print(f"{name}:={default}\n    {argument.description}")
        return
    description = read_launch_file(path, parse(options.arguments))
    require_ros()
    interrupted = interruption()
    with Supervisor(description) as graph:
        graph.wait(interrupted)


def parse(words: Iterable[str]) -> dict[str, str]:
    """Return ``name:=value`` words as a mapping."""
    arguments = {}
    for word in words:
        name, separator, arguments[name] = word.partition(":=")
        if not separator:
            raise InputError(f"write launch arguments as name:=value, not {word!r}")
    return arguments


def interruption() -> threading.Event:
    """Return an event that Ctrl-C sets, so that a second one cannot cut the shutdown short."""
    event = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(number, lambda *_: event.set())
    return event
