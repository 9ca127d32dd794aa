"""Recordings whose events people labelled, how to score against them, and how to fit to them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.signal import lfilter
from sklearn.linear_model import LogisticRegression

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.files.tables import read_table
from gazegraph.recordings.gaze_files import read_gaze_file
from gazegraph.saccades import credibility, pursuit, slow
from gazegraph.saccades.cleaning import runs
from gazegraph.saccades.events import stream_events
from gazegraph.saccades.labels import FIXATION, PURSUIT, Window
from gazegraph.saccades.movements import Movements

LUND = {"screen_px": (1024, 768), "screen_mm": (380, 300), "distance_mm": 670}
CODES = {"fixation": 1, "saccade": 2, "pso": 3, "pursuit": 4, "blink": 5}
LEAST_OVERLAP = 0.2
AS_RECORDED_WEIGHT = 6
WORSENED = (
    *((1000, 0.4), (250, 0.05), (250, 0.2), (120, 0), (120, 0.12), (120, 0.4)),
    *((60, 0), (60, 0.1), (50, 0.25), (30, 0.1)),
)
"""Hertz and degrees of noise."""
SPIKY_RATES_HZ = 500, 60
FALSE_PURSUIT_COST = 3
"""Against a missed one: it takes a fixation out of a study of still pictures."""
PURSUIT_GRID = list(product((0.6, 0.8, 1.0, 1.25, 1.5), (0.5, 1.0, 1.5, 2.0)))


class Trial(NamedTuple):
    group: str
    person: str
    times: Floats
    degrees: Floats
    labels: Integers
    """A column for each coder."""

    @property
    def period(self) -> float:
        return float(np.median(np.diff(self.times)))

    def thinned(self, rate: float) -> "Trial":
        every = slice(None, None, max(round(1 / rate / self.period), 1))
        return Trial(self.group, self.person, *(values[every] for values in self[2:]))


class Constants(NamedTuple):
    bias: float
    weights: dict[str, float]
    pursuit: tuple[float, float]

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with (
            patch.multiple(credibility, BIAS=self.bias, WEIGHTS=self.weights),
            _pursuit(*self.pursuit),
        ):
            yield


def read_trials(data: Path) -> list[Trial]:
    both = "label_mn", "label_ra"
    sets = {
        "pictures": ("lund2013/img/*.gz", both, LUND),
        "films": ("lund2013/video/*.gz", both, LUND),
        "dots": ("lund2013/dots/*.gz", both, LUND | {"rate_hz": 500}),
        "lookAtPoint": ("lookatpoint_el/S?.csv.gz", ("label",), {}),
    }
    trials = []
    for group, (pattern, coders, options) in sets.items():
        for path in sorted((data / "gaze").glob(pattern)):
            recording = read_gaze_file(path, **options)
            labels = read_table(path, coders).numbers(*coders).astype(int)[recording.rows]
            person = path.name.replace(".", "_").partition("_")[0]
            trials.append(Trial(group, person, recording.times, recording.degrees, labels))
    return trials


def our_labels(trial: Trial, method: str = "default") -> Integers:
    labels = np.zeros(len(trial.times), int)
    for event in stream_events(trial.times, trial.degrees, method):
        labels[event.first : event.stop] = CODES.get(event.kind, 0)
    return labels


def kappa(found: Mask, true: Mask) -> float:
    chance = found.mean() * true.mean() + (1 - found.mean()) * (1 - true.mean())
    return float(((found == true).mean() - chance) / (1 - chance))


def matches(starts: Integers, stops: Integers, true: Mask) -> Mask:
    """Return which spans (rows) overlap which of the true events (columns) enough."""
    (start, stop), (first, last) = (starts[:, None], stops[:, None]), runs(true)
    shared = np.minimum(stop, last) - np.maximum(start, first)
    return shared >= LEAST_OVERLAP * (np.maximum(stop, last) - np.minimum(start, first))


def event_f1(found: Mask, true: Mask) -> float:
    match = matches(*runs(found), true)
    return float(2 * min(match.any(0).sum(), match.any(1).sum()) / sum(match.shape))


def fitter(trials: Sequence[Trial]) -> Callable[[Sequence[str]], Constants]:
    """Return a function that fits the default detector's constants to all but some people."""
    random = np.random.default_rng(0)
    rows = [
        (
            np.full(len(cues), trial.person),
            cues,
            true,
            np.full(len(cues), weight / len(trial.labels.T)),
        )
        for trial in trials
        for version, weight in _versions(trial, random)
        for cues, true in _movements(version)
    ]
    people, cues, true, weights = map(np.concatenate, zip(*rows, strict=True))
    pursuits = [
        (trial.person, *_pursuit_votes(trial)) for trial in trials if len(trial.labels.T) > 1
    ]

    def fit(left_out: Sequence[str] = ()) -> Constants:
        kept = ~np.isin(people, left_out)
        model = LogisticRegression(max_iter=1000).fit(cues[kept], true[kept], weights[kept])
        found, coded = (np.hstack([p[i] for p in pursuits if p[0] not in left_out]) for i in (1, 2))
        scores = found @ np.where(coded, 1, -FALSE_PURSUIT_COST).sum(axis=0)
        fitted = dict(zip(credibility.WEIGHTS, model.coef_[0].round(2).tolist(), strict=True))
        return Constants(
            round(float(model.intercept_[0]), 2), fitted, PURSUIT_GRID[np.argmax(scores)]
        )

    return fit


def _versions(trial: Trial, random: np.random.Generator) -> Iterator[tuple[Trial, float]]:
    """Yield a trial as recorded, and as slower and noisier trackers would have recorded it."""
    yield trial, AS_RECORDED_WEIGHT
    for rate, degrees in WORSENED:
        thin, memory = trial.thinned(rate), random.uniform(0, 0.6)
        white = random.standard_t(4, thin.degrees.shape) * np.sqrt((1 - memory**2) / 2)
        noise = lfilter([1], [1, -memory], white, axis=0) * degrees * random.uniform(0.3, 1.5, 2)
        yield thin._replace(degrees=thin.degrees + noise), 1
        if degrees:  # the noise alone, as in a long stare
            yield thin._replace(degrees=noise, labels=np.ones_like(thin.labels)), 1
    for rate in SPIKY_RATES_HZ:
        yield _with_artefacts(trial.thinned(rate), random), 2


def _with_artefacts(trial: Trial, random: np.random.Generator) -> Trial:
    """Add, about every other second, a burst of false positions and a brief loss."""
    degrees, count, period = trial.degrees.copy(), len(trial.times), trial.period
    for burst, loss in random.integers(count, size=(1 + int(count * period / 2), 2)):
        jump = np.exp(random.uniform(np.log(0.3), np.log(8))) * random.normal(size=2)
        length = random.exponential(0.15) / period
        for start in (burst + length * random.random(1 + int(length * 0.08))).astype(int):
            width = random.geometric(0.5 if period < 0.01 else 0.8)
            degrees[start : start + width] += jump * random.uniform(0.5, 1.2)
        degrees[loss : loss + 1 + int(random.exponential(0.012) / period)] = np.nan
    return trial._replace(degrees=degrees)


def _movements(trial: Trial) -> Iterator[tuple[Floats, Mask]]:
    """Yield, for each coder, the cues of the movements outside blinks, and which are saccades."""
    moves = Movements(Window(trial.times, trial.degrees, trial.period))
    cues, kept = credibility.cues(moves), ~moves.lost[moves.peaks]
    for labels in trial.labels.T:
        true = matches(moves.firsts, moves.lasts + 1, labels == CODES["saccade"]).any(axis=1)
        yield cues[kept], true[kept]


def _pursuit_votes(trial: Trial) -> tuple[Mask, Mask]:
    """Return where each point of the grid finds pursuit between saccades, and each coder."""
    between = np.isin(trial.labels, (CODES["fixation"], CODES["pursuit"])).all(axis=1)
    between &= np.isfinite(trial.degrees[:, 0])
    found = np.full((len(PURSUIT_GRID), len(between)), FIXATION)
    for labels, thresholds in zip(found, PURSUIT_GRID, strict=True):
        with _pursuit(*thresholds):
            slow.refine(labels, trial.degrees, *runs(between), trial.period)
    return found[:, between] == PURSUIT, CODES["pursuit"] == trial.labels[between].T


def _pursuit(degrees: float, speed: float) -> AbstractContextManager[object]:
    return patch.multiple(pursuit, PURSUIT_DEGREES=degrees, PURSUIT_SPEED=speed)
