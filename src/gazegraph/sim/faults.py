"""Faults that a test gives a simulated device in a running graph, by writing a word in a file."""

from pathlib import Path

from gazegraph.errors import InputError

FAULTS = "absent", "unplugged", "silent", "babbling"


def read_fault(path: str) -> str:
    """Return one of `FAULTS`, or nothing if the file is empty, missing or not named."""
    try:
        fault = Path(path).read_text().strip().lower() if path else ""
    except FileNotFoundError:
        return ""
    if fault and fault not in FAULTS:
        raise InputError(f"{path} must be empty or say one of {', '.join(FAULTS)}")
    return fault
