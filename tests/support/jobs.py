"""Work for the tests of spreading, in a module that other processes can import."""

import os
import signal

from gazegraph.errors import InputError


def shout(job):
    """Write the source in capitals, and note each try. Some words make it fail."""
    word = job.source.read_text()
    tries = job.source.with_suffix(".tries")
    with tries.open("a") as handle:
        handle.write(".")
    if word == "bad":
        raise InputError(f"{job.source} is bad")
    if word == "deadly" or (word == "unlucky" and tries.read_text() == "."):
        os.kill(os.getpid(), signal.SIGKILL)
    job.result.write_text(word.upper())
    return os.getpid()
