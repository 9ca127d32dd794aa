"""Everyone in a video, frame by frame, each under a lasting id."""

from math import inf

from gazegraph.arrays import Pixels
from gazegraph.faces import choice
from gazegraph.faces.finder import Tile
from gazegraph.faces.follower import Follower
from gazegraph.faces.head import AGES, Depth, find_age
from gazegraph.faces.person import describe
from gazegraph.faces.reader import MAX_PEOPLE, FaceReader
from gazegraph.faces.roster import Known, Roster
from gazegraph.faces.template import is_cut
from gazegraph.messages.base import SECOND
from gazegraph.messages.camera import CameraInfo
from gazegraph.messages.people import NOBODY, People, Person

_SCAN_SECONDS, _SEARCH_SECONDS = 0.5, 0.1
"""Between looks for new faces: while the subject is in view, and while they are not."""
_EAGER_SECONDS = 0.15
"""For so long after losing more than a glimpse of a face, every frame is searched."""
_TILES_AT_ONCE = 4
_SAME_FACE_IN_SPACINGS = 0.6


class FaceTracker:
    """Follows up to eight people. Serves one thread.

    `age` (infant, toddler, child or adult) gives the size of the subject's face. `method` is
    ``network``, ``landmarks``, or ``auto`` for the network if its model is here. `rank` chooses
    the subject while there is none; by default, the face nearest the middle. `thorough` spends a
    network on the subject in every frame, for the precision that a calibration can use.
    """

    def __init__(
        self,
        age: str = "adult",
        method: str = "auto",
        face_model: str = "",
        rank: choice.Rank | None = None,
        thorough: bool = False,
    ) -> None:
        self._thorough = thorough
        self._age, self._rank = find_age(age), rank or choice.in_region()
        self.reader, self.roster = FaceReader(method, face_model), Roster(self._age)
        self.method = self.reader.method
        self.forget()

    def forget(self) -> None:
        """Forget every face. Their ids are not used again."""
        self.roster.forget()
        self._followed: dict[Known, Follower] = {}
        self._tiles: list[Tile] = []
        self._size: tuple[int, ...] = ()
        self._last_frame: Pixels | None = None
        self._scanned_at = self._lost_at = -inf
        self.subject, self._settled = NOBODY, False

    def select(self, person: int) -> None:
        """Make someone the subject for good."""
        self.subject, self._settled = person, True

    def update(self, pixels: Pixels, info: CameraInfo, depth: Depth | None = None) -> People:
        """Return the people in the next frame, whose time and frame are those of `info`."""
        seconds = info.header.stamp / SECOND
        self._follow(seconds, pixels)
        self._scan(seconds, pixels)
        ids, people = self._ids(), []
        for known, follower in self._followed.items():
            known.pose, known.seen_at = follower.shape.pose, seconds
            known.beside |= ids
            if follower.fitted_at == seconds:
                known.measure(follower.shape)
            grown_other = self._is_grown(known) and known.id != self.subject
            known.head.age = AGES["adult"] if grown_other else self._age
            reading = follower.read(seconds, pixels, self._thorough and known.id == self.subject)
            people.append(describe(known.id, reading, known.head, info, depth))
            known.whole_frames += choice.is_whole(people[-1], info)
        people.sort(key=lambda person: person.id)
        self._choose(people, info)
        status = choice.subject_status(people, self.subject)
        return People(info.header, status, info, self.subject, people)

    def joined_ids(self) -> dict[int, int]:
        """Return, for each id that turned out to be an earlier person's, that person's id."""
        return dict(self.roster.joined)

    def main_person(self) -> int:
        """Return the subject in hindsight: whoever of their age was in view over twice as long."""
        subject = self.roster.known.get(self.subject)
        if subject is None:
            return self.subject
        is_young = self._age is not AGES["adult"] and not self._is_grown(subject)
        rivals = (k for k in self.roster.known.values() if not (is_young and self._is_grown(k)))
        longest = max(rivals, key=lambda known: known.whole_frames)
        return longest.id if longest.whole_frames > 2 * subject.whole_frames else subject.id

    def _ids(self) -> set[int]:
        return {known.id for known in self._followed}

    def _is_grown(self, known: Known) -> bool:
        return choice.is_grown(known.maturity, known.head.measured_spacing)

    def _follow(self, seconds: float, pixels: Pixels) -> None:
        before, self._followed = self._followed, {}
        last, self._last_frame = self._last_frame, pixels
        kept = [follower for follower in before.values() if follower.follow(seconds, pixels)]
        undisturbed = len(before) == sum(not follower.abrupt for follower in kept)
        if not undisturbed and last is not None and is_cut(last, pixels):
            self.roster.forget_places()
            self._lost_at, self._size = seconds, ()
            return
        for known, follower in before.items():
            there = follower in kept and not any(
                follower.shape.pose.apart(other.shape.pose) < _SAME_FACE_IN_SPACINGS
                for other in self._followed.values()
            )
            if there and (same := self._verified(known, follower, seconds, pixels)):
                self._followed[same] = follower
            elif known.id == self.subject or known.gallery.count > 1:
                self._lost_at = seconds

    def _verified(
        self, known: Known, follower: Follower, seconds: float, pixels: Pixels
    ) -> Known | None:
        due = follower.fitted_at == seconds and self.roster.is_due(known, seconds)
        if not (due or follower.abrupt):
            return known
        if not self.roster.verify(known, seconds, pixels, follower.shape, follower.abrupt):
            known.pose = None  # this place now speaks for someone else
            return None
        same = self.roster.earlier_self(known)
        self.subject = self.roster.joined.get(self.subject, self.subject)
        return same

    def _scan(self, seconds: float, pixels: Pixels) -> None:
        """Look for new faces in a few tiles, so that no frame of a large picture stalls."""
        finder, first = self.reader.finder, pixels.shape != self._size
        calm = self.subject in self._ids()
        wait = 0 if abs(seconds - self._lost_at) < _EAGER_SECONDS else _SEARCH_SECONDS
        if not first and abs(seconds - self._scanned_at) < (
            _SCAN_SECONDS if calm and wait else wait
        ):
            return
        if first or not self._tiles:
            self._tiles, self._size = finder.tiles(pixels), pixels.shape
        count = len(self._tiles) if first else 1 if calm and wait else _TILES_AT_ONCE
        tiles, self._tiles, self._scanned_at = self._tiles[:count], self._tiles[count:], seconds
        for found in finder.find(pixels, tiles):
            if len(self._followed) == MAX_PEOPLE:
                break
            faces = [follower.shape.pose for follower in self._followed.values()]
            if any(map(found.pose.overlaps, faces)):
                continue
            shape = self.reader.shape(pixels, found)
            if shape and not any(map(shape.pose.overlaps, faces)):
                known = self.roster.identify(seconds, pixels, shape, self._ids())
                self._followed[known] = Follower(self.reader, seconds, pixels, shape)

    def _choose(self, people: list[Person], info: CameraInfo) -> None:
        """A parent who is seen first stands in as the subject only until the child shows."""
        if self._settled:
            return
        child = self._age is not AGES["adult"]
        adults = {known.id for known in self._followed if child and self._is_grown(known)}
        plain = {
            known.id for known, follower in self._followed.items() if not follower.shape.pose.vague
        }
        best = choice.choose([p for p in people if p.id in plain], adults, info, self._rank)
        if best and not (self.subject and best in adults):
            self.subject, self._settled = best, best not in adults
