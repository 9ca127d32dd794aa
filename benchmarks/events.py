"""Events

Real recordings that people labelled: Lund 2013 (Larsson, Nyström, Andersson and colleagues;
pictures, films and moving dots; two coders; 500 Hz, some trials 200 Hz) and lookAtPoint (Zemblys
and colleagues; one coder; 1000 Hz). None is from a Tobii. Kappa is Cohen's, over samples. For F1,
two events match if their intersection is a fifth of their union. Both are means over the coders.

All four sets fit the default's weights, and Lund its pursuit thresholds. **Left out** scores each
person with constants fitted to the others alone. The method's form and its other, round constants
were chosen with all the sets in view. The peer is REMoDNaV 1.1.2 with its defaults. Slower rates
are all Lund's 500 Hz trials of pictures and films, thinned.

From file to events, the peer is pymovements 0.28: it reads, converts to degrees, takes velocities,
runs I-VT and Engbert's saccade detector, and gives each event's amplitude, peak speed and place, as
our table does. *Times only* leaves its measures out, but not ours; *with start-up* sets that, as a
script, against our command. The files are a real EyeLink ASC, and lookAtPoint's samples as one CSV
(5 minutes, or the first 30 s). The live figure and the hour through the command are simulated.
"""

import logging
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pymovements_events
from harness import Figure, command_cost, cpu_seconds
from labelled_gaze import CODES, Trial, event_f1, fitter, kappa, our_labels, read_trials
from remodnav import EyegazeClassifier

from gazegraph.arrays import Floats, Integers
from gazegraph.recordings.gaze_events import find_events
from gazegraph.saccades.events import EventDetector
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Viewer

REMODNAV_CODES = {"FIXA": 1, "PURS": 4, "SACC": 2, "ISAC": 2} | dict.fromkeys(
    ("HPSO", "IHPS", "LPSO", "ILPS"), 3
)
GEOMETRY = "--screen-mm", "528x297", "--distance-mm", "650"
LEFT_OUT = "default, left out"
Detector = Callable[[Trial], Integers]


def remodnav(trial: Trial) -> Integers:
    rate = round(1 / trial.period, -1)
    pixels, ends = trial.degrees * 30, np.r_[:30, -30:0]
    if np.isnan(pixels[ends]).any():  # SciPy's smoothing refuses lost samples at either end
        seen = np.flatnonzero(np.isfinite(pixels[:, 0]))
        pixels[ends] = pixels[
            seen[np.searchsorted(seen, ends % len(pixels)).clip(max=len(seen) - 1)]
        ]
    samples = np.rec.fromarrays(pixels.T, names="x,y")
    # Its smoothing window must be an odd number of samples: 19 ms is its default.
    window = (2 * int(0.019 * rate / 2) + 1.5) / rate
    classifier = EyegazeClassifier(px2deg=1 / 30, sampling_rate=rate)
    labels = np.zeros(len(trial.times), int)
    for event in classifier(classifier.preproc(samples, savgol_length=window)):
        span = slice(round(event["start_time"] * rate), round(event["end_time"] * rate))
        labels[span] = REMODNAV_CODES[event["label"]]
    return labels


def agreement(found: list[Integers], group: list[Trial], kind: str) -> Floats:
    """Return kappa and event F1, each the mean over the coders."""
    ours = np.concatenate(found) == CODES[kind]
    coders = CODES[kind] == np.vstack([trial.labels for trial in group]).T
    return np.mean([(kappa(ours, true), event_f1(ours, true)) for true in coders], axis=0)


def accuracy(trials: list[Trial]) -> Iterator[Figure]:
    fit = fitter(trials)
    constants = {person: fit([person]) for person in {trial.person for trial in trials}}

    def left_out(trial: Trial) -> Integers:
        with constants[trial.person].in_force():
            return our_labels(trial)

    detectors: dict[str, Detector] = {
        LEFT_OUT: left_out,
        "REMoDNaV": remodnav,
        "paper": partial(our_labels, method="paper"),
    }
    groups = {t.group: [each for each in trials if each.group == t.group] for t in trials}
    lund = [trial for trial in trials if len(trial.labels.T) > 1]
    fast = [t for t in lund if t.group != "dots" and t.period < 0.003]
    slower = {f"{rate} Hz": [trial.thinned(rate) for trial in fast] for rate in (125, 50)}
    for method, detector in detectors.items():
        found = {}
        for name, group in (groups if method == "REMoDNaV" else groups | slower).items():
            found[name] = [detector(trial) for trial in group]
            limits = (0.965, 0.86) if (name, method) == ("pictures", LEFT_OUT) else [-np.inf] * 2
            scores = agreement(found[name], group, "saccade")[::-1]
            for score, value, limit in zip(("F1", "kappa"), scores, limits, strict=True):
                yield Figure(f"saccade {score}, {name} | {method}", value, at_least=limit)
        labels = [each for name in ("pictures", "films", "dots") for each in found[name]]
        for kind in ("fixation", "pursuit", "pso") if method != "paper" else ():
            yield Figure(f"{kind} kappa, all of Lund | {method}", agreement(labels, lund, kind)[0])


def speed(group: list[Trial]) -> Iterator[Figure]:
    own = cpu_seconds(lambda: [our_labels(trial) for trial in group], repeats=5)
    peer = cpu_seconds(lambda: [remodnav(trial) for trial in group], repeats=2)
    yield Figure("arrays to events against REMoDNaV", peer / own, "x", at_least=20)

    times = np.arange(60 * 1200) / 1200
    degrees = USUAL_SCREEN.to_degrees(Viewer().take(times).points.mean(axis=0))

    def live() -> None:
        detector = EventDetector()
        for start in range(0, len(times), 60):
            detector.feed(times[start : start + 60], degrees[start : start + 60])

    yield Figure("live at 1200 Hz, in 50 ms blocks", 100 * cpu_seconds(live) / 60, "% core")


def file_speed(data: Path, folder: Path, trials: list[Trial]) -> Iterator[Figure]:
    degrees = np.vstack([trial.degrees for trial in trials if trial.group == "lookAtPoint"])
    x, y = USUAL_SCREEN.to_pixels(USUAL_SCREEN.from_degrees(degrees)).T
    table = pl.DataFrame({"t_ms": np.arange(len(x)), "x_px": x, "y_px": y}, nan_to_null=True)
    table.write_csv(folder / "long.csv", float_precision=2)
    table[:30_000].write_csv(folder / "short.csv", float_precision=2)
    files = {
        "ASC": (data / "gaze/eyelink_syelink/left_eye.asc", 1280, 1024, 500),
        "CSV": (folder / "long.csv", 1920, 1080, 1000),
        "short CSV": (folder / "short.csv", 1920, 1080, 1000),
    }
    for kind, (file, width, height, rate) in files.items():
        screen = {"screen_px": (width, height), "screen_mm": (528, 297), "distance_mm": 650}
        ours = partial(find_events, file, **screen)
        peer = partial(pymovements_events.find, file, width, height, rate)
        # Taking turns lets other load weigh on both alike.
        own, bare = np.min([(cpu_seconds(ours), cpu_seconds(peer)) for _ in range(3)], axis=0)
        whole = cpu_seconds(partial(peer, measures=True), repeats=2)
        name = f"{kind} to events against pymovements"
        yield Figure(f"{name} | whole", whole / own, "x", at_least=5)
        yield Figure(f"{name} | times only", bare / own, "x")
        script = sys.executable, pymovements_events.__file__, *peer.args
        options = "--screen-px", f"{width}x{height}", *GEOMETRY, "--out", folder / "out"
        words = sys.executable, "-m", "gazegraph", "events", file, *options
        yield Figure(f"{name} | with start-up", process_cost(script) / process_cost(words), "x")


def process_cost(words: Sequence[object]) -> float:
    """Return the least CPU seconds of a few runs of a program."""
    spent = [sum(os.times()[2:4])]
    for _ in range(3):
        subprocess.run(list(map(str, words)), check=True, capture_output=True)
        spent.append(sum(os.times()[2:4]))
    return float(np.diff(spent).min())


def command(folder: Path, minutes: int) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of ``gazegraph events`` at 1200 Hz."""
    viewer, file = Viewer(), folder / "gaze.csv"
    with file.open("wb") as handle:
        for minute in range(minutes):
            times = 60 * minute + np.arange(60 * 1200) / 1200
            x, y = USUAL_SCREEN.to_pixels(viewer.take(times).points.mean(axis=0)).round(2).T
            frame = pl.DataFrame({"t_s": times.round(6), "x_px": x, "y_px": y})
            frame.write_csv(handle, include_header=not minute)
    return command_cost(
        "events", file, "--screen-px", "1920x1080", *GEOMETRY, "--out", folder / "out"
    )


def measure(data: Path) -> Iterator[Figure]:
    trials = read_trials(data)
    logging.getLogger("remodnav").setLevel(logging.ERROR)
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        warnings.simplefilter("ignore")
        yield from accuracy(trials)
        yield from speed([trial for trial in trials if trial.group == "pictures"])
        yield from file_speed(data, Path(folder), trials)
        (half, _), (hour, peak) = (command(Path(folder), minutes) for minutes in (30, 60))
    yield Figure("the command, an hour at 1200 Hz", hour, "s")
    yield Figure("the command, an hour at 1200 Hz, peak", peak, "MB", at_most=1000)
    yield Figure("the command, an hour against half an hour", hour / half, "x", at_most=2.3)
