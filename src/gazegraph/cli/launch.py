"""``gazegraph launch``: what ``ros2 launch`` does, with ROS from wheels or without any."""

import argparse
import signal
import threading
import time
from collections.abc import Iterable

from gazegraph.errors import InputError
from gazegraph.graph.launch_file import (
    find_launch_file,
    launch_arguments,
    launch_files,
    read_launch_file,
)
from gazegraph.live.graph import start_graph


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help=f"{', '.join(launch_files())}, or a YAML launch file")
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
    interrupted = interruption()
    with start_graph(description) as graph:
        print(graph.summary, flush=True)
        while not (graph.ended.is_set() or interrupted.is_set()):
            time.sleep(0.1)  # which Ctrl-C ends on Windows too, unlike the wait for an event
        graph.check()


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
