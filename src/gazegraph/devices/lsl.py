"""What all uses of Lab Streaming Layer share: the library, its clock, and leave to use it."""

from typing import Any

from gazegraph.errors import InputError
from gazegraph.messages.base import SECOND


def load_lsl(network: str) -> Any:
    """Return ``pylsl``, if the graph may be on the network."""
    # liblsl binds every stream to all addresses, whatever its configuration says.
    if network == "local":
        raise InputError(
            "Lab Streaming Layer is open to the whole network, which network:=local forbids; "
            "pass network:=gaze"
        )
    try:
        import pylsl
    except (ImportError, RuntimeError):  # the second if the wheel came without liblsl
        raise InputError("Lab Streaming Layer needs: pip install '.[lsl]'") from None
    return pylsl


def nanoseconds(lsl_seconds: float) -> int:
    return round(lsl_seconds * SECOND)
