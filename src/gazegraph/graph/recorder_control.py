"""Sessions and recording on a running graph, for commands, the monitor and experiments."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazegraph.graph.service_calls import Call, ask
from gazegraph.messages import services
from gazegraph.messages.services import Empty, FileRequest, Service, SessionRequest, Switch


@dataclass(frozen=True)
class RecorderControl:
    """Each method returns the bag's folder, or raises the recorder's refusal."""

    call: Call
    node: str = "recorder"

    def start_session(self, participant: str, *, consent: bool = False) -> str:
        """Reset every calibration, and record the next participant into a new bag."""
        request = SessionRequest(participant, consent)
        return self._ask("start_session", services.START_SESSION, request)

    def record(self, directory: str | Path | None = None, *, consent: bool = False) -> str:
        """Record into a new bag, keeping participant and calibration."""
        if consent:
            self.set_consent(given=True)
        path = str(Path(directory).expanduser().resolve()) if directory else ""
        return self._ask("record", services.FILE, FileRequest(path))

    def stop(self) -> str:
        return self._ask("stop", services.TRIGGER, Empty())

    def set_consent(self, *, given: bool) -> str:
        """Confirm the participant's consent, or withdraw it, which stops recording."""
        return self._ask("consent", services.SET_BOOL, Switch(given))

    def _ask(self, name: str, service: Service[Any, Any], request: object) -> str:
        return str(ask(self.call, f"{self.node}/{name}", service, request).message)
