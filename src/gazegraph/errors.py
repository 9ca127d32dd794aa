"""Errors meant for users. Each message names the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class GazegraphError(Exception):
    """Shown without a traceback: on stderr, in a node's log and on ``/diagnostics``."""


class InputError(GazegraphError, ValueError):
    """A file, message, option or parameter cannot be used."""


class DeviceError(GazegraphError):
    """A device is absent, silent or talking nonsense. Its driver reconnects."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put `source` before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
