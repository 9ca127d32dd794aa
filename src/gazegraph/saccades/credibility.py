"""Whether a movement is a saccade: a logistic model of what human coders call one."""

import numpy as np

from gazegraph.arrays import Floats, Mask
from gazegraph.saccades.movements import Movements

BIAS = -9.05
WEIGHTS = {
    "peak speed": 1.18,
    "peak speed over noise": 0.83,
    "shift": -0.95,
    "shift over amplitude": 1.89,
    "shift over scatter before": 0.59,
    "shift over scatter after": 0.99,
    "speed before over peak": -1.09,
    "speed after over peak": -0.52,
}
"""Of the logarithm of each cue, as ``fitting/events.py`` finds them."""
_LIMITS = np.array(
    [(10, 100), (2, 30), (0.05, 2), (0.05, 0.8), (0.5, 20), (0.5, 20), (0.1, 5), (0.1, 5)]
)
"""Beyond these, a cue says no more. They keep unforeseen recordings within what was fitted."""
FLANK_SECONDS = 0.1
_FLANK_SAMPLES = 3, 11
_LEAST_NOISE_SPEED, _LEAST_DEGREES = 1.0, 0.03


def are_credible(moves: Movements) -> Mask:
    return np.asarray((cues(moves) * list(WEIGHTS.values())).sum(axis=1) + BIAS > 0)


def cues(moves: Movements) -> Floats:
    """Return a row for each movement, in the order of `WEIGHTS`.

    Noise and artefacts leave the gaze where it was. A saccade shifts it, from rest to rest.
    """
    window, (across, down) = moves.window, moves.headings[..., None]
    fewest, most = _FLANK_SAMPLES
    reach = max(window.samples(FLANK_SECONDS), fewest)
    count = min(reach, most)
    offsets = np.arange(count) * (reach - 1) // (count - 1)
    flanks = np.array([moves.firsts[:, None] - offsets, moves.lasts[:, None] + offsets])
    flanks = np.minimum(np.maximum(flanks, 0), len(window) - 1)
    places = moves.steady[flanks]
    along = places[..., 0] * across + places[..., 1] * down
    amplitude = np.abs(along[1, :, 0] - along[0, :, 0])
    ordered, quarter = np.sort(np.where(np.isnan(along), along[..., :1], along)), (count - 1) // 4
    before, after = (ordered[..., count // 2] + ordered[..., (count - 1) // 2]) / 2
    scatters = ordered[..., -1 - quarter] - ordered[..., quarter] + _LEAST_DEGREES
    shift, peak = after - before, moves.speeds[moves.peaks]
    values = np.array(
        [
            *(peak, peak / (moves.noises + _LEAST_NOISE_SPEED)),
            *(shift, shift / np.maximum(amplitude, _LEAST_DEGREES), *(shift / scatters)),
            *(np.fmax.reduce(moves.speeds[flanks[..., 1:]], axis=2) / peak),
        ]
    )
    return np.asarray(np.log(np.fmin(np.fmax(values.T, _LIMITS[:, 0]), _LIMITS[:, 1])))
