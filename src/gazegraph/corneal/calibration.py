"""A profile from a few looks at known points, checked on looks that it was not fitted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask, angle_between
from gazegraph.corneal.anatomy import MEAN, SPREAD, Belief, Traits
from gazegraph.corneal.estimator import METHODS
from gazegraph.corneal.fitting import ModelFit
from gazegraph.corneal.observation import Observation
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.reflection import mirror
from gazegraph.errors import InputError
from gazegraph.messages.base import Side

FEWEST_POINTS = 3
_MOST_FOLDS = 8
_LARGEST_REJECTED_SHARE = 0.4
_OUTLIER = math.radians(3)
_ODDEST_TRAIT = 7
"""In standard deviations of the population."""
_TRUSTED = {"default": math.radians(3), "paper": math.radians(20)}


@dataclass(frozen=True, eq=False)
class Calibrated:
    """A profile, each look's leave-one-out error in radians, and whether the look was kept."""

    profile: Profile
    errors: Floats
    kept: Mask


def typical(observations: Sequence[Observation]) -> Observation:
    """Return the frame of a look whose outlines lie nearest to the look's medians."""
    shapes = np.array([observation.shape for observation in observations])
    return observations[int(np.linalg.norm(shapes - np.median(shapes, axis=0), axis=1).argmin())]


def calibrate(looks: Sequence[Sequence[Observation]], method: str = "default") -> Calibrated:
    """Fit each eye to its labelled observations; a look holds one for each eye that was found.

    Raises `InputError` if no eye has enough looks that agree.
    """
    errors, kept = np.full((2, len(looks)), np.nan), np.zeros((2, len(looks)), bool)
    eyes, problem = {}, f"an eye must be found in {FEWEST_POINTS} looks or more; add points"
    for side in Side:
        own = {index: o for index, look in enumerate(looks) for o in look if o.view.side == side}
        if len(own) < FEWEST_POINTS:
            continue
        belief, misses, used = _Eye(METHODS[method], list(own.values())).calibrate()
        if distrust := _distrust(belief, float(misses[used].mean()), method):
            problem = f"{distrust}; check their positions and units, and that the person looked"
        else:
            eyes[side], errors[side, list(own)], kept[side, list(own)] = belief, misses, used
    if not eyes:
        raise InputError(problem)
    # A look's error is that of the eyes which kept it, if any did.
    counted = np.ma.masked_invalid(np.where(kept | ~kept.any(axis=0), errors, np.nan))
    look_errors, look_kept = counted.mean(axis=0).filled(np.nan), kept.any(axis=0)
    profile = Profile(eyes, math.degrees(look_errors[look_kept].mean()))
    return Calibrated(profile, look_errors, np.asarray(look_kept))


def _distrust(belief: Belief, error: float, method: str) -> str:
    if not error <= _TRUSTED[method]:
        return f"the points disagree by {math.degrees(error):.1f} degrees"
    # Points that are all off in one way agree with each other, and show only here.
    oddness = np.abs(belief.mean - MEAN) / SPREAD
    if method == "default" and oddness.max() > _ODDEST_TRAIT:
        return f"the points imply a {Traits._fields[oddness.argmax()]} that no eye has"
    return ""


class _Eye:
    def __init__(self, method: ModelFit, observations: Sequence[Observation]) -> None:
        self._method, self._observations = method, np.array(observations, object)
        self._prior = method.prior(observations[0].view.limbus_radius)

    def calibrate(self) -> tuple[Belief, Floats, Mask]:
        """Leave out the worst looks while they stand out, and enough others remain."""
        count = len(self._observations)
        fewest = max(FEWEST_POINTS, math.ceil((1 - _LARGEST_REJECTED_SHARE) * count))
        kept, errors = np.ones(count, bool), np.zeros(count)
        while True:
            indices = np.flatnonzero(kept)
            for fold in range(min(len(indices), _MOST_FOLDS)):
                held_out = indices[fold::_MOST_FOLDS]
                errors[held_out] = self._errors(np.setdiff1d(indices, held_out), held_out)
            worst_first = indices[np.argsort(-errors[indices])]
            limit = max(_OUTLIER, 2 * np.quantile(errors[indices], 0.25))
            suspects = worst_first[: min(1 + count // _MOST_FOLDS, len(indices) - fewest)]
            suspects = suspects[errors[suspects] > limit]
            if not len(suspects):
                chosen = list(self._observations[kept])
                return self._method.explain(chosen, self._prior, True)[0].belief, errors, kept
            kept[suspects] = False

    def _errors(self, fitted: Integers, held_out: Integers) -> list[float]:
        known = self._method.explain(list(self._observations[fitted]), self._prior, True)
        errors = []
        for observation in self._observations[held_out]:
            options = self._method.hypotheses([observation], [known])[0]
            best = options.costs.argmin()
            cornea, seen = options.corneas[best], []
            if observation.target is not None:
                seen.append(observation.target - cornea)
            if observation.reflection is not None:
                seen.append(mirror(observation.reflection, cornea, options.cornea_radii[best])[1])
            misses = angle_between(np.array(seen), options.visual_axes[best])
            errors.append(float(np.nan_to_num(misses, nan=np.pi).max()))
        return errors
