"""The monitor's address. Its key keeps out other sites, and other users of this computer."""

import os
import secrets
import tempfile
from contextlib import suppress

from gazegraph.paths import runtime_directory

HOST = "127.0.0.1"
DEFAULT_PORT = 8765


def access_key() -> str:
    """Return this user's key, which is the same in every process and outlasts a restart."""
    path = runtime_directory() / "monitor-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(16))
            draft.flush()
            # Of two processes that start together, the first to link wins.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()


def address(port: int) -> str:
    """Return the address to open. Browsers send what follows # to no server."""
    return f"http://{HOST}:{port}/#{access_key()}"
