"""The options of every command that reads gaze files."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from gazegraph.geometry.screen import parse_size
from gazegraph.recordings.gaze_samples import EYES, GAZE_TOPICS, ORIGINS, UNITS, Y_AXES, GazeOptions
from gazegraph.recordings.gaze_times import TIME_UNITS


def add_gaze_options(parser: argparse.ArgumentParser, files: bool = True) -> None:
    """Add ``FILE...``, the geometry, and the options that settle what a file leaves open."""
    if files:
        about = "a tracker's file, a table or a bag, or a folder of them"
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=about)
    add = parser.add_argument_group("geometry", "replaces what a file says itself").add_argument
    add("--screen-px", type=_size, metavar="WxH", help="the screen's resolution")
    add("--screen-mm", type=_size, metavar="WxH", help="the size of the screen's picture")
    add("--distance-mm", type=_positive, metavar="D", help="from the eyes to the screen")
    add("--screen", type=Path, metavar="YAML", help="a screen file, in place of those three")
    add = parser.add_argument_group("what a file may leave open").add_argument
    add(
        "--rate",
        type=_positive,
        metavar="HZ",
        help="of files without timestamps, or that count rows",
    )
    add("--time-unit", choices=TIME_UNITS, help="of the timestamps")
    add(
        "--unit",
        choices=UNITS,
        help="of the gaze: screen is 0 to 1; height and norm are PsychoPy's",
    )
    add("--origin", choices=ORIGINS, help="where gaze at (0, 0) lies")
    add("--y-axis", choices=Y_AXES, help="which way y counts")
    add_column_option(add)
    add("--eye", choices=EYES, default="both", help="whose gaze to take; both are averaged")
    add("--topic", choices=GAZE_TOPICS, help="of a bag; by default the first of these that it has")


def add_column_option(add: Callable[..., object]) -> None:
    about = "what a column means, such as time=Clock, x=GazeH, y=GazeV or stimulus=Image"
    add("--column", type=_column, action="append", default=[], metavar="PLAIN=OWN", help=about)


def gaze_options(arguments: argparse.Namespace) -> GazeOptions:
    """Collect what `add_gaze_options` parsed, for `read_gaze_file`."""
    same = "screen_px", "screen_mm", "distance_mm", "time_unit", "unit", "origin", "y_axis", "eye"
    return GazeOptions(
        **{name: getattr(arguments, name) for name in (*same, "topic")},
        screen=arguments.screen,
        rate_hz=arguments.rate,
        columns=dict(arguments.column) or None,
    )


def _column(text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if not (role.strip() and name.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a pair such as x=GazeH")
    return role, name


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
