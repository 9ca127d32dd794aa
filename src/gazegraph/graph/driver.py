"""A stage that owns a device, with reconnection written once."""

import threading
import time
from abc import ABC, abstractmethod

from gazegraph.errors import GazegraphError
from gazegraph.graph.stage import P, Stage

RETRY_SECONDS = 0.5
SILENCE_SECONDS = 1.2


class Driver(Stage[P], ABC):
    """`connect`, `poll` and `disconnect` run on a thread of their own, beside the handlers.

    A driver stamps its data from `now`.
    """

    is_source = True

    def __init__(self, parameters: P) -> None:
        super().__init__(parameters)
        self.stopping = threading.Event()
        self._polling_since: float | None = None

    @property
    @abstractmethod
    def device_name(self) -> str:
        """What diagnostics call the device, such as ``camera /dev/video0``."""

    @abstractmethod
    def connect(self) -> None:
        """Open the device, or raise `DeviceError`."""

    @abstractmethod
    def poll(self) -> None:
        """Wait under a second for data and publish it, or raise `DeviceError`."""

    @abstractmethod
    def disconnect(self) -> None:
        """Release the device. Also called after a failed `connect`."""

    def run(self) -> None:
        """Keep the device connected until `stopping` is set."""
        while not self.stopping.is_set():
            try:
                self.connect()
                while not self.stopping.is_set():
                    self._polling_since = time.monotonic()
                    self.poll()
                    self.health.clear("device")
            except (GazegraphError, OSError) as error:
                self.health.report("device", f"{self.device_name}: {error}")
            finally:
                self._polling_since = None
                self.disconnect()
            self.stopping.wait(RETRY_SECONDS)

    def check_silence(self) -> None:
        """Report a `poll` that hangs inside a vendor's library. Call it from another thread."""
        since = self._polling_since
        if since is not None and time.monotonic() - since > SILENCE_SECONDS:
            self.health.report("device", f"{self.device_name} is silent; check its cable")
