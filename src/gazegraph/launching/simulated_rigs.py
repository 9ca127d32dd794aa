"""The launch arguments that put the simulator behind each rig."""

import os
from pathlib import Path

from gazegraph.paths import share_directory

RATES = {"corneal": 30.0, "screen": 300.0, "infrared": 60.0}
"""Each rig's usual samples a second."""


def simulated_rig(rig: str, scratch: Path, rate: float | None = None) -> dict[str, str]:
    """Return launch arguments for `rig`. Files that the run needs are made in `scratch`."""
    config = share_directory() / "config" / "sim"
    arguments: dict[str, object] = {
        "rate": rate or RATES[rig],
        "params_file": config / "parameters.yaml",
    }
    if rig == "corneal":
        arguments |= {
            "wide_source": "sim",
            "narrow_source": "sim",
            "lens_port": scratch / "lens" if hasattr(os, "openpty") else "",
            "screen_file": config / "corneal_screen.yaml",
            "targets": config / "targets.yaml",
        }
    elif rig == "infrared":
        from gazegraph.launching.simulated_mapping import write_simulated_mapping

        write_simulated_mapping(scratch / "mapping.yaml")
        arguments |= {
            "source": "sim_infrared",
            "screen_file": config / "infrared_screen.yaml",
            "mapping": scratch / "mapping.yaml",
            "targets": config / "screen_targets.yaml",
        }
    else:
        arguments |= {"source": "sim", "targets": config / "screen_targets.yaml"}
    return {name: str(value) for name, value in arguments.items()}
