"""``gazegraph recalibrate``"""

import argparse
import multiprocessing
import os
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gazegraph.analysis.anchors import AnchorTable, recorded_looks
from gazegraph.cli.gaze_options import add_gaze_options, gaze_options, result_paths
from gazegraph.errors import InputError
from gazegraph.files.tables import write_table
from gazegraph.recalibration.attributes import vanishing_times
from gazegraph.recalibration.live import Method
from gazegraph.recalibration.offline import Track, corrected, fit_causally, fit_whole
from gazegraph.recalibration.selection import read_forest
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions

_FILES_WORTH_A_PROCESS = 8
_MOST_PROCESSES = 4
"""Each may need half a gigabyte."""


def configure(parser: argparse.ArgumentParser) -> None:
    add_gaze_options(parser)
    add = parser.add_argument
    add(
        "--anchors",
        type=Path,
        metavar="CSV",
        help="likely looks: file, t_start_s, t_end_s, x_px, y_px (a bag has its own)",
    )
    add("--causal", action="store_true", help="use only the past, as the node does")
    add(
        "--method",
        choices=("default", "paper"),
        default="default",
        help="paper is SacCalib as published: no anchors, and no check against harm",
    )
    add("--forest", type=Path, metavar="JSON", help="for --method paper: from saccalib train")
    add("--out", type=Path, required=True, metavar="DIR", help="gets <stem>.csv for each file")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    paper = arguments.method == "paper"
    if arguments.anchors if paper else arguments.forest:
        raise InputError("--anchors belongs to the default method, and --forest to --method paper")
    others = arguments.screen, arguments.anchors, arguments.forest
    results = result_paths(arguments.files, arguments.out, *others)
    method = Method(read_forest(arguments.forest) if paper else None)
    anchors = AnchorTable(arguments.anchors) if arguments.anchors else None
    options = replace(gaze_options(arguments), with_origins=True)
    work = partial(
        recalibrate_file, options=options, method=method, anchors=anchors, causal=arguments.causal
    )
    workers = min(len(results) // _FILES_WORTH_A_PROCESS, os.cpu_count() or 1, _MOST_PROCESSES)
    with ExitStack() as stack:
        lines: Iterable[str] = map(work, arguments.files, results)
        if workers > 1:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
            stack.callback(pool.shutdown, cancel_futures=True)
            lines = pool.map(work, arguments.files, results)
        for line in lines:
            print(line)


def recalibrate_file(
    file: Path,
    result: Path,
    options: GazeOptions,
    method: Method,
    anchors: AnchorTable | None,
    causal: bool,
) -> str:
    """Write the corrected samples, and return a line that says what was done."""
    recording = read_gaze_file(file, options)
    screen, times, size_px = recording.screen, recording.times, recording.screen.size_px
    given = anchors.looks(file, screen) if anchors else []
    if not anchors and not method.forest and recording.format == "bag":
        given = recorded_looks(file)
    looks = [look for look in given if times[0] <= look.end and look.start <= times[-1]]
    vanishings: list[float] = []
    if method.forest and method.forest.needs_latency:
        if recording.targets is None:
            raise InputError(f"{file} has no targets, which a forest with --latency needs")
        vanishings = vanishing_times(times, recording.targets)
    track = Track(screen, times, recording.points, recording.origins, looks, vanishings)
    del recording  # each eye's columns are no longer needed
    pieces = (fit_causally if causal else fit_whole)(track, method)
    x, y = (corrected(track, pieces) * size_px).T
    warped = np.zeros(len(times), bool)
    for samples, fit in pieces:
        warped[samples] = fit.warp is not None
    write_table(
        result, {"t_s": times, "x_px": x, "y_px": y, "valid": np.isfinite(x), "corrected": warped}
    )
    used = f" with {len(looks)} anchors" if anchors or looks else ""
    reason = pieces[-1][1].reason if pieces else "the head never rested"
    when = "at the end, " if len(pieces) > 1 else ""
    return f"{result}: {warped.mean():.0%} corrected{used}; {when}{reason}"
