"""What one pattern of lights makes of one frame, and the gaze that follows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal import accuracy
from gazegraph.corneal.binocular import Agreement, EyeAngles, share_out
from gazegraph.corneal.cues import Cue, shared
from gazegraph.corneal.lights.comparison import Biases, Expectation
from gazegraph.corneal.lights.matching import LIKELY, Light, Match, match
from gazegraph.corneal.lights.spots import Spots
from gazegraph.messages.base import Side

ONE_EYE = np.radians([1.5, 0.8]) ** 2
"""What both eyes would cancel: the person's kappa, and vergence at an unknown distance."""
_GAIN_SPREAD = 0.06
"""Of the lever against the limbus's radius, between people."""
_SMALLEST_COSINE = 0.5


@dataclass(frozen=True, eq=False)
class Reading:
    """The lights' answer, as a shift from that of the other cues."""

    shift: Floats
    noise: Floats
    matches: list[tuple[Spots, Match]]
    agreement: Agreement

    @property
    def chance(self) -> float:
        return 1 - math.prod(1 - found.chance for _, found in self.matches)

    @property
    def odds(self) -> float:
        return math.prod(found.odds for _, found in self.matches)


def read(
    lights: Sequence[Light], eyes: Sequence[Spots], other: Cue, expected: Expectation
) -> Reading | None:
    """Return None if no eye mirrors the lights."""
    usual = accuracy.LIGHTS_NOISE**2 + (_GAIN_SPREAD * other.angles) ** 2
    alone, biases = len(Side) * usual + ONE_EYE, expected.biases
    # The spots move by the sines of the angles.
    across, down = np.maximum(np.cos(other.angles), _SMALLEST_COSINE).tolist()
    cosines = np.array([across * down, down])
    shift, variances = biases.difference * cosines, biases.difference_variance + other.noise + alone
    tries = (
        (eye, match(lights, eye, eye.tilt_for(other.angles), shift, variances)) for eye in eyes
    )
    matches = [(eye, found) for eye, found in tries if found and found.chance > LIKELY]
    if not matches:
        return None
    (first, one), (_, two) = matches[0], matches[-1]
    noise, agreement = (one.scatter + two.scatter) / 2, Agreement()
    if len(matches) == 1:
        shift, noise = one.shift - expected.lone_offset(first.side), noise + alone
    else:
        # Each eye's angles count from its own line to the camera, and those lines converge.
        angles = {
            eye.side: EyeAngles(np.add(found.shift / cosines, (eye.convergence, 0)), alone)
            for eye, found in matches
        }
        agreement = share_out(angles, None).agreement
        shift, noise = (one.shift + two.shift) / 2, noise + usual + agreement.doubt
    return Reading(shift / cosines, noise / cosines**2, matches, agreement)


def without_bias(other: Cue, biases: Biases, doubt: Floats) -> Cue:
    """Return the other cues, less the bias that the lights have shown in them."""
    said = np.maximum(1 - biases.other_variance / other.bias, 0)
    share = float(np.mean(said * other.bias / other.variances))
    bias = biases.other_variance + said * np.minimum(said * doubt, other.bias + biases.other**2)
    weights = shared(other.weights, {"lights": 1.0}, share)
    return replace(other, angles=other.angles - biases.other, bias=bias, weights=weights)


def fused(other: Cue, reading: Reading, expected: Expectation, doubt: Floats) -> Cue:
    """Weigh the two, knowing that what has been learnt ties their biases together."""
    biases, chance = expected.biases, reading.chance
    own_noises = expected.noises(other, reading.noise)
    apart = biases.difference_variance + doubt
    unshared = biases.other_variance - biases.covariance
    gain = (unshared + own_noises[0]) / (apart + sum(own_noises))
    step = gain * (reading.shift - biases.difference)
    # The person's own noises set the weights, but may only widen the stated error.
    other_noise, lights_noise = np.maximum(own_noises, [other.noise, reading.noise])
    gained = 2 * gain * (unshared + other_noise) - gain**2 * (apart + other_noise + lights_noise)
    noise = other_noise - chance * gained + chance * (1 - chance) * step**2
    steady = without_bias(other, biases, doubt)
    share = max(chance * float(gain.mean()), steady.weights["lights"])
    variances = steady.bias + noise
    bias = np.minimum(steady.bias, variances)
    weights = shared(other.weights, {"lights": 1.0}, share)
    return Cue(steady.angles + chance * step, bias, variances - bias, weights)
