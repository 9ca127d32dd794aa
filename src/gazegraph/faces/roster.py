"""Who has been seen, and which of them a face is."""

from dataclasses import dataclass, field
from math import inf

from gazegraph.arrays import Pixels
from gazegraph.faces.head import Age, Head
from gazegraph.faces.identity import Gallery, load_describer
from gazegraph.faces.mesh import FaceShape
from gazegraph.faces.pose import FacePose

_MAX_KNOWN = 256
_FIRST_VIEWS = 3
_JUST_NOW_SECONDS = 2.0
_SAME_PLACE_IN_SPACINGS = 2.0
_MATURITY_VIEWS = 30


@dataclass(eq=False)
class Known:
    """A person who is in view, or has been."""

    id: int
    gallery: Gallery
    head: Head
    pose: FacePose | None = None
    seen_at: float = -inf
    described_at: float = -inf
    beside: set[int] = field(default_factory=set)
    """Those who were in view at the same time, and so are someone else."""
    in_doubt: bool = False
    """A half hidden face has the id on trust, so nothing is learnt from it."""
    maturity: float = 0.0
    """The mean of `FaceShape.maturity`."""
    whole_frames: int = 0
    """Those that showed the whole face."""
    _measured: int = 0

    def measure(self, shape: FaceShape) -> None:
        if shape.is_clear or not self._measured:
            self._measured = min(self._measured + 1, _MATURITY_VIEWS)
            self.maturity += (shape.maturity - self.maturity) / self._measured


class Roster:
    """Gives out ids, each once. When in doubt, a face gets a new one."""

    def __init__(self, age: Age) -> None:
        self._age, self._best = age, load_describer()
        self.describer = self._best
        self.last_id = 0
        self.known: dict[int, Known] = {}
        self.joined: dict[int, int] = {}
        """For each id that turned out to be an earlier person's, that person's."""

    def forget(self) -> None:
        self.known.clear()
        self.joined.clear()
        self.describer = self._best

    def forget_places(self) -> None:
        """After a cut, only their faces tell who people are."""
        for known in self.known.values():
            known.pose = None

    def identify(self, seconds: float, pixels: Pixels, shape: FaceShape, taken: set[int]) -> Known:
        """Return whoever a new face is, other than the people in `taken`."""
        view = self.describer.describe(pixels, shape)
        absent = [known for known in self.known.values() if known.id not in taken]
        known = max(absent, key=lambda known: known.gallery.likeness(view), default=None)
        if known is None or known.gallery.likeness(view) < self._needed(known, seconds, shape):
            known = self.enrol(self.last_id + 1, Gallery(view))
        known.described_at = seconds
        known.in_doubt = known.gallery.likeness(view) < self.describer.plausible
        return known

    def enrol(self, number: int, gallery: Gallery) -> Known:
        if len(self.known) >= _MAX_KNOWN:  # a passer-by goes before someone who stayed
            passed = min(self.known.values(), key=lambda k: (k.gallery.count, k.seen_at))
            del self.known[passed.id]
        self.last_id = max(self.last_id, number)
        self.known[number] = Known(number, gallery, Head(self._age))
        return self.known[number]

    def is_due(self, known: Known, seconds: float) -> bool:
        """Return whether it is time for another view of someone."""
        early = known.gallery.count < _FIRST_VIEWS or known.in_doubt
        wait = self.describer.first_interval if early else self.describer.interval
        return abs(seconds - known.described_at) >= wait

    def verify(
        self, known: Known, seconds: float, pixels: Pixels, shape: FaceShape, abrupt: bool
    ) -> bool:
        """Return whether a followed face is still that person's, and learn from it if so."""
        view, known.described_at = self.describer.describe(pixels, shape), seconds
        if known.pose and abs(shape.pose.yaw - known.pose.yaw) > self.describer.largest_turn:
            abrupt = False
        likeness, broken = known.gallery.likeness(view), abrupt or known.in_doubt
        if likeness < (self._after_a_break(shape) if broken else self.describer.possible):
            # A hand spoils a view too, and a face that was never lost is seldom another's.
            return not (abrupt or shape.is_clear or (broken and shape.is_bare))
        known.in_doubt = broken and likeness < self.describer.plausible
        if not known.in_doubt:
            known.gallery.learn(view)
        return True

    def earlier_self(self, known: Known) -> Known:
        """Return who someone has turned out to be, now that there are more views of them."""
        mean, strangers = known.gallery.mean, known.beside | {known.id}
        others = [other for other in self.known.values() if other.id not in strangers]
        best = max(others, key=lambda other: other.gallery.mean @ mean, default=None)
        if best is None or best.gallery.mean @ mean < self.describer.sure:
            return known
        first, later = sorted((known, best), key=lambda each: each.id)
        first.gallery.absorb(later.gallery)
        first.beside |= later.beside
        first.whole_frames += later.whole_frames
        del self.known[later.id]
        for other in self.known.values():
            if later.id in other.beside:
                other.beside.add(first.id)
        self.joined = {a: first.id if b == later.id else b for a, b in self.joined.items()}
        self.joined[later.id] = first.id
        return first

    def _needed(self, known: Known, seconds: float, shape: FaceShape) -> float:
        """Return the likeness that makes a new face someone's, for where and when it shows."""
        near = known.pose and known.pose.apart(shape.pose) < _SAME_PLACE_IN_SPACINGS
        just_now = abs(seconds - known.seen_at) < _JUST_NOW_SECONDS
        return self._after_a_break(shape) if near and just_now else self.describer.sure

    def _after_a_break(self, shape: FaceShape) -> float:
        return self.describer.plausible if shape.is_bare else self.describer.possible
