"""Looks for a Tobii in a process of its own, since TittaPy holds the interpreter while it does."""

import json
import subprocess
import sys
from importlib import import_module
from typing import Any

from gazegraph.errors import DeviceError

_LONGEST_SECONDS = 60


def search(sdk: Any, source: str) -> dict[str, str]:
    """Return the address of each serial number; if `source` is an address, only try that."""
    if "://" in source:
        return {sdk.EyeTracker(source).serial_number: source}
    return {found["serial_number"]: found["address"] for found in sdk.find_all_eye_trackers()}


def search_apart(sdk: Any, source: str) -> dict[str, str]:
    """Return what `search` does, while this process's other threads go on."""
    command = [sys.executable, "-m", __name__, sdk.__name__, source]
    done = subprocess.run(command, capture_output=True, text=True, timeout=_LONGEST_SECONDS)
    if done.returncode:
        raise DeviceError(" ".join(done.stderr.split()) or "the search for it was cut short")
    found: dict[str, str] = json.loads(done.stdout.splitlines()[-1])
    return found


if __name__ == "__main__":
    try:
        print(json.dumps(search(import_module(sys.argv[1]), sys.argv[2])))
    except RuntimeError as error:
        sys.exit(str(error))
