"""The process of one node: ``python -m gazegraph.nodes.main NAME [--ros-args ...]``."""

import ctypes
import gc
import importlib.util
import os
import pkgutil
import signal
import sys
import time
from collections.abc import Sequence

from gazegraph.errors import GazegraphError
from gazegraph.graph.leftovers import LAUNCHED_VARIABLE, reclaim
from gazegraph.nodes.context import ros_context

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_FRAME_BYTES = 32 * 2**20


def main(executable: str, arguments: Sequence[str] | None = None) -> int:
    """Run a node until SIGINT or SIGTERM, and return its exit status."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    launcher = os.getppid()
    tune_process()
    reclaim()
    try:
        with ros_context(executable, sys.argv if arguments is None else arguments) as context:
            shell = pkgutil.resolve_name(_shell_name(executable))(executable, context)
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: shell.finished.set())
            # Collections would otherwise walk all that the imports made, in the middle of a frame.
            gc.freeze()
            try:
                if not signals:
                    shell.run()
            finally:
                shell.executor.shutdown()
                shell.node.destroy_node()
    except GazegraphError as error:
        print(f"{executable}: {error}", file=sys.stderr, flush=True)
        # Ending now would only make the launcher restart the node and repeat the message.
        while os.environ.get(LAUNCHED_VARIABLE) and not signals and os.getppid() == launcher:
            time.sleep(0.2)
        return 1
    return 0


def _shell_name(executable: str) -> str:
    module = f"gazegraph.nodes.{executable}_node"
    if importlib.util.find_spec(module):
        return f"{module}:{executable.title().replace('_', '')}Node"
    return "gazegraph.nodes.shell:StageNode"


def tune_process() -> None:
    """Must run before NumPy and OpenCV load."""
    # The graph is parallel already; a thread pool in each node only fights the others.
    for name in _THREAD_VARIABLES:
        os.environ.setdefault(name, "1")
    # Otherwise glibc maps, and page-faults, fresh memory for every frame.
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, _FRAME_BYTES)
    mallopt(_M_TRIM_THRESHOLD, 2 * _FRAME_BYTES)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[1:]))
