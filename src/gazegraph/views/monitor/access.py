"""The monitor's address. Its key keeps out other sites, and other users of this computer."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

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


def list_port(port: int) -> None:
    """Let `live_ports` find this process's live page."""
    _port_file(port).write_text(str(os.getpid()))


def unlist_port(port: int) -> None:
    _port_file(port).unlink(missing_ok=True)


def live_ports() -> list[int]:
    """Return the ports of this user's running monitors."""
    holders = {file.suffix[1:]: file.read_text() for file in runtime_directory().glob("monitor.*")}
    return sorted(int(port) for port, pid in holders.items() if pid and psutil.pid_exists(int(pid)))


def _port_file(port: int) -> Path:
    return runtime_directory() / f"monitor.{port}"
