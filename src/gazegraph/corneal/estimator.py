"""The one estimator for cameras: everyone's gaze in one room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazegraph.arrays import Floats
from gazegraph.corneal.calibration import Calibrated, Fixation, calibrate
from gazegraph.corneal.glimpses import Glimpse
from gazegraph.corneal.lights.known_looks import KnownLooks
from gazegraph.corneal.lights.room import Room
from gazegraph.corneal.profile import Profile
from gazegraph.corneal.sitter import Answer, Sitter, spots_of
from gazegraph.messages.base import Side

_MOST_STRANGERS = 64
"""Of the people without a profile, so many are remembered."""


class Estimator:
    """Weighs the face's appearance, the room's lights and the limbus's shape by their errors.

    It learns people and the room from the glimpses that it answers, or else from `study`.
    """

    def __init__(self, room: Room | None = None, method: str = "default") -> None:
        self.room, self._method = room or Room(), method
        self._sitters: dict[int, Sitter] = {}
        self._looks: dict[int, list[Fixation]] = {}
        self._has_studied = False

    def sitter(self, who: int) -> Sitter:
        """Return what is known of a person, and note that they were seen last."""
        known = self._sitters.pop(who, None)
        self._sitters[who] = known or Sitter(who, None, self.room, self._method)
        return self._sitters[who]

    def adopt(self, who: int, profile: Profile | None) -> None:
        """Start afresh with a person."""
        self._sitters[who] = Sitter(who, profile, self.room, self._method)
        self._looks.pop(who, None)

    def trust_looks(self, who: int) -> None:
        """Let a person's profile teach the lights, since it was fitted just now, in this room."""
        sitter = self.sitter(who)
        sitter.lights.set_looks(sitter.profile.lights_offset if sitter.profile else None)

    def forget(self, who: int) -> None:
        """Drop all that is a person's own. What they showed of the room stays."""
        self._looks.pop(who, None)
        if sitter := self._sitters.pop(who, None):
            sitter.lights.leave()

    def enter(self, room: Room) -> None:
        """Change the room, and keep the people."""
        self.room = room
        for sitter in self._sitters.values():
            sitter.enter(room)

    def calibrate(self, who: int, looks: Sequence[Fixation | tuple[Glimpse, Floats]]) -> Calibrated:
        """Fit a person's profile to glimpses with their targets in metres, and put it in force.

        Raises `InputError`, and changes nothing, if the looks cannot be trusted.
        """
        fixations = [Fixation(look[0], np.asarray(look[1], float), *look[2:]) for look in looks]
        result = calibrate(fixations, self._method)
        trusted = [look for look, kept in zip(fixations, result.kept, strict=True) if kept]
        self._looks[who], profile = [look for look in trusted if look.has_target], result.profile
        if profile.fixating is None and not profile.eyes:
            profile = replace(profile, fixating=self._known_looks(who, None).fixating())
        self._sitters[who] = Sitter(who, profile, self.room, self._method)
        return replace(result, profile=replace(profile, lights_offset=self._teach_lights(who)))

    def study(self, glimpses: Sequence[Glimpse]) -> None:
        """Learn from a whole file beforehand, and no more while estimating."""
        for glimpse in glimpses:
            self.sitter(glimpse.who).offer_shapes(glimpse)
        for sitter in self._sitters.values():
            sitter.shape.refit()
        lit = [g for g in glimpses if g.face and any(len(eye.highlights) for eye in g.limbi)]
        # The first pass finds the lights, and the second holds everyone against all of them.
        for _ in range(2):
            self.enter(self.room)
            for who in self._looks:
                self._teach_lights(who)
            for glimpse in lit:
                self.sitter(glimpse.who).weigh(glimpse, learns=True)
        self._has_studied = True

    def estimate(self, glimpse: Glimpse) -> Answer:
        """Answer for one person in one frame. A video's frames must come in order."""
        sitter = self.sitter(glimpse.who)
        if not self._has_studied and len(self._sitters) > _MOST_STRANGERS:
            strangers = [who for who, known in self._sitters.items() if not known.profile]
            for who in strangers[:-_MOST_STRANGERS]:
                self.forget(who)
        return sitter.answer(glimpse, learns=not self._has_studied)

    def _known_looks(self, who: int, fixating: Side | None) -> KnownLooks:
        looks = [(f.glimpse, spots_of(f.glimpse, fixating), f.target) for f in self._looks[who]]
        return KnownLooks(who, self.room, looks)

    def _teach_lights(self, who: int) -> Floats | None:
        sitter = self.sitter(who)
        offset = self._known_looks(who, sitter.fixating).offset()
        sitter.lights.set_looks(offset)
        return offset
