"""A motorised lens on a pseudo-terminal, with the faults that real ones have."""

import os
import random
import select
import threading
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.rig.cameras import NarrowCamera
from gazegraph.sim.lens_boards import Scf4Board, SimulatedMotor
from gazegraph.sim.lens_grbl import GrblBoard

_BOARDS: dict[str, Callable[[SimulatedMotor], Scf4Board | GrblBoard]] = {
    "scf4": Scf4Board,
    "grbl": GrblBoard,
}
_TICK_SECONDS = 0.1


class SimulatedLens:
    """The lens of `camera`, at the symbolic link `port` while it is plugged in.

    As a context manager it plugs and unplugs itself. It starts focused at `focus_distance`.
    Set `silent` or `garbled` for those faults.
    """

    def __init__(
        self, port: str | Path, protocol: str, camera: NarrowCamera, focus_distance: float = 0.5
    ) -> None:
        self.port = Path(port)
        self.silent = False
        self.garbled = False
        self._lens, self._new_board = camera.lens, _BOARDS[protocol]
        motor = camera.motor(protocol)
        start = motor.within_travel(motor.position(self._lens.extension(focus_distance)))
        self.motor = SimulatedMotor(motor, start)
        self._board = self._new_board(self.motor)
        self._lock = threading.Lock()
        self._unplugging = threading.Event()
        self._thread: threading.Thread | None = None

    def __enter__(self) -> "SimulatedLens":
        self.plug()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    @property
    def focus_distance(self) -> float:
        """The distance in metres that is truly sharp now."""
        with self._lock:
            return self._lens.focus_distance(self.motor.motor.extension(self.motor.position()))

    def plug(self) -> None:
        """Power the board and create `port`."""
        if self._thread:
            return
        if self.port.is_symlink() and self.port.readlink().parent == Path("/dev/pts"):
            self.port.unlink()  # left by a simulator that was killed
        if os.path.lexists(self.port):
            raise InputError(f"{self.port} exists; give the simulated lens another path")
        self.port.parent.mkdir(parents=True, exist_ok=True)
        ends = os.openpty()
        tty.setraw(ends[1])
        os.set_blocking(ends[0], False)
        self.reboot()
        self._unplugging.clear()
        self._thread = threading.Thread(target=self._serve, args=ends, daemon=True)
        self._thread.start()
        self.port.symlink_to(os.ttyname(ends[1]))

    def unplug(self) -> None:
        """Cut the power: the motor stops, `port` vanishes and open handles fail."""
        if self._thread:
            self.port.unlink(missing_ok=True)
            self._unplugging.set()
            self._thread.join()
            self._thread = None
            self.reboot()

    def reboot(self) -> None:
        """Make the board forget its position while the port stays open."""
        with self._lock:
            self._board = self._new_board(self.motor)

    def _serve(self, ours: int, theirs: int) -> None:
        noise = random.Random(0)
        while not self._unplugging.is_set():
            ready, _, _ = select.select([ours], [], [], _TICK_SECONDS)
            received = os.read(ours, 4096) if ready else b""
            if self.silent:
                continue
            with self._lock:
                answer = noise.randbytes(64) if self.garbled else self._board.exchange(received)
            with suppress(BlockingIOError):  # nobody is reading
                os.write(ours, answer)
        os.close(ours)
        os.close(theirs)
