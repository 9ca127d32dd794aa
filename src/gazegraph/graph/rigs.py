"""The rigs, as their launch files describe them. Asking imports no stage.

A rig is a launch file that hands these to ``include/common.launch.yaml``:

``rig_kind``
    The file's own name.
``rig_topics``
    The topics by which a bag shows that it is of this rig.
``calibrated_node``
    The node that takes calibration points, if any does.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gazegraph.errors import InputError
from gazegraph.graph.launch_description import NodeDescription
from gazegraph.graph.launch_file import included_arguments, launch_files, read_launch_file


@dataclass(frozen=True)
class Rig:
    """What its launch file says about a rig."""

    name: str
    path: Path
    topics: frozenset[str]
    calibrated_node: str

    def nodes(self, arguments: Mapping[str, str] | None = None) -> list[NodeDescription]:
        """Return the nodes that these launch arguments start."""
        return read_launch_file(self.path, arguments or {}).nodes


@cache
def rigs() -> dict[str, Rig]:
    """Return every rig by name, those of outside packages too.

    >>> rigs()["screen"].calibrated_node
    'tobii_driver'
    """
    found = {}
    for name, path in launch_files().items():
        facts = included_arguments(path)
        if facts.get("rig_kind") == name and "rig_topics" in facts:
            marks = frozenset(facts["rig_topics"].split())
            found[name] = Rig(name, path, marks, facts.get("calibrated_node", ""))
    return found


def find_rig(name: str) -> Rig:
    """Return a rig, or raise `InputError` with the names of all."""
    if name not in rigs():
        raise InputError(f"there is no rig {name!r}; the rigs are {', '.join(rigs())}")
    return rigs()[name]


def rig_of_topics(names: Iterable[str]) -> Rig | None:
    """Return the rig that has most of its topics among `names`, and then the fewest missing.

    >>> rig_of_topics(["gaze", "gaze_raw"]).name, rig_of_topics(["gaze"])
    ('screen', None)
    """
    present = set(names)
    likely = [rig for rig in rigs().values() if rig.topics & present]
    return min(likely, key=lambda r: (-len(r.topics & present), len(r.topics)), default=None)
