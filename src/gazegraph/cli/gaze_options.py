"""The options of every command that reads gaze files."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.files.storage import protect_inputs
from gazegraph.geometry.screen import parse_size, read_screen
from gazegraph.recordings.gaze_samples import EYES, GAZE_TOPICS, ORIGINS, GazeOptions
from gazegraph.recordings.gaze_times import TIME_UNITS


def add_gaze_options(parser: argparse.ArgumentParser) -> None:
    """Add ``FILE...``, the geometry, and the options that settle what a file leaves open."""
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="a Tobii export, a table or a bag"
    )
    add = parser.add_argument_group("geometry", "replaces what a file says itself").add_argument
    add("--screen-px", type=_size, metavar="WxH", help="the screen's resolution")
    add("--screen-mm", type=_size, metavar="WxH", help="the size of the screen's picture")
    add("--distance-mm", type=_positive, metavar="D", help="from the eyes to the screen")
    add("--screen", type=Path, metavar="YAML", help="a screen file, in place of those three")
    add = parser.add_argument_group("what a file may leave open").add_argument
    add("--rate", type=_positive, metavar="HZ", help="sampling rate of files without timestamps")
    add("--time-unit", choices=TIME_UNITS, help="of timestamps whose column does not name it")
    add("--origin", choices=ORIGINS, help="where the pixel (0, 0) of a plain table lies")
    add("--eye", choices=EYES, default="both", help="whose gaze to take; both are averaged")
    add("--topic", choices=GAZE_TOPICS, help="of a bag; by default the first of these that it has")


def gaze_options(arguments: argparse.Namespace) -> GazeOptions:
    """Collect what `add_gaze_options` parsed, for `read_gaze_file`."""
    sizes = arguments.screen_px, arguments.screen_mm, arguments.distance_mm
    screen = read_screen(arguments.screen) if arguments.screen else None
    clock = arguments.rate, arguments.time_unit
    return GazeOptions(*sizes, screen, *clock, arguments.origin, arguments.eye, arguments.topic)


def result_paths(files: Sequence[Path], folder: Path, *others: Path | None) -> list[Path]:
    """Return ``folder/<stem>.csv`` for each file, refusing a clash with an input or each other."""
    sources: dict[Path, Path] = {}
    for file in files:
        name = Path(file.resolve().name if file.is_dir() else file.name)
        stem = name if file.is_dir() else Path(name.stem if name.suffix == ".gz" else name).stem
        result = folder / f"{stem}.csv"
        if result in sources:
            raise InputError(f"{sources[result]} and {file} would both give {result}; rename one")
        protect_inputs(result, [*files, *others])
        sources[result] = file
    return list(sources)


def _positive(text: str) -> float:
    return _numbers(text, 1, "a positive number")[0]


def _size(text: str) -> tuple[float, float]:
    width, height = _numbers(text, 2, "a width and a height such as 1920x1080")
    return width, height


def _numbers(text: str, count: int, expected: str) -> list[float]:
    try:
        numbers = parse_size(text)
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(0 < number < math.inf for number in numbers):
        raise argparse.ArgumentTypeError(f"{text!r} is not {expected}")
    return numbers
