"""Join two topics by stamp, in whichever order their messages arrive."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from gazegraph.messages.base import Header

_MAX_WAITING = 16


class Stamped(Protocol):
    @property
    def header(self) -> Header: ...


A = TypeVar("A", bound=Stamped)
B = TypeVar("B", bound=Stamped)


class Pairing(Generic[A, B]):
    """Calls `handle` with each pair of equal stamps, and counts `first`s left without one."""

    def __init__(self, handle: Callable[[A, B], None]) -> None:
        self._handle = handle
        self._firsts: dict[int, A] = {}
        self._seconds: dict[int, B] = {}
        self.unpaired = 0

    def first(self, message: A) -> None:
        self._firsts[message.header.stamp] = message
        self._match(message.header.stamp)

    def second(self, message: B) -> None:
        self._seconds[message.header.stamp] = message
        self._match(message.header.stamp)

    def _match(self, stamp: int) -> None:
        if stamp in self._firsts and stamp in self._seconds:
            # Whatever came before the pair has missed its partner for good.
            self.unpaired += _drop_before(self._firsts, stamp)
            _drop_before(self._seconds, stamp)
            self._handle(self._firsts.pop(stamp), self._seconds.pop(stamp))
        elif len(self._firsts) > _MAX_WAITING:
            del self._firsts[next(iter(self._firsts))]
            self.unpaired += 1
        elif len(self._seconds) > _MAX_WAITING:
            del self._seconds[next(iter(self._seconds))]


def _drop_before(waiting: dict[int, A], stamp: int) -> int:
    earlier = list(waiting)[: list(waiting).index(stamp)]
    for key in earlier:
        del waiting[key]
    return len(earlier)
