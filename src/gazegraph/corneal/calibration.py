"""A profile from one or more looks at known points, checked on looks left out of the fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gazegraph.arrays import Floats, Mask, triple, unit
from gazegraph.corneal.accuracy import LARGEST_MEASURED_PX
from gazegraph.corneal.anatomy import INDEX, MEAN, SPREAD
from gazegraph.corneal.appearance_cue import Correction, fit_correction
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.shape.calibration import FittedEye, fit_eye
from gazegraph.errors import InputError
from gazegraph.messages.base import Side
from gazegraph.messages.people import Method

MOST_LOOKS = 200
_ADVICE = "check their positions and units, and that the person looked"
_KAPPA = [INDEX["kappa_nasal_deg"], INDEX["kappa_up_deg"]]
_TURNED_SIGMAS = 4
"""A refused eye whose kappa is this odd was turned away, and not merely measured badly."""


class Fixation(NamedTuple):
    """A look at a known point. What is not known is NaN."""

    glimpse: Glimpse
    target: Floats
    """Metres in the glimpse's frame."""
    reflection: Floats = np.full(2, np.nan)
    """The pixel of the crop at which the eye on `side` mirrors the target."""
    side: Side = Side.LEFT

    @property
    def has_target(self) -> bool:
        return bool(np.isfinite(self.target).all())


@dataclass(frozen=True, eq=False)
class Calibrated:
    """A profile, each look's leave-one-out error in radians, and whether the look was kept."""

    profile: Profile
    errors: Floats
    kept: Mask


def typical(glimpses: Sequence[Glimpse]) -> Glimpse:
    """Return one glimpse for the frames of a look: the median face, and each eye's middle one."""
    faces = [face for glimpse in glimpses if (face := glimpse.face)]
    faces = [face for face in faces if face.method != Method.HEAD]
    person = None
    if faces:
        direction = unit(np.median([face.direction for face in faces], axis=0))
        person = replace(faces[len(faces) // 2], direction=triple(direction))
    limbi = []
    for side in Side:
        if seen := [glimpse for glimpse in glimpses if side in glimpse.found()]:
            shapes = np.array([glimpse.observation(side).shape for glimpse in seen])
            middle = np.linalg.norm(shapes - np.median(shapes, axis=0), axis=1).argmin()
            limbi.append(seen[middle].found()[side])
    return replace(glimpses[-1], person=person, limbi=limbi)


def calibrate(looks: Sequence[Fixation], method: str = "default") -> Calibrated:
    """Fit every cue that the looks allow. The errors are those of the finest.

    Raises `InputError` if there is no usable look, or if the looks cannot be trusted.
    """
    if len(looks) > MOST_LOOKS:
        raise InputError(f"there are over {MOST_LOOKS} points; keep one for each look")
    errors, kept = np.full((len(Side), len(looks)), np.nan), np.zeros((len(Side), len(looks)), bool)
    fits = _fit_eyes(looks, method, errors, kept)
    sound = {side: fit for side, fit in fits.items() if not (fit.disagreement or fit.oddity)}
    refusals = [fit.disagreement or fit.oddity for fit in fits.values()]
    faces = _usable_faces(looks) if method == "default" else []
    # Looks that agree on an impossible eye are at misplaced points, which would mislead any cue.
    if fits and not sound and not (faces and all(fit.disagreement for fit in fits.values())):
        raise InputError(f"{refusals[0]}; {_ADVICE}")
    if not (sound or faces):
        raise InputError(
            "no look has a target and open eyes, or a marked reflection in an iris of over "
            f"{LARGEST_MEASURED_PX} px in radius; add points"
        )
    for side in set(Side) - set(sound):
        errors[side], kept[side] = np.nan, False
    correction: Correction | None = None
    if faces:
        try:
            correction, *verdict = _fit_appearance([looks[index] for index in faces])
        except InputError:
            if not sound:
                raise
        if not sound:
            errors[0, faces], kept[0, faces] = verdict
    # A look's error is that of the eyes which kept it, if any did.
    counted = np.ma.masked_invalid(np.where(kept | ~kept.any(axis=0), errors, np.nan))
    look_errors, look_kept = counted.mean(axis=0).filled(np.nan), np.asarray(kept.any(axis=0))
    profile = Profile(
        {side: fit.belief for side, fit in sound.items()},
        math.degrees(look_errors[look_kept].mean()),
        correction,
        _fixating(fits, sound),
        shape_failed=bool(fits and not sound),
    )
    return Calibrated(profile, look_errors, look_kept)


def _fit_eyes(
    looks: Sequence[Fixation], method: str, errors: Floats, kept: Mask
) -> dict[Side, FittedEye]:
    """Fit each eye that is large enough, and fill in its row of `errors` and `kept`."""
    fits, least_radius = {}, LARGEST_MEASURED_PX if method == "default" else 0
    for side in Side:
        own = {}
        for index, look in enumerate(looks):
            reflection = look.reflection if look.side == side else np.full(2, np.nan)
            is_labelled = look.has_target or np.isfinite(reflection).all()
            if is_labelled and side in look.glimpse.found(least_radius):
                own[index] = look.glimpse.observation(side).labelled(look.target, reflection)
        if own:
            fit = fits[side] = fit_eye(list(own.values()), method)
            errors[side, list(own)], kept[side, list(own)] = fit.errors, fit.kept
    return fits


def _usable_faces(looks: Sequence[Fixation]) -> list[int]:
    faces = [(index, look.glimpse.face) for index, look in enumerate(looks) if look.has_target]
    return [index for index, face in faces if face and face.method != Method.HEAD]


def _fit_appearance(looks: Sequence[Fixation]) -> tuple[Correction, Floats, Mask]:
    faces = [face for look in looks if (face := look.glimpse.face)]
    return fit_correction(faces, [look.target for look in looks])


def _fixating(fits: dict[Side, FittedEye], sound: dict[Side, FittedEye]) -> Side | None:
    """Return the one sound eye, if the other pointed away from the points."""
    for side in set(fits) - set(sound):
        oddness = np.abs(fits[side].belief.mean - MEAN)[_KAPPA] / SPREAD[_KAPPA]
        if sound and (fits[side].disagreement or oddness.max() > _TURNED_SIGMAS):
            return Side(1 - side)
    return None
