"""The launch arguments of a rig's demo, from ``demo/<rig>.yaml`` beside its launch file."""

import os
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from string import Template

from gazegraph.errors import InputError
from gazegraph.files.storage import Document, read_yaml, refusing_damage, write_yaml
from gazegraph.graph.rigs import Rig, find_rig, rigs
from gazegraph.paths import share_directory


def usual_rates() -> dict[str, float]:
    """Return the samples a second of each rig's demo."""
    demos = {name: _demo(rig) for name, rig in rigs().items() if _file(rig).exists()}
    return {name: float(demo["simulated"].get("rate", 0)) for name, demo in demos.items()}


def simulated_rig(
    rig: str, scratch: Path, rate: float | None = None, given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Return the arguments that put the simulator behind `rig`, with those `given` over them.

    Files that the run needs are made in `scratch`.
    """
    found, given = find_rig(rig), ({"rate": str(rate)} if rate else {}) | dict(given or {})
    demo, simulation = _demo(found), scratch / "simulation.yaml"
    places = {
        "scratch": scratch,
        "simulation": simulation,
        "terminal": scratch / "terminal" if hasattr(os, "openpty") else "",
        "config": share_directory() / "config" / "sim",
        "here": _file(found).parent,
    }
    with refusing_damage(_file(found)):
        filled = {
            name: Template(str(v)).substitute(places) for name, v in demo["simulated"].items()
        }
        arguments = filled | given
        if shared := demo.get("simulation"):
            write_yaml(simulation, {name: arguments[name] for name in shared})
        for name, writer in demo.get("written_by", {}).items():
            if name not in given:
                pkgutil.resolve_name(writer)(Path(arguments[name]))
    return arguments


def real_rig(rig: str, given: Mapping[str, str]) -> dict[str, str] | None:
    """Return the arguments for a demo on a device or file; None if the rig has no such demo."""
    real = _demo(find_rig(rig)).get("real")
    return None if real is None else {k: str(v) for k, v in real.items()} | dict(given)


def _file(rig: Rig) -> Path:
    return rig.path.parent / "demo" / f"{rig.name}.yaml"


def _demo(rig: Rig) -> Document:
    if not _file(rig).exists():
        raise InputError(f"the {rig.name} rig has no demo, as there is no {_file(rig)}")
    return read_yaml(_file(rig))
