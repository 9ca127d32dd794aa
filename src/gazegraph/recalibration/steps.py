"""Work cut into steps of well under a millisecond, which a node runs between samples."""

from collections.abc import Generator
from typing import TypeVar, cast

T = TypeVar("T")

Steps = Generator[None, None, T]


def finish(steps: Steps[T]) -> T:
    """Run all remaining steps and return their result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(T, end.value)
