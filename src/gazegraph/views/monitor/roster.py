"""The graph's nodes: what each offers, and when it last spoke."""

import threading
import time
from dataclasses import replace

from gazegraph.errors import InputError
from gazegraph.files.storage import Document
from gazegraph.messages.diagnostics import DiagnosticArray, DiagnosticStatus, Level
from gazegraph.messages.study import Settings

SILENT_SECONDS = 3.0


class Roster:
    """A node that has once been seen is expected from then on, so that its death shows."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._settings: dict[str, Settings] = {}
        self._heard: dict[str, tuple[float, DiagnosticStatus | None]] = {}

    def keep_settings(self, settings: Settings) -> None:
        with self._lock:
            self._settings[settings.node] = settings
            self._heard.setdefault(settings.node, (time.monotonic(), None))

    def keep_diagnostics(self, namespace: str, array: DiagnosticArray) -> None:
        """``/diagnostics`` also carries the robot's other nodes, and other rigs."""
        with self._lock:
            for status in array.status:
                own, slash, node = status.name.rpartition("/")
                if slash and own.strip("/") == namespace.strip("/"):
                    self._heard[node] = time.monotonic(), status

    def listen_afresh(self) -> None:
        """Call it on subscribing again: what was said meanwhile is unknown."""
        with self._lock:
            self._heard = dict.fromkeys(self._heard, (time.monotonic(), None))

    def offering(self, name: str) -> Settings | None:
        """Return the node that has a service or publishes a topic of this name."""
        with self._lock:
            nodes = list(self._settings.values())
        return next((node for node in nodes if name in (*node.services, *node.topics)), None)

    def node_with(self, service: str) -> str:
        if not (node := self.offering(service)):
            raise InputError(f"no node of this graph offers {service}")
        return node.node

    def status(self, node: str) -> DiagnosticStatus | None:
        """Return a node's last word, STALE if it is silent, or None if that is too soon to say."""
        with self._lock:
            heard, status = self._heard[node]
        if (age := time.monotonic() - heard) <= SILENT_SECONDS:
            return status
        silence = f"silent for {age:.0f} s" if status else "does not answer"
        return replace(
            status or DiagnosticStatus(Level.STALE, node, ""), level=Level.STALE, message=silence
        )

    def rows(self) -> list[Document]:
        """Return every node's health, as the page shows it."""
        with self._lock:
            names = sorted(self._heard)
        return [
            {
                "name": name,
                "level": status.level.name.lower() if status else "unheard",
                "message": status.message if status else "",
                "values": [[entry.key, entry.value] for entry in status.values] if status else [],
            }
            for name, status in zip(names, map(self.status, names), strict=True)
        ]
