"""Recalibration: real trackers first, then synthetic distortions and a simulated hour.

**Real**: two adults at a Tobii X2-60 with 213 targets (Niehorster, Zemblys and colleagues), and
four at an EyeLink 1000 Plus (Zemblys and colleagues). Anchors are random showings, and the error
is taken at the others. The peers are SacCalib's warp and a robust quadratic with a ridge. Nothing
is fitted across people, but the prior's constants were chosen with all six in view.

**Synthetic**: 105 sessions in which a made-up field distorts the EyeLink's saccades. Their right
anchors scatter by 0.5 degrees, and 30 % are wrong. The simulated hour has drift, a head movement
of 6 cm every five minutes, and such an anchor about every 4 s.
"""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import Figure, command_cost
from saccade_sessions import SCREEN, eyelink_people, sessions, tobii_people
from support.recalibration import errors, messages, simulate

from gazegraph.arrays import Floats, angle_between
from gazegraph.files.tables import write_table
from gazegraph.recalibration.distortion import basis, extent
from gazegraph.recalibration.evidence import Claim, Match, Matcher
from gazegraph.recalibration.fitting import Fit, Fitter
from gazegraph.recalibration.live import Method
from gazegraph.recalibration.offline import Track, corrected, fit_causally, fit_whole
from gazegraph.recalibration.selection import read_forest
from gazegraph.recalibration.steps import finish
from gazegraph.recalibration.straightness import measure_bend
from gazegraph.saccades.cleaning import runs
from gazegraph.saccades.events import detect_events
from gazegraph.sim.tobii_viewer import USUAL_SCREEN, Conditions
from gazegraph.stages.recalibrator import Recalibrator, RecalibratorParameters

ANCHOR_COUNTS = 0, 10, 20
REAL_DRAWS = 5
_QUADRATIC_TERMS, _RIDGE, _ROBUST_DEGREES = 6, 3.0, 1.5
HOUR = Conditions(
    drift_deg_per_minute=0.02, head_move_seconds=300, anchor_share=0.1, wrong_share=0.3
)


def draw_anchors(targets: Floats, random: np.random.Generator) -> Floats:
    """Right ones scatter by 0.5 degrees; 15 % miss by 2 to 6 degrees and 15 % lie anywhere."""
    kinds, turn = random.random((len(targets), 1)), random.uniform(0, 2 * np.pi, len(targets))
    near = random.uniform(2, 6, kinds.shape) * np.column_stack([np.cos(turn), np.sin(turn)])
    misses = np.where(kinds < 0.15, near, random.normal(0, 0.5, targets.shape)) / extent(SCREEN)
    return np.where(kinds > 0.85, random.random(targets.shape), targets + misses)


def quadratic(track: Track) -> Floats:
    """The peer: iteratively reweighted least squares on the anchors alone."""
    size, matcher = extent(track.screen), Matcher(extent(track.screen))
    seen = [m for c in track.claims if (m := matcher.match(c, track.times, track.points))]
    terms = basis(np.array([m.reported for m in seen]))[:, :_QUADRATIC_TERMS]
    misses, weights = np.array([m.believed - m.reported for m in seen]) * size, np.ones(len(seen))
    for _ in range(10):
        normal = terms.T * weights @ terms + _RIDGE * np.eye(_QUADRATIC_TERMS)
        fit = np.linalg.solve(normal, terms.T * weights @ misses)
        weights = 1 / (1 + np.square((misses - terms @ fit) / _ROBUST_DEGREES).sum(1))
    return track.points + basis(track.points)[:, :_QUADRATIC_TERMS] @ fit / size


def error_at(track: Track, points: Floats, shown: list[Claim]) -> float:
    spans = [slice(*np.searchsorted(track.times, claim[:2])) for claim in shown]
    seen = [
        (points[s][np.isfinite(points[s, 0])], c[2:]) for s, c in zip(spans, shown, strict=True)
    ]
    pairs = np.array([(np.median(gaze, axis=0), target) for gaze, target in seen if len(gaze) > 5])
    return float(np.degrees(angle_between(*track.screen.rays(pairs.transpose(1, 0, 2)))).mean())


def real_trackers(data: Path) -> Iterator[Figure]:
    ways = {
        "saccades alone": (0, lambda t: corrected(t, fit_whole(t, Method()))),
        "SacCalib's warp": (0, lambda t: corrected(t, fit_whole(t, Method(read_forest())))),
        "20 anchors": (20, lambda t: corrected(t, fit_whole(t, Method()))),
        "20 anchors, live": (20, lambda t: corrected(t, fit_causally(t, Method()))),
        "20 anchors, robust quadratic": (20, quadratic),
    }
    for tracker, people in (("Tobii", tobii_people(data)), ("EyeLink", eyelink_people(data))):
        for name, (count, correct) in ways.items():
            random, pairs = np.random.default_rng(0), []
            for track in people * (REAL_DRAWS if count else 1):
                order = random.permutation(len(track.claims))
                given, scored = (
                    [track.claims[i] for i in sorted(p)] for p in np.split(order, [count])
                )
                points = correct(replace(track, claims=given))
                pairs.append([error_at(track, p, scored) for p in (track.points, points)])
            (before, after), row = np.transpose(pairs), f"Real {tracker}, {name}"
            yield Figure(f"{row} | error before", before.mean(), "deg")
            yield Figure(f"{row} | error removed", 100 * (1 - after.sum() / before.sum()), "%")
            yield Figure(f"{row} | worst harm", max((after - before).max(), 0), "deg")


def harm_over_draws(data: Path) -> list[Figure]:
    size, random, results = extent(SCREEN), np.random.default_rng(0), defaultdict(list)
    fitter = Fitter(size)
    for _, recording in sessions(data):
        times, events = recording.times, detect_events(recording.times, recording.degrees)
        paths = [(e.times, SCREEN.from_degrees(e.degrees)) for e in events if e.kind == "saccade"]
        bends = [bend for path in paths if (bend := measure_bend(*path, size))]
        starts, stops = runs(np.isfinite(recording.targets[:, 0]))
        gaze = np.array(
            [np.nanmedian(recording.points[a:b], 0) for a, b in zip(starts, stops, strict=True)]
        )
        targets = recording.targets[starts]
        for count in ANCHOR_COUNTS:
            picks = np.sort(random.choice(len(gaze), count, replace=False))
            columns = times[starts], times[stops - 1], gaze
            rows = zip(
                *(c[picks] for c in columns), draw_anchors(targets[picks], random), strict=True
            )
            fit = finish(fitter.fit(bends, [Match(*row) for row in rows], times.mean()))
            after = fit.warp.apply(gaze) if isinstance(fit, Fit) and fit.warp else gaze
            misses = np.degrees(
                angle_between(SCREEN.rays(np.array([gaze, after])), SCREEN.rays(targets))
            )
            results[count].append(np.delete(misses, picks, 1).mean(1))
    figures = []
    for count, pairs in results.items():
        (before, after), name = np.transpose(pairs), f"Synthetic, {count} anchors"
        figures += [
            Figure(f"{name} | error removed", 100 * (1 - after.sum() / before.sum()), "%"),
            Figure(f"{name} | worst harm", max((after - before).max(), 0), "deg"),
            Figure(
                f"{name} | harmed by over 0.1 deg",
                100 * np.mean(after - before > 0.1),
                "%",
                at_most=1,
            ),
        ]
    return figures


def live_hour() -> list[Figure]:
    figures = []
    for name, sees_head in (("Simulated hour, live", True), ("The same, head not seen", False)):
        track, truth = simulate(3600, HOUR, rate=120, sees_head=sees_head)
        points = corrected(track, fit_causally(track, Method()))
        before, after = (
            np.nanmean(errors(p, truth).reshape(60, -1), 1) for p in (track.points, points)
        )
        figures += [
            Figure(f"{name} | error before", before.mean(), "deg"),
            Figure(
                f"{name} | error removed", 100 * (1 - after.sum() / before.sum()), "%", at_least=30
            ),
            Figure(f"{name} | worst harm", max((after - before).max(), 0), "deg"),
        ]
    return figures


def node_latency() -> list[Figure]:
    track, _ = simulate(55, Conditions(), rate=1200)
    stage, spent = Recalibrator(RecalibratorParameters()), []
    handlers = {inlet.topic.name: inlet.handle for inlet in stage.inlets}
    for topic, message in messages(track):
        start = time.thread_time_ns()
        handlers[topic.name](message)
        spent.append(time.thread_time_ns() - start)
    median, rare, rarer = np.percentile(spent[-30_000:], [50, 99, 99.9]) / 1000
    return [
        Figure("node at 1200 Hz: CPU time a sample, median", median, "us", at_most=25),
        Figure("node at 1200 Hz: with its step of the fit, p99", rare, "us", at_most=833),
        Figure("node at 1200 Hz: with its step of the fit, p99.9", rarer, "us"),
    ]


def command_costs(folder: Path, minutes: int) -> list[tuple[float, float]]:
    """Return CPU seconds and peak MB of the command, with the whole file and causally."""
    track, _ = simulate(60 * minutes, HOUR, rate=1200, sees_head=False)
    (x, y), (start, end, *place) = (
        USUAL_SCREEN.to_pixels(track.points).T,
        np.transpose(track.claims),
    )
    write_table(folder / "gaze.csv", {"t_s": track.times, "x_px": x.round(1), "y_px": y.round(1)})
    anchors = {"file": ["gaze.csv"] * len(start), "t_start_s": start, "t_end_s": end}
    write_table(
        folder / "anchors.csv", anchors | {"x_px": 1920 * place[0], "y_px": 1080 * place[1]}
    )
    words = (
        "gaze.csv --anchors anchors.csv --screen-px 1920x1080 --screen-mm 528x297 --distance-mm 650"
    )
    return [
        command_cost("recalibrate", *words.split(), *mode, "--out", "out", cwd=folder)
        for mode in ([], ["--causal"])
    ]


def long_files() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        short, long = (command_costs(Path(folder), minutes) for minutes in (6, 60))
    figures = []
    for mode, (brief, _), (seconds, memory) in zip(("", " --causal"), short, long, strict=True):
        name = f"recalibrate{mode}, an hour at 1200 Hz"
        figures += [
            Figure(f"{name} | CPU time", seconds, "s"),
            Figure(
                f"{name} | against ten times 6 minutes", seconds / brief / 10, "x", at_most=1.25
            ),
            Figure(f"{name} | peak memory", memory, "MB", at_most=1000),
        ]
    return figures


def measure(data: Path) -> list[Figure]:
    return [
        *real_trackers(data),
        *harm_over_draws(data),
        *live_hour(),
        *node_latency(),
        *long_files(),
    ]
