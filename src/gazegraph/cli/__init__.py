"""The ``gazegraph`` command. Each subcommand is a module with ``configure(parser)``."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from gazegraph import __version__
from gazegraph.errors import GazegraphError

COMMANDS = {
    "track": "find everyone's gaze in videos and pictures",
    "demo": "run a simulated rig, record it and write a report",
    "launch": "start a graph from a launch file",
    "doctor": "check ROS, shared memory, devices and models",
    "session": "start or stop a participant's session on a running graph",
    "record": "record a running graph",
    "play": "publish a bag",
    "reprocess": "compute a bag's results again",
    "recover": "keep what is whole of a damaged bag",
    "export": "write looking time and other tables of gaze files, bags or tracked videos",
    "report": "write one HTML page about a recording or a study",
    "monitor": "find the live page, or open a bag in the browser to mark calibration points",
    "limbus": "find the limbus in eye images",
    "pupil": "find the pupil and the glints in infrared pictures",
    "corneal": "calibrate a person, or track gaze in eye images",
    "mapping": "fit, apply or compare pupil and glint mappings",
    "events": "find saccades, fixations and blinks in gaze files",
    "recalibrate": "correct the distortion in gaze files",
    "saccalib": "train SacCalib's saccade selection on recordings with targets",
    "quality": "measure rate, loss, precision and accuracy of gaze files",
    "split": "part a gaze table of several recordings into one file for each",
    "focus": "calibrate the focus motor",
    "rig": "plan a rig, or find its cameras' poses",
}


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    """Return the parser. Only the `chosen` command is imported, which keeps start-up short."""
    parser = argparse.ArgumentParser(
        prog="gazegraph", description="Gaze tracking for lab and social robots."
    )
    parser.add_argument("--version", action="version", version=f"gazegraph {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            importlib.import_module(f"{__name__}.{name}").configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    # Our matrices are tiny, and idle BLAS threads spin: they would more than double the CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = build_parser(words[0] if words else None).parse_args(words)
    try:
        return arguments.run(arguments) or 0
    except (GazegraphError, OSError) as error:
        print(f"gazegraph: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
