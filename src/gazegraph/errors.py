"""Errors meant for users. Each message names the cause and the fix."""


class GazegraphError(Exception):
    """Shown without a traceback: on stderr, in a node's log and on ``/diagnostics``."""


class InputError(GazegraphError, ValueError):
    """A file, message, option or parameter cannot be used."""


class DeviceError(GazegraphError):
    """A device is absent, silent or talking nonsense. Its driver reconnects."""
