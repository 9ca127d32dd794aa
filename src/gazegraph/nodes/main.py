"""A process of nodes: ``python -m gazegraph.nodes.main NAME... [--ros-args ...]``."""

import ctypes
import os
import signal
import sys
import time
from itertools import takewhile
from pathlib import Path

from gazegraph.errors import GazegraphError
from gazegraph.graph.leftovers import LAUNCHED_VARIABLE, REFUSED, SUPERVISED_VARIABLE, reclaim

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_NICE_ATTEMPTS = 5
_FRAME_BYTES = 32 * 2**20


def main(*executables: str) -> int:
    """Run these nodes, or else those on the command line, until SIGINT or SIGTERM."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    launcher = os.getppid() if os.environ.get(LAUNCHED_VARIABLE) else None

    def is_told_to_stop() -> bool:
        # A launcher that was killed must not leave its nodes holding the devices.
        return bool(signals) or launcher not in (None, os.getppid())

    names = executables or tuple(takewhile(lambda word: word != "--ros-args", sys.argv[1:]))
    tune_process()
    _make_nice_count()
    reclaim()
    from gazegraph.nodes.context import ros_context

    try:
        with ros_context(names, sys.argv) as context:
            from gazegraph.nodes.process import Process

            Process(context, sys.argv).run(names, is_told_to_stop)
    except GazegraphError as error:
        print(f"{', '.join(names)}: {error}", file=sys.stderr, flush=True)
        if os.environ.get(SUPERVISED_VARIABLE):
            return REFUSED
        # Ending now would only make ros2 launch restart the node and repeat the message.
        while launcher and not is_told_to_stop():
            time.sleep(0.2)
        return 1
    return 0


def tune_process() -> None:
    """Must run before NumPy and OpenCV load."""
    # The graph is parallel already; a thread pool in each node only fights the others.
    for name in _THREAD_VARIABLES:
        os.environ.setdefault(name, "1")
    # Otherwise glibc maps, and page-faults, fresh memory for every frame, and keeps a heap of
    # frames for each thread.
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, _FRAME_BYTES)
    mallopt(_M_TRIM_THRESHOLD, 2 * _FRAME_BYTES)
    mallopt(_M_ARENA_MAX, 2)


def _make_nice_count() -> None:
    """Linux shares the CPU between sessions first, and our launcher gives each process its own."""
    if os.nice(0) and os.getsid(0) == os.getpid():
        for _ in range(_NICE_ATTEMPTS):  # It takes one such request in 0.1 s, from all processes.
            try:
                Path("/proc/self/autogroup").write_text(str(os.nice(0)))
            except BlockingIOError:
                time.sleep(0.1)
                continue
            except OSError:  # This kernel has no such groups.
                pass
            return


if __name__ == "__main__":
    sys.exit(main())
