"""Event detection against human coders and REMoDNaV, and an hour through the command."""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from harness import Figure, command_cost, cpu_seconds
from remodnav import EyegazeClassifier

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.files.tables import read_table
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.recordings.gaze_samples import GazeOptions
from gazegraph.saccades.cleaning import runs
from gazegraph.saccades.events import EventDetector, detect_events
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Viewer

LUND = GazeOptions((1024, 768), (380, 300), 670, rate_hz=500)
CODES = {"fixation": 1, "saccade": 2, "pso": 3, "blink": 5}
REMODNAV_CODES = {"FIXA": 1, "PURS": 1, "SACC": 2, "ISAC": 2} | dict.fromkeys(
    ("HPSO", "IHPS", "LPSO", "ILPS"), 3
)
PURSUIT = 4


class Trial(NamedTuple):
    times: Floats
    degrees: Floats
    labels: Integers
    """A column for each coder."""


def trials(folder: Path, pattern: str, *coders: str) -> Iterator[Trial]:
    for path in sorted(folder.glob(pattern)):
        recording = read_gaze_file(path, LUND)
        labels = read_table(path, coders).numbers(*coders).astype(int)
        labels[labels == PURSUIT] = CODES["fixation"]
        yield Trial(recording.times, recording.degrees, labels)


def ours(trial: Trial, method: str = "default") -> Integers:
    labels = np.zeros(len(trial.times), int)
    for event in detect_events(trial.times, trial.degrees, method):
        labels[event.first : event.stop] = CODES.get(event.kind, 0)
    return labels


def remodnav(trial: Trial) -> Integers:
    rate = round(1 / np.median(np.diff(trial.times)), -1)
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


def kappa(found: Mask, true: Mask) -> float:
    chance = found.mean() * true.mean() + (1 - found.mean()) * (1 - true.mean())
    return float(((found == true).mean() - chance) / (1 - chance))


def event_f1(found: Mask, true: Mask) -> float:
    """Events match if their intersection is a fifth of their union."""
    (start, stop), (first, last) = (edge[:, None] for edge in runs(found)), runs(true)
    shared = np.minimum(stop, last) - np.maximum(start, first)
    match = shared >= 0.2 * (np.maximum(stop, last) - np.minimum(start, first))
    return float(2 * min(match.any(0).sum(), match.any(1).sum()) / sum(match.shape))


def agreement(
    detector: Callable[[Trial], Integers], group: list[Trial], kind: str = "saccade"
) -> Floats:
    """Return kappa and event F1, each the mean over the coders."""
    found = np.concatenate([detector(trial) for trial in group]) == CODES[kind]
    labels = np.vstack([trial.labels for trial in group])
    coders = np.transpose(labels == CODES[kind])
    return np.mean([(kappa(found, true), event_f1(found, true)) for true in coders], axis=0)


def accuracy(groups: dict[str, list[Trial]]) -> Iterator[Figure]:
    detectors = {"default": ours, "paper": partial(ours, method="paper"), "REMoDNaV": remodnav}
    for name, group in groups.items():
        for method, detector in detectors.items():
            if method == "REMoDNaV" and " at " in name:
                continue
            scores = agreement(detector, group)
            limits = (0.86, 0.965) if (name, method) == ("pictures", "default") else [-np.inf] * 2
            for score, value, limit in zip(("kappa", "F1"), scores, limits, strict=True):
                yield Figure(f"saccade {score}, {name}, {method}", value, at_least=limit)
    for kind in ("fixation", "pso", "blink"):
        yield Figure(
            f"{kind} kappa, pictures, default", agreement(ours, groups["pictures"], kind)[0]
        )


def speed(group: list[Trial]) -> Iterator[Figure]:
    samples = sum(len(trial.times) for trial in group)
    own = cpu_seconds(lambda: [ours(trial) for trial in group], repeats=5)
    peer = cpu_seconds(lambda: [remodnav(trial) for trial in group])
    yield Figure("events", samples / own, "samples/s")
    yield Figure("events against REMoDNaV", peer / own, "x", at_least=20)

    times = np.arange(60 * 1200) / 1200
    degrees = USUAL_SCREEN.to_degrees(Viewer().take(times).points.mean(axis=0))

    def live() -> None:
        detector = EventDetector()
        for start in range(0, len(times), 60):
            detector.feed(times[start : start + 60], degrees[start : start + 60])

    yield Figure("events live at 1200 Hz, in 50 ms blocks", 100 * cpu_seconds(live) / 60, "% core")


def command(folder: Path, minutes: int) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of ``gazegraph events`` at 1200 Hz."""
    viewer, file = Viewer(), folder / "gaze.csv"
    with file.open("wb") as handle:
        for minute in range(minutes):
            times = 60 * minute + np.arange(60 * 1200) / 1200
            x, y = USUAL_SCREEN.to_pixels(viewer.take(times).points.mean(axis=0)).round(2).T
            frame = pl.DataFrame({"t_s": times.round(6), "x_px": x, "y_px": y})
            frame.write_csv(handle, include_header=not minute)
    geometry = "--screen-px", "1920x1080", "--screen-mm", "528x297", "--distance-mm", "650"
    return command_cost("events", file, *geometry, "--out", folder / "out")


def measure(data: Path) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        (half, _), (hour, peak) = (command(Path(folder), minutes) for minutes in (30, 60))
    figures = [
        Figure("events command, an hour at 1200 Hz", hour, "s"),
        Figure("events command, an hour at 1200 Hz, peak", peak, "MB", at_most=1000),
        Figure("events command, an hour against half an hour", hour / half, "x", at_most=2.3),
    ]
    names = {"pictures": "img", "films": "video", "dots": "dots"}
    groups = {
        name: list(trials(data / "gaze/lund2013" / folder, "*.gz", "label_mn", "label_ra"))
        for name, folder in names.items()
    }
    groups["EyeLink"] = list(trials(data / "gaze/lookatpoint_el", "S?.csv.gz", "label"))
    fast = [trial for trial in groups["pictures"] if np.median(np.diff(trial.times)) < 0.003]
    for step in (2, 4, 8):
        groups[f"pictures at {500 / step:g} Hz"] = [Trial(*(a[::step] for a in t)) for t in fast]
    logging.getLogger("remodnav").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return [*figures, *accuracy(groups), *speed(groups["pictures"])]
